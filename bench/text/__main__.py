"""Times reading Covertype as CSV and writing its edges, against pyarrow and at up to ten times the size."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from pyarrow import csv

from bench.formats import Graph, read_graph, write_points
from bench.process import Command, run_pinned
from bench.sources import unpack
from bench.text import arrow
from bench.truth import WrongResultError

Figures = dict[str, float]

_BUILD = Path(__file__).parents[2] / "build"
_STEPS = "read", "write"
_TARGET_RATIO = 1.5
_K = 10


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run text", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="folder of covtype.data")
    add("--work", type=Path, default=_BUILD / "bench", help="folder for cached inputs")
    add("--rankcover", type=Path, default=_BUILD / "rankcover", help="the binary to time")
    add("--cores", type=int, nargs="*", default=[1, 2], help="core counts against pyarrow (default: 1 2)")
    add(
        "--sizes",
        type=int,
        nargs="*",
        default=[1, 3, 10],
        choices=range(1, 11),
        help="copies (default: 1 3 10)",
    )
    add("--repeats", type=int, default=3)
    return parser.parse_args()


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.work: Path = options.work
        self.work.mkdir(parents=True, exist_ok=True)
        self.reference = self.work / "covtype-graph.npz"
        if not self.reference.exists():
            # The points reach this graph through pyarrow's parser, so it checks ours.
            points = self.work / "covtype-from-arrow.fbin"
            write_points(points, np.column_stack(arrow.read(self.table(1), 1).columns))
            subprocess.run(
                [options.rankcover, "graph", points, "-qk", str(_K), "-o", self.reference], check=True
            )
        self.graph: Graph = read_graph(self.reference)

    def table(self, copies: int) -> Path:
        """A digit before the four of the elevation moves each copy far from the others."""
        path = self.work / f"covtype-x{copies}.csv"
        if not path.exists():
            lines = unpack(self.options.data, "covtype.data").splitlines(keepends=True)
            with path.with_suffix(".part").open("wb") as file:
                for copy in range(copies):
                    digit = b"%d" % copy if copy else b""
                    file.write(digit + digit.join(lines))
            path.with_suffix(".part").rename(path)
        return path

    def rankcover(self, copies: int, cores: int, ranks: int = 1) -> Figures:
        mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            output = Path(folder, "edges.csv")
            command = [
                self.options.rankcover,
                "graph",
                self.table(copies),
                "--columns",
                "1-54",
                "-k",
                str(_K),
            ]
            command += ["--threads", str(cores // ranks), "--quiet", "--json", "-o", output]
            stats = json.loads(_second_run([*mpirun, *command] if ranks > 1 else command, cores, output))
            self._check(output, copies)
        return {"peak": max(rank["peak_rss_bytes"] for rank in stats["ranks"]), **stats["seconds"]}

    def pyarrow(self, cores: int) -> Figures:
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            output = Path(folder, "edges.csv")
            command: Command = [
                sys.executable,
                "-m",
                arrow.__name__,
                self.table(1),
                self.reference,
                output,
                str(cores),
            ]
            seconds: Figures = json.loads(_second_run(command, cores, output))
            self._check(output, 1)
        return seconds

    def _check(self, output: Path, copies: int) -> None:
        ids, distances = self.graph.ids.ravel(), self.graph.distances.ravel()
        first = 0
        for batch in csv.open_csv(output):
            edges = np.arange(first, first + len(batch))
            copy, place = np.divmod(edges, len(ids))
            expected = edges // _K, ids[place] + copy * len(self.graph), distances[place]
            if not all(map(np.array_equal, batch.columns, expected)):
                raise WrongResultError(f"the edges from {first} are wrong")
            first += len(batch)
        if first != copies * len(ids):
            raise WrongResultError(f"there are {first} edges")


def _second_run(command: Command, cores: int, output: Path) -> str:
    """A virtual machine hands idle memory back, and the first run of either program pays to get it again."""
    for _ in range(2):
        output.unlink(missing_ok=True)
        finished = run_pinned(command, dict(os.environ), cores, None, says_ready=False)
    assert finished, "there is no time limit"
    return finished.output


def _medians(runs: list[Figures]) -> Figures:
    return {key: median(run[key] for run in runs) for key in runs[0]}


def _print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def _print_header(*names: str) -> None:
    print()
    _print_row(*names)
    _print_row(*["---"] * len(names))


def _compare(bench: Bench) -> None:
    _print_header("Step", "Cores", "rankcover", "pyarrow", "Ratio", f"At least {_TARGET_RATIO}")
    for cores in bench.options.cores:
        rank_counts = sorted({1, cores})
        rounds = [
            [bench.pyarrow(cores), *(bench.rankcover(1, cores, ranks) for ranks in rank_counts)]
            for _ in range(bench.options.repeats)
        ]
        peer, *ours = (_medians(list(runs)) for runs in zip(*rounds, strict=True))
        for step in _STEPS:
            for ranks, seconds in zip(rank_counts, ours, strict=True):
                ratio = peer[step] / seconds[step]
                layout = f"{cores}, as ranks" if ranks > 1 else cores
                times = f"{seconds[step]:.3f} s", f"{peer[step]:.3f} s"
                _print_row(step, layout, *times, f"{ratio:.1f}", "yes" if ratio >= _TARGET_RATIO else "NO")


def _scale(bench: Bench) -> None:
    _print_header(
        "Copies, on 2 cores", "Reading, per copy", "Writing, per copy", "The job's peak memory, per copy"
    )
    for copies in bench.options.sizes:
        figures = _medians([bench.rankcover(copies, 2) for _ in range(bench.options.repeats)])
        times = (f"{figures[step] / copies:.3f} s" for step in _STEPS)
        _print_row(copies, *times, f"{figures['peak'] / copies / 1e6:.0f} MB")


if __name__ == "__main__":
    _bench = Bench(_parse_options())
    _compare(_bench)
    _scale(_bench)
