"""Derivatives: their variables, the points at which they are taken, and their layouts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.expr import nodes
from derive.expr.nodes import Expr
from derive.expr.walk import symbol_names, walk
from derive.meaning.errors import Misfit, Unsupported
from derive.meaning.scope.context import function_key
from derive.meaning.scope.usage import is_transposed
from derive.meaning.shapes.functions import fits, is_call, only_parameter
from derive.meaning.shapes.opaque import entrywise
from derive.meaning.shapes.terms import Term, apply, guesses_of, transposed
from derive.read.formula.syntax import Syntax

if TYPE_CHECKING:
    from derive.meaning.shapes.elaborate import Elaborator


class Derivatives:
    def __init__(self, owner: Elaborator) -> None:
        self.owner = owner
        self.context = owner.context
        self.shapes = owner.shapes
        # A variable that has a value is replaced, under the derivative, by a free one. A
        # hypothesis then ties the two, and no hypothesis ever rewrites under a derivative.
        self.ties: dict[str, tuple[Term, Term]] = {}
        self._variables: set[str] | None = None  # of the derivative being read

    def note_use(self, key: str) -> None:
        if self._variables is not None and key in self.context.dependent - self._variables:
            self.owner.doubt(f"`{key}` may depend on the variable of the derivative")

    def term(self, node: Syntax) -> Term:
        owner, written = self.owner, node.args[1:]
        body, written, point = self._resolved(node.args[0].bare, written)
        variables = [_unmarked(each) for each in written]
        if len(written) == 1 and written[0].kind == "opaque" and self._is_plain_call(body):
            function, group = body.args
            return entrywise(owner.term(group), rf"\nabla {function.text}")
        if not all(each.symbol for each in variables):
            return owner.opaque.applied(node.text * len(written), [body, *written])
        saved = self._variables
        with owner.symbols.binding(self._stand_ins(variables, point)):
            by = [owner.term(each) for each in variables]
            self._variables = {each.symbol or "" for each in variables}
            try:
                term = owner.term(body)
            finally:
                self._variables = saved
        for variable, mark in zip(by, written, strict=True):
            term, jacobian = self._differentiate(term, variable, body.symbol is not None)
            if mark.kind == "power":
                term = self._by_square(term, variable)
        if len(by) > 1 or self.shapes.is_scalar(by[0]):
            return term
        if is_transposed(written[0]):
            return term if jacobian else transposed(term)
        return (
            self._laid_out(term, jacobian, node.text)
            if jacobian or node.text == r"\partial" or self.context.layout == "numerator"
            else term
        )

    def _is_plain_call(self, body: Syntax) -> bool:
        """`f(x)` for an unknown scalar `f`, whose gradient has the shape of `x`."""
        if body.kind != "mul" or [each.kind for each in body.args] != ["name", "group"]:
            return False
        function, group = body.args
        declared = self.context.declarations.get(function.text)
        is_scalar = function.text == "f" if declared is None else not declared.sizes
        is_unknown = function_key(function) not in self.context.definitions
        return (
            is_scalar
            and is_unknown
            and len(group.items) == 1
            and self.context.layout != "numerator"
            and is_call(self.owner, function, group)
        )

    def _resolved(
        self, body: Syntax, written: tuple[Syntax, ...]
    ) -> tuple[Syntax, tuple[Syntax, ...], Syntax | None]:
        """The body and the variables, and the point if `f(...)` names one."""
        applied = body.kind == "mul" and len(body.args) == 2 and is_call(self.owner, *body.args)
        if written[0].kind != "opaque":
            body, point = self._at_other_point(body, written[0]) if applied else (body, None)
            return body, written, point
        function = body.args[0] if applied else body  # `\nabla f(x)`, with no variable named
        parameter = only_parameter(self.owner, function) if function.symbol else None
        if parameter is None or (applied and len(body.args[1].items) != 1):
            return body, written, None
        if not applied:
            return body, (parameter,) * len(written), None
        call = Syntax("mul", "", (function, Syntax("group", "(", (parameter,))))
        return call, (parameter,) * len(written), body.args[1].items[0]

    def _at_other_point(self, body: Syntax, by: Syntax) -> tuple[Syntax, Syntax | None]:
        """`\\partial f(\\hat x) / \\partial x` is the derivative of `f` at `\\hat x`."""
        function, group = body.args
        definition = self.context.definitions.get(function_key(function))
        parameters = definition.parameters or () if definition and fits(definition, group) else ()
        if by not in parameters:
            return body, None
        items = list(group.items)
        point, items[parameters.index(by)] = items[parameters.index(by)], by
        if self.context.reach(point) & self.context.keys(by):
            return body, None
        if by.kind == "power" and _unmarked(point) == point:
            raise Unsupported("the derivative by a square is taken at another point")
        arguments = Syntax("group", "(", (Syntax("list", "," * (len(items) - 1), tuple(items)),))
        call = Syntax("mul", "", (function, arguments))
        return call, _unmarked(point) if by.kind == "power" else point

    def _stand_ins(self, variables: Sequence[Syntax], point: Syntax | None) -> dict[str, Term]:
        owner, context = self.owner, self.context
        values: dict[str, Term] = {}
        for variable in dict.fromkeys(variables):
            name = variable.symbol or ""
            if variable.kind == "sub" and not context.knows(name):
                whole = context.whole_of(variable) or ""
                name = whole if whole in context.definitions else name
            if point is not None and point != variable:
                values[name] = self._stand_in(name + "'" * (len(self.ties) + 1), owner.term(point))
            elif name in owner.symbols.bound:
                title = name + "'" * (len(self.ties) + 1)
                values[name] = self._stand_in(title, owner.symbols.bound[name])
            elif name in context.definitions and name not in owner.variant.frozen:
                values[name] = self._stand_in(name, owner.term(Syntax("name", name)))
        return values

    def _stand_in(self, name: str, value: Term) -> Term:
        if self.owner.series.open or self._variables is not None:
            raise Unsupported("a derivative is taken at a point that varies with an outer index")
        variable = replace(value, build=lambda: nodes.Var(name, self.shapes.of(value)))
        return self.ties.setdefault(name, (variable, value))[0]

    def _differentiate(self, body: Term, variable: Term, is_symbol: bool) -> tuple[Term, bool]:
        """A gradient in its variable's shape, or a Jacobian with a row for each output."""
        shapes, guesses, jacobian = self.shapes, guesses_of([body, variable]), False
        if shapes.is_scalar(variable):
            rows, columns = body.rows, body.columns
        elif shapes.try_scalar(body):
            rows, columns = variable.rows, variable.columns
        elif shapes.is_one(variable.columns) and any(map(shapes.is_one, (body.rows, body.columns))):
            body = transposed(body) if shapes.is_one(body.rows) else body
            rows, columns, jacobian = body.rows, variable.rows, True
        else:
            of = f"{shapes.describe(body)} by {shapes.describe(variable)}"
            why = f"the derivative of {of} is a tensor, not a matrix"
            raise Misfit(why, guesses if is_symbol else frozenset())
        term = Term(rows, columns, lambda: self._build(body, variable, term, is_symbol), guesses)
        return term, jacobian

    def _build(self, body: Term, variable: Term, result: Term, is_symbol: bool) -> Expr:
        of, by = body.build(), variable.build()
        root = by.matrix if isinstance(by, nodes.Entry) else by
        if not isinstance(root, nodes.Var | nodes.Member):
            raise Unsupported("the variable of a derivative is itself an expression")
        names = symbol_names(of)
        if root.name in names or any(isinstance(each, nodes.Derivative) for each in walk(of)):
            return nodes.Derivative(of, by)
        # Nobody differentiates a constant without saying so: it depends on the variable somehow.
        if (
            is_symbol
            or root.name in self.context.definitions
            or any(map(self.owner.symbols.is_vague, names))
        ):
            return nodes.Apply(r"\partial", (of, by), self.shapes.of(result))
        self.owner.doubt(f"nothing under the derivative is said to depend on `{root.name}`")
        return nodes.Derivative(of, by)

    def _by_square(self, term: Term, root: Term) -> Term:
        self.shapes.need_scalar(root, "a squared variable")
        return apply(
            lambda value: nodes.Div(value, nodes.Mul((nodes.number(2), root.build()))), term
        )

    def _laid_out(self, term: Term, jacobian: bool, sign: str) -> Term:
        usual = ("numerator", "denominator")[:: 1 if jacobian else -1]
        # Many who write derivatives as rows keep `\nabla` for their transposes.
        stated = self.context.layout if jacobian or sign == r"\partial" else None
        about = f"layout of {'Jacobians' if jacobian else 'gradients'}"
        layout, guesses = self.owner.guess(about, (stated,) if stated else usual)
        term = term if layout == usual[0] else transposed(term)
        return replace(term, guesses=term.guesses | guesses)


def _unmarked(variable: Syntax) -> Syntax:
    """The symbol in `x^T` and in `\\sigma^2`."""
    variable = variable.bare
    squared = variable.kind == "power" and variable.args[1].text == "2"
    return variable.args[0] if is_transposed(variable) or squared else variable
