"""Terms that we do not understand. Each depends on all that it might, so that none is taken for
a constant by a sum, or for the same value at two points."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.expr import nodes
from derive.expr.nodes import Expr, Opacity
from derive.expr.sizes import ONE
from derive.meaning.errors import Unsupported
from derive.meaning.shapes.terms import Term, apply, constant, scalar
from derive.read.formula.syntax import Syntax

if TYPE_CHECKING:
    from derive.meaning.shapes.elaborate import Elaborator


class Opaque:
    def __init__(self, owner: Elaborator) -> None:
        self.owner = owner
        self._shapes: dict[str, Term] = {}  # of each unknown function's values

    def applied(
        self,
        name: str,
        parts: Sequence[Syntax],
        opacity: Opacity = Opacity.HIDDEN,
        *,
        scalar_valued: bool = False,
        also: Sequence[Term] = (),
    ) -> Term:
        arguments = [*map(self._argument, parts), *also]
        shaped = self._shapes.get(name) or self._shaped(name, scalar_valued)
        if opacity is not Opacity.HIDDEN:  # an expectation has the shape of its argument
            self._shapes[name] = shaped

        def build() -> Expr:
            built = tuple(argument.build() for argument in arguments)
            return nodes.Apply(name, built, self.owner.shapes.of(shaped), opacity)

        return replace(shaped, build=build)

    def _shaped(self, name: str, scalar_valued: bool) -> Term:
        owner, one = self.owner, constant(nodes.number(1))
        declared = owner.context.declarations.get(name)
        if declared and declared.sizes:
            rows, columns = (*map(owner.extents.size, declared.sizes), ONE)[:2]
            return replace(one, rows=rows, columns=columns)
        if owner.scalars_only:
            return one
        likely = scalar_valued or not owner.survey.shows_matrices
        kind, guesses = owner.guess(f"value of {name}", ("scalar", "any")[:: 1 if likely else -1])
        if kind == "scalar":
            return replace(one, guesses=guesses)
        rows, columns = (owner.shapes.fresh(may_be_one=True) for _ in range(2))
        return Term(rows, columns, one.build, guesses)

    def _argument(self, node: Syntax) -> Term:
        try:
            return self.owner.term(node)
        except Unsupported:
            bound = list(self.owner.symbols.bound.values())
            return scalar(
                lambda: nodes.Apply(node.placeholder, tuple(term.build() for term in bound))
            )

    def unreadable(self, node: Syntax) -> Term:
        """Known only by its spelling, and by any parts that could be parsed."""
        bound = list(self.owner.symbols.bound.values())
        return self.applied(node.text, node.args, also=bound)

    def optimum(self, node: Syntax) -> Term:
        """It has variables of its own, to which no hypothesis applies."""
        owner, variables = self.owner, node.args[1:]
        values = {each.symbol or "": own_variable(owner, each) for each in variables}
        with owner.symbols.binding(values):
            title = rf"\operatorname{{{node.text}}}_{{{', '.join(values)}}}"
            return self.applied(title, node.args[:1], scalar_valued=not node.text.startswith("arg"))


def own_variable(owner: Elaborator, symbol: Syntax) -> Term:
    """A variable with the shape of a symbol, and nothing else that is known of it."""
    like = owner.symbols.variable(symbol, symbol.symbol or "")
    return replace(like, build=lambda: nodes.Var(f"{{{symbol.symbol}}}", owner.shapes.of(like)))


def entrywise(term: Term, name: str) -> Term:
    """An unknown function that keeps the shape."""
    return apply(lambda of: nodes.Apply(name, (of,), of.shape, Opacity.UNKNOWN), term)
