"""Denoise-and-solve: its targets, and Figures 1 to 5 of Liao et al., drawn in benchmarks/out."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import scipy.io
from common import COMMAND, DATA, OUT, ROOT, run_kronfit, run_parts, run_process, target, timed
from matplotlib.figure import Figure

import krongraph as kg
from krongraph.fitting.denoise import denoise, model_from, solve, spectrum_of
from krongraph.report.spectrum import plot_spectrum

sys.path.append(str(ROOT / "tests"))
import dense_denoise

TRUTH = np.reshape([5.25, 0.25, 2.25, -7.75], (2, 2), order="F")
SYMMETRIC_TRUTH = np.array([[4.75, 1.75], [1.75, -8.25]])
SOLVERS = ("iht", "relaxation")
DENSITIES = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)


def paper_graph(p, levels, seed, share=0.2, directed=True):
    """A graph of the paper's experiments, with a share of its vertices shuffled."""
    model = model_from(p, TRUTH if directed else SYMMETRIC_TRUTH, levels, directed=directed)
    graph, rng = model.sample(rng=seed), np.random.default_rng(seed)
    order = np.arange(graph.n_vertices)
    moved = rng.choice(order, round(share * len(order)), replace=False)
    order[moved] = rng.permutation(moved)
    return kg.as_graph(graph.adjacency[order][:, order], directed=directed)


def fit(graph, rng=0, **options):
    return kg.fit(graph, method="denoise", order="given", loops=True, rng=rng, **options)


def error(X, directed=True):
    return float(((X - (TRUTH if directed else SYMMETRIC_TRUTH)) ** 2).sum())


def error_of_initiator(initiator, graph):
    """The squared error of the X that an initiator implies, after the best relabelling."""
    X = (initiator - initiator.mean()) * np.sqrt(graph.n_vertices)
    return min(error(X, graph.directed), error(X[::-1, ::-1], graph.directed))


def published(options):
    """the authors' own graphs and features"""
    for number in (13, 14, 15, 16):
        adjacency = scipy.io.loadmat(DATA / "liao" / f"para{number}.mat")["A_shuffle"]
        graph = kg.as_graph(adjacency, directed=True)
        for solver in SOLVERS:
            ours = fit(graph, solver=solver).X
            _, dense = dense_denoise.fit(graph.adjacency.toarray(), 2, 10, solver=solver)
            name = f"para{number}, {solver}, squared error {error(ours):.2f}: gap to dense"
            target(name, np.abs(ours - dense).max(), at_most=1e-6)
    graphs = kg.read_dataset(DATA / "tu" / "IMDB-BINARY.zip").graphs
    theirs = np.loadtxt(DATA / "liao" / "IMDB-BINARY_m4.csv", delimiter=",")
    ours = [solve(denoise(graph, 4), solver="relaxation").X.ravel("F") for graph in graphs]
    target("IMDB-BINARY: largest gap to their features", np.abs(ours - theirs).max(), at_most=1e-3)


def speed(options):
    """N = 2048 and p = 0.8, against the dense statement of the paper"""
    graph = paper_graph(0.8, 11, 0)
    adjacency = graph.adjacency.toarray()
    for solver in SOLVERS:
        dense, _ = timed(lambda s=solver: dense_denoise.fit(adjacency, 2, 11, solver=s), 1)
        for acceleration, wanted in (("none", 5), ("both", 20)):
            ours, _ = timed(lambda s=solver, a=acceleration: fit(graph, solver=s, acceleration=a))
            name = f"{solver}, acceleration {acceleration}: {ours:.3f} s against {dense:.2f} s"
            target(name, dense / ours, at_least=wanted)


def accuracy(options):
    """the accelerated path against the exact one, at N = 2048"""
    for p in (0.7, 0.8):
        errors = {(solver, path): [] for solver in SOLVERS for path in ("exact", "fast")}
        for seed in range(5 if options.quick else 50):
            graph = paper_graph(p, 11, seed)
            exact, fast = denoise(graph), denoise(graph, power_iterations=6, rng=seed)
            for solver in SOLVERS:
                errors[solver, "exact"].append(error(solve(exact, solver=solver).X))
                solution = solve(fast, solver=solver, rows=100, rng=seed)
                errors[solver, "fast"].append(error(solution.X))
        for solver in SOLVERS:
            exact, fast = np.mean(errors[solver, "exact"]), np.mean(errors[solver, "fast"])
            name = f"p = {p}, {solver}: squared error {fast:.2f} against {exact:.2f}"
            target(name, fast / exact, at_most=1.15)


