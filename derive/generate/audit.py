"""Tests a finished result against the request as it was asked, whatever the steps in between."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from derive.expr import nodes as n
from derive.expr.nodes import Expr
from derive.expr.statements import Statement
from derive.expr.walk import N, substitute
from derive.generate.engines import Agreement, Counterexample, Effort, try_out
from derive.generate.errors import GenerationError
from derive.generate.page import Page
from derive.generate.symbolic.build import T, add, mul, rewritten, sub, unit_vector


def audit(page: Page, what: str, goal: Statement, *premises: Statement) -> bool:
    """Raises if a trial refutes the goal. Gives whether any trial could test it."""
    outcome = try_out(page.problem(goal, premises), Effort.QUICK)
    if isinstance(outcome, Counterexample):
        raise GenerationError(f"no answer is given, since the one found failed its check: {what}")
    return isinstance(outcome, Agreement)


def admit_if_untested(page: Page, tested: Sequence[bool]) -> None:
    if not all(tested):
        page.say("No trial could test this result as a whole against the request.")


def moved(formula: N, values: Mapping[Expr, Expr]) -> N:
    """A formula at other values of some variables, which may be entries or members."""
    whole: dict[n.Var, Expr] = {}
    members: dict[str, tuple[n.Member, Expr]] = {}
    for variable, value in values.items():
        if isinstance(variable, n.Member):
            members[variable.name] = variable, value
        elif isinstance(variable, n.Entry) and isinstance(variable.matrix, n.Var):
            down, across = map(unit_vector, (variable.row, variable.column), variable.matrix.shape)
            shift = mul(sub(value, variable), down, T(across))
            whole[variable.matrix] = add(variable.matrix, shift)
        elif isinstance(variable, n.Var):
            whole[variable] = value
    # Each value enters through a symbol, so that no sum captures its indices.
    for name, (member, value) in members.items():
        whole[n.Var(f"{name}'", member.shape)] = sub(value, member)
        whole |= {n.index(f"{name}'{k}"): index for k, index in enumerate(member.indices)}

    def shifted(node: Any) -> Any:
        if not isinstance(node, n.Member) or node.name not in members:
            return node
        same = (n.Delta(own, n.index(f"{node.name}'{k}")) for k, own in enumerate(node.indices))
        return add(node, mul(*same, n.Var(f"{node.name}'", node.shape)))

    return substitute(rewritten(formula, shifted) if members else formula, whole)
