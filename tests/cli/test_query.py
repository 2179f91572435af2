"""`build` and `query`: answers equal brute force, however the index was made and the queries arrive."""

import json
import select
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from indexes import answer_bytes, ask, between, info, true_answers, write_ids
from test_metrics import SCENARIOS

import oracle
import samples
import writers
from harness import _ENVIRONMENT, BINARY, TIMEOUT_SECONDS, save

ALL = samples.clusters(1300, 6)
POINTS, QUERIES = ALL[:1200], ALL[1200:]
DISTANCES = between(QUERIES, POINTS)


@pytest.fixture
def built(rankcover):
    save(QUERIES, "queries.npy")
    rankcover.run("build", save(POINTS), "-o", "index", "--shards", 2)


def recall_of(graph, truth):
    return np.mean([np.isin(true, ids).mean() for ids, true in zip(graph.ids, truth.ids, strict=True)])


ONE_OF_EACH_KIND = {"box", "dot", "hamming", "sparse-cosine", "edit"}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name in ONE_OF_EACH_KIND else pytest.mark.slow)
        for name in SCENARIOS
        if name != "tfidf"
    ],
)
def test_every_metric_through_build_add_remove_and_query(rankcover, name):
    scenario = SCENARIOS[name]
    rows = len(scenario.points)
    first, stored = rows * 7 // 10, rows * 9 // 10
    files = [f"{part}-{scenario.file}" for part in ("first", "more", "queries")]
    # The last queries are stored rows, and for some metrics zero rows.
    asked = [*range(stored, rows), 5, 17]
    for file, part in zip(files, (range(first), range(first, stored), asked), strict=True):
        chosen = [scenario.points[row] for row in part]
        scenario.write(file, chosen if isinstance(scenario.points, list) else np.array(chosen))
    distances = scenario.distances[asked, :stored]
    kept = [row for row in range(stored) if row % 7]
    radius = oracle.telling_radius(scenario.distances)

    for index, shards in zip((*scenario.indexes[1:], "rct"), (1, 2, 3, 1), strict=False):
        rankcover.run(
            "build", files[0], *scenario.options.split(), "--index", index, "--shards", shards, "-o", "index"
        )
        rankcover.run("add", "index", files[1])
        rankcover.run("remove", "index", write_ids(range(0, stored, 7)))
        nearest = ask(rankcover, "index", files[2], "-k", 9, "--recall", 1)
        oracle.assert_same(nearest, true_answers(distances, kept, k=9))
        within = ask(rankcover, "index", files[2], f"--radius={radius}", "--recall", 1)
        oracle.assert_same(within, true_answers(distances, kept, radius=radius))
    direct = ask(rankcover, files[0], files[2], *scenario.options.split(), "-k", 9)
    oracle.assert_same(direct, true_answers(distances[:, :first], k=9))


@pytest.mark.parametrize("name", ["sparse-cosine", "dot", "edit"])
def test_other_kinds_of_rows_across_ranks(rankcover, name):
    scenario = SCENARIOS[name]
    scenario.write(scenario.file, scenario.points)
    rankcover.run("build", scenario.file, *scenario.options.split(), "-o", "index", "--shards", 2)
    found = ask(rankcover, "index", scenario.file, "-k", 1, ranks=3)
    np.testing.assert_allclose(found.distances[:, 0], scenario.distances.min(axis=1), atol=1e-12)


@pytest.mark.parametrize("index", ["auto", pytest.param("cover", marks=pytest.mark.slow)])
def test_an_index_of_two_ranks_gives_the_same_bytes_on_others_and_all_work(rankcover, index):
    save(QUERIES, "queries.npy")
    rankcover.run("build", save(POINTS), "--index", index, "-o", "index", ranks=2)
    oracle.assert_same(ask(rankcover, "index", "queries.npy", "-k", 10), true_answers(DISTANCES, k=10))
    expected = answer_bytes(rankcover, "data.npy", "queries.npy", "-k", 10)
    for ranks in (1, 2, 3, 5):
        arguments = "index", "queries.npy", "-k", 10, "--stats", "stats.json"
        assert answer_bytes(rankcover, *arguments, ranks=ranks) == expected
        figures = json.loads(Path("stats.json").read_text())["ranks"]
        assert all(abs(rank["points"] - 1200 / ranks) < 60 for rank in figures)
        assert all(rank["distance_evaluations"] > 0 for rank in figures)


def test_queries_visit_only_shards_in_reach(rankcover):
    points = samples.random().random((40_000, 2), np.float32)

    def evaluations(shards):
        rankcover.run("build", save(points), "--index", "scan", "--shards", shards, "-o", "index")
        result = rankcover.run(
            "query", "index", save(points[:500], "q.npy"), "-k", 5, "-o", "a.npz", "--json"
        )
        return json.loads(result.stdout)["ranks"][0]["distance_evaluations"]

    assert evaluations(16) < evaluations(1) / 10


