"""R's default generator: the Mersenne Twister, with inversion for normals and rejection for sampling."""

import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

import numpy as np

from rlearn.arguments import Range, checked
from rlearn.arrays import Floats, Integers
from rlearn.errors import ArgumentError
from rlearn.kernels import Kernel
from rlearn.random import sampling, variates

Seed: TypeAlias = Annotated[int, Range(-(2**31) + 1, 2**31 - 1)]
_BATCH = 2**16


@dataclass
class Sampler:
    """R's `sample.kind`. Before R 3.6, a position was a uniform, scaled and rounded down. Only a port asks for that."""

    rounds: bool = False


sampler = Sampler()


class Stream:
    """The numbers that R draws after `set.seed(seed)`."""

    # Held from a `peek` to its `skip`, or two threads would get the same numbers. Only the shared stream needs one.
    lock: AbstractContextManager[Any] = nullcontext()

    def __init__(self, seed: int) -> None:
        words = []
        for _ in range(51 + 624):  # R scrambles the seed 50 times, and keeps its position in the next word
            seed = (69069 * seed + 1) % 2**32
            words.append(seed)
        self._twister = np.random.MT19937(0)
        self._twister.state = {"bit_generator": "MT19937", "state": {"key": np.uint32(words[51:]), "pos": 624}}  # type: ignore[arg-type, typeddict-item]
        self._ahead: Floats = np.empty(0)

    def peek(self, count: int) -> Floats:
        """The next uniforms, which stay in the stream. Rejection methods look ahead, then `skip` what they used."""
        if (lacking := count - len(self._ahead)) > 0:
            fresh = self._twister.random_raw(max(lacking, 1024)).view(np.int64) * 2.3283064365386963e-10
            if not fresh.min():
                fresh[fresh == 0] = 0.5 * 2.328306437080797e-10
            self._ahead = np.concatenate([self._ahead, fresh]) if len(self._ahead) else fresh
        return self._ahead[:count]

    def skip(self, count: int) -> None:
        self._ahead = self._ahead[count:]

    def next_uniforms(self, count: int) -> list[float]:
        """A few, as Python's own numbers."""
        with self.lock:
            values: list[float] = self.peek(count).tolist()
            self.skip(count)
        return values

    def uniform(self, count: int) -> Floats:
        out = np.empty(count)
        for start in range(0, count, _BATCH):
            size = min(_BATCH, count - start)
            with self.lock:
                out[start : start + size] = self.peek(size)
                self.skip(size)
        return out

    def normal(self, count: int) -> Floats:
        out = np.empty(count)
        for start in range(0, count, _BATCH // 4):
            pairs = self.uniform(2 * min(_BATCH // 4, count - start))
            out[start : start + len(pairs) // 2] = variates.normals(pairs[::2], pairs[1::2])
        return out

    def consume(self, draw: Kernel, out: Any, *parameters: Any) -> Any:
        """Fill `out` by a kernel `draw(uniforms, out, done, ...)` that returns how many are done and used."""
        run, done = draw.sized(10 * len(out)), 0
        while done < len(out):
            with self.lock:
                uniforms = self.peek(min(3 * (len(out) - done), _BATCH) + variates.RESERVE)
                done, used = run(uniforms, out, done, *parameters)
                self.skip(used)
        return out

    def positions(
        self, count: int, size: int | None = None, replace: bool = False, prob: Floats | None = None
    ) -> Integers:
        """R's `sample.int(count, size, replace, prob) - 1`. By default, a permutation."""
        size = count if size is None else size
        if prob is not None:
            prob = prob / np.cumsum(prob)[-1]
            if not replace or np.count_nonzero(count * prob > 0.1) <= 200:
                return sampling.by_cumulation(prob, self.uniform(size), replace)
            table = sampling.alias_table.sized(5 * count)(prob * count)
            if sampler.rounds:
                cells, parts = np.divmod(self.uniform(size) * count, 1)
                picks = cells.astype(np.int64)
                return np.where(parts < table[0][picks], picks, table[1][picks])
            return self.consume(sampling.by_alias, np.empty(size, dtype=np.int64), (count - 1).bit_length(), *table)
        if replace or size < 2:
            return self._independent(count, size)
        if count > 10**7 and size <= count / 2:  # R draws from a huge population by discarding repeats
            chosen: dict[int, None] = {}
            while len(chosen) < size:
                chosen.update(dict.fromkeys(self._independent(count, size - len(chosen)).tolist()))
            return np.fromiter(chosen, dtype=np.int64)
        pool = np.arange(count, dtype=np.int32 if count < 2**31 else np.int64)
        if sampler.rounds:
            return self._shuffled_by_rounding(pool, size)
        return self.consume(sampling.shuffle, np.empty(size, dtype=np.int64), pool)

    def _shuffled_by_rounding(self, pool: np.ndarray, size: int) -> Integers:
        picks = (self.uniform(size) * np.arange(len(pool), len(pool) - size, -1)).astype(np.int64)
        for done, pick in enumerate(picks.tolist()):
            picks[done], pool[pick] = pool[pick], pool[-1 - done]
        return picks

    def _independent(self, count: int, size: int) -> Integers:
        """Each attempt joins the top 16 bits of as many uniforms as `count` needs, and fails if it is too large."""
        if sampler.rounds:
            return (self.uniform(size) * count).astype(np.int64)
        bits, out, done = (count - 1).bit_length(), np.empty(size, dtype=np.int64), 0
        words = bits // 16 + 1
        while done < size:
            with self.lock:
                attempts = (self.peek(words * min(2 * (size - done) + 8, _BATCH)) * 65536).astype(np.int64)
                values = attempts[::words]
                for word in range(1, words):
                    values = values << 16 | attempts[word::words]
                values &= (1 << bits) - 1
                accepted = np.flatnonzero(values < count)[: size - done]
                out[done : done + len(accepted)] = values[accepted]
                done += len(accepted)
                self.skip(words * (int(accepted[-1]) + 1 if done == size else len(values)))
        return out

    def integer_seed(self) -> int:
        """One draw from 1 to 2^31 - 1, to seed an engine that has a generator of its own."""
        return int(self._independent(2**31 - 1, 1)[0]) + 1


class _SharedStream(Stream):
    """The stream of `set_seed`, which all threads draw from."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.lock = threading.RLock()
        self.seed = seed
        self.forks = 0


_shared: list[_SharedStream] = []
_private = threading.local()


def _count_fork() -> None:
    for shared in _shared:
        shared.forks += 1


def _branch_after_fork() -> None:
    """Each forked worker gets a stream of its own, which follows from the parent's seed and the order of forking."""
    for parent in _shared:
        entropy = np.random.SeedSequence([parent.seed % 2**32, parent.forks])
        _shared[0] = _SharedStream(int(entropy.generate_state(1)[0]))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_count_fork, after_in_child=_branch_after_fork)


def stream(seed: int | None = None) -> Stream:
    """A private stream for `seed` or, without one, the stream that `set_seed` sets."""
    if seed is not None:
        return Stream(seed)
    if (own := getattr(_private, "stream", None)) is not None:
        return own
    if not _shared:
        set_seed(None)
    return _shared[0]


@contextmanager
def private_stream(seed: int | None) -> Iterator[None]:
    """For a while, this thread draws from a stream of its own, if there is a `seed`."""
    outer = getattr(_private, "stream", None)
    _private.stream = outer if seed is None else Stream(seed)
    try:
        yield
    finally:
        _private.stream = outer


@checked
def set_seed(seed: float | None) -> None:
    """Start the random stream from a seed, so that what follows can be repeated.

    The stream is R's, so the same seed gives the same draws as there. It does not affect numpy's or
    Python's own generators. Threads share the stream. Each forked worker gets another one, which
    the seed also settles.

    Parameters
    ----------
    seed : int or None
        A whole number. None picks one at random.

    Returns
    -------
    None
        Later draws, splits and fits that are given no `seed` of their own use the stream.

    Notes
    -----
    In R: `set.seed`.

    See Also
    --------
    sample, rnorm, runif : Draw from the stream.

    References
    ----------
    Matsumoto and Nishimura (1998), Mersenne Twister, ACM Transactions on Modeling and Computer
    Simulation 8.

    Examples
    --------
    >>> set_seed(1)
    >>> runif(3).round(7).tolist()
    [0.2655087, 0.3721239, 0.5728534]
    """
    if seed is not None and not abs(seed) < 2**31:
        raise ArgumentError(f"seed must lie within ±{2**31 - 1:,}, as in R.")
    _shared[:] = [_SharedStream(secrets.randbits(31) if seed is None else int(seed))]
