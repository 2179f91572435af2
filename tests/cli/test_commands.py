"""sample, info, and what the program says about itself and its runs."""

import re
from pathlib import Path

import numpy as np
import pytest

import oracle
import samples
from harness import save

POINTS = samples.clusters(321, 17)


def numbers_in(text):
    return {int(number.replace(",", "")) for number in re.findall(r"\d+(?:,\d{3})*", text)}


def test_version_is_printed_once(rankcover, ranks):
    assert re.fullmatch(r"rankcover \d+\.\d+\.\d+.*\n", rankcover.run("--version", ranks=ranks).stdout)


def test_help_lists_the_commands_with_examples(rankcover):
    text = rankcover.run("--help").stdout
    for words in ("sample", "info", "Example", "rankcover graph"):
        assert words in text


def test_graph_help_lists_its_options(rankcover):
    text = rankcover.run("graph", "--help").stdout
    for option in ("-k", "--radius", "--index", "--metric", "--columns", "--include-self", "--threads"):
        assert option in text


def test_an_unknown_command_is_refused(rankcover, ranks):
    rankcover.refuses("grpah", naming=["grpah"], ranks=ranks)


def test_bad_usage_points_to_the_help_of_its_command(rankcover):
    rankcover.refuses("graph", save(POINTS), "-k", 1, naming=["--output", "rankcover graph --help"])


def test_a_run_ends_with_one_summary_that_names_the_chosen_index(rankcover, ranks):
    chosen = rankcover.stats(save(POINTS), "-k", 5, ranks=ranks)["index"]
    result = rankcover.run("graph", "data.npy", "-k", 5, "-o", "graph.npz", ranks=ranks)
    summary = result.stdout + result.stderr
    assert re.match("scan|kd|cover", chosen)
    assert chosen in summary
    assert summary.count("graph.npz") == 1
    assert 321 in numbers_in(summary)


def test_quiet_prints_nothing(rankcover, ranks):
    result = rankcover.run("graph", save(POINTS), "-k", 5, "-o", "graph.npz", "--quiet", ranks=ranks)
    assert result.stdout + result.stderr == ""


def test_stats_account_for_every_phase_and_rank(rankcover, ranks):
    stats = rankcover.stats(save(POINTS), "-k", 5, "--index", "cover", ranks=ranks)
    assert stats["index"].startswith("cover")
    for phase in ("read", "plan", "partition", "build", "search", "write"):
        assert 0 <= stats["seconds"][phase] <= stats["seconds"]["total"]
    assert len(stats["ranks"]) == ranks
    assert sum(rank["points"] for rank in stats["ranks"]) == len(POINTS)
    for rank in stats["ranks"]:
        assert min(rank["distance_evaluations"], rank["cpu_seconds"], rank["peak_rss_bytes"]) > 0
        assert (rank["bytes_sent"] > 0) == (ranks > 1)


def test_poker_hands_are_five_different_cards(rankcover):
    rankcover.run("sample", "poker", "-n", 2000, "-o", "poker.csv")
    suits, faces = np.loadtxt("poker.csv", int, delimiter=",").reshape(2000, 5, 2).transpose(2, 0, 1)
    assert (set(suits.flat), set(faces.flat)) == ({1, 2, 3, 4}, set(range(1, 14)))
    assert (np.diff(np.sort(13 * suits + faces)) > 0).all()


def test_blobs_have_the_asked_shape_in_each_format(rankcover):
    for output in ("blobs.npy", "blobs.fbin"):
        rankcover.run("sample", "blobs", "--dim", 5, "-n", 300, "-o", output)
    points = np.load("blobs.npy").astype("<f4")
    assert np.unique(points, axis=0).shape == (300, 5)
    assert Path("blobs.fbin").read_bytes() == np.array([300, 5], "<u4").tobytes() + points.tobytes()
    oracle.assert_same(rankcover.graph("blobs.fbin", "-k", 3), oracle.nearest(oracle.euclidean(points), 3))


@pytest.mark.parametrize("kind", ["poker", "blobs"])
def test_a_sample_depends_on_the_seed_and_not_on_the_rank_count(rankcover, kind):
    def sample(seed, ranks):
        rankcover.run("sample", kind, "-n", 100, "--seed", seed, "-o", "sample.csv", ranks=ranks)
        return Path("sample.csv").read_text()

    assert sample(seed=1, ranks=1) == sample(seed=1, ranks=3) != sample(seed=2, ranks=1)


def test_an_unknown_sample_is_refused(rankcover, ranks):
    rankcover.refuses("sample", "chess", "-n", 5, "-o", "x.csv", naming=["chess", "poker"], ranks=ranks)


def test_info_gives_the_shape_of_data(rankcover, ranks):
    assert {321, 17} <= numbers_in(rankcover.run("info", save(POINTS), ranks=ranks).stdout)


@pytest.mark.parametrize("output", ["graph.npz", "graph.ibin", "graph.csv"])
def test_info_gives_the_shape_of_a_graph(rankcover, output):
    rankcover.run("graph", save(POINTS), "-k", 13, "-o", output)
    assert {321, 13} <= numbers_in(rankcover.run("info", output).stdout)


def test_info_refuses_a_missing_file(rankcover, ranks):
    rankcover.refuses("info", "absent.npz", naming=["absent.npz"], ranks=ranks)


def test_eval_names_the_metric_that_it_judges_by(rankcover):
    rankcover.graph(save(POINTS), "-k", 5, "--metric", "cosine")
    assert "by euclidean distance" in rankcover.run("eval", "data.npy", "graph.npz").stdout
