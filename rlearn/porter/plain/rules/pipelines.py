"""dplyr's and tidyr's verbs that choose, order, join and reshape, as pandas' methods."""

import ast
import re
from typing import Any

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.framing import (
    PICKED,
    frame,
    is_numbered,
    is_true,
    one_or_list,
    spelled,
    spelled_names,
)
from rlearn.porter.plain.needs import as_int
from rlearn.porter.plain.rules.frame_subscripts import rows_where, sorted_by, with_labels
from rlearn.porter.plain.rules.frames import joined_by, made
from rlearn.porter.plain.rules.pipeline_columns import within_groups
from rlearn.porter.plain.table import matched, rule
from rlearn.porter.plain.values import FRAME, SCALAR, SERIES, Value, plain
from rlearn.porter.plain.verbs import (
    by_step,
    column_names,
    grouped_by,
    name_read,
    named_arguments,
    renumbered,
    verb,
    without_renumbering,
)

_PATTERNS = {"starts_with": "^{}", "ends_with": "{}$", "contains": "{}"}


@verb("filter")
def filtered(it: Site, d: Value, /, *conditions: Value) -> Value | None:
    if not conditions:
        return None
    rows = rows_where(it, without_renumbering(d), list(conditions), within_groups)
    return rows and renumbered(it, rows)


@rule("r.subset(D, CONDITION, select=SELECT)", D=frame)
def subset(it: Site, d: Value, condition: Value | None = None, select: Value | None = None) -> Value | None:
    rows = d if condition is None else rows_where(it, d, [condition])
    if rows is None or it.facts.kind != "frame":
        return None
    chosen = rows if select is None else _selected(it, rows.but(facts=d.facts), [select])
    if chosen is None:
        return None
    return (
        renumbered(it, chosen)
        if it.facts.is_tibble
        else chosen.but(index=it.facts.index, shares=PICKED | chosen.shares)
    )


def _selected(it: Site, d: Value, selections: list[Value]) -> Value | None:
    before, after = d.facts.names, it.facts.names
    if not before or not after or not set(after) <= set(before) or (it.facts.runs > 1 and not _is_fixed(selections)):
        return None
    only = selections[0].literal if len(selections) == 1 else None
    dropped = [name for name in before if name not in after]
    if all(matched("r.without(X)", x.literal) for x in selections):
        return plain("D.drop(columns=NAMES)", FRAME, D=d, NAMES=one_or_list(dropped))
    if (
        only
        and matched("r.through(FIRST, LAST)", only)
        and before.index(after[0]) + len(after) - 1 == before.index(after[-1])
    ):
        return plain("D.loc[:, FIRST:LAST]", FRAME, D=d, FIRST=after[0], LAST=after[-1]).but(shares=PICKED)
    for helper, pattern in _PATTERNS.items():
        found = only and matched(f"r.{helper}(TEXT)", only)
        regex = pattern.format(re.escape(name_read(found["TEXT"]) or "")) if found else "$^"
        if after == tuple(name for name in before if re.search(regex, name)):
            return plain("D.filter(regex=PATTERN)", FRAME, D=d, PATTERN=regex).but(shares=PICKED)
    if only and ast.unparse(only) in ("r.where(r.is_numeric)", "r.is_numeric"):
        return plain("D.select_dtypes('number')", FRAME, D=d)
    return with_labels(d, list(after)) if _is_fixed(selections) else None


def _is_fixed(selections: list[Value]) -> bool:
    """Whether no variable has a say in the choice."""
    names = [node for x in selections for node in ast.walk(x.literal) if isinstance(node, ast.Name) and node.id != "r"]
    guarded = [node for x in selections for node in ast.walk(x.literal) if matched("r.column_or(NAME, X)", node)]
    return len(names) == len(guarded)


@verb("select select_if")
def selected(it: Site, d: Value, /, *selections: Value, predicate: Value | None = None) -> Value | None:
    return by_step(it, d, lambda d: _selected(it, d, [predicate] if predicate else list(selections)))


