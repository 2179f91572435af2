"""Measures dim and label, and repeats the published experiments. Prints Markdown tables."""

import argparse
from pathlib import Path

from bench.analysis import dimension, labels, published
from bench.analysis.runs import Runner
from bench.inputs import Workspace

_BUILD = Path(__file__).parents[2] / "build"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run analysis", description=__doc__)
    add = parser.add_argument
    add("measure", choices=["published", "dim", "label-accuracy", "label-speed"])
    add("--data", type=Path, required=True, help="folder of the public data files")
    add("--work", type=Path, default=_BUILD / "bench", help="folder for cached inputs, results and plots")
    add("--rankcover", type=Path, default=_BUILD / "rankcover", help="the binary to run")
    add("--sets", nargs="*", help="only these; for published, the others keep their earlier figures")
    add("--only", choices=["cover", "sweep"], help="for published: run only one of the two experiments")
    add("--builds", type=int, default=10, help="for published")
    add("--plots", type=Path, help="for published: the folder to draw in (default: --work)")
    add("--each", type=int, nargs="+", default=[1, 2, 3, 5, 10], help="for label-accuracy: labels a class")
    add("--cores", type=int, nargs="+", default=[1, 2], help="for dim and label-speed")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    runner = Runner(Workspace(options.data, options.work.resolve(), options.rankcover.resolve()))
    if options.measure == "published":
        published.measure(runner, options.only, options.sets, options.builds)
        published.report(runner, options.plots or options.work)
    elif options.measure == "dim":
        dimension.report(runner, options.cores)
    elif options.measure == "label-accuracy":
        labels.accuracy(runner, options.sets, options.each)
    else:
        labels.speed(runner, options.cores)


if __name__ == "__main__":
    main()
