"""Times the graph from Python and C++: against the command line on large inputs, and SciPy on small ones."""

import argparse
import json
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np

from bench.cases import Case
from bench.formats import read_points, write_points
from bench.inputs import Workspace, prepare
from bench.process import Command, run_pinned
from bench.timing import LANGUAGES, Timer
from bench.truth import Truth

_ROOT = Path(__file__).parents[2]
_WORKER = [sys.executable, "-m", "bench.library.worker"]
_K = 10
_SMALL_ROWS = 100, 1000, 10_000


@dataclass(frozen=True)
class Bench:
    space: Workspace
    scratch: Path
    cores: int

    def run(self, command: Command) -> str:
        environment = os.environ | {"OMP_NUM_THREADS": str(self.cores), "OPENBLAS_NUM_THREADS": "1"}
        finished = run_pinned(command, environment, self.cores, None, says_ready=False)
        assert finished
        return finished.output

    def large(self, name: str, repeats: int) -> None:
        data = prepare(self.space, f"{name}.fbin")
        case = Case(data.name, (), 1, k=_K)
        timer = Timer(self.space, case, data, None, Truth(data, case), self.cores, estimate=False)
        times: dict[str, list[float]] = {key: [] for key in ("total", "compute", *LANGUAGES)}
        for _ in range(repeats):
            runs = {"compute": timer.rankcover(1, None)} | {name: timer.library(name) for name in LANGUAGES}
            for key, run in runs.items():
                assert run
                times[key].append(run.seconds - run.io_seconds)
                if key == "compute":
                    times["total"].append(run.seconds)
        total, compute, *own = map(median, times.values())
        cells = " | ".join(f"{seconds:.3f} ({seconds / compute - 1:+.0%})" for seconds in own)
        print(f"| {name} | {self.cores} | {total:.3f} | {compute:.3f} | {cells} |", flush=True)

    def small(self, name: str) -> None:
        points = read_points(prepare(self.space, f"{name}.fbin"))
        cells = []
        for rows in _SMALL_ROWS:
            data = self.scratch / "small.fbin"
            write_points(data, points[np.random.default_rng(0).choice(len(points), rows, replace=False)])
            times = json.loads(self.run([*_WORKER, data, str(_K), str(10_000 // rows)]))
            cells.append(f"{1000 * times['rankcover']:.3g} / {1000 * times['scipy']:.3g}")
        print(f"| {name} | {self.cores} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("bench/run library", description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(), help="the public data files")
    parser.add_argument(
        "--work", type=Path, default=_ROOT / "build/bench", help="the cache of prepared inputs"
    )
    parser.add_argument("--large", nargs="*", default=["covtype", "mnist"], metavar="INPUT")
    parser.add_argument(
        "--small", nargs="*", default=["uniform2", "blobs", "poker", "covtype"], metavar="INPUT"
    )
    parser.add_argument("--cores", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--repeats", type=int, default=7, help="of the large runs")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    space = Workspace(options.data, options.work, _ROOT / "build/rankcover")

    with tempfile.TemporaryDirectory() as scratch:
        benches = [Bench(space, Path(scratch), cores) for cores in options.cores]
        print("| Seconds | Cores | Command line | Its compute | C++ | Python |\n|---|---|---|---|---|---|")
        for name in options.large:
            for bench in benches:
                bench.large(name, options.repeats)
        print("\n| ms, rankcover / cKDTree | Cores | 100 rows | 1,000 | 10,000 |\n|---|---|---|---|---|")
        for name in options.small:
            for bench in benches:
                bench.small(name)


main()
