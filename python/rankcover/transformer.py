"""The graph as a scikit-learn transformer, for pipelines and for scanpy."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from rankcover._arguments import Data, Matrices, Options, whole_number
from rankcover._graph import graph
from rankcover._index import Index


class _FittedRows:
    """Indexes the rows when they are first queried, which `fit_transform` alone never does."""

    def __init__(self, rows: Data, metric: str, recall: float | None, options: Options) -> None:
        self._arguments = rows, metric, recall, options
        self._index: Index | None = None

    def graph(self, k: int) -> Matrices:
        rows, metric, recall, options = self._arguments
        return graph(rows, k, metric, recall=recall, include_self=True, **options)

    def index(self) -> Index:
        if self._index is None:
            rows, metric, recall, options = self._arguments
            self._index = Index(rows, metric, recall=recall, **options)
        return self._index

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments


class KNeighborsTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns rows into a sparse matrix of their nearest fitted rows, like scikit-learn's class of this name.

    A fitted row is its own first neighbour. The mode "distance" therefore gives `n_neighbors + 1` entries a
    row, and "connectivity" gives `n_neighbors` ones. The other parameters are those of `rankcover.graph`.
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        mode: Literal["distance", "connectivity"] = "distance",
        metric: str = "euclidean",
        recall: float | None = None,
        index: str = "auto",
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.mode = mode
        self.metric = metric
        self.recall = recall
        self.index = index
        self.seed = seed
        self.threads = threads

    def fit(self, X: Data, y: object = None) -> KNeighborsTransformer:
        self._hold(X).index()
        return self

    def transform(self, X: Data) -> csr_matrix:
        check_is_fitted(self)
        queries = validate_data(self, X, accept_sparse="csr", reset=False)
        if self._sparse != hasattr(queries, "tocsr"):
            queries = csr_matrix(queries) if self._sparse else queries.toarray()
        return self._as_matrix(self._rows.index().query(queries, self._checked_k()))

    def fit_transform(self, X: Data, y: object = None) -> csr_matrix:
        return self._as_matrix(self._hold(X).graph(self._checked_k()))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _hold(self, X: Data) -> _FittedRows:
        if self.mode not in ("distance", "connectivity"):
            raise ValueError(f"mode must be 'distance' or 'connectivity', not {self.mode!r}")
        if whole_number("n_neighbors", self.n_neighbors) == 0:
            raise ValueError("n_neighbors must be at least 1")
        rows = validate_data(self, X, accept_sparse="csr")
        options = Options(index=self.index, seed=self.seed, threads=self.threads)
        self._rows = _FittedRows(rows, self.metric, self.recall, options)
        self._sparse = hasattr(rows, "tocsr")
        self.n_samples_fit_ = self._n_features_out = rows.shape[0]
        return self._rows

    def _checked_k(self) -> int:
        k = self.n_neighbors + (self.mode == "distance")
        if k > self.n_samples_fit_:
            raise ValueError(
                f"n_neighbors = {self.n_neighbors} needs {k} rows, but n_samples = {self.n_samples_fit_}"
            )
        return k

    def _as_matrix(self, neighbors: Matrices) -> csr_matrix:
        indices, distances = neighbors
        values = distances.ravel() if self.mode == "distance" else np.ones(indices.size)
        offsets = np.arange(0, indices.size + 1, indices.shape[1])
        return csr_matrix((values, indices.ravel(), offsets), shape=(len(indices), self.n_samples_fit_))
