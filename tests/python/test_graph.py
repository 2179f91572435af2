import multiprocessing
import os
import signal
import threading
import time

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import rankcover
from cases import COUNTS, POINTS, WIDE, WORDS, assert_same, every_case


@every_case
def test_graphs_are_what_the_command_line_writes(command_line, data, options, radius):
    arguments = "graph", command_line.save(data, "data"), *command_line.flags(options)
    assert_same(rankcover.graph(data, 5, **options), command_line.results(*arguments, "-k", 5))
    near = rankcover.radius_graph(data, radius, **options)
    assert len(near[0]) > 100
    assert_same(near, command_line.results(*arguments, f"--radius={radius}"))


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (WIDE, {"include_self": True}),
        (WIDE, {"recall": 0.6, "index": "descent", "seed": 3}),
        (WIDE, {"index": "rct:coverage=2"}),
        (POINTS, {"epsilon": 2}),
        (COUNTS, {"metric": "cosine", "tfidf": True}),
    ],
)
def test_options_are_the_command_lines(command_line, data, options):
    written = command_line.results(
        "graph", command_line.save(data, "data"), "-k", 5, *command_line.flags(options)
    )
    assert_same(rankcover.graph(data, 5, **options), written)


WHOLE = np.random.default_rng(2).integers(0, 100, (9000, 5))


def field_of_records(values):
    records = np.zeros(len(values), [("tag", "u1"), ("values", "f8", values.shape[1])])
    records["values"] = values
    return records["values"]


def read_only(values):
    return np.frombuffer(values.tobytes(), values.dtype).reshape(values.shape)


@pytest.mark.parametrize(
    "data",
    [
        *(WHOLE.astype(dtype) for dtype in [*"bBhHiIlLefdgO", ">f4", ">i2"]),
        np.asfortranarray(WHOLE),
        np.repeat(WHOLE.astype("f4"), 2, axis=1)[:, ::2],
        WHOLE[::-1, ::-1].astype("u1", order="C")[::-1, ::-1],
        field_of_records(WHOLE),
        read_only(WHOLE),
        WHOLE.tolist(),
        pd.DataFrame(WHOLE),
    ],
)
def test_any_type_and_layout_goes_in(data):
    indices, distances = rankcover.graph(data, 3)
    assert (indices.dtype, distances.dtype, distances.flags.writeable) == (np.int64, np.float64, True)
    for row in range(0, len(WHOLE), 500):
        lengths = np.sqrt(((WHOLE - WHOLE[row]) ** 2).sum(axis=1))
        lengths[row] = np.inf
        nearest = np.argsort(lengths, kind="stable")[:3]
        assert_same((indices[row], distances[row]), (nearest, lengths[nearest]))


def test_booleans_strings_and_sparse_matrices_go_in_however_they_are_held():
    assert_same(rankcover.graph(POINTS > 0, 3, "jaccard"), rankcover.graph(1.0 * (POINTS > 0), 3, "jaccard"))
    for words in np.array(WORDS), pd.Series(WORDS), tuple(WORDS):
        assert_same(rankcover.graph(words, 3, "edit"), rankcover.graph(WORDS, 3, "edit"))
    for matrix in COUNTS.tocsc(), COUNTS.tolil(), scipy.sparse.coo_array(COUNTS), COUNTS.astype("f4"):
        assert_same(rankcover.graph(matrix, 3), rankcover.graph(COUNTS.toarray(), 3))


def broken_matrix():
    matrix = COUNTS.copy()
    matrix.indices[4] = 70
    return matrix


@pytest.mark.parametrize(
    ("data", "arguments", "error", "words"),
    [
        (np.where(POINTS[3, 4] == POINTS, np.nan, POINTS), {}, ValueError, r"data\[3, 4\]: NaN"),
        (np.full((3, 1), 2**60 + 1), {}, ValueError, "too large for float64"),
        (np.ma.masked_less(POINTS, 0), {}, ValueError, "masked"),
        (POINTS[0], {}, ValueError, "shape"),
        (POINTS[:, :0], {}, ValueError, "columns"),
        (POINTS[:0], {}, ValueError, "0 rows"),
        (POINTS * 1j, {}, TypeError, "real numbers"),
        (broken_matrix(), {}, ValueError, "70 does not fit"),
        (WORDS, {}, ValueError, "these do: edit"),
        (POINTS, {"k": 600}, ValueError, "k = 600 is too large"),
        (POINTS, {"k": -1}, ValueError, "k must not be negative"),
        (POINTS, {"k": 1.5}, TypeError, "k must be a whole number"),
        (POINTS, {"metric": "l7"}, ValueError, "^metric: there is no metric 'l7'"),
        (POINTS, {"leaf_size": 3}, TypeError, "no option 'leaf_size'"),
    ],
)
def test_bad_input_is_named(data, arguments, error, words):
    with pytest.raises(error, match=words):
        rankcover.graph(data, **{"k": 1} | arguments)


def test_results_beyond_memory_are_refused_at_once():
    line = np.arange(1e6)[:, None]
    with pytest.raises(ValueError, match="memory"):
        rankcover.graph(line, 900_000)
    with pytest.raises(ValueError, match="memory"):
        rankcover.Index(line).query(line, 900_000)


@pytest.mark.parametrize("threads", [1, 2])
def test_other_threads_run_and_ctrl_c_interrupts(threads):
    """The search would take many minutes, and the signal comes from a thread that needs the interpreter."""
    hard = np.random.default_rng(3).random((300_000, 24), np.float32)
    # A job that a shell started in the background inherits an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.7, os.kill, (os.getpid(), signal.SIGINT))
    started = time.process_time()
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        rankcover.graph(hard, 5, "minkowski:p=2.5", index="scan", threads=threads)
    assert time.process_time() - started < 60
    assert rankcover.graph(POINTS, 2)[0].shape == (600, 2)


def graph_on_two_threads():
    return rankcover.graph(np.random.default_rng(5).random((20_000, 3)), 3, threads=2)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_forked_after_a_search_can_search_on_several_threads():
    expected = graph_on_two_threads()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_same(pool.apply_async(graph_on_two_threads).get(timeout=60), expected)
    assert_same(graph_on_two_threads(), expected)
