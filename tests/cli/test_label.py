"""The label command."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import oracle
import samples
from harness import save


def give(labels):
    with Path("labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "label"), *labels.items()])
    return "labels.csv"


def label(rankcover, *arguments, **options):
    rankcover.run("label", *arguments, "-o", "out.csv", "--stats", "stats.json", **options)
    with Path("out.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    ids, labels, scores = zip(*rows, strict=True)
    assert (header, list(map(int, ids))) == (["id", "label", "score"], list(range(len(rows))))
    return list(labels), np.array(scores, float)


def solve(graph, given, mutual_weight=None, damping=0.9):
    """KProp's fixed point, from the linear system."""
    rows, names = len(graph.ids), sorted(set(given.values()))
    lists, weights = np.zeros((rows, rows), bool), np.zeros((rows, rows))
    np.put_along_axis(lists, graph.ids, True, axis=1)
    similarity = 1 - (graph.distances - graph.distances.min()) / np.ptp(graph.distances)
    np.put_along_axis(weights, graph.ids, similarity**2 if mutual_weight else 1, axis=1)
    weights = np.maximum(weights, weights.T) * np.where(lists & lists.T, mutual_weight or 1, 1)
    free = ~np.isin(np.arange(rows), list(given))
    into = weights * free[:, None] * (lists.T | (lists & free))
    into /= np.maximum(into.sum(axis=1, keepdims=True), 1e-300)
    seeds = np.zeros((rows, len(names)))
    seeds[list(given), [names.index(name) for name in given.values()]] = 1
    scores = np.linalg.solve(np.eye(rows) - damping * into, seeds)
    return [names[row.argmax()] if row.max() > 1e-14 else "" for row in scores], scores.max(axis=1)


POINTS = samples.gaussian(300, 4, float)
FEW = {7 * i + 3: f"class {i % 3}" for i in range(9)}
MANY = {7 * i + 3: f"class {i % 21}" for i in range(30)}


@pytest.mark.parametrize("given", [FEW, MANY], ids=["3 labels", "21 labels"])
@pytest.mark.parametrize(("method", "mutual_weight"), [("kprop", None), ("sw-kprop", 2)])
def test_kprop_matches_a_direct_solve(rankcover, method, mutual_weight, given):
    labels, scores = label(rankcover, save(POINTS), give(given), "-k", 4, "--method", method)
    expected = solve(oracle.nearest(oracle.euclidean(POINTS), 4), given, mutual_weight)
    assert labels == expected[0]
    np.testing.assert_allclose(scores, expected[1], atol=1e-5)


def test_the_worked_example_and_a_row_that_only_lists_a_label(rankcover):
    Path("g.csv").write_text("source,target\n0,1\n1,2\n2,1\n3,0\n")
    labels, scores = label(rankcover, save([0.0, 1, 2, 3]), give({0: "v"}), "--graph", "g.csv")
    assert labels == ["v", "v", "v", ""]
    np.testing.assert_allclose(scores, [1, 0.7563, 0.6807, 0], atol=1e-4)


@pytest.mark.parametrize(
    "method",
    [
        pytest.param("kprop", marks=pytest.mark.slow),
        "sw-kprop",
        pytest.param("bestmatch", marks=pytest.mark.slow),
    ],
)
def test_the_bytes_depend_on_neither_ranks_nor_threads_nor_where_the_graph_comes_from(rankcover, method):
    data = save(samples.integers(900, 3, 12))
    rankcover.run("graph", data, "-k", 13, "--include-self", "-o", "g.npz")

    def output(*arguments, **options):
        label(rankcover, data, give(MANY), "--method", method, *arguments, **options)
        return Path("out.csv").read_bytes()

    first = output("--threads", 1)
    assert output("--threads", 3) == output(ranks=5) == output("--graph", "g.npz", "-k", 10, ranks=2) == first


@pytest.mark.parametrize(
    ("options", "distances"),
    [
        ("--metric cosine", oracle.cosine),
        ("--metric dot", oracle.dot),
        ("--weights 1,9,0,2", lambda points: oracle.euclidean(points, weights=[1, 9, 0, 2])),
    ],
    ids=["cosine", "dot", "weights"],
)
def test_bestmatch_takes_the_nearest_labelled_row(rankcover, options, distances, ranks):
    points = POINTS * (np.arange(300) != 5)[:, None]
    labels, scores = label(
        rankcover, save(points), give(FEW), "--method", "bestmatch", *options.split(), ranks=ranks
    )
    ids, matrix = list(FEW), distances(points)[:, list(FEW)]
    assert labels == [FEW.get(row, FEW[ids[place]]) for row, place in enumerate(matrix.argmin(axis=1))]
    np.testing.assert_allclose(np.delete(scores, ids), np.delete(matrix.min(axis=1), ids), atol=1e-12)


