"""FAISS's exact search: Euclidean, by inner product, or Hamming on packed bits."""

import faiss
import numpy as np
from threadpoolctl import threadpool_limits

from bench.formats import Array, Graph
from bench.job import Job
from bench.peers.common import Search, answer_in_blocks

WARM_UP_ROWS = 200


def build(points: Array, job: Job, outside: Array | None = None) -> Search:
    if job.avx2_only and (level := faiss.SIMDConfig.get_level_name()) != "AVX2":
        raise SystemExit(f"FAISS should be limited to AVX2 but uses {level}")

    if job.metric == "hamming":
        index = faiss.IndexBinaryFlat(8 * points.shape[1])
        for name, value in job.settings.items():
            setattr(index, name, value)
        index.add(points)
        return lambda: Graph(*reversed(index.search(points[job.queries], job.k_with_self)))

    faiss.cvar.distance_compute_blas_query_bs = job.settings["query_block"]
    faiss.cvar.distance_compute_blas_database_bs = job.settings["data_block"]
    by_product = job.metric != "euclidean"
    if job.metric in ("cosine", "angle"):
        faiss.normalize_L2(points)

    queries = (points if outside is None else outside)[job.queries]

    def answer(rows: Array) -> tuple[Array, Array]:
        faiss.omp_set_num_threads(1)
        # The same search as IndexFlat's, without its copy of the data.
        metric = faiss.METRIC_INNER_PRODUCT if by_product else faiss.METRIC_L2
        scores, ids = faiss.knn(queries[rows[0] : rows[-1] + 1], points, job.k_with_self, metric)
        return 1 - scores if by_product else np.sqrt(scores), ids

    def search() -> Graph:
        # FAISS's threads and its BLAS's get in each other's way, so each of our threads searches alone.
        with threadpool_limits(1):
            return answer_in_blocks(np.arange(len(queries)), job, -(-len(queries) // job.threads), answer)

    return search
