"""Puts a value, or a function with its derivatives, for an unknown in a formula."""

from __future__ import annotations

from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import Fact
from derive.read.formula.syntax import Syntax


def _order(symbol: Syntax) -> tuple[Syntax, int]:
    """`y` and 2, of `y''` and of `\\ddot y`."""
    if symbol.kind != "name":
        return symbol, 0
    bare = symbol.text.rstrip("'")
    text, order = letters.dotted(symbol.text) or (bare, len(symbol.text) - len(bare))
    return trees.name(text), order


def plain(symbol: Syntax) -> Syntax:
    return _order(symbol)[0]


def variable_of(equation: Fact, unknown: Syntax, solution: Fact) -> Syntax | None:
    """The one variable of a differential equation for `unknown`, if its solution shows that."""
    slopes = [e for side in equation.sides for e in trees.of_kinds(side, "derivative")]
    found = {by for e in slopes if trees.holds(e.args[0], unknown) for by in e.args[1:]}
    written = (_order(each) for side in equation.sides for each in side.symbols())
    if not found and not any(name == unknown and order for name, order in written):
        return None
    if solution.left.kind == "call":
        own = set(solution.left.args[1].items)
    else:
        own = {trees.name(each) for each in "xt"} | found
        own = {each for each in own - {unknown} if trees.holds(solution.right, each)}
    variable = own.pop() if len(own) == 1 else None
    is_the_same = found <= {variable} or all(each.text == "'" for each in slopes)
    return variable if variable and variable.kind == "name" and is_the_same else None


def is_a_start(fact: Fact, unknown: Syntax, variable: Syntax) -> bool:
    """As `y(0) = 1` is."""
    left = fact.left
    is_a_value = left.kind == "call" and left.args[0] == unknown and left.args[1].size == 2
    return is_a_value and not any(trees.holds(side, variable) for side in fact.sides)


def put(node: Syntax, unknown: Syntax, value: Syntax, variable: Syntax | None) -> Syntax:
    """With a `variable`, the unknown is a function of it."""
    if node == unknown:
        return trees.bracketed([value])
    function = node.args[0] if node.kind == "call" else node
    name, order = _order(function)
    if variable and name == unknown:
        at = node.args[1].bare if node.kind == "call" else variable
        if trees.holds(at, unknown) and not order:  # as in `P (1 - P)`
            return trees.made("mul", *(put(each, unknown, value, variable) for each in node.args))
        if order and at == variable:
            return trees.made(
                "derivative", trees.bracketed([value]), *[at] * order, text=r"\partial"
            )
        return (
            node
            if order
            else trees.bracketed([trees.at_value(value, variable, trees.bracketed([at]))])
        )
    if node.symbol:
        return node
    if variable and (node.kind, node.text) == ("derivative", "'"):
        node = trees.made("derivative", node.args[0], *[variable] * len(node.args[1:]), text="'")
    return trees.mapped(node, lambda each: put(each, unknown, value, variable))
