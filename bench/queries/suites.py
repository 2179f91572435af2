"""The three tables: exact queries, queries at recall 0.95, and keeping a saved cover tree."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from bench import sources
from bench.inputs import Workspace
from bench.queries.runs import Contest, Run, rankcover
from bench.queries.worker import RECALL
from bench.truth import WrongResultError

EXACT_PEERS = {
    "covtype": ("nanoflann", "scipy"),
    "poker": ("nanoflann", "scipy"),
    "mnist": ("faiss-flat",),
}
APPROXIMATE_PEERS = (
    "hnswlib-16",
    "hnswlib-32",
    "faiss-hnsw-sq8",
    "faiss-ivf-flat",
    "faiss-ivf-pq",
    "scann",
)
RECALL_INPUTS = ("fashion", "tokens")

QUERY_COLUMNS = (
    "Data",
    "k",
    "Cores",
    "Program",
    "Recall",
    "Whole job, s",
    "Ratio",
    "Search, s",
    "Ratio",
    "One query, ms",
)
UPKEEP_COLUMNS = ("Cores", "Build, s", "Open, s", "Share", "Add 1%, s", "Share", "Remove 1%, s", "Share")

Cells = tuple[object, ...]


def _alternate(entrants: dict[str, Callable[[], Run]], repeats: int) -> dict[str, Run]:
    rounds = [{name: run() for name, run in entrants.items()} for _ in range(repeats)]
    medians = {}
    for name, first in rounds[0].items():
        runs = [one[name] for one in rounds]
        singles = [run.single for run in runs if run.single]
        medians[name] = replace(
            first,
            total=median(run.total for run in runs),
            search=median(run.search for run in runs),
            single=median(singles) if singles else None,
        )
    return medians


def _rows(contest: Contest, runs: dict[str, Run], least_recall: float) -> Iterator[Cells]:
    """Ratios are to the fastest peer."""
    peers = [run for name, run in runs.items() if not name.startswith("rankcover")]
    for name, run in runs.items():
        ours = name.startswith("rankcover") and peers
        yield (
            *(contest.split.name, contest.k, contest.cores),
            f"{name} ({run.note})" if run.note else name,
            f"{run.recall:.3f}",
            f"{run.total:.3g}",
            f"{min(peer.total for peer in peers) / run.total:.1f}x" if ours else "",
            f"{run.search:.3g}",
            f"{min(peer.search for peer in peers) / run.search:.1f}x" if ours else "",
            f"{1000 * run.single:.2g}" if run.single else "",
        )
    for name, run in runs.items():
        if run.recall < least_recall:
            raise WrongResultError(f"{name} reached a recall of only {run.recall:.4f}")


def _saved(contest: Contest, folder: str, *options: object) -> Callable[[], Run]:
    index = Path(folder, "index")
    rankcover(contest.space, contest.cores, "build", contest.split.base, "-o", index, *options)
    return lambda: replace(contest.rankcover(index), single=contest.rankcover_latency(index))


def exact(contest: Contest, wanted: Callable[[str], bool], repeats: int) -> Iterator[Cells]:
    with tempfile.TemporaryDirectory(dir=contest.space.work) as folder:
        entrants: dict[str, Callable[[], Run]] = {
            "rankcover, from the data": lambda: contest.rankcover(contest.split.base),
            "rankcover, saved": _saved(contest, folder),
        }
        for name in filter(wanted, EXACT_PEERS[contest.split.name]):
            entrants[name] = partial(contest.peer, name)
        yield from _rows(contest, _alternate(entrants, repeats), 0.99)


def at_recall(contest: Contest, wanted: Callable[[str], bool], repeats: int) -> Iterator[Cells]:
    with tempfile.TemporaryDirectory(dir=contest.space.work) as folder:
        entrants = {"rankcover, saved": _saved(contest, folder, "--recall", RECALL, "-k", contest.k)}
        for name in filter(wanted, APPROXIMATE_PEERS):
            if setting := contest.tune(name):
                note = ", ".join(f"{key}={value}" for key, value in setting.items())
                entrants[name] = partial(contest.peer, name, note)
        yield from _rows(contest, _alternate(entrants, repeats), RECALL)


def upkeep(space: Workspace, cores: int, repeats: int, rows: int | None) -> Cells:
    """Builds from 99% of Covertype as CSV, and then adds the rest. Opening includes answering one query."""
    lines = sources.unpack(space.data, "covtype.data").splitlines(keepends=True)[:rows]
    times: dict[str, list[float]] = {"build": [], "query": [], "add": [], "remove": []}
    with tempfile.TemporaryDirectory(dir=space.work) as folder:
        base, more, one, ids, index = (
            Path(folder, name) for name in ("a.csv", "b.csv", "c.csv", "ids", "index")
        )
        base.write_bytes(b"".join(line for number, line in enumerate(lines) if number % 101))
        more.write_bytes(b"".join(lines[::101]))
        one.write_bytes(lines[0])
        ids.write_text("".join(f"{row}\n" for row in range(0, len(lines), 101)))
        columns = "--columns", "1-54"
        for _ in range(repeats):
            for command, *arguments in (
                ("build", base, *columns, "--index", "cover", "-o", index),
                ("query", index, one, *columns, "-k", 10, "-o", Path(folder, "answer.csv")),
                ("add", index, more, *columns),
                ("remove", index, ids),
            ):
                times[command].append(rankcover(space, cores, command, *arguments)["seconds"]["total"])
            shutil.rmtree(index)
    build, *others = map(median, times.values())
    return (
        cores,
        f"{build:.3g}",
        *(cell for time in others for cell in (f"{time:.3g}", f"{time / build:.0%}")),
    )
