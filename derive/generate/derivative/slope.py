"""A derivative that has been found."""

from __future__ import annotations

from dataclasses import dataclass

from derive.expr.nodes import Expr, Var


@dataclass(frozen=True)
class Slope:
    """With a `direction`, it is the linear map that takes that to `formula`."""

    variable: Expr
    formula: Expr
    direction: Var | None = None
