"""Numbers in the spellings that people use."""

import re
from collections.abc import Collection, Sequence

_SPECIAL = r"(?i:[-+]?inf(?:inity)?|nan)"
_EXPONENT = r"(?:[eE][-+]?\d+)?"
PLAIN = {dec: re.compile(rf"[-+]?(?:\d+[{dec}]?\d*|[{dec}]\d+){_EXPONENT}|{_SPECIAL}", re.ASCII) for dec in ".,"}
_GROUPED = {
    dec: re.compile(rf"[-+]?[1-9]\d{{0,2}}([ \u00a0\u202f'’{other}])(?:\d{{2,3}}\1)*\d{{3}}(?:[{dec}]\d+)?", re.ASCII)
    for dec, other in (".,", ",.")
}
_THOUSANDS = re.compile(r"-?(0|[1-9]\d{0,2}(\.\d{3})?)")
_DRESSED = re.compile(r"([-+]?)([$€£]?)\s?([-+]?[\d.,](?:.*\d)?)\s?([%$€£]?)")
_ADDRESS = re.compile(r"\d+(\.\d+){3}|\d+(\D\d\d)+\D\d{3}(?<!,\d{3})|.*\D\d{3}\D\d\d\D.*")


def plain_numbers(texts: Sequence[str], dec: str) -> list[str] | None:
    """The texts with a decimal point, if all are numbers without ornament."""
    if not all(map(PLAIN[dec].fullmatch, texts)):
        return None
    return [text.replace(dec, ".") for text in texts]


def hints_at_thousands(texts: Collection[str]) -> bool:
    """Whether a column is like 35 and 1.200: what pads to three decimals would have padded the whole numbers too."""
    if not all(map(_THOUSANDS.fullmatch, texts)):
        return False
    padded = any("." in text and text.endswith("0") for text in texts)
    return padded and any("." not in text and text != "0" for text in texts)


def spelled_numbers(texts: Sequence[str], dec: str) -> list[str] | None:
    """The texts as Python spells numbers, if all are numbers in one unit.

    >>> spelled_numbers(["$1,234.50", "($3.75)"], "."), spelled_numbers(["12,5 %"], ","), spelled_numbers(["5-"], ".")
    (['1234.50', '-3.75'], ['12.5e-2'], None)
    """
    if (plain := plain_numbers(texts, dec)) is not None:
        return plain
    numbers, units = [], set()
    for text in texts:
        if (read := _undressed(text, dec)) is None:
            return None
        numbers.append(read[0])
        units.add(read[1])
    if len(units - {""}) > 1 or units == {"", "%"}:
        return None
    if units == {""} and all(text.startswith("(") for text in texts):  # labels or standard errors, not debts
        return None
    return [number + "e-2" for number in numbers] if units == {"%"} else numbers


def _undressed(text: str, dec: str) -> tuple[str, str] | None:
    """A number and its currency or percent sign."""
    text = text.replace("−", "-")
    if debt := re.fullmatch(r"([$€£]?) ?\((.+)\)", text):
        text = f"-{debt[1]}{debt[2]}"
    match = _DRESSED.fullmatch(text)
    if match is None:
        return None
    number, unit = match[1] + match[3], match[2] + match[4]
    grouped = _GROUPED[dec].fullmatch(number)
    if grouped and not _ADDRESS.fullmatch(number):
        number = number.replace(grouped[1], "")
    if not PLAIN[dec].fullmatch(number) or len(unit) > 1 or (unit and "e" in number.lower()):
        return None
    return number.replace(dec, "."), unit
