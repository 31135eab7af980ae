"""Reads what the user asked for, and opens the page with it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from derive.expr import nodes as n
from derive.expr.base import Node
from derive.expr.latex import latex
from derive.expr.nodes import Domain, Expr
from derive.expr.statements import Relation, Sign
from derive.expr.walk import free_vars, walk
from derive.generate.errors import GenerationError
from derive.generate.page import Page
from derive.generate.symbolic.build import depends, fresh_name, replace
from derive.meaning.shapes.ranges import ranges_beside, within
from derive.meaning.standalone import read_together


@dataclass(frozen=True)
class Request:
    page: Page
    objective: Expr
    variable: Expr
    constraints: tuple[Relation, ...]
    inputs: tuple[Any, ...]

    def fresh(self, *preferred: str) -> str:
        known = (*self.page.hypotheses, *self.page.definitions, *self.page.definitions.values())
        return fresh_name(preferred, self.objective, self.variable, *self.constraints, *known)


def open_request(
    title: str, expr: Any, wrt: Any, subject_to: Sequence[Any], given: Sequence[Any]
) -> Request:
    subject_to, given = _several(subject_to), _several(given)
    reading = read_together([expr, wrt, *subject_to], given, objective=True)
    objective, variable, *stated = reading.formulas
    if not isinstance(objective, Expr) or not objective.is_scalar:
        raise GenerationError(f"`{latex(objective)}` must be a scalar expression")
    symbol = variable.matrix if isinstance(variable, n.Entry) else variable
    if not isinstance(symbol, n.Var | n.Member) or not isinstance(variable, Expr):
        spelled_out = isinstance(wrt, str) and wrt.isalpha() and len(wrt) > 1
        hint = f"; did you mean `\\{wrt}`?" if spelled_out else ""
        shown = wrt if spelled_out else latex(variable)
        raise GenerationError(f"the variable must be an undefined symbol, not `{shown}`{hint}")
    if symbol.domain is not Domain.REAL:
        raise GenerationError(f"`{latex(variable)}` is a whole number, so it cannot vary smoothly")
    constraints = [c for c in stated if isinstance(c, Relation) and c.sign is Sign.EQ]
    for other in stated:
        if other not in constraints:
            raise GenerationError(f"a constraint must be an equation, and `{latex(other)}` is not")

    for formula in (objective, *constraints):
        if not depends(formula, variable):
            names_there = ", ".join(f"`{latex(each)}`" for each in _symbols(formula)) or "none"
            raise GenerationError(
                f"`{latex(formula)}` does not depend on `{latex(variable)}`; "
                f"its symbols are {names_there}"
            )

    page = Page(title)
    page.let(*_symbols(objective, variable, *constraints, *reading.hypotheses))
    # The reader writes definitions out. Those that do not vary get their names back.
    names: dict[Expr, Expr] = {}
    for name, body in reading.definitions:
        if body.children and body in walk(objective, *constraints) and not depends(body, variable):
            names[body] = page.define(name, replace(body, names))
    page.suppose(*(replace(fact, names) for fact in reading.hypotheses))
    page.suppose(*_ranges(objective, variable))
    named = tuple(replace(each, names) for each in constraints)
    inputs = (expr, wrt, *subject_to, *given)
    return Request(page, replace(objective, names), variable, named, inputs)


def _several(values: Any) -> list[Any]:
    """A lone formula is a list of one."""
    lone = isinstance(values, str) or not hasattr(values, "__iter__")
    return [values] if lone else list(values)


def _symbols(*roots: Node) -> list[Expr]:
    free = {var for root in roots for var in free_vars(root)}
    symbols: dict[tuple[type, str], n.Var | n.Member] = {}
    for part in walk(*roots):
        if isinstance(part, n.Member) or (isinstance(part, n.Var) and part in free):
            symbols.setdefault((type(part), part.name), part)
    return [s for s in symbols.values() if s.domain is Domain.REAL or isinstance(s, n.Member)]


def _ranges(objective: Expr, variable: Expr) -> list[Relation]:
    found = ranges_beside(variable, objective) if isinstance(variable, n.Member) else ()
    facts = (fact for lower, at, upper in found if at != lower for fact in within(lower, at, upper))
    return list(dict.fromkeys(facts))
