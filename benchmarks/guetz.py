"""Figures 1 and 2 of Guetz (2010) on as20graph. The pictures go to benchmarks/out."""

from functools import partial

import numpy as np
from common import DATA, OUT, run_parts, target, timed
from matplotlib.figure import Figure

import krongraph as kg
from krongraph.fitting import estimators

AS20 = DATA / "networks" / "as20graph.txt"


def figure1(options):
    """The empty-graph term from 100 samples, by plain Monte Carlo and by importance sampling."""
    # The paper follows SNAP, which counts all N^2 cells.
    fit = kg.fit(AS20, method="likelihood", directed=True, vertices="padded", loops=True, rng=0)
    model, runs = fit.model, 100 if options.quick else 2000
    exact, series = estimators.exact(model), estimators.taylor_series(model)
    print(f"{model}\nexact {exact.value:,.1f}, two terms of the series {series.value:,.1f}")
    figure, spreads = Figure((13, 3.8), layout="constrained"), []
    methods = {
        "Plain Monte Carlo": estimators.monte_carlo,
        "Importance sampling, as published": partial(estimators.importance_sampling, refined=False),
        "Importance sampling, refined": estimators.importance_sampling,
    }
    for axes, (name, estimator) in zip(figure.subplots(1, 3), methods.items(), strict=True):
        values = np.array([estimator(model, samples=100, rng=run).value for run in range(runs)])
        spreads.append(values.std(ddof=1))
        large = estimator(model, samples=10 * fit.graph.n_vertices, rng=0)
        print(
            f"{name}, {runs} runs: {values.mean():,.0f} +- {spreads[-1]:,.1f}; with 10n samples, "
            f"relative error {abs(large.value / exact.value - 1):.1e} in the value and up to "
            f"{np.abs(large.gradient / exact.gradient - 1).max():.1e} in the gradient"
        )
        axes.hist(values[:100], bins=30, color="#1f77d0")
        axes.axvline(exact.value, color="black", label="Exact")
        axes.axvline(series.value, color="#e06c00", linestyle="--", label="Taylor series")
        axes.set(title=name, xlabel="Empty-graph log-likelihood", ylabel="Runs, of 100")
        axes.locator_params(axis="x", nbins=4)
        axes.ticklabel_format(useOffset=False)
        axes.legend(frameon=False)
    figure.savefig(OUT / "guetz-figure1.png", dpi=130)
    plain, published, refined = spreads
    print(f"plain Monte Carlo's deviation / that of the paper's proposal: {plain / published:.0f}")
    target("plain Monte Carlo's deviation / importance sampling's", plain / refined, at_least=100)


def figure2(options):
    """For each size: the padded fit, that fit rescored as censored, and the censored fit."""
    graph, rows = kg.read_graph(AS20), []
    sizes, repeats = ((2, 3), 1) if options.quick else (range(2, 7), 3)
    for size in sizes:
        fit = partial(kg.fit, graph, method="likelihood", size=size, rng=0)
        padded_seconds, padded = timed(partial(fit, vertices="padded"), repeats)
        censored_seconds, censored = timed(partial(fit, vertices="censored"), repeats)
        rows.append((padded.log_likelihood, padded.rescored("censored"), censored.log_likelihood))
        print(
            "m = {}: padded {:,.0f}, rescored {:,.0f}, censored {:,.0f}".format(size, *rows[-1]),
            f"({padded_seconds:.2f} s padded, {censored_seconds:.2f} s censored)",
        )
        target(f"m = {size}, censored less rescored", rows[-1][2] - rows[-1][1], at_least=0)
        target(f"m = {size}, censored time / padded", censored_seconds / padded_seconds, at_most=3)
    figure = Figure((6, 4), layout="constrained")
    axes = figure.add_subplot(xlabel="Initiator size", ylabel="Negative log-likelihood")
    names = "Padded fit", "Padded fit, rescored as censored", "Censored fit"
    axes.plot(sizes, -np.array(rows), marker="o", label=names)
    axes.set(xticks=sizes, title="as20graph")
    axes.legend(frameon=False)
    figure.savefig(OUT / "guetz-figure2.png", dpi=130)


if __name__ == "__main__":
    run_parts(__doc__, [figure1, figure2])
