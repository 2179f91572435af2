"""The cover tree's speed-up over a scan, and 100-NN time against accuracy, on one core."""

import json
from pathlib import Path
from statistics import median

from bench.analysis import plots
from bench.analysis.runs import Runner, print_header
from bench.cluster.runs import Stats, print_row

# The speed-ups of Beygelzimer, Kakade and Langford (2006), at second hand.
_COVER_SETS = {
    "iris": ("Iris", 1.2),
    "wine": ("Wine", 1.8),
    "optdigits-test": ("Optdigits, test", 3.0),
    "optdigits-train": ("Optdigits, training", 2.6),
    "pendigits-test": ("Pendigits, test", 15.1),
    "pendigits-train": ("Pendigits, training", 19.4),
    "letter": ("Letter", 6.2),
    "mnist-train": ("MNIST, training", 2.4),
    "covtype": ("Covertype", 928.3),
}
# Those of Houle and Nett (2015) that are at hand.
_SWEEP_SETS = {
    "spambase": "Spambase",
    "isolet": "ISOLET",
    "chess": "Chess",
    "mnist": "MNIST",
    "covtype": "Covertype",
    "poker": "Poker",
}
_APPROXIMATE = ("rct", "sash", "lsh")
_RECALL = 0.9


def _cover_against_scan(runner: Runner, name: str) -> Stats:
    data, figures = runner.input(name), {}
    for index in ("cover", "scan"):
        seconds: list[float] = []
        while len(seconds) < 5 and sum(seconds) < 1:
            job = "graph", data, "-k", 1, "--index", f"{index}:sketch=no", "-o", runner.folder / "graph.ibin"
            stats = runner.run(*job)
            seconds.append(stats["seconds"]["build"] + stats["seconds"]["search"])
        figures[index] = {
            "seconds": median(seconds),
            "evaluations": stats["ranks"][0]["distance_evaluations"],
        }
    rows = stats["rows"]
    return {
        "rows": rows,
        "by_time": figures["scan"]["seconds"] / figures["cover"]["seconds"],
        "by_evaluations": rows * (rows - 1) / figures["cover"]["evaluations"],
    } | figures


def _sweep(runner: Runner, name: str, builds: int) -> Stats:
    options = "-k", 100, "--builds", builds, "--index", ",".join(_APPROXIMATE)
    return runner.run("sweep", runner.input(name), *options, "-o", runner.folder / f"{name}.html")


def measure(runner: Runner, only: str | None, sets: list[str] | None, builds: int) -> None:
    for experiment, names in (("cover", _COVER_SETS), ("sweep", _SWEEP_SETS)):
        for name in names:
            if only in (None, experiment) and (sets is None or name in sets):
                is_cover = experiment == "cover"
                figures = _cover_against_scan(runner, name) if is_cover else _sweep(runner, name, builds)
                (runner.folder / f"{experiment}-{name}.json").write_text(json.dumps(figures))


def _saved(runner: Runner, experiment: str, name: str) -> Stats:
    path = runner.folder / f"{experiment}-{name}.json"
    return json.loads(path.read_text()) if path.exists() else {}


def _quickest(results: list[Stats], index: str) -> str:
    reaching = [result for result in results if result["index"] == index and result["recall"] >= _RECALL]
    if index not in _APPROXIMATE:
        reaching = reaching[:1]
    best = min(reaching, key=lambda result: result["query_seconds"])
    return f"{1e3 * best['query_seconds']:.3f} ({best['distance_evaluations']:,.0f})"


def report(runner: Runner, folder: Path) -> None:
    print_header("Data", "Rows", "Scan, s", "Cover tree, s", "By time", "By evaluations", "Published")
    speed_ups = {}
    for name, (title, published) in _COVER_SETS.items():
        if figures := _saved(runner, "cover", name):
            speed_ups[title] = figures["by_time"], figures["by_evaluations"], published
            times = (f"{figures[index]['seconds']:.2g}" for index in ("scan", "cover"))
            print_row(title, f"{figures['rows']:,}", *times, *(f"{ratio:.1f}" for ratio in speed_ups[title]))

    indexes = "scan", "cover", *_APPROXIMATE
    print_header(f"Data, ms (evaluations) at recall {_RECALL}", "Rows", "Builds", *indexes)
    curves = {}
    for name, title in _SWEEP_SETS.items():
        if figures := _saved(runner, "sweep", name):
            results = curves[title] = figures["results"]
            cells = (_quickest(results, index) for index in indexes)
            print_row(title, f"{figures['rows']:,}", results[-1]["builds"], *cells)
    plots.draw_speed_ups(speed_ups, folder / "cover-speed-up.svg")
    plots.draw_curves(curves, _APPROXIMATE, folder / "time-against-recall.svg")
