"""hnswlib's approximate index, queried with its own rows."""

import hnswlib
import numpy as np

from bench.formats import Array, Graph
from bench.job import Job
from bench.peers.common import Search


def build(points: Array, job: Job) -> Search:
    index = hnswlib.Index("l2", points.shape[1])
    index.init_index(len(points), M=job.settings["M"], ef_construction=job.settings["ef_construction"])
    index.set_num_threads(job.threads)
    index.set_ef(job.settings["ef"])
    index.add_items(points)

    def search() -> Graph:
        ids, squared_distances = index.knn_query(points, job.k_with_self)
        return Graph(ids, np.sqrt(squared_distances))

    return search
