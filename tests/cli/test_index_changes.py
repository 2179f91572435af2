"""`add` and `remove`. Random histories are in tests/coordinator/saved_index_test.cpp."""

from pathlib import Path

import numpy as np
import pytest
from indexes import ask, between, info, manifest, true_answers, write_ids

import oracle
import samples
import writers
from harness import save

SQUARE = samples.random().random((4000, 2), np.float32)


def shard_files():
    return {shard["file"] for shard in manifest()["shards"]}


def test_ids_are_never_reused_even_after_emptying(rankcover):
    rankcover.run("build", save([10, 20, 30]), "--index", "cover", "-o", "index")
    rankcover.run("remove", "index", "-", stdin="2\n\n# a comment\n0\n1\n2\n")
    assert ask(rankcover, "index", save([0], "query.npy"), "--radius", 99).ids[0].size == 0
    assert "3 to 4" in rankcover.run("add", "index", save([30, 5])).stderr
    assert ask(rankcover, "index", "query.npy", "-k", 2).ids.tolist() == [[4, 3]]
    assert (info(rankcover)["rows"], info(rankcover)["next_id"]) == (2, 5)


def test_only_the_shards_touched_are_written(rankcover, ranks):
    rankcover.run("build", save(SQUARE), "--shards", 4, "-o", "index")
    for change in (("add", "index", save(SQUARE[:10] / 100)), ("remove", "index", write_ids([4003, 4007]))):
        before = shard_files()
        rankcover.run(*change, ranks=ranks)
        assert len(shard_files() - before) == 1
    assert {path.name for path in Path("index").iterdir()} == {"manifest.json", *shard_files()}


def test_lopsided_shards_are_cut_anew(rankcover, ranks):
    points = np.vstack([SQUARE, SQUARE[:3000] / 100])
    rankcover.run("build", save(SQUARE), "--index", "cover", "--shards", 4, "-o", "index")
    rankcover.run("add", "index", save(points[4000:]), ranks=ranks)
    assert all(abs(rows - 1750) < 200 for rows in info(rankcover)["shards"])
    found = ask(rankcover, "index", save(points[::100]), "-k", 5)
    oracle.assert_same(found, true_answers(between(points[::100], points), k=5))


def test_added_rows_widen_the_number_type(rankcover):
    rankcover.run("build", save([1, 2, 3, 200, 201, 202]), "--shards", 2, "-o", "index")
    for next_id, (value, kind) in enumerate(
        [(7.0, "uint8"), (300.5, "float32"), (1700000000.1, "float64")], 6
    ):
        rankcover.run("add", "index", save([value]))
        assert info(rankcover)["type"] == kind
        found = ask(rankcover, "index", save([value, 2], "queries.npy"), "-k", 1)
        assert (found.ids.tolist(), found.distances.tolist()) == ([[next_id], [1]], [[0], [0]])


def test_tfidf_weights_stay_as_built(rankcover):
    counts = samples.word_counts(200)
    counts[:120, -5:] = 0  # Words that the build never sees.
    for name, part in (("first", counts[:120]), ("more", counts[120:180]), ("queries", counts[180:])):
        writers.write_libsvm(f"{name}.svm", part)
    rankcover.run("build", "first.svm", "--metric", "cosine", "--tfidf", "-o", "index")
    rankcover.run("add", "index", "more.svm")
    rankcover.run("remove", "index", write_ids(range(50)))
    weighted = counts * (1 + np.log(121 / (1 + (counts[:120] != 0).sum(axis=0))))
    expected = true_answers(oracle.cosine(weighted)[180:, :180], range(50, 180), k=5)
    oracle.assert_same(ask(rankcover, "index", "queries.svm", "-k", 5), expected)


def test_a_longer_row_is_found_under_dot(rankcover):
    points = np.vstack([samples.gaussian(500, 4), [[900, 0, 0, 0]]])
    rankcover.run(
        "build", save(points[:500]), "--metric", "dot", "--index", "cover", "--shards", 2, "-o", "index"
    )
    rankcover.run("add", "index", save(points[500:]))
    found = ask(rankcover, "index", save(points[:40]), "-k", 3)
    oracle.assert_same(found, true_answers(oracle.dot(points)[:40], k=3))


@pytest.mark.parametrize(
    ("arguments", "naming"),
    [
        ("remove index gone.txt", ["gone.txt", "line 2", 7, "earlier"]),
        ("remove index beyond.txt", ["line 1", 100]),
        ("remove index words.txt", ["words.txt", "line 2"]),
        ("remove index missing.txt", ["missing.txt"]),
        ("remove data.npy gone.txt", ["not an index"]),
        ("add index wide.npy", ["dimension", 3, 2]),
        ("add index nan.npy", ["row 2"]),
        ("add nowhere data.npy", ["nowhere"]),
    ],
)
def test_a_refused_change_changes_nothing(rankcover, arguments, naming):
    rankcover.run("build", save(SQUARE[:100]), "-o", "index")
    rankcover.run("remove", "index", write_ids([7]))
    write_ids([3, 7], "gone.txt")
    write_ids([100], "beyond.txt")
    write_ids([3, -1], "words.txt")
    save(np.zeros((2, 3)), "wide.npy")
    save([[0, 0], [0, np.nan]], "nan.npy")
    rankcover.refuses(*arguments.split(), naming=naming)
