"""A grid world, with Gymnasium's `reset` and `step`."""

import random
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Proportion, Range, checked
from rlearn.errors import ArgumentError

Cell = tuple[int, int]
MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
ENDINGS = {"G": 1.0, "X": -1.0}
Discount = Annotated[float, Range(0, 1)]
MAX_CELLS = 10_000


class GridWorld:
    """A state is a (row, column), and an episode starts on any free cell."""

    actions = tuple(MOVES)

    def __init__(self, rows: Sequence[str], slip: float, step_reward: float) -> None:
        self.rows, self.slip, self.step_reward = tuple(rows), slip, step_reward
        self.cells = {(i, j): mark for i, row in enumerate(rows) for j, mark in enumerate(row)}
        self.states = [cell for cell, mark in self.cells.items() if mark == "."]
        self._random, self._state = random.Random(0), self.states[0]

    def __repr__(self) -> str:
        return "\n".join(self.rows)

    def outcomes(self, state: Cell, action: str) -> list[tuple[float, Cell, float, bool]]:
        """The probability, next state, reward and end of each result. A slip goes to either side."""
        down, across = MOVES[action]
        results = []
        shares = 1 - self.slip, self.slip / 2, self.slip / 2
        for share, (i, j) in zip(shares, [(down, across), (across, down), (-across, -down)], strict=True):
            target = (state[0] + i, state[1] + j)
            target = state if self.cells.get(target, "#") == "#" else target
            mark = self.cells[target]
            results.append((share, target, ENDINGS.get(mark, self.step_reward), mark in ENDINGS))
        return results

    def reset(self, *, seed: int | None = None) -> tuple[Cell, dict[str, Any]]:
        self._random = self._random if seed is None else random.Random(seed)
        self._state = self._random.choice(self.states)
        return self._state, {}

    def step(self, action: str) -> tuple[Cell, float, bool, bool, dict[str, Any]]:
        results = self.outcomes(self._state, action)
        _, self._state, reward, ended = self._random.choices(results, [result[0] for result in results])[0]
        return self._state, reward, ended, False, {}


@checked
def grid_world(
    rows: Sequence[str] = ("...G", ".#.X", "...."), *, slip: Proportion = 0, step_reward: float = -0.04
) -> GridWorld:
    """A small maze in which to study reinforcement learning.

    A state is a (row, column), and the actions are up, down, left and right. An episode starts on
    any free cell, and ends at a goal or a trap.

    Parameters
    ----------
    rows : list of str
        The map, as strings of one length: free cells ".", walls "#", goals "G" worth 1 and traps
        "X" worth -1.
    slip
        The probability that a move goes sideways instead.
    step_reward
        The reward of a move that ends nothing. A negative one makes short paths better.

    Returns
    -------
    GridWorld
        An environment with Gymnasium's `reset` and `step`.

    Notes
    -----
    In R: the nearest is `gridworldEnvironment`, of the ReinforcementLearning package.

    See Also
    --------
    q_learning : Learns to act in it by playing.
    value_iteration : Solves it from its rules.

    Examples
    --------
    >>> grid_world(["..G", ".#X"])
    ..G
    .#X
    """
    marks = "".join(map(str, rows))
    is_rectangle = not isinstance(rows, str) and len(set(map(len, rows))) == 1
    if not is_rectangle or not {".", "G"} <= set(marks) <= set(".#GX") or len(marks) > MAX_CELLS:
        raise ArgumentError(
            'rows must be strings of one length, of ".", "#", "G" and "X", with a free cell and a goal, '
            f"and up to {MAX_CELLS:,} cells."
        )
    return GridWorld(rows, slip, step_reward)


@checked
def value_iteration(world: GridWorld, gamma: Discount = 0.9) -> pd.DataFrame:
    """The exact value of each action in each state of a grid world, from its known rules.

    It replaces each value by the expected reward plus the discounted value of the best next action,
    until nothing changes.

    Parameters
    ----------
    world : GridWorld
        The result of `grid_world`.

    Returns
    -------
    DataFrame
        A row for each state and a column for each action. `.idxmax(axis=1)` gives the best actions.

    Notes
    -----
    In R: the nearest is `mdp_value_iteration`, of the MDPtoolbox package.

    See Also
    --------
    q_learning : Learns these values without knowing the rules.

    Examples
    --------
    >>> value_iteration(grid_world()).idxmax(axis=1).iloc[0]
    'right'
    """
    if not isinstance(world, GridWorld):
        raise ArgumentError("value_iteration needs the rules of a grid_world.")
    number = {state: i for i, state in enumerate(world.states)}
    outcomes = [outcome for state in world.states for move in MOVES for outcome in world.outcomes(state, move)]
    rules = np.array([(share, number.get(to, 0), reward, ended) for share, to, reward, ended in outcomes], dtype=float)
    shares, targets, rewards, ended = rules.T.reshape(4, len(number), len(MOVES), -1)
    q = np.zeros(shares.shape[:2])
    for _ in range(100_000):
        q, old = (shares * (rewards + gamma * (1 - ended) * q.max(axis=1)[targets.astype(int)])).sum(axis=2), q
        if np.abs(q - old).max() < 1e-12:
            return pd.DataFrame(q, pd.Index(world.states, tupleize_cols=False, name="state"), list(world.actions))
    raise ArgumentError("The values do not settle. Use a gamma below 1.")