def test_a_label_goes_all_along_a_chain_and_rows_apart_are_blank_and_counted(rankcover, ranks):
    points = np.concatenate([np.arange(200.0), 1000 + np.arange(5.0)])
    labels, scores = label(rankcover, save(points), give({0: "left", 199: "right"}), "-k", 2, ranks=ranks)
    assert labels == ["left"] * 100 + ["right"] * 100 + [""] * 5
    assert 0 < scores[100] < 1e-12
    assert json.loads(Path("stats.json").read_text())["unreached_rows"] == 5
    cut_short = rankcover.run("label", "data.npy", "labels.csv", "-k", 2, "--iterations", 3, "-o", "-")
    assert "raise --iterations" in cut_short.stderr
    assert cut_short.stdout.startswith("id,label,score\n0,left,1\n")


def test_strings_get_labels_and_k_shrinks_to_fit(rankcover, ranks):
    Path("words.txt").write_text("cat\ncart\ndog\ndig\n")
    given = give({0: "c", 2: "d"})
    assert label(rankcover, "words.txt", given, "--metric", "edit", "-k", 1, ranks=ranks)[0] == list("ccdd")
    assert all(label(rankcover, "words.txt", given, "--metric", "edit", ranks=ranks)[0])


def test_numbers_as_labels_are_not_taken_for_ids_and_a_full_list_gets_a_note(rankcover):
    Path("labels.csv").write_text("label,row\n1,0\n-1,1\n0,2\n")
    result = rankcover.run("label", save([0.0, 1, 2]), "labels.csv", "-o", "-")
    assert result.stdout.split() == ["id,label,score", "0,1,1", "1,-1,1", "2,0,1"]
    assert "Every row had a label" in result.stderr


def test_labels_are_any_text_and_none_becomes_a_formula(rankcover):
    names = ['say "hi", you', "two\nlines", "café;1|2", "-1.0e+00", "007", "NA", "#tag", "=1+1", "@x", "-a"]
    labels, _ = label(rankcover, save(np.arange(10.0)), give(dict(enumerate(names))))
    assert labels == [*names[:7], "'=1+1", "'@x", "'-a"]


@pytest.mark.parametrize(
    "text",
    [
        "0,a b\n3,c\n",
        "\ufeffID;Label\r\n0;a b\r\n;\r\n3;c",
        "My labels\n\nrow\tclass\n0\ta b\n3\tc\n",
        '"label","note","id"\n"a b",x,0.0\n"c",,3.0\n',
        "class,id\na b,0\nc,3\n",
        "Labels, first try\nlabel,line\na b,0\nc,3\n",
        '"id","label"\n0,"a b"\n1,NA\n3,"c"\n',
        ",id,label\n0,3,c\n1,0,a b\n",
        "# by hand\nid,label,score\n0,a b,1\n1,,0\n3,c,1\n3,c,1\n",
    ],
)
def test_labels_as_people_save_them(rankcover, text):
    Path("labels.csv").write_bytes(text.encode())
    assert label(rankcover, save([0.0, 1, 5, 6]), "labels.csv", "-k", 1)[0] == ["a b", "a b", "c", "c"]


@pytest.mark.parametrize(
    ("text", "naming"),
    [
        ("id,label\n0,a\n300,b\n", ["line 3", 300]),
        ("-1,a\n", ["line 1", "-1"]),
        ("0,a\nfive,b\n", ["line 2", "five"]),
        ("img1,a\nimg2,b\n50,c\n", ["line 1", "img1"]),
        ("O,a\n50,b\n", ["line 1", "O"]),
        ("4,a\n0,b\n4,c\n", ["line 3", "line 1", 4]),
        ("0,a\n1,Paris, France\n", ["line 2", "quote"]),
        ('0,a\n1,"b\n2,c\n', ["line 2", "quote"]),
        ("1\n0\n1\n", ["line 1"]),
        ("id,label\n", ["no labels"]),
    ],
)
def test_bad_labels_are_refused_with_their_line(rankcover, text, naming):
    Path("labels.csv").write_text(text)
    rankcover.refuses("label", save(POINTS), "labels.csv", "-o", "out.csv", naming=["labels.csv", *naming])


def test_bad_requests_are_refused(rankcover, ranks):
    start = "label", save(POINTS), give(FEW), "-o"
    rankcover.run("graph", save(POINTS[:50], "other.npy"), "-k", 2, "-o", "other.npz")
    rankcover.run("graph", "data.npy", "-k", 2, "-o", "g.ivecs")
    Path("out.csv").write_text("an earlier result")
    rankcover.refuses(*start, "out.csv", "--graph", "other.npz", naming=[50, 300], ranks=ranks)
    rankcover.refuses(*start, "labels.csv", naming=["replace"], ranks=ranks)
    rankcover.refuses(*start, "out.csv", "--graph", "g.ivecs", "--method", "sw-kprop", naming=["distances"])
    rankcover.refuses(*start, "out.csv", "--damping", 1, naming=["damping"])
    rankcover.refuses("label", "data.npy", "-o", "out.csv", naming=["LABELS"])
