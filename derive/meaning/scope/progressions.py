"""Reads a sum such as `1 + 2 x + 3 x^2 + \\dots`, in which each number goes up by its own step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from derive.meaning.errors import Unsupported
from derive.meaning.scope import trees
from derive.meaning.scope.affine import Affine, affine
from derive.meaning.scope.trees import ONE, made, number
from derive.read.formula.syntax import ZERO, Syntax

_INFINITY = trees.name(r"\infty")
_UNTOLD = "cannot tell what the dots stand for"
Steps = list[tuple[Affine, int]]  # for each hole of a pattern: its last value shown, and its step


def progression(items: Sequence[Syntax], index: Syntax) -> tuple[Syntax, Syntax, int]:
    """Its general term, its last index as that counts from 0, and the item at which it starts.

    Three terms must show it, since two would fit `1/2 + 1/4 + \\dots` too. But a subscript counts.
    """
    turns = [each.kind == "neg" for each in items]
    items = [each.args[0] if each.kind == "neg" else each for each in items]
    at = next((at for at, item in enumerate(items) if item.kind == "dots"), 0)
    after = list(items[at + 1 :])
    is_endless = not after or after[-1].kind == "dots"
    after = [each for each in after if each.kind != "dots"]
    if at < 2:
        raise Unsupported(_UNTOLD)
    steps: Steps = []
    pattern = _with_steps(items[at - 2], items[at - 1], steps)

    def is_at(place: Affine, item: Syntax) -> bool:
        return _tidy(_at(pattern, steps, place)) == _tidy(item)

    shown = 2
    while shown < at and is_at(Affine.of(-shown), items[at - 1 - shown]):
        shown += 1
    ends = (
        place + (len(after) - 1)
        for place in (_places(steps, after[0]) if after else ())
        if all(is_at(place + on, item) for on, item in enumerate(after))
    )
    last = next(ends, None)
    counts = any(map(_is_a_hole, (n for s in trees.of_kinds(pattern, "sub") for n in s.walk())))
    counts &= all(abs(step) == 1 for _, step in steps)
    if not steps or shown + len(after) + counts < 3 or (after and last is None):
        raise Unsupported(_UNTOLD)
    if any(step < 0 <= value.constant and not value.terms for value, step in steps):
        raise Unsupported(_UNTOLD)  # a number that counts down would turn negative
    term = _at(pattern, steps, Affine.of(1 - shown) + Affine.of(index))
    signs = turns[at - shown : at]
    trails_off = all(signs) and not (after or turns[at])  # a last "+ ..." may follow minus signs
    if all(a != b for a, b in pairwise(signs)) and not after:
        term = made("mul", made("power", made("neg", ONE), index), term)
    elif len({*signs, *turns[at : at + 1 + len(after)]}) > 1 and not trails_off:
        raise Unsupported(_UNTOLD)
    term = made("neg", term) if signs[0] else term
    upper = _INFINITY if last is None or is_endless else (last + (shown - 1)).written()
    return term, upper, at - shown


def _is_a_hole(node: Syntax) -> bool:
    return node.kind == "opaque" and node.text.isdigit()


def _with_steps(a: Syntax, b: Syntax, steps: Steps) -> Syntax:
    """`b`, with a hole for each number that differs in `a`. `steps` gains its value and step."""
    if a == b:
        return a
    old, new = affine(a), affine(b)
    if old and new and old.terms == new.terms and b.kind != "group":
        steps.append((new, new.constant - old.constant))
        return Syntax("opaque", str(len(steps) - 1))
    if b.kind == "mul" and (lacks := _missing_factor(a, b)) is not None:
        own = list(_factors(a))
        a = made("mul", *own[:lacks], _unit_like(b.args[lacks]), *own[lacks:])
    a = _with_a_one(a, b)
    b = _with_a_one(b, a)
    is_alike = (a.kind, len(a.args)) == (b.kind, len(b.args)) and (a.text == b.text or a.symbol)
    if not (is_alike and b.args):
        raise Unsupported(_UNTOLD)
    args = (_with_steps(x, y, steps) for x, y in zip(a.args, b.args, strict=True))
    return Syntax(b.kind, b.text, tuple(args))


def _factors(node: Syntax) -> tuple[Syntax, ...]:
    return node.args if node.kind == "mul" else (node,)


def _missing_factor(node: Syntax, like: Syntax) -> int | None:
    """The place of the one factor of `like` that a term lacks, since there it is 1."""
    own = [trees.stems(each) for each in _factors(node)]
    full = [trees.stems(each) for each in like.args]
    return next((at for at in range(len(full)) if full[:at] + full[at + 1 :] == own), None)


def _unit_like(factor: Syntax) -> Syntax:
    if factor.kind == "number":
        return ONE
    return made("power", factor.args[0] if factor.kind == "power" else factor, ZERO)


def _with_a_one(node: Syntax, like: Syntax) -> Syntax:
    """With the 1 that `x` lacks beside `x^2` or `x / 2`, or the power that 1 lacks beside `x`."""
    if node.kind == like.kind:
        return node
    if node == ONE and like.symbol:
        return _unit_like(like)
    if like.kind in ("power", "frac") or (like.kind, like.text) == ("opaque", "!"):
        return Syntax(like.kind, like.text, (node, ONE)[: len(like.args)])
    return node


def _at(pattern: Syntax, steps: Steps, place: Affine) -> Syntax:
    """The term so many places after the last that is shown."""
    if _is_a_hole(pattern):
        value, step = steps[int(pattern.text)]
        return (value + place * step).written()
    args = tuple(_at(each, steps, place) for each in pattern.args)
    is_relabelled = pattern.kind == "sub" and args != pattern.args
    text = ",".join(each.outline for each in args[1:]) if is_relabelled else pattern.text
    return Syntax(pattern.kind, text, args)


def _places(steps: Steps, term: Syntax) -> Iterator[Affine]:
    """Those at which a later term may stand: where some hole has one of its values."""
    for found in filter(None, map(affine, term.walk())):
        yield from ((found + value * -1) * step for value, step in steps if abs(step) == 1)


def _tidy(node: Syntax) -> Syntax:
    """Without the factors, powers and factorials that come to 1, and with like sums alike."""
    if node.kind != "group" and (found := affine(node)) is not None:
        return found.written()
    args = tuple(map(_tidy, node.args))
    if node.kind == "mul":
        args = tuple(each for each in args if each != ONE)
    if node.kind in ("power", "frac") and args[1] == ONE:
        return args[0]
    is_one = node.kind == "power" and args[1] == number(0)
    if is_one or (node.text == "!" and args[0] in (ONE, ZERO)):
        return ONE
    if node.kind == "mul" and not args[1:]:
        return args[0] if args else ONE
    return Syntax(node.kind, node.text * (node.kind != "sub" or not args[1:]), args)
