"""The fit's likelihood, speed and memory, beside SNAP's kronfit (pass --kronfit)."""

import json
import os
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from common import COMMAND, DATA, run_kronfit, run_parts, run_process, target, timed

import krongraph as kg

WANTED = {"as20graph": -150e3, "ca-GrQc": -156e3, "wiki-Vote": -520e3, "p2p-Gnutella08": -162e3}
SNAP_CONVENTION = {"method": "likelihood", "directed": True, "vertices": "padded", "loops": True}
SNAP_FLAGS = ["--method", "likelihood", "--directed", "--vertices", "padded", "--loops"]
kronfit = cache(run_kronfit)


def network(name):
    return DATA / "networks" / f"{name}.txt"


def median_fit(graph, seeds=5, **options):
    """The median seconds of a warm fit over some seeds, and the results."""
    kg.fit(graph, rng=99, **options)
    results = [kg.fit(graph, rng=seed, **options) for seed in range(seeds)]
    return np.median([result.seconds for result in results]), results


def snap(options):
    """SNAP's convention: likelihood at the last draw, and time; then the default fit's time."""
    for name, wanted in WANTED.items():
        path = network(name)
        seconds, results = median_fit(kg.read_graph(path, directed=True), **SNAP_CONVENTION)
        values = [result.log_likelihood for result in results]
        target(f"{name} log-likelihood, worst of 5 seeds", min(values), at_least=wanted)
        arguments = [*COMMAND, "fit", path, *SNAP_FLAGS, "--seed", "0", "--quiet"]
        whole, _ = timed(lambda arguments=arguments: run_process(arguments))
        default, _ = median_fit(kg.read_graph(path))
        print(f"     median {np.median(values):,.0f}; warm {seconds:.3f} s, command {whole:.2f} s")
        print(f"     default fit {default:.3f} s")
        if options.kronfit:
            theirs, _, value = kronfit(options.kronfit, path)
            print(f"     kronfit {theirs:.1f} s, log-likelihood {value:,.0f}")
            target(f"{name} kronfit / warm fit", theirs / seconds, at_least=50)
            target(f"{name} kronfit / command", theirs / whole, at_least=20)
            target(f"{name} kronfit / default fit", theirs / default, at_least=100)


def others(options):
    """At least SNAP's likelihood on graphs that no target names."""
    if not options.kronfit:
        return print("needs --kronfit")
    names = ["out.moreno_blogs_blogs", "out.opsahl-powergrid", "cora.edges", "jazz.graph"]
    for name in names[: 1 if options.quick else None]:
        graph = kg.read_graph(DATA / "formats" / name, directed=True)
        with tempfile.TemporaryDirectory() as folder:
            np.savetxt(Path(folder, "edges.txt"), np.transpose(graph.edges()), "%d", "\t")
            theirs, _, value = run_kronfit(options.kronfit, Path(folder, "edges.txt"))
        seconds, results = median_fit(graph, 3, **SNAP_CONVENTION)
        print(f"     kronfit {theirs:.1f} s, ours {seconds:.3f} s")
        target(name, min(result.log_likelihood for result in results), at_least=value)
    return None


def first_run(options):
    """Compilation on the first run of fit and generate; the moment fit's time."""
    path = network("as20graph")
    with tempfile.TemporaryDirectory() as folder:
        model, cached = Path(folder, "model.json"), Path(folder, "cache")
        settings = {"env": os.environ | {"NUMBA_CACHE_DIR": str(cached)}}
        commands = {
            "fit": [*COMMAND, "fit", path, "-o", model, "--seed", "0", "-q"],
            "generate": [
                *COMMAND,
                "generate",
                model,
                "-o",
                f"{folder}/twin.txt",
                "--seed",
                "0",
                "-q",
            ],
        }
        compiling = {}
        for name, arguments in commands.items():
            shutil.rmtree(cached, ignore_errors=True)
            cold, warm = (run_process(arguments, **settings)[0] for _ in range(2))
            compiling[name] = cold - warm
            print(f"     {name}: first run {cold:.2f} s, second {warm:.2f} s")
    moments, _ = median_fit(kg.read_graph(path), method="moments")
    print(f"     moments {moments:.3f} s")
    if options.kronfit:
        theirs = kronfit(options.kronfit, path)[0]
        target("first compilation / kronfit", max(compiling.values()) / theirs, at_most=0.25)
        target("kronfit / moments", theirs / moments, at_least=100)


_MEASURE = """
import json, resource, sys, krongraph as kg
from scipy import sparse
kg.fit(kg.KroneckerModel("0.9 0.6; 0.5 0.2", 10).sample(0), method="likelihood", rng=0)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
graph = kg.as_graph(sparse.load_npz(sys.argv[1]))
result = kg.fit(graph, method="likelihood", rng=0)
grown = 1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
print(json.dumps([graph.n_edges, result.seconds, grown, len(result.trace)]))
"""


def scaling(options):
    """Time and memory an edge, at 1 and 10 million edges."""
    from scipy import sparse

    costs = []
    for levels in (13, 16) if options.quick else (17, 20):
        graph = kg.KroneckerModel("0.92 0.6; 0.52 0.2", levels).sample(0, scramble=True)
        with tempfile.TemporaryDirectory() as folder:
            sparse.save_npz(f"{folder}/graph.npz", graph.adjacency, compressed=False)
            output = run_process([sys.executable, "-c", _MEASURE, f"{folder}/graph.npz"])[2]
        edges, seconds, grown, rounds = json.loads(output)
        costs.append(seconds / edges)
        print(
            f"     {edges:,} edges: {seconds:.1f} s, {rounds} rounds, {grown / edges:.0f} B an edge"
        )
    target("time an edge, large / small", costs[1] / costs[0], at_most=2)
    target("bytes an edge, the graph included", grown / edges, at_most=150)


def networks(options):
    """The default fit of every network: its look-alike, its time, and what its constraint costs."""
    for path in sorted((DATA / "networks").iterdir()):
        graph = kg.read_graph(path)
        if options.quick and graph.n_edges > 200_000:
            continue
        seeds = 1 if graph.n_edges > 200_000 else 3
        seconds, (result, *_) = median_fit(graph, seeds)
        free, _ = median_fit(graph, seeds, method="likelihood")
        name, twin = path.name.split(".")[0], result.model.sample(rng=0)
        edges = graph.n_edges - (0 if result.model.loops else graph.n_loops)
        cost = result.details["constraint_cost"]
        print(
            f"     {name}: {seconds:.2f} s; {result.model!r}; the constraint costs {cost:,.0f}, "
            f"{-cost / result.log_likelihood:.2%} of the log-likelihood"
        )
        target(f"{name} edges, miss", abs(twin.n_edges / edges - 1), at_most=0.03)
        listed = (twin.n_vertices - twin.n_isolated) / graph.n_vertices
        target(f"{name} vertices with an edge, miss", abs(listed - 1), at_most=0.1)
        target(f"{name} default / likelihood time", seconds / free, at_most=1.5)


if __name__ == "__main__":
    run_parts(__doc__, [snap, others, first_run, scaling, networks])
