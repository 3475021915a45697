"""From a model frame to batches of trees, and from their answers to running out-of-bag errors."""

from dataclasses import dataclass

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines.forest import Grower, Trees, permutation_losses
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor, as_numbers
from rlearn.running import each

_ROWS_PER_BATCH = 40_000
_WORTH_COMPILING = 5_000_000  # rows times trees times variables tried
_COURSE_SIZED = 1_000


def predictors(frame: ModelFrame) -> tuple[Floats, Booleans]:
    """A column for each predictor (factors as codes), and which are unordered factors."""
    columns: list[np.ndarray] = []
    unordered = []
    for label in frame.terms.predictors:
        value = frame.columns[label]
        if isinstance(value, Factor):
            if value.kind != "ordered" and len(value.levels) > 2:
                unordered.append(len(columns))
            columns.append(value.codes)
        else:
            columns.extend(np.atleast_2d(as_numbers(value).T))
    x = np.array(columns, float).reshape(len(columns), len(frame)).T.copy()
    return x, np.isin(np.arange(len(columns)), unordered)


@dataclass(frozen=True, eq=False)
class Batch:
    """Trees grown together. `out_of_bag` has a row for each tree."""

    trees: Trees
    out_of_bag: Booleans
    purity: Floats


def grow(
    grower: Grower, ntree: int, strata: list[tuple[Integers, int]], origin: Integers, replace: bool, seed: int
) -> list[Batch]:
    """Each tree samples so many rows from each stratum. Each batch has its own stream, whatever thread grows it.

    Rows of one `origin` are copies, which are in a tree's bag or out of it together.
    """
    count = len(grower.y)
    draws = []
    for rows, size in strata:
        originals = np.flatnonzero(np.bincount(origin[rows]))
        draws.append((originals, max(1, round(size * len(originals) / len(rows)))))
    step = max(1, _ROWS_PER_BATCH // count)
    compiled = count > _COURSE_SIZED and count * ntree * grower.mtry > _WORTH_COMPILING

    def batch(start: int) -> Batch:
        random = np.random.default_rng([seed, 0, start])
        inbag = np.empty((min(step, ntree - start), count), np.int64)
        for counts in inbag:
            drawn = [random.choice(originals, size, replace) for originals, size in draws]
            counts[:] = np.bincount(np.concatenate(drawn), minlength=count)[origin]
        trees, purity = grower.grow(inbag, random, compiled)
        return Batch(trees, inbag == 0, purity)

    return each(batch, range(0, ntree, step), "Growing trees")


def out_of_bag(batches: list[Batch], x: Floats, y: np.ndarray, classes: int) -> tuple[Floats, Integers, Floats]:
    """Each row's votes or summed predictions, its times out of bag, and the errors after each tree."""
    walks = sum(batch.out_of_bag.size for batch in batches) if len(x) > _COURSE_SIZED else 0

    def ask(batch: Batch) -> Floats:
        tree, rows = np.divmod(np.flatnonzero(batch.out_of_bag), len(x))
        return batch.trees.predict(x, tree, rows, walks)

    answers = each(ask, batches, "Out-of-bag error")
    tally, times, loss = np.zeros((len(y), classes or 1)), np.zeros(len(y), np.int64), np.zeros(len(y))
    errors = []
    with np.errstate(invalid="ignore"):
        for batch, answer in zip(batches, answers, strict=True):
            pieces = np.split(answer, batch.out_of_bag.sum(axis=1).cumsum()[:-1])
            for left_out, said in zip(batch.out_of_bag, pieces, strict=True):
                rows = np.flatnonzero(left_out)
                times[rows] += 1
                if classes:
                    tally[rows, said.astype(np.intp)] += 1
                    loss[rows] = tally[rows].argmax(axis=1) != y[rows]
                else:
                    tally[rows, 0] += said
                    loss[rows] = (tally[rows, 0] / times[rows] - y[rows]) ** 2
                by_class = np.bincount(y, loss, classes) / np.bincount(y, times > 0, classes) if classes else ()
                errors.append([loss.sum() / np.count_nonzero(times), *by_class])
    return tally, times, np.array(errors)


def tally_of(batches: list[Batch], x: Floats, classes: int) -> Floats:
    """All trees' votes, or summed predictions, for new rows."""
    walks = len(x) * sum(batch.trees.count for batch in batches)

    def block(part: Floats) -> Floats:
        tally = np.zeros((len(part), classes or 1))
        for batch in batches:
            count = batch.trees.count
            tree, rows = np.arange(count).repeat(len(part)), np.tile(np.arange(len(part)), count)
            said = batch.trees.predict(part, tree, rows, walks=walks)
            cells = rows * classes + said.astype(np.intp) if classes else rows
            tally += np.bincount(cells, None if classes else said, tally.size).reshape(tally.shape)
        return tally

    step = max(1, _ROWS_PER_BATCH // batches[0].trees.count)
    parts = [x[start : start + step] for start in range(0, len(x), step)]
    return np.vstack([np.empty((0, classes or 1)), *each(block, parts, "Predicting")])


def proximities(batches: list[Batch], x: Floats, only_out_of_bag: bool) -> Floats:
    """For each pair of rows, the share of trees that put both in one leaf, among all or those that saw neither."""
    from scipy import sparse

    asked = [batch.out_of_bag if only_out_of_bag else np.ones_like(batch.out_of_bag) for batch in batches]
    blocks = []
    for batch, wanted in zip(batches, asked, strict=True):
        tree, rows = np.nonzero(wanted)
        cells = rows, batch.trees.leaves(x, tree, rows)
        blocks.append(sparse.csr_array((np.ones(len(rows), np.float32), cells), (len(x), len(batch.trees.value))))
    in_leaf = sparse.hstack(blocks, format="csr")
    members, counted = in_leaf.T.tocsr(), np.vstack(asked).astype(np.float32)
    shares = np.empty((len(x), len(x)))

    def fill(start: int) -> None:
        part = slice(start, start + 256)
        shares[part] = (in_leaf[part] @ members).toarray()
        shares[part] /= np.maximum(counted[:, part].T @ counted, 1)

    each(fill, range(0, len(x), 256), "Proximities")
    np.fill_diagonal(shares, 1)
    return shares


def permutation_importance(
    batches: list[Batch], x: Floats, y: np.ndarray, classes: int, seed: int
) -> tuple[Floats, Floats]:
    """The mean rise in loss over the trees, and its standard error."""

    def rises(i: int) -> Floats:
        random = np.random.default_rng([seed, 1, i])
        return permutation_losses(batches[i].trees, x, y, classes, batches[i].out_of_bag, random)

    found = np.concatenate(each(rises, range(len(batches)), "Permuting variables"))
    return found.mean(axis=0), found.std(axis=0) / np.sqrt(len(found))
