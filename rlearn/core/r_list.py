"""Results that exist only for ported scripts, and are lists with a class in R."""

from collections.abc import Iterable
from typing import Any, ClassVar

from rlearn.core.r_view import Options, RClass
from rlearn.language.frames import partial_match
from rlearn.language.host import host
from rlearn.language.registry import normal
from rlearn.language.values import RError, record_of
from rlearn.report.base import Block, Report, record


class _Members(dict[str, Any]):
    """`$` matches the beginning of a name, and fails for a field that R has and rlearn lacks."""

    def __init__(self, owner: "RList") -> None:
        super().__init__(owner.parts)
        self._owner = owner

    def get(self, name: str, _: Any = None) -> Any:
        names = [*self, *self._owner.LACKING.split()]
        position = partial_match(name, names)
        if position is None:
            return None
        if names[position] not in self:
            raise RError(f"rlearn's {self._owner.CLASSES.split()[0]} has no field {names[position]!r}.")
        return normal(self[names[position]])


@record
class RList(Report):
    """`parts` are R's values under R's names. A subclass adds `blocks`, `plot`, `summary` or `predicted`."""

    CLASSES: ClassVar[str] = "list"
    LACKING: ClassVar[str] = ""
    PREDICT_FORMALS: ClassVar[str] = "type"  # those after `predict`'s second

    parts: dict[str, Any]

    def blocks(self) -> Iterable[Block]:
        classes = () if self.CLASSES == "list" else tuple(self.CLASSES.split())
        return list(host.lines(record_of(self.parts, classes=classes)))

    def predicted(self, second: Any = None, /) -> Any:  # noqa: ARG002
        raise RError(f"predict has no method for a {self.CLASSES.split()[0]} object.")

    @staticmethod
    def plot_options(_second: Any, options: Options) -> Options:
        return options

    def coef(self) -> Any:
        return _Members(self).get("coefficients") if "coef" not in self.parts else self.parts["coef"]

    def fitted(self) -> Any:
        return _Members(self).get("fitted")

    def residuals(self) -> Any:
        return _Members(self).get("residuals")

    @classmethod
    def view(cls) -> RClass:
        return RClass(
            cls.CLASSES,
            members=_Members,
            predict=lambda model, second, options: model.predicted(second, **options),
            predict_formals=cls.PREDICT_FORMALS,
            takes_raw_rows=True,
            coef=cls.coef,
            fitted=cls.fitted,
            summary=getattr(cls, "summary", None),
            summarised_as_list=not hasattr(cls, "summary"),
            plot_options=cls.plot_options,
        )
