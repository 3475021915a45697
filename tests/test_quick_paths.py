"""The quick ways through tied neighbours, linkage, k-means, files and groups, each against the plain way."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import rlearn as rl
from rlearn.engines import centroids, linkage, neighbours
from rlearn.errors import DataError
from rlearn.io import cells, delimited


def tied_points(seed, rows):
    random = np.random.default_rng(seed)
    return (random.normal(size=(rows, 1 + seed % 4)) * [0.2, 0.5, 1][seed % 3]).round(1)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("by_tree", [False, True])
def test_sets_of_equal_rows_vote_as_their_rows_do(seed, by_tree, monkeypatch):
    x, k = tied_points(seed, 240), [1, 3, 7][seed % 3]
    y, origin = np.random.default_rng(seed).normal(size=len(x)), np.arange(len(x)) // (1 + seed % 2)
    if by_tree:
        monkeypatch.setattr(neighbours, "_PAIRS_IN_A_BLOCK", 1000)
        monkeypatch.setattr(neighbours, "_QUERIES_WORTH_A_TREE", 0)

    def answers():
        def votes(found):
            return found.as_in_r(k).votes((y > 0).astype(int), 2)

        left_out = neighbours.search(x, y, x, k, lambda found: found.as_in_r(k).means(), origin)
        return left_out, neighbours.search(x, (y > 0).astype(int), x[::2, ::-1] + 0.1, k, votes)

    means, votes = answers()
    monkeypatch.setattr(neighbours, "equal_rows", lambda x, _=None: (np.arange(len(x)),) * 2)
    plain_means, plain_votes = answers()
    np.testing.assert_allclose(means, plain_means, atol=1e-12)
    np.testing.assert_array_equal(votes, plain_votes)


def test_rows_that_differ_far_below_their_largest_value_are_not_equal():
    x = np.array([[1e20, 0], [1e20, 1], [1e20, 0], [1e20, 2]])
    first, sets = neighbours.equal_rows(x)
    np.testing.assert_array_equal(x[first][sets], x)


def test_the_earliest_of_equally_near_rows_are_the_nearest():
    x = tied_points(1, 200)
    expected = np.square(x[:30, None] - x).sum(axis=2).argsort(kind="stable")[:, :4]
    np.testing.assert_array_equal(neighbours.nearest_rows(x, x[:30], 4), expected)


@pytest.mark.parametrize("method", [*linkage._METHODS, "ward.D2"])
def test_linkage_of_many_rows_has_the_merges_and_ties_of_few(method, monkeypatch):
    shapes = [tied_points(seed, 70) for seed in range(6)] + [np.random.default_rng(0).normal(size=(300, 20))]
    expected = [linkage.agglomerate(pdist(x), len(x), method) for x in shapes]
    monkeypatch.setattr(linkage, "_ROWS_WORTH_COMPILING", 0)
    for x, tree in zip(shapes, expected, strict=True):
        np.testing.assert_equal(linkage.agglomerate(pdist(x), len(x), method), tree)


@pytest.mark.parametrize("method", ["ward.D", "ward.D2", "complete"])
def test_clusters_that_wait_to_find_a_partner_merge_as_if_they_had_not(method, monkeypatch):
    shapes = [tied_points(seed, 70) for seed in range(12)]
    expected = [linkage.agglomerate(pdist(x), len(x), method) for x in shapes]
    monkeypatch.setattr(linkage, "_ROUNDING", 1e9)
    for x, tree in zip(shapes, expected, strict=True):
        np.testing.assert_equal(linkage.agglomerate(pdist(x), len(x), method), tree)


@pytest.mark.filterwarnings("ignore:overflow")
def test_distances_that_overflow_are_refused():
    with pytest.raises(DataError, match="too large"):
        rl.hclust(rl.as_dist(1e200 * (1 - np.eye(3))), "ward.D2")


@pytest.mark.parametrize("seed", range(6))
def test_margins_change_no_step_of_k_means(seed, monkeypatch):
    x = np.random.default_rng(seed).normal(size=(3000, 1 + seed)) ** (1 + seed % 3)
    found = centroids.solve(x, x[: 3 + seed], "Hartigan-Wong", 10, runs=1000)
    monkeypatch.setattr(centroids, "_ROWS_WORTH_MARGINS", len(x))
    np.testing.assert_equal(tuple(found), tuple(centroids.solve(x, x[: 3 + seed], "Hartigan-Wong", 10)))


COLUMNS = {
    "whole": str,
    "gaps": lambda i: str(i) if i % 7 else "NA",
    "points": lambda i: f"{i}.0" if i % 5 else "",
    "words": "id{}".format,
    "dates": lambda i: f"{1700 + i}-01-02",
}


@pytest.mark.parametrize("late", ["", "NA", " 12", "2.5", "007", "-9223372036854775808", "'=1", "e\u0301 ", "#"])
def test_a_late_odd_cell_reads_as_it_does_row_by_row(late, monkeypatch):
    texts = [
        "a,b\n" + "".join(f"{cell(i)},{COLUMNS[other](i)}\n" for i in range(310)) + f"{late},3\n{cell(1)},4\n"
        for cell in COLUMNS.values()
        for other in ("whole", "gaps")
    ]
    monkeypatch.setattr(cells, "_MANY_CELLS", 0)
    found = [rl.read_csv(io.StringIO(text)) for text in texts]
    monkeypatch.setattr(delimited, "_parsed", lambda *_: None)
    for frame, text in zip(found, texts, strict=True):
        pd.testing.assert_frame_equal(frame, rl.read_csv(io.StringIO(text)), check_exact=True)


def test_words_followed_by_a_long_run_of_digits_stay_as_written():
    text = "a,b\n" + "".join(f"w{i},1\n" for i in range(400)) + "007,1\n" * 600_000
    assert rl.read_csv(io.StringIO(text))["a"].iloc[-1] == "007"


@pytest.mark.parametrize("levels", [3, 40])
def test_groups_come_in_one_order_whether_few_or_many_could_occur(levels):
    frame = pd.DataFrame(np.random.default_rng(0).integers(levels, size=(20, 3)), columns=list("aby"))
    expected = frame.groupby(["b", "a"]).size().rename("y").reset_index()[list("aby")]
    pd.testing.assert_frame_equal(rl.aggregate("y ~ a + b", frame, "length"), expected)
