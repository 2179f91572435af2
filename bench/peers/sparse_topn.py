"""sparse_dot_topn on TF-IDF rows. A row that shares words with few others gets a short list."""

from sklearn.feature_extraction.text import TfidfTransformer
from sparse_dot_topn import sp_matmul_topn

from bench.formats import Graph, Points
from bench.job import Job
from bench.peers.common import Search

WARM_UP_ROWS = 200


def build(counts: Points, job: Job) -> Search:
    rows = TfidfTransformer().fit_transform(counts)
    columns = rows.T.tocsr()

    def search() -> Graph:
        best = sp_matmul_topn(rows[job.queries], columns, job.k_with_self, sort=True, n_threads=job.threads)
        return Graph(best.indices, 1 - best.data, best.indptr)

    return search
