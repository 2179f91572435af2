"""The C++ library, on some of a larger job's ranks, against the command line."""

import numpy as np
import pytest

import harness


@pytest.mark.parametrize(
    ("metric", "index"),
    [
        ("euclidean", "auto"),
        pytest.param("cosine", "cover", marks=pytest.mark.slow),
        pytest.param("euclidean", "descent", marks=pytest.mark.slow),
    ],
)
def test_a_sub_communicator_gets_what_the_command_line_writes(rankcover, monkeypatch, metric, index):
    points = np.random.default_rng(1).standard_normal((3001, 24), np.float32)
    points[::100] = 0
    points.tofile("values")
    written = rankcover.graph(harness.save(points), "-k", 7, "--metric", metric, "--index", index, ranks=3)

    monkeypatch.setattr(harness, "BINARY", harness.BINARY.parent / "tests/graph_on_part")
    rankcover.run("values", 24, 7, metric, index, ranks=4)
    for name, dtype in ("ids", np.int64), ("distances", np.float64):
        returned = np.concatenate([np.fromfile(f"{name}.{rank}", dtype) for rank in range(3)])
        np.testing.assert_array_equal(returned.reshape(-1, 7), getattr(written, name))
