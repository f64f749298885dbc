"""Reading a short answer as an amount and a unit, so that two spellings of it compare equal."""

import re
from fractions import Fraction
from typing import NamedTuple

_QUANTITY = re.compile(
    r"(?:(?P<name>[a-z]) ?= ?)?"
    r"(?P<sign>[-+]?) ?(?P<before>[$\u20ac\u00a3\u00a5]|usd|eur|gbp)? ?(?P<late>-?)"
    r"(?P<digits>\d{1,3}(?:[, ]\d{3})+(?:\.\d+)?|\d+/[1-9]\d*|\d*\.\d+|\d+)"
    r" ?(?P<scale>thousand|million|billion)? ?(?P<after>[^\d\s]{0,20})",
    re.IGNORECASE,
)
_SCALES = {"": 1, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SPELLINGS = {
    "$": "dollar usd",
    "\u20ac": "euro eur",
    "\u00a3": "gbp",
    "%": "percent",
    "hour": "h hr hrs",
    "minute": "min",
    "second": "sec",
    "km": "kilometer kilometre",
    "kg": "kilogram",
    "m": "meter metre",
}
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
# After a number these change what it is, where a unit such as "apples" only names it.
_NEVER_IMPLIED = re.compile(
    r"[a-z]|bn|mn|pm|bc|bce|pi|hundred|trillion|dozen|lakh|crore|half|halve|third|quarter|.+th"
    r"|.*[ !+^\u03c0\u767e\u5343\u4e07\u842c\u4ebf\u5104].*"
)
_LONGEST = 200


class Quantity(NamedTuple):
    name: str
    """As in `x = 5`."""
    amount: Fraction
    unit: str

    def equals(self, other: "Quantity") -> bool:
        """A name or a unit may be left out of one of them."""
        units, names = {self.unit, other.unit}, {self.name, other.name} - {""}
        implied = "" in units and not any(map(_NEVER_IMPLIED.fullmatch, units))
        return self.amount == other.amount and len(names) <= 1 and (len(units) == 1 or implied)


def read_quantity(text: str) -> Quantity | None:
    found = _QUANTITY.fullmatch(text) if len(text) <= _LONGEST else None
    if not found or re.fullmatch(r"0\d+", found["digits"]):  # a code, such as 007, is no number
        return None
    amount = Fraction(re.sub("[, ]", "", found["digits"]))
    amount *= _SCALES[(found["scale"] or "").casefold()]
    units = dict.fromkeys(_unit(each) for each in found.group("before", "after") if each)
    negative = "-" in found["sign"] + found["late"]
    return Quantity(found["name"] or "", -amount if negative else amount, " ".join(units))


def _unit(written: str) -> str:
    if re.fullmatch(r"m[A-Z][a-z]?", written):  # mW is not MW
        return f"milli{written[1:]}"
    unit = written.casefold()
    unit = unit.removesuffix("s") if len(unit) > 3 else unit
    return _UNITS.get(unit, unit)
