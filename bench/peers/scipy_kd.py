"""SciPy's k-d tree, with queries in tree order. Latitudes and longitudes go on the unit sphere."""

import numpy as np
from scipy.spatial import cKDTree

from bench.formats import Array, Graph
from bench.job import EARTH_RADIUS_KM, Job
from bench.peers.common import Search, answer_in_blocks

_POWERS = {"euclidean": 2, "haversine": 2, "manhattan": 1, "chebyshev": np.inf, "minkowski:p=3": 3}


def _on_unit_sphere(degrees: Array) -> Array:
    latitude, longitude = np.radians(degrees, dtype=np.float64).T
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


def build(points: Array, job: Job) -> Search:
    on_globe = job.metric == "haversine"
    tree = cKDTree(_on_unit_sphere(points) if on_globe else points, boxsize=job.box, **job.settings)

    def nearest(rows: Array) -> tuple[Array, Array]:
        distances, ids = tree.query(tree.data[rows], job.k_with_self, p=_POWERS[job.metric])
        return 2 * EARTH_RADIUS_KM * np.arcsin(distances / 2) if on_globe else distances, ids

    def within_radius() -> Graph:
        pairs = tree.sparse_distance_matrix(tree, job.radius, output_type="coo_matrix").tocsr()
        return Graph(pairs.indices, pairs.data, pairs.indptr)

    return within_radius if job.radius else lambda: answer_in_blocks(tree.indices, job, 4096, nearest)
