"""Embeddings with ids, as pandas and other tools write them."""

import json
from pathlib import Path

import numpy as np
import pytest

import oracle
import samples

POINTS = samples.gaussian(30, 8)
EXPECTED = oracle.nearest(oracle.euclidean(POINTS), 3)
NUMBERED = "0,1,2,3,4,5,6,7"
NAMED = "a,b,c,d,e,f,g,h"


def table(header, line):
    """In `line`, {id} is a large number and {values} the coordinates."""
    rows = (
        line.format(id=1000 * (row * 7 % 30), values=",".join(map(repr, values)))
        for row, values in enumerate(POINTS.tolist())
    )
    Path("table.csv").write_text("".join(f"{text}\n" for text in (header, *rows)))
    return "table.csv"


@pytest.mark.parametrize(
    ("header", "line"),
    [
        (f"doc_id,{NAMED}", "{id},{values}"),
        (f"index,{NAMED}", "{id},{values}"),
        (f"{NAMED},ParticleIDs,Halo ID", "{values},{id},{id}"),
        (f",Unnamed: 0,userId,{NAMED}", "{id},{id},{id},{values}"),
        ("grid,acid,RAPID,index,ID_ratio,fluids,idle,h", "{values}"),
        (NUMBERED, "{values}"),
        (f"word,{NUMBERED}", "w{id},{values}"),
        (f"{NUMBERED},label", "{values},cat"),
        (f",doc_id,{NUMBERED},text", '{id},{id},{values},"see [1, 2]"'),
    ],
)
def test_ids_and_numbered_headers_are_not_points(rankcover, header, line):
    graph = rankcover.graph(table(header, line), "-k", 3)
    np.testing.assert_array_equal(graph.ids, EXPECTED.ids)
    np.testing.assert_allclose(graph.distances, EXPECTED.distances)


def test_a_column_of_ids_gives_the_row_names(rankcover, ranks):
    data = table(f"doc_id,{NUMBERED}", "{id},{values}")
    edges = rankcover.run("graph", data, "--row-names", "-k", 1, "-o", "-", ranks=ranks).stdout.splitlines()
    assert edges[2].startswith(f'"7000","{1000 * (EXPECTED.ids[1][0] * 7 % 30)}",')


@pytest.mark.parametrize(
    ("text", "naming"),
    [
        ("".join(json.dumps({"v": row}) + "\n" for row in POINTS.tolist()), ["line 1", "numpy.save"]),
        ("".join(f"{row}\n" for row in POINTS.tolist()), ["line 1", "numpy.save"]),
        ('id,embedding\n1,"[0.5, 1.5]"\n2,"[2.5, 1.5]"\n', ["line 2", "column 2", "numpy.save"]),
        ('id,text,x,y\n1,"two\nlines",1,2\n2,"two\nmore",3,4\n', ["line 2", "line breaks"]),
        ("word,0,1,2\na,0.5,1.5,2.5\nb,3.5,4.5,5.5\n", ["line 1", "pandas"]),
        ("PAR1\x15\x00\x15", ["Parquet", ".npy"]),
    ],
    ids=["JSON lines", "lists", "a list in a cell", "a line break", "few numbered names", "Parquet"],
)
def test_what_is_no_plain_table_is_refused_with_a_remedy(rankcover, text, naming):
    Path("export.txt").write_text(text)
    rankcover.refuses_graph("export.txt", "-k", 1, naming=naming)
