"""USearch's approximate index, queried with its own rows."""

import numpy as np
from usearch.index import Index

from bench.formats import Array, Graph
from bench.job import Job
from bench.peers.common import Search


def build(points: Array, job: Job) -> Search:
    index = Index(ndim=points.shape[1], metric="l2sq", **job.settings)
    if job.settings["dtype"] == "i8":  # Pixels, which it then keeps exactly.
        points = (points - 128).astype(np.int8)
    index.add(np.arange(len(points)), points, threads=job.threads)

    def search() -> Graph:
        matches = index.search(points, job.k_with_self, threads=job.threads)
        return Graph(matches.keys.astype(np.int32), np.sqrt(matches.distances))

    return search
