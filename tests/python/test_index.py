import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import rankcover
from cases import POINTS, WIDE, assert_same, every_case


@every_case
def test_changes_and_answers_are_the_command_lines(command_line, data, options, radius):
    queries = command_line.save(data[550:], "queries")
    index = rankcover.Index(data[:200], **options)
    command_line.run(
        "build", command_line.save(data[:200], "data"), *command_line.flags(options), "-o", "theirs"
    )
    for begin, end in (200, 260), (260, 550):
        assert list(index.add(data[begin:end])) == list(range(begin, end))
        command_line.run("add", "theirs", command_line.save(data[begin:end], "more"))
        gone = np.arange(begin % 7, end, 7)
        index.remove(gone)
        np.savetxt("ids.txt", gone, "%d")
        command_line.run("remove", "theirs", "ids.txt")
        written = command_line.results("query", "theirs", queries, "-k", 4)
        assert_same(index.query(data[550:], 4), written)
    near = command_line.results("query", "theirs", queries, f"--radius={radius}")
    assert_same(index.query_radius(data[550:], radius), near)

    index.save("ours")
    assert_same(command_line.results("query", "ours", queries, "-k", 4), written)
    for other in rankcover.Index.load(Path("theirs")), pickle.loads(pickle.dumps(index)):
        assert len(other) == len(index)
        assert_same(other.query(data[550:], 4), written)


def test_an_index_of_several_shards_can_be_changed(command_line):
    command_line.run("build", command_line.save(POINTS[:400], "data"), "--shards", 3, "-o", "index")
    index = rankcover.Index.load("index")
    index.add(POINTS[400:])
    assert_same(index.query(POINTS, 3), rankcover.Index(POINTS).query(POINTS, 3))


def test_a_saved_index_keeps_columns_of_weight_0(command_line):
    index = rankcover.Index(POINTS[:300], weights=[0, 0, 1, 1, 1, 1])
    index.add(POINTS[300:])
    index.query(POINTS, 1)
    index.save("index")
    queries = command_line.save(POINTS, "queries")
    written = command_line.results("query", "index", queries, "-k", 3, "--weights", "1,1,1,1,1,1")
    assert_same(rankcover.Index(POINTS).query(POINTS, 3), written)


def test_an_approximate_index_follows_each_querys_recall():
    data = np.random.default_rng(5).standard_normal((5300, 20))
    queries = data[5000:]
    truth, _ = rankcover.Index(data[:5000]).query(queries, 10)
    index = rankcover.Index(data[:4500], index="rct", recall=0.5)
    index.add(data[4500:5000])

    def recall(**tolerance):
        found, _ = index.query(queries, 10, **tolerance)
        return (found[:, :, None] == truth[:, None, :]).any(axis=2).mean()

    assert 0.45 < recall() < 0.9 < recall(recall=0.95) <= recall(recall=1) == 1


def test_refused_calls_change_nothing():
    index = rankcover.Index(POINTS)
    before = index.query(POINTS, 2)
    Path("taken").write_text("mine")
    for call, words in [
        (lambda: index.add(WIDE), "90 columns, where the index has 6"),
        (lambda: index.add(POINTS + np.inf), "infinity"),
        (lambda: index.remove([1, 600]), "id 600 is not in the index"),
        (lambda: index.remove([1, -1]), "negative"),
        (lambda: index.query(POINTS, 601), "k = 601 is too large"),
        (lambda: index.query_radius(POINTS, -1), "radius must not be negative"),
        (lambda: index.save("taken"), "not an index"),
        (lambda: rankcover.Index.load("absent"), "no such folder"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()
    assert_same(index.query(POINTS, 2), before)
    assert index.query(POINTS[:0], 2)[0].shape == (0, 2)


def test_threads_may_share_an_index():
    index = rankcover.Index(WIDE)
    indices, _ = index.query(WIDE, 12)
    with ThreadPoolExecutor(4) as pool:
        for k, (found, _) in enumerate(pool.map(lambda k: index.query(WIDE, k), range(1, 13)), 1):
            np.testing.assert_array_equal(found, indices[:, :k])
