"""Folds advance one progress bar from several threads."""

import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

from rlearn import running


def test_threads_open_one_bar_between_them(monkeypatch):
    bars = []

    def slow_bar(**settings):
        time.sleep(0.05)  # as the first import does
        bars.append(Mock())
        return bars[-1]

    monkeypatch.setattr("tqdm.tqdm", slow_bar)
    monkeypatch.setattr(running, "SECONDS_BEFORE_BAR", -1)
    monkeypatch.setattr(running, "is_watched", lambda: True)
    with running.progress(4, "Resampling") as advance, ThreadPoolExecutor(4) as pool:
        list(pool.map(advance, [1] * 4))
    (bar,) = bars
    assert (bar.update.call_count, bar.close.call_count) == (3, 1)