@verb("rename")
def renamed(it: Site, d: Value, /, *dots: Value, **named: Value) -> Value | None:
    if not d.facts.names or not it.facts.names or named_arguments(it, dots, named) is None:
        return None
    changes = {old: new for old, new in zip(d.facts.names, it.facts.names, strict=True) if old != new}
    return by_step(it, d, lambda d: plain("D.rename(columns=CHANGES)", FRAME, D=d, CHANGES=changes))


@verb("pull")
def pulled(it: Site, d: Value, /, var: Value) -> Value | None:
    names = column_names(d, [var])
    if not names:
        return None
    return with_labels(without_renumbering(d), names[0]).but(form=SERIES, index=(d.index, it.node))


def _sort_key(x: Value) -> tuple[str | None, bool]:
    node = x.literal.body if isinstance(x.literal, ast.Lambda) else x.literal
    falling = matched("r.desc(X)", node) or matched("-X", node)
    return name_read(falling["X"] if falling else node), not falling


@verb("arrange")
def arranged(it: Site, d: Value, /, *keys: Value) -> Value | None:
    found = dict(map(_sort_key, keys))
    if not found or not all(name in (d.facts.names or ()) for name in found):
        return None
    return renumbered(it, sorted_by(without_renumbering(d), [*map(str, found)], list(found.values())))


@verb("group_by ungroup as_tibble")
def regrouped(it: Site, d: Value, /, *keys: Value) -> Value | None:
    if column_names(d, keys) is None:
        return None
    is_unchanged = is_numbered(d.facts) or not it.facts.is_tibble
    return d.but(variable=None) if is_unchanged else renumbered(it, d)


@rule("r.tibble(**NAMED)")
def tibble(it: Site, named: dict[str, Value]) -> Value | None:
    bodies = {name: it.value(x.literal.body) if isinstance(x.literal, ast.Lambda) else x for name, x in named.items()}
    masks = {x.literal.args.args[0].arg for x in named.values() if isinstance(x.literal, ast.Lambda)}
    if any(getattr(node, "id", "") in masks for x in bodies.values() for node in ast.walk(x.literal)):
        return None
    return made(it, [], bodies)


@verb("sample_n")
def drawn(it: Site, d: Value, /, size: Value, replace: Value | None = None) -> Value | None:
    if (
        d.facts.groups
        or size.form is not SCALAR
        or not isinstance(d.node, ast.Name)
        or (replace and it.facts.has_labels)
    ):
        return None
    parts: dict[str, Any] = {"D": d, "SIZE": size, "OPTIONS": {"replace": replace}}
    return renumbered(it, plain("D.iloc[rl.sample(range(len(D)), SIZE, **OPTIONS)]", FRAME, **parts))


@verb("distinct")
def distinct(it: Site, d: Value, /, *columns: Value, keep_all: Value | None = None) -> Value | None:
    names = column_names(d, columns)
    if names is None or d.facts.groups:
        return None
    template = "D.drop_duplicates(NAMES)" if is_true(keep_all) else "D[NAMES].drop_duplicates()"
    return renumbered(
        it, plain(template if names else "D.drop_duplicates()", FRAME, D=without_renumbering(d), NAMES=names)
    )


@verb("drop_na")
def complete(it: Site, d: Value, /, *columns: Value) -> Value | None:
    names = column_names(d, columns)
    if names is None:
        return None
    return renumbered(
        it, plain("D.dropna(**OPTIONS)", FRAME, D=without_renumbering(d), OPTIONS={"subset": names or None})
    )


@verb("slice")
def sliced(it: Site, d: Value, /, rows: Value) -> Value | None:
    numbers = spelled(rows.literal.body if isinstance(rows.literal, ast.Lambda) else rows.literal)
    if not numbers or d.facts.groups or min(numbers) < 1 or it.facts.total_rows != len(numbers) * it.facts.runs:
        return None
    places = [int(number) - 1 for number in numbers]
    if places == list(range(len(places))):
        return renumbered(it, plain("D.head(N)", FRAME, D=without_renumbering(d), N=len(places)))
    is_run = places == list(range(places[0], places[-1] + 1))
    template = "D.iloc[FIRST:STOP]" if is_run else "D.iloc[ROWS]"
    return renumbered(
        it, plain(template, FRAME, D=without_renumbering(d), FIRST=places[0], STOP=places[-1] + 1, ROWS=places)
    )


