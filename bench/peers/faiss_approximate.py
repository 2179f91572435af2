"""FAISS's approximate indexes, from a factory string, queried with their own rows."""

from typing import Any

import faiss
import numpy as np
from threadpoolctl import threadpool_limits

from bench.formats import Array, Graph
from bench.job import Job
from bench.peers.common import Search, answer_in_blocks


def _train_briefly(index: Any, points: Array) -> None:
    """The usual 25 rounds on 256 rows a centroid would cost more than they save in one graph."""
    inner: Any = faiss.downcast_index(getattr(index, "base_index", index))
    centroids = getattr(inner, "nlist", 100)
    owners: list[Any] = [inner, getattr(inner, "pq", None)]
    for owner in owners:
        if hasattr(owner, "cp"):
            owner.cp.niter = 4
            owner.cp.max_points_per_centroid = 40
    index.train(points[:: max(1, len(points) // (40 * centroids))])


def _make_index(points: Array, job: Job) -> Any:
    settings = job.settings
    if job.metric == "hamming":
        index = faiss.IndexBinaryMultiHash(8 * points.shape[1], settings["tables"], settings["bits"])
        index.nflip = settings["flips"]
        return index
    if job.metric == "cosine":
        faiss.normalize_L2(points)
    dense: Any = faiss.index_factory(points.shape[1], settings["factory"])
    if "ef_construction" in settings:
        dense.hnsw.efConstruction = settings["ef_construction"]
    _train_briefly(dense, points)
    faiss.ParameterSpace().set_index_parameters(dense, settings["search"])
    return dense


def build(points: Array, job: Job) -> Search:
    index = _make_index(points, job)
    index.add(points)
    queries = points[job.queries]

    def answer(rows: Array) -> tuple[Array, Array]:
        faiss.omp_set_num_threads(1)
        scores, ids = index.search(queries[rows[0] : rows[-1] + 1], job.k_with_self)
        return np.sqrt(np.maximum(scores, 0)) if job.metric == "euclidean" else scores, ids

    def search() -> Graph:
        with threadpool_limits(1):
            return answer_in_blocks(np.arange(len(queries)), job, 4096, answer)

    return search