@pytest.mark.parametrize("index", ["auto", "rct:coverage=2"])
def test_an_answer_does_not_depend_on_its_batch(rankcover, index):
    rankcover.run("build", save(POINTS), "--index", index, "--shards", 2, "-o", "index")
    together = ask(rankcover, "index", save(QUERIES, "queries.npy"), "-k", 7)
    for chosen in ([3], range(99, 20, -1)):
        apart = ask(rankcover, "index", save(QUERIES[chosen], "queries.npy"), "-k", 7)
        assert (apart.ids == together.ids[chosen]).all()
        assert (apart.distances == together.distances[chosen]).all()


@pytest.mark.slow
def test_queries_larger_than_memory_stream_through(rankcover):
    points = samples.gaussian(200, 256)
    queries = np.tile(points, (1000, 1))
    result = rankcover.run(
        "query", save(points), save(queries, "q.npy"), "-k", 1, "--memory", "100M", "-o", "a.npz", "--json"
    )
    assert (np.load("a.npz")["indices"][:, 0] == np.arange(len(queries)) % 200).all()
    assert json.loads(result.stdout)["ranks"][0]["peak_rss_bytes"] < 100e6 < queries.nbytes / 2


@pytest.mark.parametrize("index", ["kd", "cover"])
def test_weights_change_from_job_to_job(rankcover, index):
    save(QUERIES, "queries.npy")
    rankcover.run("build", save(POINTS), "--index", index, "--weights", "1,0,0,1,1,9", "-o", "index")
    for weights, given in (([1, 0, 0, 1, 1, 9], False), ([0, 50, 1, 0, 0.01, 1], True)):
        options = ("--weights", ",".join(map(str, weights))) if given else ()
        found = ask(rankcover, "index", "queries.npy", "-k", 5, *options)
        oracle.assert_same(found, true_answers(between(QUERIES, POINTS, np.array(weights)), k=5))


def test_queries_may_need_a_wider_number_type(rankcover):
    points = samples.integers(500, 4, below=20)
    rankcover.run("build", save(points), "-o", "index")
    for offset in (0.5, 0.1):
        queries = points[:20] + offset * np.array([1, 2, 5, -300])
        found = ask(rankcover, "index", save(queries, "queries.npy"), "-k", 1)
        np.testing.assert_allclose(found.distances[:, 0], between(queries, points).min(axis=1), rtol=1e-13)
    assert info(rankcover)["type"] == "uint8"


def test_one_query_and_one_point(rankcover, ranks):
    save([4.25], "query.npy")
    found = ask(rankcover, save(np.arange(10)), "query.npy", "--radius", 1, ranks=ranks)
    assert (found.ids[0].tolist(), found.distances[0].tolist()) == ([4, 5], [0.25, 0.75])
    found = ask(rankcover, save([4]), "query.npy", "--radius", 1, ranks=ranks)
    assert (found.ids[0].tolist(), found.distances[0].tolist()) == ([0], [0.25])


@pytest.mark.usefixtures("built")
def test_no_queries_give_no_answers(rankcover):
    assert ask(rankcover, "index", save(QUERIES[:0], "none.npy"), "-k", 3).ids.shape == (0, 3)


@pytest.mark.usefixtures("built")
def test_epsilon_bounds_every_distance(rankcover):
    found = ask(rankcover, "index", "queries.npy", "-k", 10, "--epsilon", 1)
    truth = np.array(true_answers(DISTANCES, k=10).distances)
    assert (found.distances <= 2 * truth + 1e-12).all()
    np.testing.assert_allclose(found.distances, np.take_along_axis(DISTANCES, found.ids.astype(int), axis=1))


@pytest.mark.parametrize("index", ["rct", "lsh"])
def test_recall_is_reached_after_changes(rankcover, index):
    points = samples.gaussian(6400, 12)
    rankcover.run("build", save(points[:5000]), "--index", index, "--shards", 2, "-o", "index")
    rankcover.run("add", "index", save(points[5000:6000]))
    rankcover.run("remove", "index", write_ids(range(500)))
    truth = true_answers(between(points[6000:], points[:6000]), range(500, 6000), k=10)
    save(points[6000:], "queries.npy")
    found = ask(rankcover, "index", "queries.npy", "-k", 10, "--recall", 0.8, "--stats", "stats.json")
    stats = json.loads(Path("stats.json").read_text())
    assert 0.78 < recall_of(found, truth) < 1
    assert stats["recall"] == pytest.approx(recall_of(found, truth), abs=0.05)
    # The effort that was found can be given next time.
    effort = f"{index}:{'coverage' if index == 'rct' else 'probes'}={stats['effort']}"
    assert (ask(rankcover, "index", "queries.npy", "-k", 10, "--index", effort).ids == found.ids).all()