def scale(options):
    """memory at a million vertices, and time against a graph a tenth the size"""
    levels = 16 if options.quick else 20
    shape = np.array([[0.9, 0.6], [0.5, 0.2]])
    initiator = shape / shape.sum() * (2**levels * 1e7 / 2**20) ** (1 / levels)
    large = kg.KroneckerModel(initiator, levels).sample(rng=0)
    share = 2**levels / 10 / 2 ** (levels - 3)
    initiator = shape / shape.sum() * (large.n_edges / 10 / share**2) ** (1 / (levels - 3))
    small = kg.KroneckerModel(initiator, levels - 3, n_vertices=2**levels // 10).sample(rng=0)
    seconds = [timed(lambda g=g: kg.fit(g, method="denoise", rng=0))[0] for g in (small, large)]
    print(f"{small}: {seconds[0]:.2f} s\n{large}: {seconds[1]:.2f} s")
    target("ratio of the times", seconds[1] / seconds[0], at_most=15)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.npz")
        scipy.sparse.save_npz(path, large.adjacency, compressed=False)
        command = [*COMMAND, "fit", path, "--method", "denoise", "--seed", 0, "--quiet"]
        target("GB for the whole command", run_process(command)[1] / 1e9, at_most=2)


def _denoiser(**settings):
    def method(graph, seed):
        seconds, result = timed(lambda: fit(graph, seed, **settings), 1)
        return error(result.X, graph.directed), seconds

    return method


def _padded(**settings):
    def method(graph, seed):
        result = kg.fit(graph, vertices="padded", loops=True, rng=seed, **settings)
        return error_of_initiator(result.model.initiator, graph), result.seconds

    return method


def _rivals(options):
    def snap(graph, seed):
        with tempfile.TemporaryDirectory() as folder:
            np.savetxt(
                Path(folder, "edges"), np.column_stack(graph.adjacency.nonzero()), "%d", "\t"
            )
            seconds, initiator, _ = run_kronfit(options.kronfit, Path(folder, "edges"), "-n0:2")
        # SNAP's estimate may come out transposed, which is forgiven.
        return min(error_of_initiator(each, graph) for each in (initiator, initiator.T)), seconds

    return {"likelihood": _padded(method="likelihood")} | (
        {"SNAP": snap} if options.kronfit else {}
    )


def _draw(name, label, values, make_graph, methods, all_levels, options):
    """Each method's mean error and seconds against `values`. SNAP, being slow, runs once."""
    figure = Figure((11, 4.4), dpi=130, layout="constrained")
    panels = figure.subplots(1, 2)
    print(f"{label:>36}", *(f"{value:>8}" for value in values))
    for levels, dashes in zip(all_levels, ("-", "--"), strict=False):
        graphs = [
            [make_graph(v, levels, s) for s in range(1 if options.quick else 10)] for v in values
        ]
        for colour, (title, method) in enumerate(methods.items()):
            runs = 1 if title == "SNAP" else None
            if runs is None:
                method(graphs[-1][0], 0)
            results = [[method(g, seed) for seed, g in enumerate(own[:runs])] for own in graphs]
            curves, title = np.mean(results, axis=1).T, f"{title}, N = {2**levels}"
            print(f"{title:>36}", *(f"{value:8.2f}" for value in curves[0]), flush=True)
            for axes, curve in zip(panels, curves, strict=True):
                axes.semilogy(values, curve, dashes, marker="o", color=f"C{colour}", label=title)
    for axes, quantity in zip(panels, ("Squared error of x", "Seconds"), strict=True):
        axes.set(xlabel=label, ylabel=quantity)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    figure.savefig(OUT / f"{name}.png")


def figure1(options):
    """error and time against p, with a fifth of the vertices shuffled"""
    methods = {solver: _denoiser(solver=solver) for solver in SOLVERS} | _rivals(options)
    levels = (10,) if options.quick else (10, 11)
    _draw("figure1", "p", DENSITIES, paper_graph, methods, levels, options)


def figure2(options):
    """error against the share of vertices shuffled, at p = 0.7"""

    def make_graph(share, levels, seed):
        return paper_graph(0.7, levels, seed, share)

    def automatic(graph, seed):
        seconds, result = timed(lambda: kg.fit(graph, method="denoise", loops=True, rng=seed), 1)
        return error(result.X), seconds

    methods = {solver: _denoiser(solver=solver) for solver in SOLVERS}
    methods |= {"iht, order auto": automatic} | _rivals(options)
    shares, levels = (0, 0.2, 0.4, 0.6, 0.8, 1), (10,) if options.quick else (10, 11)
    _draw("figure2", "Share shuffled", shares, make_graph, methods, levels, options)


def figure3(options):
    """with and without acceleration, at N = 2048"""
    methods = {}
    for solver in SOLVERS:
        methods[f"{solver}, exact"] = _denoiser(solver=solver)
        for q in (2, 6):
            settings = {"solver": solver, "power_iterations": q, "rows": 100}
            methods[f"{solver}, q = {q}, 100 rows"] = _denoiser(**settings)
    _draw("figure3", "p", DENSITIES, paper_graph, methods | _rivals(options), (11,), options)


def figure4(options):
    """singular values and the leading vector against Theorem 2"""
    X = np.reshape([-5.5, 5.5, -1.5, 1.5], (2, 2), order="F")
    graph = model_from(0.7, X, 10 if options.quick else 12).sample(rng=0)
    spectrum = spectrum_of(graph, order="given")
    print(f"largest singular value {spectrum.values[0]:.3f}, predicted {spectrum.spikes[0]:.3f}")
    plot_spectrum(spectrum).savefig(OUT / "figure4.png")


def figure5(options):
    """undirected graphs, with the moment methods and the default fit"""

    def make_graph(p, levels, seed):
        return paper_graph(p, levels, seed, directed=False)

    methods = {solver: _denoiser(solver=solver) for solver in SOLVERS} | _rivals(options)
    methods["Gleich-Owen"] = _padded(method="moments", motifs="gleich-owen")
    methods |= {"moments": _padded(method="moments"), "auto": _padded()}
    _draw(
        "figure5",
        "p",
        DENSITIES,
        make_graph,
        methods,
        (10,) if options.quick else (10, 11),
        options,
    )


if __name__ == "__main__":
    run_parts(
        __doc__, [published, speed, accuracy, scale, figure1, figure2, figure3, figure4, figure5]
    )
