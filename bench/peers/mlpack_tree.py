"""mlpack's trees. Its one call both builds and searches, and leaves each row out of its own list."""

import mlpack

from bench.formats import Array, Graph
from bench.job import Job
from bench.peers.common import Search


def build(points: Array, job: Job) -> Search:
    def search() -> Graph:
        result = mlpack.knn(reference=points, k=job.k, **job.settings)
        return Graph(result["neighbors"], result["distances"])

    return search
