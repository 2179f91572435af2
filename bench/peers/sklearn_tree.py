"""scikit-learn's k-d tree, or its ball tree on the globe, with queries in tree order."""

import numpy as np
from sklearn.neighbors import BallTree, KDTree

from bench.formats import Array
from bench.job import EARTH_RADIUS_KM, Job
from bench.peers.common import Search, answer_in_blocks


def build(points: Array, job: Job) -> Search:
    on_globe = job.metric == "haversine"
    if on_globe:
        points = np.radians(points, dtype=np.float64)
    tree = (BallTree if on_globe else KDTree)(points, metric=job.metric, **job.settings)

    def nearest(rows: Array) -> tuple[Array, Array]:
        distances, ids = tree.query(points[rows], job.k_with_self)
        return EARTH_RADIUS_KM * distances if on_globe else distances, ids

    return lambda: answer_in_blocks(tree.get_arrays()[1], job, 4096, nearest)
