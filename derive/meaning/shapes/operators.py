"""The shape rule and the node for each operator that takes whole terms."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Literal, cast

from derive.expr import nodes
from derive.expr.nodes import Expr, Opacity
from derive.expr.sizes import ONE
from derive.meaning.errors import Misfit, Unsupported
from derive.meaning.scope import letters
from derive.meaning.shapes.arrays import block_diagonal, from_tuple, line_up
from derive.meaning.shapes.opaque import entrywise
from derive.meaning.shapes.terms import Term, apply, flipped, guesses_of, scalar, transposed
from derive.read.formula.syntax import Syntax

if TYPE_CHECKING:
    from derive.meaning.shapes.elaborate import Elaborator

_NORMS: dict[str, Literal["F", "1", "2", "inf", "nuclear"]] = {
    "F": "F",
    "Fro": "F",
    "fro": "F",
    "1": "1",
    r"\ell_1": "1",
    "2": "2",
    r"\ell_2": "2",
    "op": "2",
    r"\infty": "inf",
    "*": "nuclear",
}


def function(owner: Elaborator, node: Syntax) -> Term:
    name, operand, shapes = node.text, node.args[0], owner.shapes
    items = operand.items
    if name in ("min", "max"):
        return _extreme(owner, cast(Literal["min", "max"], name), items)
    if name == "diag" and len(items) > 1:
        if any(item.kind == "dots" for item in items):
            return _diag(owner, line_up(owner, items, vertical=True))
        return block_diagonal(owner, [owner.term(item) for item in items])
    if name == "rank" and len(items) > 1:
        term = line_up(owner, items, vertical=False)
    elif len(items) > 1:
        return owner.opaque.applied(name, items, Opacity.UNKNOWN)
    else:
        term = owner.term(operand)
    if name in ("trace", "det", "logdet"):
        shapes.need_square(term, "a trace" if name == "trace" else "a determinant")
        reduced = scalar(lambda: (nodes.Trace if name == "trace" else nodes.Det)(term.build()))
        return apply(lambda det: nodes.Call("log", det), reduced) if name == "logdet" else reduced
    if name == "rank":
        return scalar(lambda: nodes.Rank(term.build()))
    if name == "diag":
        return _diag(owner, term)
    if name == "vec":
        return Term(term.rows * term.columns, ONE, lambda: nodes.Vec(term.build()), term.guesses)
    if not (shapes.is_one(term.rows) or shapes.is_one(term.columns) or shapes.try_scalar(term)):
        if term.guesses and not owner.survey.shows_matrices:
            raise Misfit(f"`{name}` of a matrix", term.guesses)
        # Of a matrix, this may be the matrix function or the entrywise one.
        return entrywise(term, name)
    shapes.is_informal |= not shapes.is_scalar(term)  # the rest may be entry by entry too
    return apply(lambda value: nodes.Call(cast(nodes.Elementary, name), value), term)


def _extreme(owner: Elaborator, which: Literal["min", "max"], items: tuple[Syntax, ...]) -> Term:
    if len(items) == 1 or any(item.kind == "dots" for item in items):
        return owner.opaque.applied(which, [i for i in items if i.kind != "dots"], Opacity.HIDDEN)
    terms = [owner.term(item) for item in items]
    for term in terms:
        if not owner.shapes.is_scalar(term) and any(item.kind == "number" for item in items):
            name = Syntax("function", which, items).placeholder
            return entrywise(term, name)  # entry by entry, as in a rectifier
        owner.shapes.need_scalar(term, f"an argument of `{which}`")
    return scalar(lambda: nodes.Extreme(which, tuple(term.build() for term in terms)))


def _diag(owner: Elaborator, term: Term) -> Term:
    shapes = owner.shapes
    if shapes.is_one(term.rows):
        term = transposed(term)
    if shapes.is_one(term.columns):
        return Term(term.rows, term.rows, lambda: nodes.Diag(term.build()), term.guesses)
    shapes.need_square(term, "`diag`")
    reading, guesses = owner.guess("diag of a matrix", ("column", "matrix"))
    column = Term(term.rows, ONE, lambda: nodes.Diagonal(term.build()), term.guesses | guesses)
    return column if reading == "column" else _diag(owner, column)


def norm(owner: Elaborator, node: Syntax) -> Term:
    term, shapes = owner.term(node.args[0]), owner.shapes
    is_vector = shapes.is_one(term.rows) or shapes.is_one(term.columns)
    kind = _NORMS.get(node.text)
    if not node.text:
        kind = "F"
        if not is_vector:
            kind, _ = owner.guess("norm of a matrix", cast(list[Literal["F", "2"]], ["F", "2"]))
            owner.doubt("the text does not say which norm of a matrix it means")
    elif kind is None:
        if letters.is_capital(node.text) and is_vector and owner.context.knows(node.text):
            weight = owner.term(Syntax("name", node.text))
            form = shapes.multiply([transposed(term), weight, term])
            return apply(lambda square: nodes.Call("sqrt", square), form)
        return owner.opaque.applied(f"norm {node.text}", node.args, scalar_valued=True)
    if is_vector and shapes.is_one(term.rows):
        term = transposed(term) if kind in ("1", "inf") else term
    chosen = "F" if is_vector and kind == "2" else kind
    return scalar(lambda: nodes.Norm(term.build(), chosen))


def bars(owner: Elaborator, node: Syntax) -> Term:
    """The size of a set, a determinant, a length or an absolute value."""
    inner, shapes = node.args[0], owner.shapes
    if inner.symbol and (inner.head in owner.survey.sets or r"\mathcal" in inner.head):
        return owner.series.count(inner)
    term = owner.term(inner)
    if shapes.is_scalar(term):
        return apply(lambda value: nodes.Call("abs", value), term)
    if shapes.is_one(term.columns) or shapes.is_one(term.rows):
        owner.doubt("bars around a vector may mean its length or its absolute entries")
        return scalar(lambda: nodes.Norm(term.build()))
    if not shapes.unify(term.rows, term.columns) and not term.guesses:
        return entrywise(term, "abs")
    shapes.need_square(term, "a determinant")
    return scalar(lambda: nodes.Det(term.build()))


def inner(owner: Elaborator, node: Syntax) -> Term:
    return _inner_product(owner, *map(owner.term, node.args))


def _inner_product(owner: Elaborator, left: Term, right: Term) -> Term:
    shapes = owner.shapes
    shapes.need_alike(left, right, "the two halves of an inner product")
    product = shapes.multiply([transposed(left), right])
    if shapes.is_scalar(product):
        return product
    return replace(scalar(lambda: nodes.Trace(product.build())), guesses=product.guesses)


def binary(owner: Elaborator, node: Syntax) -> Term:
    left, right, shapes = owner.term(node.args[0]), owner.term(node.args[1]), owner.shapes
    guesses = guesses_of([left, right])
    if node.text == r"\otimes":
        rows, columns = left.rows * right.rows, left.columns * right.columns
        return Term(rows, columns, lambda: nodes.Kronecker(left.build(), right.build()), guesses)
    if node.text == r"\circ":
        if shapes.is_scalar(left) and shapes.is_scalar(right) and guesses:
            raise Unsupported(r"`\circ` between undeclared symbols may compose functions")
        shapes.need_alike(left, right, "the factors of an entrywise product")
        return Term(
            left.rows, left.columns, lambda: nodes.Hadamard(left.build(), right.build()), guesses
        )
    columns_of_entries = [
        shapes.is_one(term.columns) and not shapes.is_one(term.rows) for term in (left, right)
    ]
    if all(columns_of_entries):
        if node.text != r"\cdot":
            raise Unsupported(f"`{node.text}` between two vectors")
        return _inner_product(owner, left, right)
    if node.text == "*" and not (shapes.is_scalar(left) or shapes.is_scalar(right)):
        raise Unsupported("`*` between two matrices")
    return shapes.multiply([left, right])


def fraction(owner: Elaborator, node: Syntax) -> Term:
    top, low = owner.term(node.args[0]), owner.term(node.args[1])
    shapes = owner.shapes
    entry_by_entry = shapes.is_scalar(top) or shapes.of(top) == shapes.of(low)
    if entry_by_entry and not low.guesses and not shapes.try_scalar(low):
        raise Unsupported("a division by a vector or matrix, perhaps entry by entry")
    owner.shapes.need_scalar(low, "a denominator")
    return apply(lambda value: nodes.Div(value, low.build()), top)


def power(owner: Elaborator, node: Syntax) -> Term:
    base_syntax, exponent_syntax = node.args
    shapes = owner.shapes
    if base_syntax.text == "e" and base_syntax.kind == "name" and _is_euler(owner, exponent_syntax):
        return function(owner, Syntax("function", "exp", (exponent_syntax,)))
    inverts = exponent_syntax.kind == "neg" and exponent_syntax.args[0].text == "1"
    base = owner.term(base_syntax)
    if inverts:
        if base_syntax.kind == "sub" and len(base_syntax.args) == 3 and shapes.is_scalar(base):
            owner.doubt("it is not plain whether the entry or the matrix is inverted")
        return apply(nodes.Inverse, shapes.need_square(base, "an inverse"))
    if not base.guesses and shapes.is_one(base.columns) != shapes.is_one(base.rows):
        raise Unsupported("a power of a vector, perhaps entry by entry, or an index written above")
    shapes.need_square(base, "a power")
    label = exponent_syntax.symbol if base_syntax.symbol and not shapes.is_scalar(base) else None
    if label and not owner.context.knows(label):
        owner.doubt(f"the superscript `{label}` may be a label")
    if not shapes.is_scalar(base) and not any(e.kind == "frac" for e in exponent_syntax.walk()):
        owner.extents.mark_sizes(exponent_syntax)
    exponent = shapes.need_scalar(owner.term(exponent_syntax), "an exponent")
    return apply(lambda value: nodes.Power(value, exponent.build()), base)


def _is_euler(owner: Elaborator, exponent: Syntax) -> bool:
    known = owner.context.knows("e") or "e" in owner.symbols.bound
    return not known and not owner.context.usage.vectors["e"] and exponent.text != "2"


def postfix(owner: Elaborator, node: Syntax) -> Term:
    operand = node.args[0]
    if node.text == "T" and operand.kind == "group" and operand.args[0].kind == "list":
        return transposed(from_tuple(owner, operand, ("row",)))
    term = owner.term(operand)
    if node.text == "+":
        if owner.shapes.is_scalar(term):
            raise Unsupported("`^+` of a scalar may be its positive part")
        return flipped(nodes.PseudoInverse, term)
    usage = owner.context.usage
    is_plain_scalar = owner.shapes.is_scalar(term) and all(
        n.kind != "postfix" for n in operand.walk()
    )
    if is_plain_scalar and ("T" in usage.values or "T" in usage.bounds):
        exponent = owner.shapes.need_scalar(owner.term(Syntax("name", "T")), "an exponent")
        owner.doubt("`^T` on a scalar may be a power or a transpose")
        return apply(lambda value: nodes.Power(value, exponent.build()), term)
    if operand.kind == "sub" and len(operand.args) == 3 and owner.shapes.is_scalar(term):
        return apply(_entry_of_transpose, term)
    return transposed(term)


def _entry_of_transpose(expr: Expr) -> Expr:
    """`A^T_{ij}`: nobody transposes one entry."""
    if not isinstance(expr, nodes.Entry):
        raise Unsupported("it is not plain what is transposed")
    if ONE in expr.matrix.shape:
        return expr
    return nodes.Entry(nodes.Transpose(expr.matrix), expr.row, expr.column)
