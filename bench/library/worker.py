"""Times small calls from Python. Usage: worker DATA K REPEATS."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

import rankcover
from bench.formats import Array, read_points
from bench.truth import WrongResultError


def _seconds(call: Callable[[], object]) -> float:
    started = perf_counter()
    result = call()
    seconds = perf_counter() - started
    del result
    return seconds


def _against_scipy(points: Array, k: int, repeats: int) -> dict[str, float]:
    """Both start from float64 rows, as SciPy needs, and SciPy gets its quickest number of workers."""
    from scipy.spatial import cKDTree

    calls: dict[str, Callable[[], Array]] = {"rankcover": lambda: rankcover.graph(points, k)[1]}
    for workers in {1, int(os.environ["OMP_NUM_THREADS"])}:
        calls[f"scipy{workers}"] = lambda n=workers: cKDTree(points).query(points, k + 1, workers=n)[0]  # type: ignore[misc]
    if not np.allclose(calls["rankcover"](), calls["scipy1"]()[:, 1:]):
        raise WrongResultError("the distances differ from SciPy's")
    # In short runs, since OpenMP's threads spin for a while after a call.
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(3):
        for name, call in calls.items():
            times[name] += [_seconds(call) for _ in range(repeats)]
    medians = {name: median(seconds) for name, seconds in times.items()}
    return {"rankcover": medians.pop("rankcover"), "scipy": min(medians.values())}


if __name__ == "__main__":
    rows = read_points(Path(sys.argv[1])).astype(np.float64)
    print(json.dumps(_against_scipy(rows, int(sys.argv[2]), int(sys.argv[3]))))
