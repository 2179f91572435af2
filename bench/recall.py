"""The true recall and the counted work of approximate graphs, as a Markdown table. Nothing is timed."""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from bench import commands
from bench.formats import Array, read_shape
from bench.inputs import Workspace, prepare
from bench.job import Job

_BUILD = Path(__file__).parent.parent / "build"
_INPUTS = ("isolet.fbin", "la1.npz", "words300.fbin", "mnist.fbin", "covtype.fbin", "poker.fbin")
_INDEXES = ("rct", "lsh", "descent", "auto")
_TARGETS = (0.8, 0.9, 0.95, 0.99)
_SETTINGS = tuple(itertools.product((10, 100), (1, 2, 4)))
_ALLOWANCE = 0.005
_JUDGED_ROWS = 50_000


def _run(
    space: Workspace, data: Path, k: int, ranks: int, **settings: object
) -> tuple[Array, dict[str, float]]:
    """Returns the distances of evenly spread rows, and the run's counts for each row."""
    sparse = data.suffix == ".npz"
    with tempfile.TemporaryDirectory(dir=space.work) as folder:
        metric = "cosine" if sparse else "euclidean"
        job = Job(str(data), folder, metric, k, None, None, sparse, ranks, False, settings=settings)
        subprocess.run(commands.rankcover_command(space.rankcover, job, ranks), check=True)
        output = Path(folder, "graph.ibin")
        rows = read_shape(output)[0]
        distances = np.memmap(output, np.float32, "r", 8 + 4 * rows * k, (rows, k))
        stats = json.loads(Path(folder, "stats.json").read_text())
        evaluations = sum(rank["distance_evaluations"] for rank in stats["ranks"])
        counts = {"evaluations": evaluations / rows, "scanned": stats.get("fallback_rows", 0) / rows}
        return np.array(distances[:: 1 + rows // _JUDGED_ROWS]), counts


def _recall(found: Array, truth: Array) -> float:
    last = truth[:, -1:]
    tied = np.minimum((found == last).sum(axis=1), (truth == last).sum(axis=1))
    return float(((found < last).sum(axis=1) + tied).mean() / truth.shape[1])


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run recall", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="folder of the public data files")
    add("--work", type=Path, default=_BUILD / "bench", help="folder for cached inputs")
    add("--rankcover", type=Path, default=_BUILD / "rankcover", help="the binary to run")
    add("--inputs", nargs="+", default=[Path(name).stem for name in _INPUTS])
    add("--indexes", nargs="+", default=_INDEXES)
    add(
        "--settings",
        type=int,
        default=len(_SETTINGS),
        help="how many of the six pairs of k and ranks each target gets, in rotation",
    )
    return parser.parse_args()


def main() -> int:
    options = _parse_options()
    space = Workspace(options.data, options.work.resolve(), options.rankcover.resolve())
    space.work.mkdir(parents=True, exist_ok=True)
    print(
        "| Input | Index | Target | k | Ranks | True recall | Evaluations a row | Scanned rows |\n"
        + "|---" * 8
        + "|"
    )
    missed = False
    for name in _INPUTS:
        if (stem := Path(name).stem) not in options.inputs:
            continue
        data = prepare(space, name)
        exact = space.work / f"{stem}.exact-distances.npy"
        if not exact.exists() or exact.stat().st_mtime < data.stat().st_mtime:
            np.save(exact, _run(space, data, 100, 1, index=None)[0])
        truth = np.load(exact)
        for index, target, step in itertools.product(options.indexes, _TARGETS, range(options.settings)):
            turn = _INDEXES.index(index) + 2 * _TARGETS.index(target) + _TARGETS.index(target) // 3 + step
            k, ranks = _SETTINGS[turn % len(_SETTINGS)]
            found, counts = _run(space, data, k, ranks, index=index, recall=target)
            recall = _recall(found, truth[:, :k])
            short = recall < target - _ALLOWANCE
            missed |= short
            figures = f"{recall:.4f}{' **missed**' if short else ''}"
            figures += f" | {counts['evaluations']:.0f} | {counts['scanned']:.2%}"
            print(f"| {stem} | {index} | {target} | {k} | {ranks} | {figures} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
