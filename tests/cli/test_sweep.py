"""The sweep command."""

import csv
import json
import shlex
from pathlib import Path

import pytest

import samples
import writers
from harness import save


def sweep(rankcover, *arguments, **options):
    return json.loads(rankcover.run("sweep", *arguments, "-o", "report.html", "--json", **options).stdout)


def indexes(report):
    return list(dict.fromkeys(result["index"] for result in report["results"]))


@pytest.mark.slow
def test_every_index_that_fits_is_swept_and_the_csv_has_the_same_figures(rankcover, ranks):
    report = sweep(rankcover, save(samples.gaussian(2000, 12)), "-k", 10, ranks=ranks)
    assert report["queries"] == 100
    assert indexes(report)[:2] == ["scan", "cover"]
    assert {"kd", "rct", "lsh", "sash"} <= set(indexes(report))
    assert not {"inverted", "descent"} & set(indexes(report))
    with Path("report.csv").open() as file:
        for row, result in zip(csv.DictReader(file), report["results"], strict=True):
            assert {key: type(value)(row[key]) for key, value in result.items()} == result
            assert min(result[key] for key in ("build_seconds", "query_seconds", "memory_bytes")) > 0
            assert 1 <= result["a1"] < 2
            if result["setting"] == "exact":
                assert (result["recall"], result["a1"], result["a2"]) == (1, 1, 1)
    assert report["results"][0]["distance_evaluations"] == pytest.approx(2000, rel=0.05)
    recalls = [result["recall"] for result in report["results"] if result["index"] == "rct"]
    assert recalls[0] < 0.8 < 0.99 < recalls[-1]


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["rct:coverage=3", "rct:height=3,coverage=2"])
def test_a_setting_has_the_accuracy_that_eval_finds_for_it(rankcover, setting):
    data = save(samples.gaussian(1200, 16))
    result = sweep(rankcover, data, "-k", 5, "--index", setting, "--sample", 1200)["results"][-1]
    rankcover.run("graph", data, "-k", 5, "--index", setting, "-o", "g.npz")
    judged = json.loads(rankcover.run("eval", data, "g.npz", "--json").stdout)
    assert result["recall"] < 0.95
    for key in ("recall", "a1", "a2"):
        assert result[key] == pytest.approx(judged[key], abs=0.01)


def test_builds_are_averaged_over_successive_seeds(rankcover):
    start = save(samples.gaussian(800, 16)), "-k", 5, "--index", "rct:coverage=2", "--sample", 800
    first, second = (sweep(rankcover, *start, "--seed", seed)["results"][-1] for seed in (0, 1))
    both = sweep(rankcover, *start, "--builds", 2)["results"][-1]
    assert first["recall"] != second["recall"]
    for key in ("recall", "distance_evaluations"):
        assert both[key] == pytest.approx((first[key] + second[key]) / 2)


@pytest.mark.slow
@pytest.mark.parametrize("files", [["it's $(x) & y.npy"], ["a.npy", "b.npy"]])
def test_the_commands_run_as_printed_and_reach_the_recall(rankcover, files):
    points = samples.gaussian(1500, 9)
    for part, name in enumerate(files):
        save(points[part :: len(files)], name)
    save(points[:300] + 0.3, "queries.npy")
    options = "--columns", "1-8", "--metric", "cosine"
    report = sweep(rankcover, *files, "-k", 5, "--recall", 0.9, "--index", "rct,sash", *options)
    assert indexes(report) == ["scan", "cover", "rct", "sash"]
    for command in (*report["query_command"].split(" && "), report["graph_command"]):
        rankcover.run(*shlex.split(command.replace("QUERIES", "queries.npy"))[1:])
    if len(files) == 1:
        judged = rankcover.run("eval", *files, "answers.npz", "--queries", "queries.npy", *options, "--json")
        assert json.loads(judged.stdout)["recall"] > 0.85


@pytest.mark.parametrize("metric", ["dot", "jaccard", "edit"])
def test_other_kinds_of_data(rankcover, metric, ranks):
    if metric == "edit":
        Path(data := "words.txt").write_text("\n".join(samples.strings(150, "abc", 9)))
    else:
        writers.write_scipy(data := "data.npz", samples.sparse_reals(150))
    report = sweep(rankcover, data, "-k", 3, "--metric", metric, "--recall", 1, "--sample", 20, ranks=ranks)
    assert "kd" not in indexes(report)
    assert ("inverted" in indexes(report)) == (metric != "edit")
    exact = [result["index"] for result in report["results"] if result["setting"] == "exact"]
    assert report["options"].removeprefix("--index ") in exact
    assert all(result["recall"] == 1 for result in report["results"] if result["setting"] == "exact")


def test_bad_requests_are_refused(rankcover, ranks):
    Path("data.csv").write_text("1,2\n3,4\n5,7\n")
    start = "sweep", "data.csv", "-o"
    rankcover.refuses(*start, "data.html", "-k", 1, naming=["data.csv", "--csv"], ranks=ranks)
    Path("notes.csv").write_text("not a sweep")
    rankcover.refuses(*start, "notes.html", "-k", 1, naming=["notes.csv", "--csv"])
    rankcover.refuses(*start, "report.html", "-k", 3, naming=[3, 2], ranks=ranks)
    rankcover.refuses(*start, "report.html", "-k", 1, "--index", "inverted", naming=["sparse"], ranks=ranks)
    rankcover.refuses(*start, "report.html", "-k", 1, "--index", "descent", naming=["descent"])
    rankcover.refuses(*start, "report.html", "-k", 1, "--memory", "1", naming=["room"])
