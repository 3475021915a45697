"""Training by Adam with early stopping, on torch. Weights are kept as numpy arrays, and all randomness is our own."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.errors import DataError, LimitError
from rlearn.running import progress

if TYPE_CHECKING:
    from plotnine import ggplot

MAX_WEIGHTS, _BATCH, _CHUNK_CELLS = 50_000_000, 32, 2**18
Forward = Callable[[Sequence[Any], Any], Any]


class Descent(NamedTuple):
    """The weights of the epoch with the least validation loss, and both losses after each epoch."""

    weights: list[Floats]
    history: pd.DataFrame

    @property
    def best_epoch(self) -> int:
        return int(self.history["validation"].idxmin())

    def sentence(self) -> str:
        count, loss = sum(part.size for part in self.weights), self.history["validation"].min()
        epoch = f"epoch {self.best_epoch} of {len(self.history)}"
        return f"{count:,} weights, from {epoch}, where the validation loss was least: {loss:.4g}."

    def figures(self) -> dict[str, float]:
        least = self.history["validation"].min()
        return {"epochs": len(self.history), "best.epoch": self.best_epoch, "validation.loss": least}

    def plot(self, title: str) -> "ggplot":
        from rlearn.plots.curves import curve_plot

        return curve_plot(self.history, {"title": title, "x": "Epoch", "y": "Loss"}, self.best_epoch)


@contextmanager
def _one_thread() -> Iterator[None]:
    """torch splits its sums among threads, so their number would change the result."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def outputs(forward: Forward, weights: Sequence[Floats], x: Floats) -> Floats:
    """In double precision, so that a row's result does not depend on the rows beside it."""
    import torch

    tensors = [torch.tensor(part, dtype=torch.float64) for part in weights]
    parts = np.array_split(x, min(len(x), 1 + x.size // _CHUNK_CELLS))
    return np.concatenate([forward(tensors, torch.tensor(part, dtype=torch.float64)).numpy() for part in parts])


class Schedule(NamedTuple):
    """How long and how fast to train, and the share of the rows to hold out."""

    epochs: int
    patience: int
    learning_rate: float
    validation: float
    seed: int


def descend(
    forward: Forward, shapes: Sequence[tuple[int, ...]], x: Floats, y: np.ndarray, origin: Integers, plan: Schedule
) -> Descent:
    """`shapes` are those of the layers' weights, each of which gets a bias. Whole numbers in `y` are classes.

    Rows of one `origin` are copies, which are held out together.
    """
    import torch

    if sum(map(math.prod, shapes)) > MAX_WEIGHTS:
        raise LimitError(f"The network would have more than {MAX_WEIGHTS:,} weights.")
    count = int(origin.max()) + 1
    if count < 5:
        raise DataError("A network needs at least 5 rows, so that some can be held out to tell when to stop.")
    random = np.random.default_rng(plan.seed)
    starts = []
    for shape in shapes:
        starts += [random.uniform(-1, 1, shape) * math.sqrt(3 / math.prod(shape[1:])), np.zeros(shape[0])]
    weights = [torch.tensor(part, dtype=torch.float32, requires_grad=True) for part in starts]
    classifies = y.dtype.kind == "i"
    inputs = torch.tensor(x, dtype=torch.float32)
    targets = torch.tensor(y, dtype=torch.int64 if classifies else torch.float32)
    criterion = torch.nn.CrossEntropyLoss(label_smoothing=0.05) if classifies else torch.nn.MSELoss()
    places = random.permutation(count).argsort()[origin]
    held_count = min(max(1, round(plan.validation * count)), count - 1)
    held, used = np.split(places.argsort(kind="stable"), [np.count_nonzero(places < held_count)])
    optimiser, best = torch.optim.Adam(weights, plan.learning_rate, fused=True), []
    history: list[tuple[float, float]] = []

    def mean_loss(rows: np.ndarray, learn: bool) -> float:
        total = 0.0
        for batch in torch.from_numpy(rows).split(_BATCH if learn else 8 * _BATCH):
            with torch.set_grad_enabled(learn):
                loss = criterion(forward(weights, inputs[batch]), targets[batch])
            if learn:
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            total += loss.item() * len(batch)
        return total / len(rows)

    with _one_thread(), progress(plan.epochs, "Epochs") as advance:
        least, waited = math.inf, 0
        while len(history) < plan.epochs and waited < plan.patience:
            training_loss = mean_loss(random.permutation(used), True)
            loss = mean_loss(held, False)
            history.append((training_loss, loss))
            waited = 0 if loss < 0.999 * least else waited + 1
            if loss < least:
                least, best = loss, [part.detach().numpy().copy() for part in weights]
            advance(1)
    if not best:
        raise DataError("The loss is not finite. Lower the learning_rate.")
    epochs = pd.RangeIndex(1, len(history) + 1, name="epoch")
    return Descent(best, pd.DataFrame(history, epochs, ["training", "validation"]))
