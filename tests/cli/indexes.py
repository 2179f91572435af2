"""What the tests of saved indexes share."""

import json
from pathlib import Path

import numpy as np

from harness import Graph


def ask(rankcover, source, queries, *arguments, **options):
    rankcover.run("query", source, queries, *arguments, "-o", "answers.npz", **options)
    return Graph.load("answers.npz")


def answer_bytes(rankcover, source, queries, *arguments, **options):
    rankcover.run("query", source, queries, *arguments, "-o", "answers.csv", **options)
    return Path("answers.csv").read_bytes()


def info(rankcover, index="index"):
    return json.loads(rankcover.run("info", index, "--json").stdout)


def manifest(index="index"):
    return json.loads(Path(index, "manifest.json").read_text())


def write_ids(ids, name="ids.txt"):
    Path(name).write_text("".join(f"{one}\n" for one in ids))
    return name


def true_answers(distances, ids=None, k=None, radius=np.inf):
    """`distances` has a row for each query and a column for each id. Only `ids` are in the index."""
    ids = np.arange(distances.shape[1]) if ids is None else np.asarray(ids)
    found = [ids[np.argsort(row[ids], kind="stable")][:k] for row in distances]
    found = [near[row[near] <= radius] for row, near in zip(distances, found, strict=True)]
    return Graph(found, [row[near] for row, near in zip(distances, found, strict=True)])


def between(queries, points, weights=1):
    gaps = np.asarray(queries, float)[:, None] - np.asarray(points, float)
    return np.sqrt((gaps**2 * weights).sum(axis=2))
