"""pykdtree, which does not show its tree's order and so gets the queries as they come."""

from pykdtree.kdtree import KDTree

from bench.formats import Array, Graph
from bench.job import Job
from bench.peers.common import Search


def build(points: Array, job: Job, queries: Array | None = None) -> Search:
    tree = KDTree(points, **job.settings)
    return lambda: Graph(*reversed(tree.query(points if queries is None else queries, job.k_with_self)))
