"""A finished derivation, in each of its formats."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from derive.expr.nodes import Expr
from derive.expr.statements import Statement
from derive.generate.errors import GenerationError
from derive.generate.output.plain import as_text
from derive.generate.output.typeset import as_latex, as_markdown
from derive.generate.page import Page
from derive.judge.verdict import Step


class Derivation:
    """`steps` holds the verdicts, and `formula` the last word as an inert tree."""

    def __init__(
        self,
        page: Page,
        formula: Expr | Statement,
        inputs: Sequence[Any] = (),
        functions: Mapping[str, Expr] | None = None,
    ) -> None:
        page.end_paragraph()
        self.title = page.title
        self.steps: list[Step] = page.steps
        self.formula = formula
        self._blocks = page.blocks
        self._inputs = inputs
        self._functions = functions

    @cached_property
    def result(self) -> Any:
        """The final formula in SymPy, over the caller's own symbols if they gave any."""
        from derive.expr.stock import to_sympy

        return to_sympy(self.formula, like=self._inputs)

    def latex(self, standalone: bool = False) -> str:
        """A fragment that needs amsmath and amssymb, or a whole document."""
        return as_latex(self.title, self._blocks, standalone)

    def markdown(self) -> str:
        return as_markdown(self._blocks)

    def text(self) -> str:
        return as_text(self.title, self._blocks)

    def numpy(self) -> str:
        """The source of a module that defines `value` and `gradient`."""
        from derive.generate.output.code import as_module

        if self._functions is None:
            raise GenerationError("only a gradient can be written as NumPy code")
        return as_module(self._functions)

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def __repr__(self) -> str:
        return self.text()
