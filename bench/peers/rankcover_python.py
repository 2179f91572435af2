"""rankcover's own Python module, timed as a peer is."""

import rankcover
from bench.formats import Array, Graph
from bench.job import Job
from bench.peers.common import Search


def build(points: Array, job: Job, queries: Array | None = None) -> Search:
    if queries is None:
        return lambda: Graph(*rankcover.graph(points, job.k, job.metric))
    index = rankcover.Index(points, job.metric)
    return lambda: Graph(*index.query(queries, job.k))
