"""PCA, CA, MCA and HCPC: their identities, new rows, storage, bad input and pictures."""

import io
import itertools

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.engines import components, inertia
from rlearn.plots.components import placed_labels

IRIS = rl.data("iris")
COUNTS = pd.DataFrame(np.random.default_rng(0).poisson(9, (8, 5)), list("abcdefgh"), list("vwxyz"))


def survey(seed=0, rows=80):
    random = np.random.default_rng(seed)
    signal = random.normal(size=rows)
    answers = {f"q {j}": pd.qcut(signal + random.normal(size=rows), 3, list("abc")) for j in range(4)}
    return pd.DataFrame(answers).assign(age=signal)


ANALYSES = {
    "pca": lambda: rl.weighted_pca(IRIS, ind_sup=[0, 1], quanti_sup=3, quali_sup="Species"),
    "ca": lambda: rl.ca(COUNTS, row_sup="h", col_sup="z"),
    "mca": lambda: rl.mca(survey(), ind_sup=2, quanti_sup="age", quali_sup="q 3"),
}


@pytest.mark.parametrize("seed", range(3))
def test_mca_is_the_ca_of_indicators(seed):
    answers = survey(seed).drop(columns="age")
    multiple, simple = rl.mca(answers), rl.ca(pd.get_dummies(answers, dtype=int))
    for part in ("coord", "cos2", "contrib"):
        np.testing.assert_allclose(getattr(multiple.var, part), getattr(simple.col, part), atol=1e-10)
    np.testing.assert_allclose(multiple.var.eta2.mean(), multiple.eig["eigenvalue"][:5])


@pytest.mark.parametrize("seed", range(3))
def test_a_weight_is_a_repeated_row(seed):
    weights = np.random.default_rng(seed).integers(1, 4, len(IRIS))
    weighted = rl.weighted_pca(IRIS, quali_sup=4, row_w=weights)
    repeated = rl.weighted_pca(IRIS.iloc[np.repeat(np.arange(len(IRIS)), weights)], quali_sup=4)
    pd.testing.assert_frame_equal(weighted.var.coord, repeated.var.coord)
    pd.testing.assert_frame_equal(weighted.quali_sup.v_test, repeated.quali_sup.v_test)


@pytest.mark.parametrize("name", ANALYSES)
def test_large_tables_take_another_path_to_the_same_axes(name, monkeypatch):
    expected = ANALYSES[name]()
    monkeypatch.setattr(components, "_CELLS_WORTH_CONDENSING", 0)
    monkeypatch.setattr(inertia, "_CELLS_PER_RUN", 1)
    pd.testing.assert_frame_equal(rl.predict(ANALYSES[name]()), rl.predict(expected))


def test_supplementary_rows_are_new_rows():
    model = ANALYSES["pca"]()
    without = rl.weighted_pca(IRIS.iloc[2:, :3])
    pd.testing.assert_frame_equal(model.ind_sup.cos2, without.project(IRIS[:2]).cos2)
    new = IRIS.iloc[:3, :3].copy()
    new.iloc[2, 0] = np.nan
    placed = rl.predict(model, new)
    pd.testing.assert_frame_equal(placed[:2], model.ind_sup.coord)
    assert placed.iloc[2].isna().all()
    assert rl.predict(rl.hcpc(model), new).fillna(0).tolist() == [1, 1, 0]
    assert len(rl.predict(rl.hcpc(model), new[:0])) == 0


@pytest.mark.parametrize("scale", [False, True])
def test_supplements_leave_the_axes_of_prcomp_alone(scale, tmp_path):
    supplements = {"ind_sup": [0, 1], "quanti_sup": 3, "quali_sup": "Species"}
    model, plain = rl.pca(IRIS, scale=scale, **supplements), rl.prcomp(IRIS.iloc[2:, :3], scale=scale)
    assert rl.pca is rl.prcomp and repr(model) == repr(plain) and plain.ind_sup is None
    pd.testing.assert_frame_equal(model.x, plain.x)
    pd.testing.assert_frame_equal(model.ind_sup.coord, rl.predict(model, IRIS.iloc[:2, :3]))
    np.testing.assert_allclose(model.quanti_sup.cor.iloc[0], plain.x.corrwith(IRIS["Petal.Width"]))
    np.testing.assert_allclose(model.quali_sup.coord, plain.x.groupby(IRIS["Species"], observed=True).mean())
    weighted = rl.weighted_pca(IRIS, scale_unit=scale, **supplements)
    np.testing.assert_allclose(model.quali_sup.v_test.abs(), weighted.quali_sup.v_test.abs())
    for fitted in (model, plain):
        assert rl.adjusted_rand_index(rl.hcpc(fitted).cluster, rl.hcpc(weighted).cluster) == pytest.approx(1)
    rl.save_model(model, tmp_path / "model.rlearn")
    stored = rl.load_model(tmp_path / "model.rlearn")
    pd.testing.assert_frame_equal(rl.update(stored, rank=2).quali_sup.coord, model.quali_sup.coord.iloc[:, :2])


