"""Measures batch jobs. Run it as `python -m bench.cluster` from the top of the repository."""

import argparse
from pathlib import Path

from bench.cluster import kills, measures, scaling
from bench.cluster.runs import Bench

_BUILD = Path(__file__).parents[2] / "build"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.cluster", description=__doc__)
    add = parser.add_argument
    add("measure", choices=["balance", "size", "overhead", "kills", "simulate", "scaling"])
    add("inputs", nargs="*", metavar="INPUT", help="an .fbin file, blobs:ROWS, poker:ROWS or gaussian:ROWS")
    add("--ranks", type=int, nargs="+", default=[2])
    add("-k", type=int, default=10, help="for size")
    add("--memory", help="for size")
    add("--every", type=float, nargs="+", default=[300, 5], help="for overhead; kills takes the last")
    add("--repeats", type=int, default=3, help="for overhead")
    add("--kills", type=int, default=20)
    add("--seed", type=int, default=0, help="for kills")
    add("--digest", help="for kills: an unbroken run's, which is then not repeated")
    add("--plot", type=Path, help="for scaling: an .svg file to draw")
    add("--work", type=Path, default=_BUILD / "bench/cluster", help="folder for inputs and results")
    add("--rankcover", type=Path, default=_BUILD / "rankcover")
    add("--simulator", type=Path, default=_BUILD / "simulate_ranks")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    bench = Bench(options.rankcover.resolve(), options.work.resolve())
    bench.work.mkdir(parents=True, exist_ok=True)
    if options.measure == "scaling":
        return scaling.report(bench.work, options.plot)
    for ranks in options.ranks:
        if options.measure == "balance":
            measures.balance(bench, options.inputs, ranks)
        elif options.measure == "size":
            measures.size(bench, options.inputs, ranks, options.k, options.memory)
        elif options.measure == "overhead":
            measures.overhead(bench, options.inputs, ranks, options.every, options.repeats)
        for name in options.inputs:
            if options.measure == "kills":
                kills.kills(
                    bench, name, ranks, options.kills, options.every[-1], options.seed, options.digest
                )
            elif options.measure == "simulate":
                scaling.simulate(options.simulator, bench.work, name, ranks)
    bench.output.unlink(missing_ok=True)
    return None


if __name__ == "__main__":
    main()
