"""Random draws, from R's own stream, and the functions of distributions."""

import rlearn
from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.needs import (
    as_array,
    as_int,
    as_numpy,
    count,
    is_set,
    listed,
    numbers,
    shifted,
    vector,
)
from rlearn.porter.plain.table import rule
from rlearn.porter.plain.values import ARRAY, LIST, NUMPY, RANGE, SCALAR, SERIES, Value, plain

_parameter = numbers(NUMPY | LIST | RANGE, "vector")


@rule("r.sample(X, SIZE, REPLACE, PROB)", X=vector, SIZE=count, PROB=_parameter)
def sample(
    x: Value, size: Value | None = None, replace: Value | None = None, prob: Value | None = None
) -> Value | None:
    if count(x) and x.facts.low >= 1:
        x = plain("range(1, STOP)", RANGE, dtype="int", STOP=shifted(as_int(x), 1))
    elif SCALAR in x.form or (x.facts.is_number and x.facts.shortest <= 1) or is_set(replace) is None:
        return None
    pool = as_array(x) if SERIES in x.form else listed(x)
    named = {"replace": replace, "prob": prob and listed(as_array(prob))}
    draws = plain(
        "rl.sample(X, *SIZE, **NAMED)", ARRAY, dtype=x.dtype, X=pool, SIZE=[as_int(size)] if size else [], NAMED=named
    )
    return _only(draws, size)


def _only(draws: Value, size: Value | None) -> Value:
    """One draw is a number, not an array."""
    if size is None or size.constant != 1:
        return draws
    return plain("DRAWS[0]", SCALAR, dtype=draws.dtype, DRAWS=draws)


def _spelled(it: Site) -> tuple[list[Value], dict[str, Value]] | None:
    """A call's arguments as the script gave them, if they are numbers that numpy pairs as R does."""
    given = [as_numpy(it.value(node)) for node in it.node.args]
    named = {keyword.arg: as_numpy(it.value(keyword.value)) for keyword in it.node.keywords}
    for x in (*given, *named.values()):
        if not numbers()(x) or not (x.facts.is_single or x.facts.is_shaped_like(it.facts)):
            return None
    unaligned = [as_array(x) if SERIES in x.form else x for x in given]
    return unaligned, {name: as_array(x) if SERIES in x.form else x for name, x in named.items()}


def _enter_draws(name: str) -> None:
    @rule(f"r.{name}(N, *REST, **NAMED)", N=count)
    def write(it: Site, n: Value, **_: object) -> Value | None:
        spelled = _spelled(it)
        if spelled is None or not hasattr(rlearn, name) or it.facts.has_na:
            return None
        given, named = spelled
        named.pop("n", None)
        dtype = "int" if it.facts.type == "integer" else "float"
        return _only(
            plain(f"rl.{name}(N, *GIVEN, **NAMED)", ARRAY, dtype=dtype, N=as_int(n), GIVEN=given[1:], NAMED=named), n
        )


def _enter_curve(name: str) -> None:
    @rule(f"r.{name}(*REST, **NAMED)")
    def write(it: Site, **_: object) -> Value | None:
        spelled = _spelled(it)
        if spelled is None or not hasattr(rlearn, name) or it.facts.has_na:
            return None
        given, named = spelled
        forms = {x.form for x in (*given, *named.values())}
        form = SCALAR if forms == {SCALAR} else ARRAY
        return plain(f"rl.{name}(*GIVEN, **NAMED)", form, GIVEN=given, NAMED=named)


_FAMILIES = "norm unif exp binom pois t chisq f gamma beta geom hyper nbinom lnorm weibull logis cauchy"
for _family in _FAMILIES.split():
    _enter_draws(f"r{_family}")
    for _letter in "dpq":
        _enter_curve(_letter + _family)