def _enter_end(end: str) -> None:
    @verb(f"slice_{end}")
    def rows_at_the_end(it: Site, d: Value, /, *, n: Value | None = None) -> Value | None:
        if n is not None and (n.form is not SCALAR or n.facts.low < 0):
            return None
        d, keys = without_renumbering(d), list(d.facts.groups)
        if keys:
            d = grouped_by(sorted_by(d, keys, [True]).but(facts=d.facts), keys)
        return renumbered(it, plain(f"D.{end}(N)", FRAME, D=d, N=as_int(n) if n else 1))


def _enter_extreme(helper: str, method: str) -> None:
    @verb(helper)
    def extreme_rows(it: Site, d: Value, /, order_by: Value, *, n: Value | None = None) -> Value | None:
        names = column_names(d, [order_by])
        if names is None or d.facts.groups or (n and n.form is not SCALAR) or not d.facts.parts[names[0]].is_number:
            return None
        parts: dict[str, Any] = {"D": without_renumbering(d), "N": as_int(n) if n else 1, "NAME": names[0]}
        return renumbered(it, plain(f"D.{method}(N, NAME, keep='all')", FRAME, **parts))


def _enter_join(how: str) -> None:
    @verb(f"{how}_join")
    def join(_: Site, d: Value, /, y: Value, by: Value | None = None) -> Value | None:
        shared = [name for name in d.facts.names or () if name in (y.facts.names or ())]
        keys = shared if by is None else spelled_names(by)
        if not frame(y) or not keys or not set(keys) <= set(shared):
            return None
        return joined_by(without_renumbering(d), y, keys, how=None if how == "inner" else how)


for _end in ("head", "tail"):
    _enter_end(_end)
_enter_extreme("slice_max", "nlargest")
_enter_extreme("slice_min", "nsmallest")
_enter_join("left")
_enter_join("inner")


def _melted(it: Site, d: Value, **options: Any) -> Value | None:
    before, after = d.facts.names, it.facts.names
    if not before or not after or not set(after[:-2]) <= set(before):
        return None
    melted = [name for name in before if name not in after[:-2]]
    stacked = list(it.facts.parts[after[-2]].levels or melted)
    chosen = {"id_vars": one_or_list(list(after[:-2])) or None, "value_vars": stacked if stacked != melted else None}
    names = {"var_name": after[-2], "value_name": after[-1]}
    return plain("D.melt(**OPTIONS)", FRAME, D=d, OPTIONS=chosen | names | options)


@verb("pivot_longer")
def longer(it: Site, d: Value, /, cols: Value, *, names_to: Any = None, values_to: Any = None) -> Value | None:  # noqa: ARG001
    """tidyr keeps each row's values together, and pandas each column's."""
    melted = _melted(it, d, ignore_index=False) if is_numbered(d.facts) and _is_fixed([cols]) else None
    return melted and plain("D.sort_index(kind='stable').reset_index(drop=True)", FRAME, D=melted)


@verb("gather")
def gathered(it: Site, d: Value, /, *parts: Value, key: Any = None, value: Any = None) -> Value | None:  # noqa: ARG001
    return _melted(it, without_renumbering(d)) if _is_fixed(list(parts)) else None


@verb("pivot_wider")
def wider(it: Site, d: Value, /, *, names_from: Value, values_from: Value) -> Value | None:
    names = column_names(d, [names_from, values_from])
    if (
        names is None
        or len(names) != 2
        or not it.facts.names
        or (d.facts.parts[names[0]].is_number and d.facts.parts[names[0]].kind != "factor")
    ):
        return None
    kept = [name for name in d.facts.names or () if name not in names]
    template = "D.pivot_table(index=KEPT, columns=NAMES, values=VALUES, aggfunc='first', sort=False, observed=True)"
    wide = plain(template, D=without_renumbering(d), KEPT=one_or_list(kept), NAMES=names[0], VALUES=names[1])
    return plain("D.rename_axis(columns=None).reset_index()", FRAME, D=wide) if kept else None
