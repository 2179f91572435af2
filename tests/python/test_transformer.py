import anndata
import numpy as np
import pytest
import scanpy as sc
import sklearn.neighbors
from sklearn.utils.estimator_checks import parametrize_with_checks

from cases import COUNTS, POINTS
from rankcover import KNeighborsTransformer


@parametrize_with_checks([KNeighborsTransformer(), KNeighborsTransformer(mode="connectivity")])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("mode", ["distance", "connectivity"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_the_matrix_is_scikit_learns(mode, metric):
    def matrices(kind):
        transformer = kind(n_neighbors=4, mode=mode, metric=metric)
        return transformer.fit_transform(POINTS[:500]), transformer.transform(POINTS[500:])

    for ours, theirs in zip(
        *map(matrices, (KNeighborsTransformer, sklearn.neighbors.KNeighborsTransformer)), strict=True
    ):
        np.testing.assert_array_equal(ours.indptr, theirs.indptr)
        np.testing.assert_array_equal(ours.indices, theirs.indices)
        np.testing.assert_allclose(ours.data, theirs.data, atol=1e-7)


def test_sparse_and_dense_rows_may_meet():
    dense = COUNTS.toarray()
    one, other = (
        KNeighborsTransformer().fit(COUNTS).transform(dense),
        KNeighborsTransformer().fit(dense).transform(COUNTS),
    )
    assert (one != other).nnz == 0


def test_scanpy_gets_the_connectivities_of_its_own_search():
    def connectivities(transformer):
        cells = anndata.AnnData(POINTS[:120])
        sc.pp.neighbors(cells, n_neighbors=10, use_rep="X", transformer=transformer)
        return cells.obsp["connectivities"].toarray()

    np.testing.assert_allclose(
        connectivities(KNeighborsTransformer(10)), connectivities("sklearn"), atol=1e-4
    )
