"""The other ways to read what the page leaves open, such as how far a logarithm reaches.

None of them is ever refuted.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from derive.meaning.claims import Claim
from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import Fact
from derive.meaning.scope.names import Names
from derive.meaning.scope.trees import made
from derive.meaning.scope.unfolding.templates import filled, parsed
from derive.read.formula.syntax import ZERO, Syntax

MAX_ALONE = 4
_OF_ANGLES = ("sin", "cos", "tan", "cot_", "sec_", "csc_")
_COUNTS = {"C": r"\binom{n}{k}", "A": r"\frac{n!}{(n - k)!}"}
_LEAST_DEGREES = 7  # more than a full turn in radians
_FAR_LEFT, _FAR = parsed(r"-\infty"), parsed(r"\infty")

Rereading = Callable[[Syntax], Syntax]  # of one node, whose parts are reread already


def by_custom(claim: Claim) -> Iterator[tuple[Fact, str]]:
    """In notations under which no step holds by a slip, each with what it takes for granted."""
    is_of_numbers = not any(any(side.symbols()) for side in claim.goal.sides)
    customs: dict[Rereading, str] = {
        **(_bases(claim) if is_of_numbers else {}),
        _in_degrees: "angles are in degrees",
        _angled_as_a_vector: "angle brackets hold the entries of a vector",
        partial(_as_a_count, claim.scope.names): "C and A count choices",
        _from_a_step: "u is the unit step",
        _as_one_constant: "each const is the same",
        partial(_between_bars, claim.goal): "the integral has the bounds of its antiderivative",
    }
    if "inner_product" in claim.scope.conventions:
        customs[_pair_as_a_product] = "a pair in round brackets is an inner product"
    return _changed(claim.goal, customs)


def perhaps(claim: Claim) -> Iterator[tuple[Fact, str]]:
    """In notations that would also make a common error look right."""
    customs: dict[Rereading, str] = {
        **_bases(claim),
        _binomial_as_a_vector: "a binomial coefficient is a vector",
        _over_its_sum: "the derivative is of the whole sum",
    }
    return _changed(claim.goal, customs)


def _changed(goal: Fact, customs: Mapping[Rereading, str]) -> Iterator[tuple[Fact, str]]:
    for rereading, words in customs.items() if goal.sign == "=" else ():
        left, right = (_reread(side, rereading) for side in goal.sides)
        if (left, right) != goal.sides:
            yield replace(goal, left=left, right=right, definition=None), words


def settled(goal: Fact) -> Iterator[Fact]:
    """With each read as usual, then otherwise: those of one kind, all, and just one."""
    written = (each for side in goal.sides for each in trees.of_kinds(side, "loose"))
    open_ = list(dict.fromkeys(each for each in written if each.args[1:]))
    alike = ([e for e in open_ if e.text == why] for why in dict.fromkeys(e.text for e in open_))
    groups = [[], *alike, open_, *([each] for each in open_[:MAX_ALONE])] if open_ else []
    for group in dict.fromkeys(map(tuple, groups)):
        left, right = (_read(side, dict.fromkeys(group, 1)) for side in goal.sides)
        yield replace(goal, left=left, right=right, definition=None)


def _read(node: Syntax, ways: Mapping[Syntax, int]) -> Syntax:
    if node.kind == "loose" and node.args[1:]:
        return _read(node.args[ways.get(node, 0)], ways)
    return trees.mapped(node, lambda each: _read(each, ways))


def _reread(node: Syntax, rereading: Rereading) -> Syntax:
    if node.kind == "call":  # its brackets are no value
        function, group = node.args
        inside = trees.mapped(group, lambda each: _reread(each, rereading))
        return rereading(node if inside is group else replace(node, args=(function, inside)))
    return rereading(trees.mapped(node, lambda each: _reread(each, rereading)))


def _bases(claim: Claim) -> dict[Rereading, str]:
    written = {each.text for each in (*claim.wording.left, *claim.wording.right)}
    bases = (2, 10) if r"\log" in written and r"\ln" not in written else ()
    return {partial(_to_base, trees.number(e)): f"logarithms are to base {e}" for e in bases}


def _to_base(base: Syntax, node: Syntax) -> Syntax:
    """`\\log 8 = 3`"""
    is_a_log = (node.kind, node.text) == ("function", "log")
    return replace(node, kind="opaque", text="log_", args=(*node.args, base)) if is_a_log else node


def _in_degrees(node: Syntax) -> Syntax:
    """`\\sin 30^\\circ`, and `\\sin(90 - x)`"""
    if (node.kind, node.text) == ("opaque", r"^\circ"):
        return _radians(node.args[0])
    is_of_an_angle = node.text in _OF_ANGLES and node.kind in ("function", "opaque")
    return trees.mapped(node, _angle) if is_of_an_angle else node


def _angle(node: Syntax) -> Syntax:
    if node.kind in ("group", "add", "neg"):
        return trees.mapped(node, _angle)
    is_large = node.kind == "number" and node.text.isdigit() and len(node.text) < 4
    return _radians(node) if is_large and int(node.text) >= _LEAST_DEGREES else node


def _radians(degrees: Syntax) -> Syntax:
    return filled(r"\frac{\pi x}{180}", x=degrees)


def _as_one_constant(node: Syntax) -> Syntax:
    return trees.name(r"\kappa'") if trees.is_some_constant(node) else node


def _from_a_step(node: Syntax) -> Syntax:
    """`\\int_{-\\infty}^\\infty f(t) u(t) dt` starts at 0."""
    is_a_total = node.kind == "integral" or (node.kind, node.text) == ("series", r"\sum")
    limits = node.args[1] if is_a_total and not node.args[2:] else node
    if limits is node or limits.args[1:] not in ((_FAR_LEFT, _FAR), (ZERO, _FAR)):
        return node
    factors = trees.factors(node.args[0])
    steps = [e for e in factors if e.kind == "call" and e.args[0].text == "u"]
    if [each.args[1].items for each in steps] != [limits.args[:1]]:
        return node
    body = made("mul", trees.ONE, *(each for each in factors if each not in steps))
    return replace(node, args=(body, replace(limits, args=(limits.args[0], ZERO, _FAR))))


def _between_bars(goal: Fact, node: Syntax) -> Syntax:
    """`\\int f \\, dx = F |_0^1`"""
    if node.kind != "integral" or node.args[2:] or node.args[1].text:
        return node
    bounds = {e.args[1:] for e in trees.of_kinds(goal.right, "opaque") if e.text == "|_^"}
    limits = [made("range", *node.args[1].args, *each, text="=") for each in bounds]
    return replace(node, args=(node.args[0], *limits)) if len(limits) == 1 else node


def _angled_as_a_vector(node: Syntax) -> Syntax:
    """The `\\langle 1, 2 \\rangle` of books on calculus"""
    is_angled = (node.kind, node.text) == ("opaque", r"\langle") and node.args[0].kind == "list"
    return _column(node.args[0].args) if is_angled and set(node.args[0].text) == {","} else node


def _pair_as_a_product(node: Syntax) -> Syntax:
    is_a_pair = (node.kind, node.text) == ("group", "(") and node.args[0].text == ","
    return replace(node, kind="inner", text="", args=node.items) if is_a_pair else node


def _binomial_as_a_vector(node: Syntax) -> Syntax:
    return _column(node.args) if (node.kind, node.text) == ("opaque", r"\binom") else node


def _column(entries: Sequence[Syntax]) -> Syntax:
    return made("matrix", *(made("list", each) for each in entries))


def _as_a_count(names: Names, node: Syntax) -> Syntax:
    """`C_n^k` and `C(n, k)` count choices, and `A_n^k` ordered ones."""
    if node.kind == "power" and node.args[0].kind == "sub" and len(node.args[0].args) == 2:
        (name, n), k = node.args[0].args, node.args[1]
    elif node.kind == "call" and len(node.args[1].items) == 2:
        name, (n, k) = node.args[0], node.args[1].items
    else:
        return node
    is_taken = names.knows(name.text) or names.knows(node.args[0].symbol or "")
    is_free = name.kind == "name" and not is_taken and f"{name.text}()" not in names.defined
    template = _COUNTS.get(letters.letter(name.text)) if is_free else None
    n, k = (made("group", each, text="(") for each in (n, k))
    return filled(template, n=n, k=k) if template else node


def _over_its_sum(node: Syntax) -> Syntax:
    """`\\frac{d}{dx} x^2 + 3 x`, where the later terms have the variable too"""
    first = node.args[0] if node.kind == "add" else node
    is_a_prefix = first.kind == "derivative" and first.end == first.args[0].end > 0
    if first is node or not is_a_prefix or first.args[0].kind == "group":
        return node
    variables = trees.stems_of(first.args[1:])
    if any(trees.has_derivative(e) or not variables & trees.stems(e) for e in node.args[1:]):
        return node
    body = made("group", made("add", first.args[0], *node.args[1:]), text="(")
    return replace(first, args=(body, *first.args[1:]))
