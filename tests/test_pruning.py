import numpy as np
import pytest

import rlearn as rl
from rlearn.engines.cart.nodes import Node
from rlearn.engines.cart.pruning import affordable, prune


def node(risk, *children):
    return Node(1, 1, 0.0, risk, np.ones(1), 1.0, children=children)


@pytest.mark.parametrize(("gain", "penalty", "splits"), [(1, 1, 0), (1.5, 1, 1), (3, 1, 2), (0, 0, 0), (1, 0, 64)])
def test_a_gain_must_more_than_pay_for_its_splits(gain, penalty, splits):
    assert affordable(gain, penalty) == splits


def test_a_weak_split_stands_for_the_sake_of_a_strong_one_below_it():
    root = node(20, node(14, node(2), node(2)), node(6))
    prune(root, 1.0)
    assert [part.complexity for part in root.walk() if part.children] == [5, 5]


def test_a_split_that_is_worth_only_the_penalty_goes():
    root = node(20, node(5, node(2), node(2)), node(6))
    prune(root, 1.0)
    assert [part.risk for part in root.walk()] == [20, 5, 6]
    assert root.complexity == 9


def test_a_negative_cp_leaves_a_constant_node_whole():
    tree = rl.rpart("y ~ x", {"x": range(40), "y": [1.0] * 20 + [2.0] * 20}, cp=-1, xval=0)
    assert tree.nodes["n"].tolist() == [40, 20, 20]
