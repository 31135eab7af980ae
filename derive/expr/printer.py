"""An expression as a book would set it, with just the brackets that keep its tree."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from derive.expr import nodes as n
from derive.expr import statements as s
from derive.expr.layout import (
    Box,
    Fenced,
    Grid,
    Joint,
    Mark,
    Name,
    Overlined,
    Quotient,
    Root,
    Row,
    Script,
    joined,
)
from derive.expr.nodes import Expr
from derive.expr.signatures import signature_of
from derive.expr.sizes import ONE, Size
from derive.expr.statements import Relation, Sign, Statement
from derive.expr.walk import substitute, walk


class _Binding(IntEnum):
    """How tightly a piece of text holds together."""

    SUM = 0  # a + b, and -a
    INFIX = 1  # a \otimes b
    OPEN = 2  # \sum_i a_i, which would swallow a factor written after it
    PRODUCT = 3
    FACTOR = 4  # can be juxtaposed, but not raised to a power
    BASE = 5  # can take a superscript, but no subscript
    ATOM = 6


class _Text(NamedTuple):
    box: Box
    binding: _Binding
    negated: Box | None = None  # what follows its minus sign


SIGNS = {sign: Joint(sign, plain, True) for sign, plain in zip(Sign, "=≠<≤>≥≺⪯≻⪰", strict=True)}
DOT = Joint(r"\cdot", "·")
_PLUS, _MINUS, _BESIDE = Joint("+", of_terms=True), Joint("-", of_terms=True), Joint()
_SPACE, _COMMA, _NEGATIVE, _TIMES = Mark(" "), Mark(", "), Mark("-"), Mark(r" \times ", "×")
_PARTIAL = Mark(r"\partial", "∂")
INFINITY, TO, _NABLA = Mark(r"\infty", "∞"), Mark(r" \to ", " → "), Mark(r"\nabla", "∇")
_NORMS = {"inf": INFINITY, "nuclear": Mark("*")}
_SETS = {
    n.Domain.SIZE: Mark(r"\mathbb{N}", "ℕ"),
    n.Domain.INDEX: Mark(r"\mathbb{Z}", "ℤ"),
    n.Domain.COMPLEX: Mark(r"\mathbb{C}", "ℂ"),
    n.Domain.EVENT: Mark(r"\{0, 1\}", "{0, 1}"),
}
_INDEX_NAME = re.compile(r"([^\\]|\\[a-zA-Z]+)('*|\^\*)")
_INDEX_SLOT = re.compile(r"(.*)\^\{([(\[])\\cdot([)\]])\}")
_GROUP = re.compile(r"\{[^{}]*\}")


def box_of(expr: Expr, sized: bool = False) -> Box:
    return _show(expr, sized).box


def as_factor(expr: Expr) -> Box:
    return _at_least(_Binding.FACTOR, expr)


def related(relation: Relation) -> Box:
    sized = not _has_shaped_symbol(relation)
    return Row(box_of(relation.left, sized), SIGNS[relation.sign], box_of(relation.right, sized))


def listed(exprs: Sequence[Expr]) -> Box:
    return joined(_COMMA, list(map(box_of, exprs)))


def space_of(symbol: Expr) -> Box:
    rows, columns = symbol.shape
    domain = symbol.domain if isinstance(symbol, n.Var | n.Member) else n.Domain.REAL
    entries = _SETS.get(domain) or Mark(r"\mathbb{R}", "ℝ")
    if columns is ONE:
        return entries if rows is ONE else Row(entries, Script("^", _size(rows)))
    sides = [Fenced(_size(size)) if len(size.terms) > 1 else _size(size) for size in symbol.shape]
    return Row(entries, Script("^", joined(_TIMES, sides)))


def _size(size: Size) -> Name:
    return Name(str(size))


def _show(expr: Expr, sized: bool = False) -> _Text:
    """`sized` says that no symbol nearby fixes the size of an `I` or a `\\mathbf{1}`."""
    key = "_shown_with_sizes" if sized else "_shown"
    known: _Text | None = expr.__dict__.get(key)
    if known is None:
        known = expr.__dict__[key] = _compose(expr, sized)
    return known


def _compose(expr: Expr, sized: bool) -> _Text:
    match expr:
        case n.Number(value):
            above, below = Name(str(abs(value.numerator))), Name(str(value.denominator))
            whole = value.denominator == 1
            box = above if whole else Quotient(above, below)
            if value < 0:
                return _negated(box)
            return _Text(box, _Binding.BASE if whole else _Binding.FACTOR)
        case n.Constant(name):
            return _name(r"\pi" if name == "pi" else "e")
        case n.Infinity():
            return _Text(INFINITY, _Binding.ATOM)
        case n.Var(name) | n.Apply(name, ()) | n.ImaginaryUnit(name):
            return _name(name)
        case n.Member():
            return _member(expr)
        case n.Identity(size):
            return _sized("I", _size(size)) if sized else _name("I")
        case n.Zero():
            return _Text(Name("0"), _Binding.BASE)
        case n.Ones((rows, columns)):
            if columns is ONE:
                return _sized(r"\mathbf{1}", _size(rows)) if sized else _name(r"\mathbf{1}")
            return _sized(r"\mathbf{1}", Row(_size(rows), _TIMES, _size(columns)))
        case n.Basis(position):
            return _subscripted(_name("e"), (position,))
        case n.Delta(left, right):
            return _subscripted(_name(r"\delta"), (left, right))
        case n.Add(terms):
            return _sum(terms, sized)
        case n.Neg(operand):
            return _negated(_at_least(_Binding.INFIX, operand, sized))
        case n.Mul(factors):
            return _product(factors, sized or not _has_shaped_symbol(expr, or_wide=True))
        case n.Div(numerator, denominator):
            quotient = Quotient(_show(numerator, sized).box, box_of(denominator))
            return _Text(quotient, _Binding.FACTOR)
        case n.Power(base, exponent):
            return _raised(base, _exponent(exponent), sized)
        case n.Conjugate(n.Transpose(operand)) | n.Transpose(n.Conjugate(operand)):
            return _raised(operand, Mark("H"), sized)
        case n.Conjugate(operand):
            return _Text(Overlined(_show(operand, sized).box), _Binding.ATOM)
        case n.MatrixExp(operand):
            return _Text(Row(Name("e"), Script("^", _enclosed(operand))), _Binding.FACTOR)
        case n.Call("sqrt", operand):
            return _Text(Root(box_of(operand)), _Binding.FACTOR)
        case n.Call("abs", operand) if operand.is_scalar:  # around a matrix, bars are a determinant
            return _Text(Fenced(box_of(operand), "|", "|"), _Binding.BASE)
        case n.Call("step", operand):
            return _indicator(operand)
        case n.Call() | n.Unary():
            return _operator(expr, sized)
        case n.Norm(operand, kind):
            bars: Box = Fenced(_enclosed(operand), r"\|", r"\|")
            if not (kind == "F" and ONE in operand.shape):
                bars = Row(bars, Script("_", _NORMS.get(kind) or Mark(kind)))
            return _Text(bars, _Binding.BASE)
        case n.Extreme(which, operands):
            return _applied(Mark("\\" + which, which), operands)
        case n.Hadamard(left, right):
            sides = [_at_least(_Binding.FACTOR, side, sized) for side in (left, right)]
            return _Text(joined(Joint(r"\odot", "⊙"), sides), _Binding.INFIX)
        case n.Kronecker(left, right):
            sides = [_at_least(_Binding.FACTOR, side, True) for side in (left, right)]
            return _Text(joined(Joint(r"\otimes", "⊗"), sides), _Binding.INFIX)
        case n.Entry():
            return _entry(expr)
        case n.Block(rows):
            grid = Grid([[_show(block, sized).box for block in row] for row in rows])
            return _Text(grid, _Binding.ATOM)
        case n.Stack(body, index, height):
            first, last = (substitute(body, {index: n.size_expr(end)}) for end in (ONE, height))
            grid = Grid([[box_of(first)], [Mark(r"\vdots", "⋮")], [box_of(last)]])
            return _Text(grid, _Binding.ATOM)
        case n.Series(body, index, lower, upper):
            sign = (r"\sum", "∑") if isinstance(expr, n.Sum) else (r"\prod", "∏")
            start = Script("_", Row(Name(index.name), Mark("="), box_of(lower)))
            head = Row(Mark(*sign, tall=True), start, Script("^", box_of(upper)))
            return _Text(Row(head, _SPACE, _at_least(_Binding.OPEN, body, sized)), _Binding.OPEN)
        case n.Integral():
            return _integral(expr)
        case n.Limit(body, index, target, side):
            end = _raised(target, Mark(side), False).box if side else box_of(target)
            head = Row(Mark(r"\lim", "lim"), Script("_", Row(box_of(index), TO, end)))
            return _Text(Row(head, _SPACE, _at_least(_Binding.OPEN, body, sized)), _Binding.OPEN)
        case n.Expectation():
            return _expectation(expr)
        case n.Slope():
            return _slope(expr)
        case n.Derivative():
            return _derivative(expr)
        case n.Apply(name, arguments):
            return _applied(Name(name), arguments)
    raise TypeError(f"not an expression: {expr!r}")


def _has_shaped_symbol(node: Expr | Statement, or_wide: bool = False) -> bool:
    """With `or_wide`, a node that is no scalar also passes, since its context gives its shape."""
    if or_wide and isinstance(node, Expr) and not node.is_scalar:
        return True
    symbols = (n.Var, n.Member, n.Apply)
    return any(isinstance(part, symbols) and not part.is_scalar for part in walk(node))


def _enclosed(expr: Expr) -> Box:
    """An operand whose shape nothing outside it constrains."""
    return _show(expr, not _has_shaped_symbol(expr)).box


def _bracketed(binding: _Binding, text: _Text) -> Box:
    return text.box if text.binding >= binding else Fenced(text.box)


def _at_least(binding: _Binding, expr: Expr, sized: bool = False) -> Box:
    return _bracketed(binding, _show(expr, sized))


def _negated(box: Box) -> _Text:
    return _Text(Row(_NEGATIVE, box), _Binding.SUM, box)


def _name(name: str) -> _Text:
    outer, groups = name, 1
    while groups:
        outer, groups = _GROUP.subn("", outer)
    if "^" in outer or "'" in outer:
        return _Text(Name(name), _Binding.FACTOR)
    return _Text(Name(name), _Binding.BASE if "_" in outer else _Binding.ATOM)


def _sized(name: str, size: Box) -> _Text:
    return _Text(Row(Name(name), Script("_", size)), _Binding.BASE)


def _subscripted(base: _Text, indices: Sequence[Expr]) -> _Text:
    parts = [box_of(each) for each in indices]
    script = joined(Mark(","), parts)
    if all(_INDEX_NAME.fullmatch(part.latex) for part in parts):
        # A control word would run into the letter after it.
        ends = [Mark(" " * part.latex.startswith("\\"), "") for part in parts]
        script = Row(*[box for pair in zip(parts, ends, strict=True) for box in pair][:-1])
    return _Text(Row(_bracketed(_Binding.ATOM, base), Script("_", script)), _Binding.BASE)


def _member(member: n.Member, *entry: Expr) -> _Text:
    """A dot in the name of a family, as in `x^{(\\cdot)}`, is where its first index stands."""
    indices = (*member.indices, *entry)
    if (slot := _INDEX_SLOT.fullmatch(member.name)) is None:
        return _subscripted(_name(member.name), indices)
    stem = _subscripted(_name(slot[1]), indices[1:]) if indices[1:] else _name(slot[1])
    place = Fenced(box_of(indices[0]), slot[2], slot[3])
    return _Text(Row(stem.box, Script("^", place)), _Binding.FACTOR)


def _entry(entry: n.Entry) -> _Text:
    matrix, one = entry.matrix, n.number(1)
    indices: tuple[Expr, ...] = (entry.row, entry.column)
    if matrix.shape.columns is ONE and entry.column == one:
        if isinstance(matrix, n.Member):
            return _member(matrix, entry.row)
        indices = (entry.row,)
    elif matrix.shape.rows is ONE and entry.row == one:
        indices = (entry.column,)
    return _subscripted(_show(matrix), indices)


def _sum(terms: Sequence[Expr], sized: bool) -> _Text:
    parts: list[Box] = []
    for term in terms:
        shown = _show(term, sized)
        if shown.negated:
            parts += (_MINUS, shown.negated) if parts else (shown.box,)
        else:
            parts += (*[_PLUS] * bool(parts), _bracketed(_Binding.INFIX, shown))
    return _Text(Row(*parts), _Binding.SUM)


def _product(factors: Sequence[Expr], sized: bool) -> _Text:
    shown = [_show(factor, sized) for factor in factors]
    ends_open = shown[-1].binding is _Binding.OPEN and not isinstance(factors[-1], n.Mul)
    parts = [_bracketed(_Binding.FACTOR, each) for each in shown]
    if ends_open:
        parts[-1] = shown[-1].box
    row = parts[:1]
    for before, part in zip(factors, parts[1:], strict=False):
        # Side by side, `2 3` reads as one number and `2 \frac{1}{2}` as a mixed fraction.
        mixed = isinstance(before, n.Number) and part.latex.startswith(r"\frac")
        row += (DOT if mixed or part.latex[0].isdigit() else _BESIDE, part)
    return _Text(Row(*row), _Binding.OPEN if ends_open else _Binding.PRODUCT)


def _exponent(exponent: Expr) -> Box:
    match exponent:
        case n.Number(value):
            return Name(str(value))
        case n.Div(n.Number() | n.Var() as above, n.Number() | n.Var() as below):
            return joined(Mark("/"), [_at_least(_Binding.BASE, side) for side in (above, below)])
        case n.Neg(n.Div() as fraction):
            return Row(_NEGATIVE, _exponent(fraction))
    box = box_of(exponent)
    return Fenced(box) if box.latex in ("T", "H") else box  # which would read as a transpose


def _raised(base: Expr, superscript: Box, sized: bool) -> _Text:
    box = Row(_at_least(_Binding.BASE, base, sized), Script("^", superscript))
    return _Text(box, _Binding.FACTOR)


def _applied(name: Box, arguments: Sequence[Expr]) -> _Text:
    inside = joined(_COMMA, [_enclosed(each) for each in arguments])
    return _Text(Row(name, Fenced(inside)), _Binding.FACTOR)


def _operator(expr: n.Call | n.Unary, sized: bool) -> _Text:
    signature = signature_of(expr)
    assert signature is not None
    name = Mark(signature.latex.lstrip("^"), signature.plain or signature.name)
    if signature.latex.startswith("^"):
        return _raised(expr.operand, name, sized)
    if name.plain == "log" and isinstance(expr.operand, n.Det):
        return _Text(Row(name, _SPACE, box_of(expr.operand)), _Binding.OPEN)
    return _applied(name, (expr.operand,))


def _derivative(derivative: n.Derivative) -> _Text:
    body, variable = derivative.body, derivative.variable
    by = box_of(variable)
    twice = isinstance(body, n.Derivative) and body.variable == variable and body.body.is_scalar
    if twice and isinstance(body, n.Derivative):
        body = body.body
    order = [Script("^", Name("2"))] * twice
    operator: Box = Row(_NABLA, Script("_", by), *order)
    if variable.is_scalar or not body.is_scalar:
        above, tight = Row(_PARTIAL, *order), Mark(" ", "")
        below = Row(_PARTIAL, tight, _raised(variable, Name("2"), False).box if twice else by)
        if isinstance(body, n.Var | n.Member | n.Entry):
            return _Text(Quotient(Row(above, tight, box_of(body)), below), _Binding.FACTOR)
        operator = Quotient(above, below)
    shown = _show(body)
    reaches = shown.binding is _Binding.OPEN and not isinstance(body, n.Mul)
    operand = shown.box if reaches else _bracketed(_Binding.FACTOR, shown)
    return _Text(Row(operator, _SPACE, operand), _Binding.OPEN)


def _indicator(operand: Expr) -> _Text:
    match operand:
        case n.Add((greater, n.Neg(less))):
            test = Relation(Sign.GT, greater, less)
        case n.Neg(less):
            test = Relation(Sign.LT, less, s.zero_like(less))
        case _:
            test = s.positive(operand)
    return _Text(Row(Mark(r"\mathbb{I}", "𝕀"), Fenced(related(test), "[", "]")), _Binding.FACTOR)


def _integral(integral: n.Integral) -> _Text:
    bounds = [Script("_", space_of(integral.index))]
    if integral.index.is_scalar:
        bounds = [Script("_", box_of(integral.lower)), Script("^", box_of(integral.upper))]
    head = Row(Mark(r"\int", "∫", tall=True), *bounds)
    measure = Mark(r" \, d", " d"), box_of(integral.index)
    return _Text(
        Row(head, _SPACE, _at_least(_Binding.OPEN, integral.body), *measure), _Binding.OPEN
    )


def _expectation(mean: n.Expectation) -> _Text:
    factors = mean.body.factors if isinstance(mean.body, n.Mul) else (mean.body,)
    given = [Mark(r" \mid ", " | "), listed(mean.given)] if mean.given else []
    if all(isinstance(f, n.Var | n.Member) and f.domain is n.Domain.EVENT for f in factors):
        events = joined(Mark(r" \cap ", " ∩ "), list(map(box_of, factors)))
        return _Text(Row(Name("P"), Fenced(Row(events, *given))), _Binding.FACTOR)
    inside = Fenced(Row(_enclosed(mean.body), *given), "[", "]")
    return _Text(Row(Mark(r"\mathbb{E}", "E"), inside), _Binding.BASE)


def _slope(slope: n.Slope) -> _Text:
    """Primes for a function of one scalar. Else an operator, with the argument's number."""
    function, arguments = _name(slope.call.name), slope.call.arguments
    if len(arguments) == 1 and arguments[0].is_scalar:
        order = len(slope.positions)
        primes = Mark("'" * order) if order <= 3 else Script("^", Fenced(Name(str(order))))
        return _applied(Row(_bracketed(_Binding.BASE, function), primes), arguments)
    parts = [function.box]
    for at, run in groupby(slope.positions):
        sign = (
            _PARTIAL if arguments[at].is_scalar else _NABLA if slope.call.is_scalar else Name("D")
        )
        place = [Script("_", Name(str(at + 1)))] if len(arguments) > 1 else []
        power = [Script("^", Name(str(times)))] if (times := len(list(run))) > 1 else []
        parts[:0] = sign, *place, *power, Mark(" ", "" if not place else " ")
    return _applied(Row(*parts), arguments)
