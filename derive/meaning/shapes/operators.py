"""The shape rule and the node for each operator that takes whole terms."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Literal, cast

from derive.expr import nodes
from derive.expr.nodes import Expr
from derive.expr.signatures import FUNCTIONS, NAMED_OPERATORS, Operator
from derive.expr.sizes import ONE
from derive.meaning.errors import Misfit, Unsupported
from derive.meaning.scope import complexes, letters, trees
from derive.meaning.shapes import atoms, extents, series
from derive.meaning.shapes.arrays import block_diagonal, cross_matrix, from_tuple, line_up
from derive.meaning.shapes.terms import Term, apply, flipped, guesses_of, scalar, transposed
from derive.meaning.shapes.workspace import Workspace
from derive.read.formula.syntax import Syntax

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


def function(work: Workspace, node: Syntax) -> Term:
    name, operand, shapes = node.text, node.args[0], work.shapes
    items = operand.items
    if name in ("min", "max"):
        return _extreme(work, node, cast(Literal["min", "max"], name), items)
    if name == "diag" and len(items) > 1:
        if any(item.kind == "dots" for item in items):
            return _diag(work, line_up(work, items, vertical=True))
        return block_diagonal(work, [work.term(item) for item in items])
    if name == "rank" and len(items) > 1:
        term = line_up(work, items, vertical=False)
    elif len(items) > 1:
        return atoms.of_parts(work, node, name, items)
    else:
        term = work.term(operand)
    if name == "logdet":
        return apply(lambda det: nodes.Call("log", det), _operated(work, nodes.Det, term))
    if name == "diag":
        return _diag(work, term)
    if name == "vec" and "row_major" in work.scope.conventions:
        term = transposed(term)
    if name in NAMED_OPERATORS:
        return _operated(work, NAMED_OPERATORS[name], term)
    if not (shapes.is_one(term.rows) or shapes.is_one(term.columns) or shapes.try_scalar(term)):
        if term.guesses and not work.survey.shows_matrices:
            raise Misfit(f"`{name}` of a matrix", term.guesses)
        if name == "exp" and _is_matrix_exponential(work, node, term):
            return apply(nodes.MatrixExp, term)
        if name == "sqrt" and shapes.resolve(term.rows) is shapes.resolve(term.columns):
            work.doubt("the root of a matrix may be meant entry by entry")
            return apply(lambda value: nodes.Power(value, nodes.number(Fraction(1, 2))), term)
        # Of a matrix, this may be the matrix function or the entrywise one.
        return atoms.entrywise(work, node, name, term)
    if name not in FUNCTIONS:
        return atoms.entrywise(work, node, name, term)
    has_modulus = trees.of_kinds(operand, "bars", "norm")
    if name in ("log", "sqrt") and complexes.has_complex([operand], work.scope) and not has_modulus:
        raise Unsupported(f"a complex `{name}` has several branches")
    shapes.is_informal |= not shapes.is_scalar(term)  # the rest may be entry by entry too
    return apply(lambda value: nodes.Call(name, value), term)


def _operated(work: Workspace, kind: type[Operator], term: Term) -> Term:
    signature = kind.signature
    if signature.square:
        work.shapes.need_square(term, signature.square)
    if signature.gives_scalar:
        return scalar(lambda: kind(term.build()))
    rows, columns = signature.shape(term.rows, term.columns, ONE)
    return Term(rows, columns, lambda: kind(term.build()), term.guesses)


def _is_matrix_exponential(work: Workspace, node: Syntax, term: Term) -> bool:
    conventions = work.scope.conventions
    if "matrix_exponential" in conventions:
        return work.shapes.unify(term.rows, term.columns)
    is_square = work.shapes.resolve(term.rows) is work.shapes.resolve(term.columns)
    is_a_power = node.args[0].kind != "group"  # as `e^{At}`
    return is_square and is_a_power and "broadcast" not in conventions


def _extreme(
    work: Workspace, node: Syntax, which: Literal["min", "max"], items: tuple[Syntax, ...]
) -> Term:
    if len(items) == 1 or any(item.kind == "dots" for item in items):
        raise Unsupported(f"cannot tell over what `{which}` is taken")
    terms = [work.term(item) for item in items]
    for term in terms:
        if not work.shapes.is_scalar(term) and any(item.kind == "number" for item in items):
            return atoms.applied(work, node, which, terms, term)  # as in a rectifier
        work.shapes.need_scalar(term, f"an argument of `{which}`")
    return scalar(lambda: nodes.Extreme(which, tuple(term.build() for term in terms)))


def _diag(work: Workspace, term: Term) -> Term:
    shapes = work.shapes
    if shapes.is_one(term.rows):
        term = transposed(term)
    if shapes.is_one(term.columns):
        return Term(term.rows, term.rows, lambda: nodes.Diag(term.build()), term.guesses)
    shapes.need_square(term, "`diag`")
    reading, guesses = work.guess("diag of a matrix", ("column", "matrix"))
    column = Term(term.rows, ONE, lambda: nodes.Diagonal(term.build()), term.guesses | guesses)
    return column if reading == "column" else _diag(work, column)


def norm(work: Workspace, node: Syntax) -> Term:
    term, shapes = work.term(node.args[0]), work.shapes
    is_vector = shapes.is_one(term.rows) or shapes.is_one(term.columns)
    kind = _NORMS.get(node.text)
    if not node.text:
        kind = "F"
        if not is_vector:
            kind, _ = work.guess("norm of a matrix", cast(list[Literal["F", "2"]], ["F", "2"]))
            work.doubt("the text does not say which norm of a matrix it means")
    elif kind is None:
        is_a_weight = work.names.knows(node.text) or node.text in work.survey.wholes
        if letters.is_capital(node.text) and is_vector and is_a_weight:
            weight = work.term(Syntax("name", node.text))
            form = shapes.multiply([transposed(term), weight, term])
            return apply(lambda square: nodes.Call("sqrt", square), form)
        counted = [work.bound[each] for each in letters.written_in(node.text) if each in work.bound]
        title = f"norm_{{{node.text}}}"
        return atoms.applied(work, node, title, [term, *counted], scalar(term.build))
    if is_vector and shapes.is_one(term.rows):
        term = transposed(term) if kind in ("1", "inf") else term
    chosen = "F" if is_vector and kind == "2" else kind
    return scalar(lambda: nodes.Norm(term.build(), chosen))


def bars(work: Workspace, node: Syntax) -> Term:
    """The size of a set, a determinant, a length or an absolute value."""
    inner, shapes = node.args[0], work.shapes
    if inner.symbol and (inner.head in work.survey.sets or r"\mathcal" in inner.head):
        return series.count(work, inner)
    term = work.term(inner)
    if shapes.is_scalar(term):
        return apply(lambda value: nodes.Call("abs", value), term)
    if shapes.is_one(term.columns) or shapes.is_one(term.rows):
        work.doubt("bars around a vector may mean its length or its absolute entries")
        return scalar(lambda: nodes.Norm(term.build()))
    if not shapes.unify(term.rows, term.columns) and not term.guesses:
        return atoms.entrywise(work, node, "abs", term)
    shapes.need_square(term, "a determinant")
    return scalar(lambda: nodes.Det(term.build()))


def inner(work: Workspace, node: Syntax) -> Term:
    return _inner_product(work, *map(work.term, node.args))


def _inner_product(work: Workspace, left: Term, right: Term) -> Term:
    shapes = work.shapes
    shapes.need_alike(left, right, "the two halves of an inner product")
    if work.survey.has_complex:
        raise Unsupported("books differ on which half of a complex inner product is conjugated")
    product = shapes.multiply([transposed(left), right])
    if shapes.is_scalar(product):
        return product
    return replace(scalar(lambda: nodes.Trace(product.build())), guesses=product.guesses)


def binary(work: Workspace, node: Syntax) -> Term:
    left, right, shapes = work.term(node.args[0]), work.term(node.args[1]), work.shapes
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
        if node.text == r"\times":
            return shapes.multiply([cross_matrix(work, left), right])
        if node.text != r"\cdot":
            raise Unsupported(f"`{node.text}` between two vectors")
        return _inner_product(work, left, right)
    if node.text == "*" and not (shapes.is_scalar(left) or shapes.is_scalar(right)):
        raise Unsupported("`*` between two matrices")
    is_a_multiple = not any(node.args[0].symbols()) and node.args[0] != trees.ONE
    if node.text == "*" and "convolution" in work.scope.conventions and not is_a_multiple:
        raise Unsupported("`*` may be a convolution")
    return shapes.multiply([left, right])


def fraction(work: Workspace, node: Syntax) -> Term:
    top, low = work.term(node.args[0]), work.term(node.args[1])
    shapes = work.shapes
    entry_by_entry = shapes.is_scalar(top) or shapes.of(top) == shapes.of(low)
    if entry_by_entry and not low.guesses and not shapes.try_scalar(low):
        raise Unsupported("a division by a vector or matrix, perhaps entry by entry")
    work.shapes.need_scalar(low, "a denominator")
    return apply(lambda value: nodes.Div(value, low.build()), top)


def power(work: Workspace, node: Syntax) -> Term:
    base_syntax, exponent_syntax = node.args
    shapes = work.shapes
    if (
        base_syntax.text in ("e", r"\mathrm{e}")
        and base_syntax.kind == "name"
        and _is_euler(work, exponent_syntax)
    ):
        return function(work, replace(node, kind="function", text="exp", args=(exponent_syntax,)))
    if exponent_syntax.text == "H" and (work.survey.has_complex or not work.names.knows("H")):
        if work.survey.has_complex:
            return transposed(apply(nodes.Conjugate, work.term(base_syntax)))
        raise Unsupported("`^H` may be a conjugate transpose")
    inverts = trees.is_inverted(node)
    base = work.term(base_syntax)
    if inverts:
        if base_syntax.kind == "sub" and len(base_syntax.args) == 3 and shapes.is_scalar(base):
            work.doubt("it is not plain whether the entry or the matrix is inverted")
        return apply(nodes.Inverse, shapes.need_square(base, "an inverse"))
    if not base.guesses and shapes.is_one(base.columns) != shapes.is_one(base.rows):
        raise Unsupported("a power of a vector, perhaps entry by entry, or an index written above")
    is_label = base_syntax.symbol and exponent_syntax.symbol and not shapes.is_scalar(base)
    if is_label and ONE in shapes.of(base):
        raise Unsupported("an index is written above")
    shapes.need_square(base, "a power")
    label = exponent_syntax.symbol if base_syntax.symbol and not shapes.is_scalar(base) else None
    if label and not work.names.knows(label):
        work.doubt(f"the superscript `{label}` may be a label")
    if not shapes.is_scalar(base) and not any(e.kind == "frac" for e in exponent_syntax.walk()):
        extents.mark_sizes(work, exponent_syntax)
    exponent = shapes.need_scalar(work.term(exponent_syntax), "an exponent")
    if _is_odd_root(exponent_syntax) and shapes.is_scalar(base):
        return apply(lambda value: _signed_power(value, exponent.build()), base)
    return apply(lambda value: nodes.Power(value, exponent.build()), base)


def _is_odd_root(exponent: Syntax) -> bool:
    """`\\sqrt[3]{x}`, whose 1 is not on the page. Unlike `x^{1/3}`, it exists for negative x."""
    if exponent.kind != "frac" or exponent.args[0].end:
        return False
    degree = exponent.args[1].bare
    return degree.kind == "number" and degree.text[-1] in "13579"


def _signed_power(base: Expr, exponent: Expr) -> Expr:
    return nodes.Mul((nodes.Call("sign", base), nodes.Power(nodes.Call("abs", base), exponent)))


def _is_euler(work: Workspace, exponent: Syntax) -> bool:
    known = work.names.knows("e") or "e" in work.bound
    return not known and not work.usage.shows("array", "e") and exponent.text != "2"


def postfix(work: Workspace, node: Syntax) -> Term:
    operand = node.args[0]
    if node.text == "T" and operand.kind == "group" and operand.args[0].kind == "list":
        return transposed(from_tuple(work, operand, ("row",)))
    term = work.term(operand)
    if node.text == "+" and work.survey.has_complex:
        if "adjoint" not in work.scope.conventions:
            work.doubt("a dagger or a plus may be the adjoint or the pseudoinverse")
        return transposed(apply(nodes.Conjugate, term))
    if node.text == "+":
        if work.shapes.is_scalar(term):
            raise Unsupported("`^+` of a scalar may be its positive part")
        return flipped(nodes.PseudoInverse, term)
    usage = work.usage
    is_plain_scalar = work.shapes.is_scalar(term) and all(
        n.kind != "postfix" for n in operand.walk()
    )
    if is_plain_scalar and (usage.shows("value", "T") or usage.shows("bound", "T")):
        exponent = work.shapes.need_scalar(work.term(Syntax("name", "T")), "an exponent")
        work.doubt("`^T` on a scalar may be a power or a transpose")
        return apply(lambda value: nodes.Power(value, exponent.build()), term)
    if operand.kind == "sub" and len(operand.args) == 3 and work.shapes.is_scalar(term):
        return apply(_entry_of_transpose, term)
    return transposed(term)


def _entry_of_transpose(expr: Expr) -> Expr:
    """`A^T_{ij}`: nobody transposes one entry."""
    if not isinstance(expr, nodes.Entry):
        raise Unsupported("it is not plain what is transposed")
    if ONE in expr.matrix.shape:
        return expr
    return nodes.Entry(nodes.Transpose(expr.matrix), expr.row, expr.column)
