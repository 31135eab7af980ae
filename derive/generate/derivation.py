"""A finished derivation, in each of its formats."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from derive.expr.latex import latex
from derive.expr.nodes import Expr
from derive.expr.statements import Statement
from derive.generate.engines import Step
from derive.generate.errors import GenerationError
from derive.generate.output.plain import as_text
from derive.generate.output.typeset import as_latex, as_markdown
from derive.generate.page import Page


@dataclass(frozen=True)
class Conditions:
    """Statements that hold together."""

    parts: tuple[Statement, ...]


@dataclass(frozen=True)
class Solutions:
    """The values that an unknown can take, where there are several or none."""

    parts: tuple[Expr, ...] = ()


Result = Expr | Statement | Conditions | Solutions


class Derivation:
    """`steps` holds the verdicts, and `formula` the last word as inert trees."""

    def __init__(
        self,
        page: Page,
        formula: Result | list[Result],
        inputs: Sequence[Any] = (),
        *,
        script: Callable[[], str],
        module: Callable[[], str] | None = None,
    ) -> None:
        page.end_paragraph()
        self.title = page.title
        self.steps: list[Step] = page.steps
        self.formula = formula
        self._blocks = page.blocks
        self._inputs = inputs
        self._script, self._module = script, module

    @cached_property
    def result(self) -> Any:
        """The final formula in SymPy, over the caller's own symbols if they gave any."""
        return _in_sympy(self.formula, self._inputs)

    @property
    def result_latex(self) -> str | list[str]:
        formula = self.formula
        return list(map(_in_latex, formula)) if isinstance(formula, list) else _in_latex(formula)

    def latex(self, standalone: bool = False) -> str:
        """A fragment that needs amsmath and amssymb, or a whole document."""
        return as_latex(self.title, self._blocks, standalone)

    def markdown(self) -> str:
        return as_markdown(self._blocks)

    def text(self) -> str:
        return as_text(self.title, self._blocks)

    def numpy(self) -> str:
        """The source of a module that defines `value` and `gradient`."""
        if self._module is None:
            raise GenerationError("only a gradient can be written as NumPy code")
        return self._module()

    def sympy(self) -> str:
        """The source of a script that derives the same result with stock SymPy."""
        return self._script()

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def __repr__(self) -> str:
        return self.text()


def _in_sympy(result: Result | list[Result], like: Sequence[Any]) -> Any:
    import sympy

    from derive.expr.stock import to_sympy

    if isinstance(result, list):
        return [_in_sympy(each, like) for each in result]
    if isinstance(result, Expr | Statement):
        return to_sympy(result, like)
    parts = [to_sympy(each, like) for each in result.parts]
    if isinstance(result, Solutions):
        return sympy.FiniteSet(*parts)
    return sympy.And(*parts, evaluate=False)


def _in_latex(result: Result) -> str:
    if isinstance(result, Expr | Statement):
        return latex(result)
    parts = r", \quad ".join(map(latex, result.parts))
    if isinstance(result, Conditions):
        return parts
    return rf"\left\{{ {parts} \right\}}" if parts else r"\emptyset"
