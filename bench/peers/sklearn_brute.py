"""scikit-learn's brute force, on dense or sparse rows."""

import sklearn
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.neighbors import NearestNeighbors

from bench.formats import Graph, Points
from bench.job import Job
from bench.peers.common import Search

WARM_UP_ROWS = 200


def build(points: Points, job: Job) -> Search:
    sklearn.set_config(assume_finite=True, **job.settings)
    if job.tfidf:
        points = TfidfTransformer().fit_transform(points)
    index = NearestNeighbors(algorithm="brute", metric=job.metric, n_jobs=job.threads).fit(points)

    def search() -> Graph:
        distances, ids = index.kneighbors(points[job.queries], job.k_with_self)
        return Graph(ids, distances)

    return search
