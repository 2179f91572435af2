"""PyNNDescent's approximate graph."""

from pynndescent import NNDescent

from bench.formats import Array, Graph
from bench.job import Job
from bench.peers.common import Search

WARM_UP_ROWS = 2000


def build(points: Array, job: Job) -> Search:
    index = NNDescent(points, metric=job.metric, n_jobs=job.threads, random_state=1, **job.settings)
    return lambda: Graph(*(lists[:, : job.k_with_self] for lists in index.neighbor_graph))
