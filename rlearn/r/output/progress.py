"""R's text progress bar."""

from dataclasses import dataclass
from typing import Any

from rlearn.language.registry import utils
from rlearn.language.values import RError
from rlearn.report.settings import settings


@dataclass(eq=False)
class ProgressBar:
    """Style 1 adds marks to a line, style 2 redraws it, and style 3 also shows the share that is done."""

    low: float
    high: float
    mark: str
    width: int
    style: int
    value: float = 0
    shown: tuple[int, int] = (0, -1)  # marks and percentage


@utils("txtProgressBar")
def progress_bar(
    min: float = 0, max: float = 1, initial: float = 0, char: str = "=", width: int | None = None, *, style: int = 1
) -> ProgressBar:
    if max <= min:
        raise RError("A progress bar's max must be greater than its min.")
    room = settings.width - 10 if style == 3 else settings.width
    bar = ProgressBar(min, max, char, width or room // len(char), style)
    set_progress(bar, initial)
    return bar


@utils("setTxtProgressBar", shown="no")
def set_progress(pb: Any, value: float) -> float:
    earlier, pb.value = pb.value, value
    share = (value - pb.low) / (pb.high - pb.low)
    if not 0 <= share <= 1:
        return earlier
    marks, percentage = round(pb.width * share), round(100 * share)
    if pb.style == 1:
        print(pb.mark * (marks - pb.shown[0]), end="", flush=True)
    elif pb.style == 2:
        print("\r" + pb.mark * marks, end="", flush=True)
    elif (marks, percentage) != pb.shown:
        room = pb.width * len(pb.mark)
        print(f"\r  |{'':{room + 6}}\r  |{pb.mark * marks:{room}}| {percentage:3d}%", end="", flush=True)
    pb.shown = (marks, percentage)
    return earlier


utils("getTxtProgressBar")(lambda pb: pb.value)
