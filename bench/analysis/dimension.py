"""What dim gives for shapes of known dimension and for real data, and its time beside a graph's."""

from pathlib import Path
from statistics import median

import numpy as np

from bench.analysis.runs import Runner, print_header
from bench.cluster.runs import print_row
from bench.formats import Array

_ROWS = 20_000
_REPEATS = 5


def _shapes() -> dict[str, Array]:
    random = np.random.default_rng(0)
    corners = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])
    halvings = 0.5 ** np.arange(1, 31)[:, None]
    axes = np.linalg.qr(random.standard_normal((100, 8)))[0]
    return {
        "Segment": random.random((_ROWS, 1)),
        "Sierpinski's triangle": (corners[random.integers(0, 3, (_ROWS, 30))] * halvings).sum(axis=1),
        "Square": random.random((_ROWS, 2)),
        "8-cube in 100 columns": random.random((_ROWS, 8)) @ axes.T,
    }


def _print_estimates(runner: Runner, name: str, path: Path) -> None:
    figures = runner.run("dim", path)
    values = [figures[key] for key in ("generalized", "correlation", "doubling", "expansion")]
    print_row(name, *(f"{value:.2f}" for value in (*values, figures["spread"]["expansion"]["median"])))


def report(runner: Runner, core_counts: list[int]) -> None:
    print_header("Data", "Generalised", "Correlation", "Doubling", "Expansion", "Its median")
    for name, points in _shapes().items():
        np.save(path := runner.folder / "shape.npy", points)
        _print_estimates(runner, name, path)
    for name in ("covtype", "poker", "isolet", "mnist"):
        _print_estimates(runner, name, runner.input(name))

    runner.run("dim", runner.input("isolet"), "--local", path := runner.folder / "local.csv")
    local = np.loadtxt(path, delimiter=",", skiprows=1)[:, 1]
    print_header("ISOLET, all rows", "Mean", "Median", "Harmonic mean", "Deviation")
    summaries = local.mean(), np.median(local), 1 / (1 / local).mean(), local.std()
    print_row("", *(f"{value:.2f}" for value in summaries))

    print_header("Covertype, cores", "dim", "graph -k 10")
    data, output = runner.input("covtype"), runner.folder / "graph.ibin"
    for cores in core_counts:
        times: dict[str, list[float]] = {"dim": [], "graph": []}
        for _ in range(_REPEATS):
            times["dim"].append(runner.run("dim", data, cores=cores)["seconds"]["total"])
            graph = runner.run("graph", data, "-k", 10, "-o", output, cores=cores)
            times["graph"].append(graph["seconds"]["total"])
            output.unlink()
        print_row(cores, *(f"{median(seconds):.2f}" for seconds in times.values()))
