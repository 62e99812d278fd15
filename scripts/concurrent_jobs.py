"""Run the main job from concurrent threads, then from forked processes; all must agree."""

import multiprocessing
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import krongraph as kg


def job(seed):
    """Generate, read, fit, save, load and generate again."""
    with tempfile.TemporaryDirectory() as folder:
        edges, saved = Path(folder, "graph.txt"), Path(folder, "model.json")
        kg.write_edges(kg.KroneckerModel([[0.9, 0.6], [0.5, 0.2]], 10), edges, rng=seed)
        kg.save_model(kg.fit(edges, rng=seed).model, saved)
        model = kg.load_model(saved)
    return model.initiator.tolist(), model.sample(rng=seed).n_edges


def main():
    seeds = [0, 1, 0, 1]
    with ThreadPoolExecutor(len(seeds)) as threads:
        threaded = list(threads.map(job, seeds))
    with multiprocessing.get_context("fork").Pool(2) as processes:
        forked = processes.map_async(job, seeds).get(timeout=120)
    alone = [job(0), job(1)] * 2
    if not threaded == forked == alone:
        sys.exit(f"results differ:\nthreads {threaded}\nforks {forked}\nalone {alone}")


if __name__ == "__main__":
    main()
