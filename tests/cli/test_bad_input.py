"""Bad usage and input end every rank with one message and exit code 2, and change no file."""

import gzip
from pathlib import Path

import numpy as np
import pytest

import samples
from harness import save
from writers import WRITERS

POINTS = samples.gaussian(1000, 3)


def write_table(last_line):
    Path("data.csv").write_text("".join(f"{x},{y},{z}\n" for x, y, z in POINTS[:-1]) + last_line + "\n")
    return "data.csv"


def test_missing_file(rankcover, ranks):
    rankcover.refuses_graph("absent.csv", "-k", 3, naming=["absent.csv"], ranks=ranks)


def test_folder_as_input(rankcover, ranks):
    Path("folder").mkdir()
    rankcover.refuses_graph("folder", "-k", 3, naming=["folder"], ranks=ranks)


@pytest.mark.parametrize("name", ["empty.csv", "empty.fbin"])
def test_empty_file(rankcover, name, ranks):
    Path(name).touch()
    rankcover.refuses_graph(name, "-k", 3, naming=[name], ranks=ranks)


@pytest.mark.parametrize("last_line", ["1,2", "1,2,3,4"])
def test_ragged_row(rankcover, last_line, ranks):
    rankcover.refuses_graph(write_table(last_line), "-k", 3, naming=["data.csv", "line 1000"], ranks=ranks)


@pytest.mark.parametrize("cell", ["nan", "inf", "1e999", "oops", ""])
def test_cell_that_is_not_a_finite_number(rankcover, cell, ranks):
    naming = ["data.csv", "line 1000", "column 2"]
    rankcover.refuses_graph(write_table(f"1,{cell},3"), "-k", 3, naming=naming, ranks=ranks)


@pytest.mark.parametrize("value", [np.nan, -np.inf])
@pytest.mark.parametrize("name", ["data.npy", "data.fbin"])
def test_binary_value_that_is_not_finite(rankcover, name, value, ranks):
    points = POINTS.copy()
    points[-1, 1] = value
    WRITERS[name](name, points)
    rankcover.refuses_graph(name, "-k", 3, naming=[name, "row", "column"], ranks=ranks)


def test_faults_on_every_rank_make_one_message(rankcover):
    points = POINTS.copy()
    points[::100] = np.nan
    rankcover.refuses_graph(save(points), "-k", 3, naming=["data.npy"], ranks=3)


@pytest.mark.parametrize(
    "name", ["data.npy", "data.fbin", "data.u8bin", "data.fvecs", "data.idx", "data.csv.gz", "data.csv.xz"]
)
def test_truncated_file(rankcover, name, ranks):
    WRITERS[name](name, samples.integers(1000, 3, below=256))
    Path(name).write_bytes(Path(name).read_bytes()[:-30])
    rankcover.refuses_graph(name, "-k", 3, naming=[name], ranks=ranks)


def test_header_that_promises_too_much(rankcover, ranks):
    np.array([2**32 - 1, 2**16, 0, 0], "<u4").tofile("data.fbin")
    rankcover.refuses_graph("data.fbin", "-k", 3, naming=["data.fbin"], ranks=ranks)


def test_fault_in_a_compressed_file(rankcover, ranks):
    Path("data.csv.gz").write_bytes(gzip.compress(Path(write_table("1,2")).read_bytes()))
    rankcover.refuses_graph("data.csv.gz", "-k", 3, naming=["data.csv.gz", "line 1000"], ranks=ranks)


@pytest.mark.parametrize(
    ("arguments", "naming"),
    [
        ("-k 1000", [1000]),
        ("-k 1001 --include-self", [1001, 1000]),
        ("-k 0", ["k"]),
        ("-k -3", ["k"]),
        ("-k many", ["many"]),
        ("", ["-k", "--radius"]),
        ("-k 3 --radius 1", ["-k", "--radius"]),
        ("--radius=-1", ["radius"]),
        ("--radius nan", ["radius"]),
        ("-k 3 --index oak", ["oak", "kd", "cover"]),
        ("-k 3 --index kd:colour=red", ["colour"]),
        ("-k 3 --metric crow", ["crow", "euclidean"]),
        ("-k 3 --columns 2-9", ["--columns"]),
        ("-k 3 --threads -1", ["--threads"]),
        ("-k 3 --frobnicate", ["--frobnicate"]),
        ("-k 3 --stats absent/stats.json", ["absent/stats.json"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_options(rankcover, arguments, naming, ranks):
    rankcover.refuses_graph(save(POINTS), *arguments.split(), naming=naming, ranks=ranks)


@pytest.mark.parametrize("output", ["absent/graph.npz", "data.npy/graph.npz", "folder.npz", "graph.docx"])
def test_unwritable_output(rankcover, output, ranks):
    Path("folder.npz").mkdir()
    rankcover.refuses("graph", save(POINTS), "-k", 3, "-o", output, naming=[output], ranks=ranks)


@pytest.mark.parametrize("output", ["data.csv", "./data.csv", "link.csv"])
def test_output_that_is_the_input(rankcover, output, ranks):
    Path("link.csv").symlink_to(write_table("1,2,3"))
    rankcover.refuses("graph", "data.csv", "-k", 3, "-o", output, naming=["input"], ranks=ranks)
