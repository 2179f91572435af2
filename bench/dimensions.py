"""Each index's cost for the k = 10 graph of uniform rows in 2 to 64 dimensions, as a table and a plot."""

import argparse
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from matplotlib import pyplot

from bench.cases import Case
from bench.inputs import Workspace, prepare
from bench.timing import Timer
from bench.truth import Truth

_BUILD = Path(__file__).parent.parent / "build"
_ROWS = 20_000
_DIMENSIONS = (2, 4, 8, 16, 32, 64)
_RECALL = 0.95
_YARDSTICKS = {"scan": ":", "kd": "--"}
_APPROXIMATE = ("rct", "lsh", "descent", "sash", "cluster")
_PANELS = {
    "Cells and curves": ("quad", "lsdh", "zorder", "hilbert"),
    "R-trees": ("r", "rstar", "rplus", "x"),
    "Balls and spheres": ("cover", "nets", "mtree", "ss", "sr"),
    f"Approximate, at recall {_RECALL}": _APPROXIMATE,
}


@dataclass(frozen=True)
class Cost:
    milliseconds: float
    evaluations: float


def _measure(space: Workspace, index: str, dimension: int, repeats: int) -> Cost:
    recall = _RECALL if index in _APPROXIMATE else None
    case = Case(f"uniform{dimension}.fbin", (), 1, recall=recall, checked_rows=1000)
    path = prepare(space, case.input, _ROWS)
    timer = Timer(space, case, path, None, Truth(path, case), 1, estimate=False)
    runs = [run for _ in range(repeats) if (run := timer.rankcover(1, index))]
    ranks = (runs[0].stats or {})["ranks"]
    seconds = statistics.median(run.seconds - run.io_seconds for run in runs)
    return Cost(1000 * seconds, ranks[0]["distance_evaluations"] / _ROWS)


def _draw(costs: dict[str, list[Cost]], path: Path) -> None:
    pyplot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "rankcover", "font.size": 9}
    figure, rows = pyplot.subplots(2, 4, figsize=(10, 5), sharex=True, sharey="row", layout="constrained")
    measures = {"milliseconds": "Build and search, ms", "evaluations": "Distances a row"}
    for panels, (measure, label) in zip(rows, measures.items(), strict=True):
        panels[0].set_ylabel(label)
        for panel, indexes in zip(panels, _PANELS.values(), strict=True):
            for index in (*indexes, *_YARDSTICKS):
                style = {"color": "grey", "linestyle": _YARDSTICKS[index]} if index in _YARDSTICKS else {}
                panel.loglog(
                    _DIMENSIONS, [getattr(cost, measure) for cost in costs[index]], label=index, **style
                )
            panel.set_xticks(_DIMENSIONS, map(str, _DIMENSIONS))
            panel.yaxis.set_major_formatter("{x:,.0f}")
            panel.minorticks_off()
    for upper, lower, title in zip(*rows, _PANELS, strict=True):
        upper.set_title(title)
        lower.set_xlabel("Dimensions")
        lower.legend(loc="lower right", frameon=False, labelspacing=0.2)
    figure.savefig(path, metadata={"Date": None})


def main() -> int:
    parser = argparse.ArgumentParser("bench/run dimensions", description=__doc__)
    add = parser.add_argument
    add("--work", type=Path, default=_BUILD / "bench", help="folder for cached inputs")
    add("--rankcover", type=Path, default=_BUILD / "rankcover", help="the binary to time")
    add("--plot", type=Path, help="the SVG to write (default: WORK/dimensions.svg)")
    add("--repeats", type=int, default=3, choices=range(1, 10), help="runs of each (default: 3)")
    options = parser.parse_args()
    space = Workspace(Path(), options.work.resolve(), options.rankcover.resolve())
    space.work.mkdir(parents=True, exist_ok=True)
    print(f"| ms (distances a row) | {' | '.join(map(str, _DIMENSIONS))} |\n|---{'|---' * len(_DIMENSIONS)}|")
    costs = {}
    for index in (*_YARDSTICKS, *(index for indexes in _PANELS.values() for index in indexes)):
        costs[index] = [_measure(space, index, dimension, options.repeats) for dimension in _DIMENSIONS]
        cells = (f"{cost.milliseconds:.0f} ({cost.evaluations:.0f})" for cost in costs[index])
        print(f"| {index} | {' | '.join(cells)} |", flush=True)
    _draw(costs, options.plot or space.work / "dimensions.svg")
    return 0


if __name__ == "__main__":
    sys.exit(main())
