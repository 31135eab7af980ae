"""Factorials, binomials and the gamma function, in terms of one unknown function, `u!`."""

from __future__ import annotations

import math

from derive.meaning.scope import trees
from derive.meaning.scope.trees import ONE, made
from derive.read.formula.syntax import Syntax

MAX_SHIFT = 8
MAX_LITERAL = 100
FACTORIAL = "factorial"


def unfolded(node: Syntax) -> Syntax | None:
    """With whole numbers taken out of each argument, so that `(n + 1)! = (n + 1) n!` is algebra."""
    if node.kind == "opaque" and node.text == "!" and len(node.args) == 1:
        return _factorial(node.args[0], 0)
    if node.kind == "opaque" and node.text == r"\binom" and len(node.args) == 2:
        n, k = node.args
        rest = made("add", n, *map(_negated, _terms(k)))
        return made("frac", _factorial(n, 0), made("mul", _factorial(k, 0), _factorial(rest, 0)))
    is_gamma = node.kind == "call" and node.args[0] == trees.name(r"\Gamma")
    return _factorial(node.args[1], -1) if is_gamma and len(node.args[1].items) == 1 else None


def _terms(node: Syntax) -> list[Syntax]:
    node = node.bare
    return [term for each in node.args for term in _terms(each)] if node.kind == "add" else [node]


def _negated(term: Syntax) -> Syntax:
    return term.args[0] if term.kind == "neg" else made("neg", term)


def _number(value: int) -> Syntax:
    return Syntax("number", str(value)) if value >= 0 else made("neg", _number(-value))


def _factorial(argument: Syntax, shift: int) -> Syntax:
    rest = []
    for term in _terms(argument):
        size = term.args[0] if term.kind == "neg" else term
        if size.kind == "number" and size.text.isdigit() and len(size.text) < 4:
            shift += int(size.text) * (1 if size is term else -1)
        else:
            rest.append(term)
    if not rest and 0 <= shift <= MAX_LITERAL:
        return _number(math.factorial(shift))
    if not rest or abs(shift) > MAX_SHIFT:
        return made("opaque", made("add", *rest, _number(shift), _number(0)), text=FACTORIAL)
    base = made("opaque", made("add", *rest) if rest[1:] else rest[0], text=FACTORIAL)
    steps = range(1, shift + 1) if shift > 0 else range(shift + 1, 1)
    factors = made("mul", ONE, ONE, *(made("add", *rest, _number(each)) for each in steps))
    return made("mul" if shift >= 0 else "frac", base, factors)
