"""Times rankcover against its peers, checks every result, and prints a Markdown table."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench import cases
from bench.cases import Case
from bench.contest import run_contest
from bench.family import FAMILY
from bench.inputs import Workspace, prepare
from bench.matrix import FOREIGN, WIDE
from bench.process import available_cores
from bench.report import Report
from bench.timing import LANGUAGES, Timer
from bench.truth import ESTIMATE_STRIDE, Truth

_BUILD = Path(__file__).parent.parent / "build"
SUITES = cases.SUITES | {"wide": WIDE, "foreign": FOREIGN, "family": FAMILY}


def _names(text: str) -> list[str]:
    return text.split(",")


def _numbers(text: str) -> list[int]:
    return [int(number) for number in _names(text)]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run", description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)} (default: all)")
    add("--data", type=Path, required=True, help="folder of the public data files")
    add("--work", type=Path, default=_BUILD / "bench", help="folder for cached inputs and results")
    add("--rankcover", type=Path, default=_BUILD / "rankcover", help="the binary to time")
    add("--report", type=Path, help="append to REPORT.md and REPORT.jsonl (default: WORK/results)")
    add("--inputs", type=_names, help="only these inputs, such as covtype,poker")
    add("--skip", type=_names, default=[], metavar="INPUTS", help="leave out these inputs")
    add("--metrics", type=_names, help="only these metrics")
    add("-k", type=_numbers, help="only the cases with these k")
    add("--recall", type=float, help="only the cases with this recall")
    add("--cores", type=_numbers, help="core counts (default: 1,2; 1 in the auto suite)")
    add("--through", type=_names, default=["cli"], help="any of cli, cpp and python (default: cli)")
    add("--peers", type=_names, help="only these peers, such as nanoflann,faiss")
    add("--top", type=int, metavar="N", help="only the N peers expected to be fastest")
    add("--repeats", type=int, default=3, help="runs of rankcover and of the fastest peer (default: 3)")
    add("--margin", type=float, help="stop peers at MARGIN times the time that meets the target")
    add(
        "--estimate",
        type=_names,
        default=[],
        metavar="INPUTS",
        help=f"on these inputs, brute-force peers answer one query in {ESTIMATE_STRIDE}; marked ~",
    )
    add("--rows", type=int, help="use only the first ROWS rows, to try the set-up")
    add("--prepare", action="store_true", help="cache the inputs and brute-force answers, and time nothing")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no suite is named {', '.join(unknown)}; choose from {', '.join(SUITES)}")
    if not set(options.through) <= {"cli", *LANGUAGES}:
        parser.error("--through takes cli, cpp and python")
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    return options


def chosen_cases(options: argparse.Namespace) -> Iterator[tuple[str, Case]]:
    for suite in options.suites or SUITES:
        for case in SUITES[suite]:
            peers = tuple(peer for peer in case.peers if not options.peers or peer.name in options.peers)
            filters = (options.inputs, case.input_name), (options.metrics, case.metric), (options.k, case.k)
            wanted = all(not allowed or value in allowed for allowed, value in filters)
            wanted &= options.recall in (None, case.recall)
            wanted &= "cli" in options.through or case.suits_libraries
            if wanted and peers and case.input_name not in options.skip:
                yield suite, replace(case, peers=peers[: options.top])


def main() -> int:
    options = parse_options()
    if not (chosen := list(chosen_cases(options))):
        sys.exit("bench/run: no case passes the filters")
    space = Workspace(options.data, options.work.resolve(), options.rankcover.resolve())
    space.work.mkdir(parents=True, exist_ok=True)
    report = None if options.prepare else Report(options.report or space.work / "results")
    failed = False
    for suite, case in chosen:
        path = prepare(space, case.input, options.rows)
        queries = prepare(space, case.queries, options.rows) if case.queries else None
        truth = Truth(path, case, queries)
        if not report:
            continue
        for cores in options.cores or case.cores:
            if cores > len(available_cores()):
                print(f"{case.input_name}: skipped, for want of {cores} cores", file=sys.stderr)
                continue
            timer = Timer(space, case, path, queries, truth, cores, case.input_name in options.estimate)
            cell = run_contest(suite, timer, options.repeats, options.margin or case.margin, options.through)
            report.add(cell)
            failed |= bool(cell.failures)
    return int(failed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except FileNotFoundError as error:
        sys.exit(f"bench/run: {error}")
