"""Boost.Geometry's R-trees, on one core. Its lists are left unsorted."""

import ctypes
import subprocess
from pathlib import Path

import numpy as np

from bench.formats import Array, Graph
from bench.job import Job
from bench.peers.common import Search

WARM_UP_ROWS = 100  # So that compiling is not timed.


def _compile(job: Job) -> Path:
    source = Path(__file__).with_suffix(".cpp")
    rules, capacity = job.settings["rules"], job.settings["capacity"]
    library = Path(job.output_folder).with_name(f"boost-{rules}-{capacity}.so")
    if not library.exists() or library.stat().st_mtime < source.stat().st_mtime:
        flags = [
            "-std=c++20",
            "-O3",
            "-march=native",
            "-DNDEBUG",
            "-shared",
            "-fPIC",
            "-fno-semantic-interposition",
        ]
        fixed = [f"-DRULES={rules}", f"-DCAPACITY={capacity}"]
        subprocess.run(["g++", *flags, *fixed, source, "-o", library], check=True)
    return library


def build(points: Array, job: Job) -> Search:
    library = ctypes.CDLL(str(_compile(job)))
    library.build.restype = ctypes.c_void_p
    tree = ctypes.c_void_p(library.build(ctypes.c_void_p(points.ctypes.data), len(points)))

    def search() -> Graph:
        ids = np.empty((len(points), job.k_with_self), np.int32)
        distances = np.empty(ids.shape, np.float32)
        library.search(tree, job.k_with_self, *(ctypes.c_void_p(out.ctypes.data) for out in (ids, distances)))
        return Graph(ids, distances)

    return search