@pytest.mark.parametrize("ranks", [1, 3], ids=["1rank", "3ranks"])
def test_recall_is_reached_on_queries_unlike_the_rows(rankcover, ranks):
    random = np.random.default_rng(5)
    centres = 4 * random.standard_normal((300, 24))
    points = centres.repeat(20, axis=0) + 0.2 * random.standard_normal((6000, 24))
    queries = 4 * random.standard_normal((1500, 24))
    rankcover.run("build", save(points), "--index", "rct", "--shards", 2, "-o", "index")
    truth = true_answers(between(queries, points), range(6000), k=10)
    save(queries, "queries.npy")
    options = "-k", 10, "--recall", 0.9, "--stats", "stats.json"
    found = ask(rankcover, "index", "queries.npy", *options, ranks=ranks)
    assert recall_of(found, truth) > 0.89
    assert json.loads(Path("stats.json").read_text())["recall"] == pytest.approx(
        recall_of(found, truth), abs=0.04
    )


@contextmanager
def conversation(*arguments, ranks=1):
    """Yields a function that sends a line, if given one, and returns the next `count` lines."""
    mpirun = ["mpirun", "--oversubscribe", "-n", ranks] if ranks > 1 else []
    words = [
        "env",
        *map("=".join, _ENVIRONMENT.items()),
        *mpirun,
        BINARY,
        "query",
        *arguments,
        "-",
        "-o",
        "-",
    ]
    pipe = subprocess.PIPE
    with subprocess.Popen(list(map(str, words)), stdin=pipe, stdout=pipe, bufsize=0) as process:

        def read_line():
            assert select.select([process.stdout], [], [], TIMEOUT_SECONDS)[0], "no answer came"
            return process.stdout.readline().decode().rstrip("\n")

        def say(line, count):
            process.stdin.write(f"{line}\n".encode())
            return [read_line() for _ in range(count)]

        try:
            assert read_line() == "source,target,distance"
            yield say
            process.stdin.close()
            assert process.wait(TIMEOUT_SECONDS) == 0
        finally:
            process.terminate()


def test_a_pipe_is_answered_line_by_line(rankcover, ranks):
    rankcover.run("build", save(samples.lattice(10, 2)), "--shards", 3, "-o", "index")
    with conversation("index", "-k", 2, ranks=ranks) as say:
        assert say("0,0", 2) == ["0,0,0", "0,1,1"]
        assert say("9,12.5", 2) == ["1,99,3.5", f"1,89,{np.hypot(1, 3.5)}"]
        assert say("5,-0.1", 2)[0] == "2,50,0.1"
        assert say("0,0", 2) == ["3,0,0", "3,1,1"]


def test_on_a_pipe_an_empty_line_ends_each_radius_answer(rankcover):
    writers.write_lines("words.txt", ["cat", "cart", "dog"])
    with conversation("words.txt", "--metric", "edit", "--radius", 1) as say:
        assert say("cat", 3) == ["0,0,0", "0,1,1", ""]
        assert say("horse", 1) == [""]
        assert say("dot", 2) == ["2,2,1", ""]


@pytest.mark.usefixtures("built")
@pytest.mark.parametrize(
    ("arguments", "naming"),
    [
        ("query index wide.npy -k 1", ["wide.npy", "dimension", 7, 6]),
        ("query data.npy wide.npy -k 1", ["wide.npy", "dimension", 7, 6]),
        ("query index sparse.svm -k 1", ["sparse", "dense"]),
        ("query index nan.npy -k 1", ["nan.npy", "row 100"]),
        ("query index queries.npy -k 1201", [1201, 1200]),
        ("query index queries.npy -k 1 --metric cosine", ["--metric", "euclidean"]),
        ("query index queries.npy -k 1 --index cover", ["--index", "auto"]),
        ("query index queries.npy -k 1 --weights 1,2", ["--weights", 6]),
        ("query . queries.npy -k 1", ["not an index"]),
        ("query - - -k 1", ["standard input"]),
        ("build data.npy --index descent", ["descent"]),
        ("build none.npy", ["0 rows"]),
        ("build nan.npy", ["row 100"]),
    ],
)
def test_refusals(rankcover, arguments, naming):
    save(np.zeros((3, 7)), "wide.npy")
    save(np.zeros((0, 6)), "none.npy")
    save(np.vstack([QUERIES[1:], np.full(6, np.nan)]), "nan.npy")
    writers.write_libsvm("sparse.svm", QUERIES)
    rankcover.refuses(*arguments.split(), "-o", "out.npz", naming=naming)


@pytest.mark.usefixtures("built")
def test_a_refusal_is_printed_once_by_several_ranks(rankcover):
    save(np.zeros((3, 7)), "wide.npy")
    rankcover.refuses("query", "index", "wide.npy", "-k", 1, "-o", "out.npz", naming=["dimension"], ranks=3)
