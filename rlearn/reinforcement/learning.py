"""Tabular Q-learning (Watkins and Dayan, 1992)."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Proportion, Range, checked, choose
from rlearn.describe.inputs import is_tabular, numbers
from rlearn.errors import ArgumentError, DataError, LimitError, counted, listing
from rlearn.formula.columns import as_frame
from rlearn.random.stream import Seed, stream
from rlearn.reinforcement.world import Discount, GridWorld
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.layout import frame_layout
from rlearn.running import progress

if TYPE_CHECKING:
    from plotnine import ggplot

MAX_STATES = 1_000_000
_SPELLINGS = {"nextstate": "next_state", "statenew": "next_state", "terminated": "done", "terminal": "done"}


@record
class Policy(Report):
    """What was learnt about acting.

    Attributes
    ----------
    q
        The value of each action in each state. One that was never tried is NaN.
    policy
        The best action in each state.
    values
        The value of that action.
    history
        Follows the learning by episode.
    """

    q: pd.DataFrame
    history: pd.Series
    world: GridWorld | None

    @property
    def policy(self) -> pd.Series:
        return self.q.idxmax(axis=1).rename("action")

    @property
    def values(self) -> pd.Series:
        return self.q.max(axis=1).rename("value")

    def blocks(self) -> Iterator[Block]:
        yield f"Q-learning over {counted(len(self.q), 'state')} and {counted(self.q.shape[1], 'action')}"
        late = self.history.tail(max(1, len(self.history) // 10)).mean()
        yield f"{self.history.name} in the last tenth of {counted(len(self.history), 'episode')}: {late:.4g}"

    def tidy(self) -> pd.DataFrame:
        """The best action in each state, and its value."""
        return pd.concat([self.policy, self.values], axis=1).reset_index()

    def glance(self) -> pd.DataFrame:
        return pd.DataFrame([{"states": len(self.q), "actions": self.q.shape[1], "episodes": len(self.history)}])

    def summary(self) -> Report:
        """The printout, and the policy with its values."""
        return Text(content=(*self.blocks(), "", frame_layout(self.tidy().set_index("state"), 4)))

    def predict(self, newdata: Any = None) -> Any:
        """The best action for one state, for each of a list, or for a frame's column `state`."""
        policy = self.policy
        if newdata is None:
            return policy
        states = _transitions(newdata, ("state",))["state"] if isinstance(newdata, pd.DataFrame | dict) else newdata
        many, known = isinstance(states, list | pd.Series | pd.Index | np.ndarray), policy.to_dict()
        if unseen := [state for state in (states if many else [states]) if _key(state) not in known]:
            raise DataError(f"No action was ever taken in the state {listing(map(repr, unseen), 3)}.")
        if not many:
            return known[_key(states)]
        index = states.index if isinstance(states, pd.Series) else None
        return pd.Series([known[_key(state)] for state in states], index, name="action")

    @checked
    def plot(self, which: str | None = None) -> "ggplot":
        """The "policy" on a grid world, or the "rewards" by episode."""
        from rlearn.plots.curves import curve_plot
        from rlearn.plots.policies import policy_plot

        offered = ["rewards", "policy"] if self.world else ["rewards"]
        which = choose("which", which or offered[-1], offered)
        if which == "policy" and self.world is not None:
            return policy_plot(self.world.cells, self.policy.to_dict(), self.values.to_dict())
        smooth = self.history.rolling(max(1, len(self.history) // 25), min_periods=1).mean()
        titles = {"title": "Learning, as a moving average", "x": "Episode", "y": self.history.name}
        return curve_plot(smooth.iloc[:: 1 + len(smooth) // 2000].to_frame(), titles)


def _key(state: Any) -> Any:
    """A state as something that can label a row of the table."""
    if type(state) in (int, str, tuple):
        return state
    values = np.asarray(state)
    if values.dtype.kind == "f" and (values % 1).any():
        raise DataError("A table needs discrete states, and these have fractions. Round or bin them first.")
    return tuple(values.ravel().tolist()) if values.ndim else values.item()


class _Table:
    """Without `alpha`, a value's steps shrink as it is visited, so that noisy rewards average out."""

    def __init__(self, actions: Sequence[Any], alpha: float | None, gamma: float) -> None:
        self.actions, self.alpha, self.gamma = actions, alpha, gamma
        self.q: dict[Any, list[float]] = defaultdict(lambda: [-math.inf] * len(actions))
        self.visits: dict[Any, int] = defaultdict(int)

    def learn(self, state: Any, action: int, reward: float, following: Any, ended: bool) -> float:
        """Move one value towards the reward and the best that follows. Returns the size of the move."""
        values = self.q[state]
        future = 0.0 if ended or following not in self.q else max(self.q[following])
        self.visits[state, action] += 1
        old = values[action] if values[action] > -math.inf else 0.0
        target = reward + self.gamma * (future if future > -math.inf else 0)
        move = (self.alpha or self.visits[state, action] ** -0.6) * (target - old)
        values[action] = old + move
        return abs(move)

    def frame(self) -> pd.DataFrame:
        states = sorted(self.q, key=lambda state: (type(state).__name__, state))
        index = pd.Index(states, tupleize_cols=False, name="state")
        return pd.DataFrame([self.q[state] for state in states], index, list(self.actions)).replace(-math.inf, np.nan)


def _transitions(data: Any, needed: Sequence[str]) -> pd.DataFrame:
    frame = as_frame(data).rename(columns=lambda name: "".join(filter(str.isalpha, name.lower())))
    frame = frame.rename(columns=_SPELLINGS)
    if absent := [name for name in needed if name not in frame]:
        raise DataError(f"The frame needs the columns {listing(needed)}, and has no {absent[0]}.")
    return frame


def _from_records(data: Any, episodes: int, alpha: float | None, gamma: float, draws: random.Random) -> Policy:
    frame = _transitions(data, ("state", "action", "reward", "next_state"))
    rewards = numbers(frame["reward"], "reward")
    if not len(frame) or frame[["state", "action"]].isna().any(axis=None) or not np.isfinite(rewards).all():
        raise DataError("Every row needs a state, an action and a finite reward.")
    codes, actions = pd.factorize(frame["action"], sort=True)
    ended = frame["next_state"].isna() | (numbers(frame["done"], "done") == 1 if "done" in frame else False)
    following = (None if end else _key(state) for state, end in zip(frame["next_state"], ended, strict=True))
    states = map(_key, frame["state"])
    steps = list(zip(states, codes.tolist(), rewards.tolist(), following, ended.tolist(), strict=True))
    table = _Table(actions.tolist(), alpha, gamma)
    moves: list[float] = []
    with progress(episodes, "Replays") as advance:
        while len(moves) < episodes and moves[-1:] != [0]:
            draws.shuffle(steps)
            moves.append(sum(table.learn(*step) for step in steps) / len(steps))
            advance(1)
    history = pd.Series(moves, 1 + np.arange(len(moves)), name="Change in value")
    return Policy(q=table.frame(), history=history, world=None)


def _actions(environment: Any) -> Sequence[Any]:
    if hasattr(getattr(environment, "action_space", None), "n"):
        first = int(getattr(environment.action_space, "start", 0))
        return range(first, first + int(environment.action_space.n))
    if not all(hasattr(environment, name) for name in ("reset", "step", "actions")):
        raise ArgumentError(
            "q_learning needs a frame of transitions, or an environment with reset, step, and a discrete "
            "action_space or a list of actions."
        )
    return list(environment.actions)


@checked
def q_learning(
    source: Any,
    episodes: Count | None = None,
    *,
    alpha: Annotated[float, Range(0, 1)] | None = None,
    gamma: Discount = 0.9,
    epsilon: Proportion | None = None,
    max_steps: Count = 1000,
    seed: Seed | None = None,
) -> Policy:
    """Learn the best action in each state by trial and error.

    After each step, the value of the action taken moves towards its reward plus the discounted
    value of the best next action. The rules of the world need not be known.

    Parameters
    ----------
    source : environment or DataFrame
        An environment to play, such as `grid_world()` or any with Gymnasium's `reset` and `step`.
        Or a frame of past steps, with the columns state, action, reward and next_state, and perhaps
        done.
    episodes
        How often the environment is played, by default 2,000 times; or the frame is replayed, by
        default 10 to 200 times, according to its size.
    alpha
        The share of the way that a value moves in one step. By default it shrinks with each visit,
        so that noisy rewards average out.
    epsilon
        In an environment, the probability of a random action, by default 0.2. Otherwise each action
        is tried once, and then the best is taken.
    max_steps
        In an environment, the most steps in an episode.

    Returns
    -------
    Policy
        `predict(policy, state)` gives the best action.

    Notes
    -----
    In R: `ReinforcementLearning`, of the package of that name.

    See Also
    --------
    grid_world : A small world to learn in.
    value_iteration : The exact values, to compare with.

    Examples
    --------
    >>> predict(q_learning(grid_world(), seed=1), (2, 2))
    'up'
    """
    draws = random.Random(stream(seed).integer_seed())
    if is_tabular(source):
        if epsilon is not None or max_steps != 1000:
            raise ArgumentError("A frame's actions have been taken already, so epsilon and max_steps do not apply.")
        replays = episodes or int(np.clip(1e6 // max(len(as_frame(source)), 1), 10, 200))
        return _from_records(source, replays, alpha, gamma, draws)
    actions = _actions(source)
    table, totals = _Table(actions, alpha, gamma), []
    epsilon = 0.2 if epsilon is None else epsilon
    with progress(episodes or 2000, "Episodes") as advance:
        for episode in range(episodes or 2000):
            start = source.reset() if episode else source.reset(seed=draws.randrange(2**31))
            state, total = _key(start[0]), 0.0
            for _ in range(max_steps):
                values = table.q[state]
                wanted = -math.inf if -math.inf in values else max(values)
                choices = [i for i, value in enumerate(values) if value == wanted]
                action = draws.randrange(len(actions)) if draws.random() < epsilon else draws.choice(choices)
                following, reward, ended, cut_short, _ = source.step(actions[action])
                following = _key(following)
                table.learn(state, action, float(reward), following, bool(ended))
                state, total = following, total + float(reward)
                if ended or cut_short:
                    break
            if len(table.q) > MAX_STATES:
                raise LimitError(f"There are more than {MAX_STATES:,} states. Group them more coarsely.")
            totals.append(total)
            advance(1)
    history = pd.Series(totals, 1 + np.arange(len(totals)), name="Reward")
    return Policy(q=table.frame(), history=history, world=source if isinstance(source, GridWorld) else None)
