"""Several files as one set, and names in place of ids."""

import csv
import gzip
from pathlib import Path

import numpy as np
import pytest

import oracle
import samples
import writers
from harness import save

POINTS = samples.integers(90, 3, below=200)
EXPECTED = oracle.nearest(oracle.euclidean(POINTS), 3)
NAMES = [f"row{row}" for row in range(90)]


def write_table(name, names, points, header=("name", "x", "y", "z")):
    with (gzip.open if name.endswith(".gz") else open)(name, "wt", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [header, *([label, *row] for label, row in zip(names, points, strict=True))]
        )
    return name


def named_edges(output="graph.csv", separator=","):
    with Path(output).open(newline="", encoding="utf-8") as file:
        return [tuple(line[:2]) for line in csv.reader(file, delimiter=separator)][1:]


def expected_edges(names, graph=EXPECTED):
    return [(names[row], names[other]) for row, ids in enumerate(graph.ids) for other in ids]


def test_files_of_different_formats_and_types_are_one_set(rankcover, ranks):
    points = POINTS.astype(float)
    points[-1] += 0.1
    Path("empty.csv").touch()
    files = (
        "empty.csv",
        save(POINTS[:40], "a.npy"),
        write_table("b.csv.gz", NAMES[40:41], POINTS[40:41]),
        "empty.csv",
        "-",
        write_table("c.csv", NAMES[42:], points[42:]),
    )
    graph = rankcover.graph(*files, "-k", 3, stdin=" ".join(map(str, POINTS[41])), ranks=ranks)
    oracle.assert_same(graph, oracle.nearest(oracle.euclidean(points), 3))


def test_files_must_agree(rankcover, ranks):
    first = write_table("a.csv", NAMES[:50], POINTS[:50])
    swapped = write_table("b.csv", NAMES[50:], POINTS[50:, ::-1], ("name", "z", "y", "x"))
    writers.write_libsvm("sparse.svm", POINTS)
    for other, naming in (swapped, ["z", "x"]), (save(POINTS[:, :2]), [2, 3]), ("sparse.svm", ["sparse"]):
        rankcover.refuses_graph(first, other, "-k", 3, naming=[first, other, *naming], ranks=ranks)
    oracle.assert_same(rankcover.graph(first, swapped, "--columns", "x,y,z", "-k", 3, ranks=ranks), EXPECTED)


def test_word_vectors_that_are_cut_short_are_refused(rankcover, ranks):
    Path("words.vec").write_text("4000000000 2\nthe 1 2\nof 3 4\nto 5 6\n")
    rankcover.refuses_graph("words.vec", "-k", 1, naming=["cut short", 4000000000, 3], ranks=ranks)


def test_an_output_replaces_none_of_the_inputs(rankcover):
    first, second = (write_table(name, NAMES, POINTS) for name in ("a.csv", "b.csv"))
    rankcover.refuses("graph", first, second, "-k", 3, "-o", second, naming=["replace"])
    rankcover.refuses("graph", first, "--names-file", second, "-k", 3, "-o", second, naming=["replace"])
    rankcover.refuses("graph", first, "-k", 3, "-o", first, "--in-place", naming=["h5ad"])
    redirected = ["sh", "-c", 'exec "$@" < a.csv', "sh"]
    rankcover.refuses("graph", "-", "-k", 3, "-o", first, naming=["replace"], wrapper=redirected)


def test_names_follow_their_rows_through_several_files(rankcover, ranks):
    files = write_table("a.csv", NAMES[:50], POINTS[:50]), write_table("b.csv.gz", NAMES[50:], POINTS[50:])
    rankcover.run("graph", *files, "--row-names", "-k", 3, "-o", "graph.csv", ranks=ranks)
    assert named_edges() == expected_edges(NAMES)


@pytest.mark.parametrize(("output", "separator"), [("graph.csv", ","), ("graph.tsv", "\t")])
def test_names_stay_text_in_a_spreadsheet(rankcover, output, separator):
    formulas = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "'=1+1", '=HYPERLINK("x","y")']
    harmless = ['Lee, "Al"', "a;=1", "a\tb", "007", "'s", "Zürich", ""]
    rest = NAMES[len(formulas) + len(harmless) :]
    data = write_table("data.csv", formulas + harmless + rest, POINTS)
    rankcover.run("graph", data, "--row-names", "-k", 3, "-o", output)
    assert named_edges(output, separator) == expected_edges(
        [f"'{name}" for name in formulas] + harmless + rest
    )
    assert all(f'"{name}"' in Path(output).read_text() for name in ("007", "a;=1"))


def test_names_from_a_file(rankcover, ranks):
    arguments = "graph", save(POINTS), "--names-file", "names.txt", "-k", 3, "-o", "graph.csv"
    Path("names.txt").write_text("\n".join(["header", *NAMES]))
    rankcover.refuses(*arguments, naming=["names.txt", 91, 90], ranks=ranks)
    Path("names.txt").write_text("\r\n".join(NAMES))
    rankcover.run(*arguments, ranks=ranks)
    assert named_edges() == expected_edges(NAMES)


def test_names_of_strings(rankcover):
    Path("data.fasta").write_text(">one first\nACGT\n>two\nACGA\n")
    Path("words.txt").write_text("cat\ncar\n")
    for data, (first, second) in ("data.fasta", ("one", "two")), ("words.txt", ("cat", "car")):
        rankcover.run("graph", data, "--metric", "edit", "--row-names", "-k", 1, "-o", "graph.csv")
        assert named_edges() == [(first, second), (second, first)]


def test_names_in_a_weighted_edge_list_must_be_distinct_words(rankcover, ranks):
    arguments = "graph", "data.csv", "--row-names", "-k", 3, "-o", "graph.ncol"
    for last in "row0", "two words":
        write_table("data.csv", [*NAMES[:-1], last], POINTS)
        rankcover.refuses(*arguments, naming=[last], ranks=ranks)
    write_table("data.csv", NAMES, POINTS)
    rankcover.run(*arguments, ranks=ranks)
    pairs = {frozenset(line.split()[:2]) for line in Path("graph.ncol").read_text().splitlines()}
    assert pairs == set(map(frozenset, expected_edges(NAMES)))


def test_names_need_a_source_and_a_place(rankcover):
    rankcover.refuses(
        "graph", save(POINTS), "--row-names", "-k", 3, "-o", "graph.csv", naming=["--names-file"]
    )
    rankcover.refuses_graph(
        write_table("data.csv", NAMES, POINTS), "--row-names", "-k", 3, naming=["names", "csv"]
    )


def test_an_array_of_an_archive_is_chosen_by_name(rankcover):
    np.savez("data.npz", points=POINTS, labels=np.arange(90))
    rankcover.refuses_graph("data.npz", "-k", 3, naming=["--dataset", "points", "labels"])
    oracle.assert_same(rankcover.graph("data.npz", "--dataset", "points", "-k", 3), EXPECTED)