def test_a_missing_answer_is_placed_only_if_it_is_a_category():
    answers = survey().drop(columns="age")
    answers.iloc[:5, 0] = None
    model, new = rl.mca(answers), answers[:2].copy()
    new.iloc[1, 1] = None
    placed = rl.predict(model, new)
    np.testing.assert_allclose(placed.iloc[0], model.ind.coord.iloc[0])
    assert placed.iloc[1].isna().all()


def test_clusters_are_described_by_their_own_weights():
    clusters = rl.hcpc(rl.ca(COUNTS), 2, proba=1)
    np.testing.assert_allclose(clusters.desc_axes.quanti[1]["Overall mean"], 0, atol=1e-12)


def test_empty_rows_and_columns_are_named_and_left_out():
    padded = COUNTS.assign(never=0).reindex([*COUNTS.index, "nobody"], fill_value=0)
    with pytest.warns(rl.RlearnWarning, match="nobody|never"):
        pd.testing.assert_frame_equal(rl.ca(padded).eig, rl.ca(COUNTS).eig)


@pytest.mark.parametrize("name", ANALYSES)
def test_storing_and_updating(name, tmp_path):
    analysis = ANALYSES[name]()
    for number, model in enumerate((analysis, rl.hcpc(analysis))):
        rl.save_model(model, tmp_path / f"{number}.rlearn")
        stored = rl.load_model(tmp_path / f"{number}.rlearn")
        assert repr(rl.summary(stored)) == repr(rl.summary(model))
        pd.testing.assert_frame_equal(rl.augment(stored), rl.augment(model))
    assert rl.tidy(rl.update(model, nb_clust=2, ncp=2)).shape == (2, 4)
    assert len(rl.tidy(analysis, matrix=analysis.sides[1])) == getattr(analysis, analysis.sides[1]).coord.size


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: rl.weighted_pca(IRIS), r"quali_sup=\['Species'\]"),
        (lambda: rl.weighted_pca(IRIS, quali_sup="species"), "Species"),
        (lambda: rl.weighted_pca(IRIS, quali_sup=5), "from 0 to 4"),
        (lambda: rl.weighted_pca(IRIS, quali_sup=4, quanti_sup=4), "two ways"),
        (lambda: rl.weighted_pca(IRIS, quali_sup=4, row_w=[1, 2]), "150 positive numbers"),
        (lambda: rl.ca(COUNTS - 9), "negative"),
        (lambda: rl.mca(survey()), r"quanti_sup=\['age'\]"),
        (lambda: rl.mca(IRIS.astype({"Sepal.Width": "category"}).iloc[:, [1, 4]], ind_sup=15), "no active row"),
        (lambda: rl.mca(pd.DataFrame({"id": [f"n{i}" for i in range(6000)], "g": ["a", "b"] * 3000})), "id alone"),
        (lambda: rl.hcpc(rl.mds(COUNTS)), "pca, ca or mca"),
        (lambda: rl.pca(COUNTS, scale_unit=True), "weighted_pca"),
        (lambda: rl.pca(COUNTS, ind_sup=0, center=False), "centred"),
        (lambda: rl.fit("~ .", COUNTS, "pca", ind_sup=0, pre_process="scale"), "supplementary"),
        (lambda: rl.hcpc(COUNTS, 9), "8 distinct rows"),
        (lambda: rl.plot(rl.ca(COUNTS), axes=(1, 9)), "from 1 to 4"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(rl.RlearnError, match=words):
        call()


def test_pictures_render():
    numbers, answers = ANALYSES["pca"](), ANALYSES["mca"]()
    pictures = [
        rl.plot(numbers, "variables"),
        rl.plot(numbers, group="Species"),
        rl.plot(answers, "variables"),
        rl.plot(answers, "quanti_sup"),
        rl.plot(rl.ca(COUNTS[["v", "w"]])),
        rl.plot(rl.prcomp(COUNTS), "contributions"),
        rl.plot(rl.pca(IRIS, quali_sup=4, ind_sup=0), "individuals"),
        rl.plot(rl.hcpc(answers), "bar"),
    ]
    for picture in pictures:
        png = io.BytesIO()
        picture.save(png, "png", dpi=20, verbose=False)
        assert png.getvalue().startswith(b"\x89PNG")


def test_names_on_a_crowded_map_do_not_overlap():
    points = np.random.default_rng(1).uniform(size=(120, 2))
    labels = placed_labels(points, [f"name {i}" for i in range(120)], np.ones(2), reach=5)
    assert len(labels) > 60
    for a, b in itertools.combinations(labels.itertuples(), 2):
        assert abs(a.x - b.x) >= a.half + b.half or abs(a.y - b.y) > 0.03
