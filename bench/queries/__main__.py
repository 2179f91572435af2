"""Times held-out queries and saved indexes against peers, checks every result, and prints Markdown tables."""

import argparse
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from bench.inputs import Workspace
from bench.process import ProgramError
from bench.queries import suites
from bench.queries.runs import Contest
from bench.queries.split import Answers, Split
from bench.truth import WrongResultError

_BUILD = Path(__file__).parents[2] / "build"


def parse_options() -> argparse.Namespace:
    def names(text: str) -> list[str]:
        return text.split(",")

    def numbers(text: str) -> list[int]:
        return [int(number) for number in names(text)]

    parser = argparse.ArgumentParser("bench/run queries", description=__doc__)
    add = parser.add_argument
    add("suite", choices=("exact", "recall", "upkeep"))
    add("--data", type=Path, required=True, help="folder of the public data files")
    add("--work", type=Path, default=_BUILD / "bench", help="folder for cached inputs and peers' indexes")
    add("--rankcover", type=Path, default=_BUILD / "rankcover", help="the binary to time")
    add("--inputs", type=names, help="only these inputs, such as covtype,poker")
    add("--peers", type=names, help="only these peers, such as scann,hnswlib-16")
    add("-k", type=numbers, default=[10, 100], help="at most 100 (default: 10,100)")
    add("--cores", type=numbers, default=[1, 2], help="core counts (default: 1,2)")
    add("--repeats", type=int, default=3, help="runs of each program (default: 3)")
    add("--rows", type=int, help="use only the first ROWS rows, to try the set-up")
    add("--prepare", action="store_true", help="cache inputs, answers and peers' indexes, and time nothing")
    return parser.parse_args()


def measure(options: argparse.Namespace, space: Workspace) -> Iterator[suites.Cells]:
    def wanted(peer: str) -> bool:
        return not options.peers or peer in options.peers

    if options.suite == "upkeep":
        for cores in [] if options.prepare else options.cores:
            yield suites.upkeep(space, cores, options.repeats, options.rows)
        return
    exact = options.suite == "exact"
    for name in suites.EXACT_PEERS if exact else suites.RECALL_INPUTS:
        if options.inputs and name not in options.inputs:
            continue
        split = Split.of(space, name, options.rows)
        answers = Answers(split)
        for k, cores in product(options.k, options.cores):
            contest = Contest(space, split, answers, k, cores)
            if not options.prepare:
                yield from (suites.exact if exact else suites.at_recall)(contest, wanted, options.repeats)
            elif not exact:
                for peer in filter(wanted, suites.APPROXIMATE_PEERS):
                    contest.tune(peer)


def main() -> None:
    options = parse_options()
    space = Workspace(options.data, options.work.resolve(), options.rankcover.resolve())
    space.work.mkdir(parents=True, exist_ok=True)
    columns = suites.UPKEEP_COLUMNS if options.suite == "upkeep" else suites.QUERY_COLUMNS
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for cells in measure(options, space):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (FileNotFoundError, ProgramError, WrongResultError) as error:
        sys.exit(f"bench/run: {error}")
