"""How far the decimals of a calculation account for a gap between its two sides."""

from __future__ import annotations

from fractions import Fraction

from derive.judge.verdict import Value
from derive.meaning.scope import trees
from derive.meaning.scope.facts import Fact
from derive.read.formula.syntax import Syntax

Values = list[tuple[Fraction, Fraction]]  # of the two sides, entry by entry
_LITERAL = {"number", "neg", "matrix", "list", "group"}
_OF_A_FLOAT = Fraction(1, 10**14)  # a program prints more digits than it has right
_CARRIED_DIGITS = 3  # a shorter decimal that a row starts from is likely exact


def written_in(side: Syntax) -> list[str]:
    return [each.text for each in side.walk() if each.kind == "number" and "." in each.text]


def paired(left: Value, right: Value) -> Values:
    def entries(value: Value) -> list[Fraction]:
        rows = [[value]] if isinstance(value, str) else value
        return [Fraction(entry.lstrip("~")) for row in rows for entry in row]

    return list(zip(entries(left), entries(right), strict=True))


def _unit(numeral: str) -> Fraction:
    return Fraction(1, 10 ** len(numeral.partition(".")[2]))


def _in_last_places(goal: Fact, values: Values) -> Fraction | None:
    """The gap, where one side is a decimal numeral or a matrix of them."""
    for side in goal.sides:
        if trees.kinds(side) <= _LITERAL and (numerals := written_in(side)):
            return max(abs(a - b) for a, b in values) / min(map(_unit, numerals))
    return None


def is_rounded(goal: Fact, values: Values) -> bool:
    error = _in_last_places(goal, values)
    return error is not None and error <= Fraction(1, 2)


def is_far_off(goal: Fact, values: Values) -> bool:
    """By a quarter and more than its last digit, or by a twentieth and more than its last two."""
    digits = _in_last_places(goal, values) or 0
    share = 20 if digits >= 20 else 4
    return digits >= 2 and any(share * abs(a - b) > max(abs(a), abs(b)) for a, b in values)


def may_explain(goal: Fact, values: Values) -> bool:
    """Whether the gap is within what the last digits of its decimals would add up to."""
    left, right = map(written_in, goal.sides)
    inexact = [each for each in right if each not in left]
    inexact += [e for e in left if len(e.replace(".", "").lstrip("0")) >= _CARRIED_DIGITS]
    size = max(abs(each) for pair in values for each in pair)
    # A term's error adds to the result as it is, and a factor's in proportion.
    slack = sum(
        max(_unit(each), _OF_A_FLOAT) * max(Fraction(1), size / Fraction(each))
        for each in inexact
        if Fraction(each)
    )
    error = _in_last_places(goal, values)
    return max(abs(a - b) for a, b in values) < slack or (error is not None and error < 1)
