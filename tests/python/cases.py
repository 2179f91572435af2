"""Each kind of data and metric, with a radius that holds a few rows."""

import numpy as np
import pytest
import scipy.sparse

_random = np.random.default_rng(11)
POINTS = _random.standard_normal((600, 6))
WITH_ZEROS = POINTS * (np.arange(600) % 9 != 0)[:, None]
WIDE = _random.standard_normal((600, 8), np.float32) @ _random.standard_normal((8, 90), np.float32)
COUNTS = scipy.sparse.csr_matrix(_random.poisson(0.08, (600, 70)))
WORDS = ["".join(_random.choice(list("abcé"), _random.integers(1, 9))) for _ in range(600)]

_CASES = {
    "doubles": (POINTS, {}, 1.2),
    "wide": (WIDE, {}, 15),
    "twins": (_random.integers(0, 4, (600, 3)), {"metric": "manhattan", "index": "cover"}, 1),
    "cosine": (WITH_ZEROS, {"metric": "cosine"}, 0.1),
    "dot": (WITH_ZEROS, {"metric": "dot"}, -6),
    "weights": (WITH_ZEROS, {"metric": "angle", "weights": [1, 0, 2, 3, 1, 1]}, 0.4),
    "box": (POINTS, {"box": [2.5]}, 0.9),
    "places": (POINTS[:, :2] * 20, {"metric": "haversine"}, 300),
    "bits": (_random.integers(0, 256, (600, 4), np.uint8), {"metric": "hamming", "packed": True}, 9),
    "sparse": (COUNTS, {"metric": "cosine"}, 0.6),
    "strings": (WORDS, {"metric": "edit"}, 1),
}
every_case = pytest.mark.parametrize(("data", "options", "radius"), _CASES.values(), ids=_CASES)


def assert_same(ours, theirs):
    for our, their in zip(ours, theirs, strict=True):
        np.testing.assert_array_equal(our, their)
