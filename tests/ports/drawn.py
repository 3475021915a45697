"""Indexing, assignment and arithmetic expressions drawn from seeds."""

import random
from pathlib import Path

from rlearn import RlearnError, port
from tests.ports.harness import fresh_session, in_r, lines

RECORD = Path(__file__).with_name("expressions.json")
SETUP = """
v <- c(a = 1.5, b = NA, c = -3, d = 40); n <- 1:6; s <- c("x", NA, "zz"); p <- c(TRUE, NA, FALSE)
f <- factor(c("u", "w", "u", NA)); m <- matrix(c(1:5, NA), 2, dimnames = list(c("a", "b"), NULL))
g <- matrix(c(0.5, 2, -1, 8), 2); l <- list(a = 1, b = 2:3, "k")
df <- data.frame(a = c(2.5, NA, 1), b = c("p", "q", "r"), c = 3:1); zero <- 0; two <- 2
"""
NUMBERS = [
    "v",
    "n",
    "p",
    "m",
    "g",
    "df$a",
    "df$c",
    "zero",
    "two",
    "0",
    "2",
    "3L",
    "0.5",
    "NA",
    "TRUE",
    "c(1, -2)",
    "NULL",
]
OPERATORS = ["+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", ">=", "&", "|", "%in%"]
PLACES = [
    "1",
    "2",
    "-1",
    "0",
    "7",
    "c(2, 1)",
    "-(1:2)",
    "TRUE",
    "c(TRUE, FALSE)",
    "p",
    "c(1, NA)",
    '"a"',
    'c("b", "a")',
    "2:3",
    "1.9",
    "c(1, 1)",
    "NULL",
]
VALUES = ["0", "9L", "NA", '"u"', "TRUE", "c(7, 8)", "NULL"]
FUNCTIONS = [
    "sum",
    "rev",
    "length",
    "is.na",
    "abs",
    "sort",
    "unique",
    "cumsum",
    "max",
    "mean",
    "as.character",
    "class",
    "t",
    "round",
]


def _number(draw, depth):
    kind = draw.random() if depth else 1
    if kind < 0.55:
        text = f"{_number(draw, depth - 1)} {draw.choice(OPERATORS)} {_number(draw, depth - 1)}"
        return f"({text})" if draw.random() < 0.6 or any(mark in text for mark in "=<>") else text
    if kind < 0.65:
        return f"({draw.choice('-!')}{_number(draw, depth - 1)})"
    return f"{draw.choice('vnpm')}[{draw.choice(PLACES)}]" if kind < 0.75 else draw.choice(NUMBERS[:-1])


def _indexed(draw):
    name = draw.choice(["v", "n", "s", "f", "l", "m", "m", "g", "df", "df"])
    if name in ("m", "g", "df") and draw.random() < 0.8:
        return name, f"{name}[{', '.join(draw.choice([*PLACES, '', '', '', '']) for _ in range(2))}]"
    return (
        name,
        f"{name}[[{draw.choice(['1', '2', '3', PLACES[11]])}]]"
        if draw.random() < 0.2
        else f"{name}[{draw.choice(PLACES)}]",
    )


def expression(seed):
    draw = random.Random(seed)
    if seed % 3 == 0:
        text = _number(draw, 2)
        return f"{draw.choice(FUNCTIONS)}({text})" if draw.random() < 0.3 else text
    name, target = _indexed(draw)
    return target if seed % 3 == 1 else f"{target} <- {draw.choice(VALUES)}; {name}"


def from_r(seeds):
    """What R prints for each expression that it accepts."""
    sources = list(dict.fromkeys(map(expression, seeds)))
    calls = (
        f"local(tryCatch(print({{{source}}}), error = function(e) cat('refused'))); cat('\\n@@\\n')"
        for source in sources
    )
    printed = in_r("\n".join([SETUP, *calls])).split("@@")
    # R's help says that NA + NaN may give either.
    pairs = zip(sources, printed, strict=False)
    return {
        source: lines(text)
        for source, text in pairs
        if "refused" not in text and not ("NA" in source and "NaN" in text)
    }


def disagreements(recorded):
    found = []
    blocks = port(SETUP + "".join(f"\n'@@'\n{source}" for source in recorded), literal=True).split('r.show("@@")')
    for (source, expected), block in zip(recorded.items(), blocks[1:], strict=True):
        with fresh_session() as printed:
            try:
                exec(blocks[0] + block, {})
            except RlearnError as error:
                print(error)
        if lines(printed.getvalue()) != expected:
            found.append((source, expected, lines(printed.getvalue())))
    return found
