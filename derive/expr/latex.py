"""LaTeX for a formula: as a book would set it, with just the brackets that keep its tree."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from derive.expr import nodes as n
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE
from derive.expr.statements import ForAll, Pattern, Relation, Statement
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
    latex: str
    binding: _Binding


_OPERATORS: dict[type[Expr], str] = {
    n.Trace: r"\operatorname{tr}",
    n.Det: r"\det",
    n.Rank: r"\operatorname{rank}",
    n.Diag: r"\operatorname{diag}",
    n.Diagonal: r"\operatorname{diag}",
    n.Vec: r"\operatorname{vec}",
}
_SUPERSCRIPTS: dict[type[Expr], str] = {n.Transpose: r"\top", n.Inverse: "-1", n.PseudoInverse: "+"}
_NORMS = {"F": "_F", "1": "_1", "2": "_2", "inf": r"_\infty", "nuclear": "_*"}
_PATTERNS = {"diagonal": "diagonal", "upper": "upper triangular", "lower": "lower triangular"}
_TALL = re.compile(r"\\(frac|sum|prod|begin)(?![a-zA-Z])")
_ONE_TOKEN = re.compile(r"[^\\]|\\[a-zA-Z]+")
_INDEX_NAME = re.compile(r"([^\\]|\\[a-zA-Z]+)('*|\^\*)")
_GROUP = re.compile(r"\{[^{}]*\}")


def latex(node: Expr | Statement) -> str:
    """LaTeX that needs only amsmath and amssymb."""
    match node:
        case Expr():
            return _show(node).latex
        case Relation(sign, left, right):
            sized = not _has_shaped_symbol(node)
            return f"{_show(left, sized).latex} {sign} {_show(right, sized).latex}"
        case Pattern(matrix, kind):
            return rf"{latex(matrix)} \text{{ is {_PATTERNS[kind]}}}"
        case ForAll(body, index, Expr() as lower, Expr() as upper):
            span = rf"{latex(lower)}, \dots, {latex(upper)}"
            return rf"{latex(body)} \text{{ for }} {index.name} = {span}"
        case ForAll(body, index):
            return rf"{latex(body)} \text{{ for all }} {index.name}"
    raise TypeError(f"not a formula: {node!r}")


def space(symbol: Expr) -> str:
    """The set that a symbol belongs to, as a declaration names it."""
    rows, columns = symbol.shape
    if isinstance(symbol, n.Var | n.Member) and symbol.domain is not n.Domain.REAL:
        return r"\mathbb{N}" if symbol.domain is n.Domain.SIZE else r"\mathbb{Z}"
    if columns is ONE:
        return r"\mathbb{R}" + ("" if rows is ONE else _script("^", str(rows)))
    sides = (f"({size})" if len(size.terms) > 1 else str(size) for size in symbol.shape)
    return r"\mathbb{R}" + _script("^", r" \times ".join(sides))


def _show(expr: Expr, sized: bool = False) -> _Text:
    """`sized` says that no symbol nearby fixes the size of an `I` or a `\\mathbf{1}`."""
    match expr:
        case n.Number(value):
            size = abs(value)
            whole = size.denominator == 1
            text = str(size) if whole else rf"\frac{{{size.numerator}}}{{{size.denominator}}}"
            if value < 0:
                return _Text("-" + text, _Binding.SUM)
            return _Text(text, _Binding.BASE if whole else _Binding.FACTOR)
        case n.Constant(name):
            return _Text(r"\pi" if name == "pi" else "e", _Binding.ATOM)
        case n.Var(name) | n.Apply(name, ()):
            return _name(name)
        case n.Member(name, indices):
            return _subscripted(_name(name), indices)
        case n.Identity(size):
            return _name("I" + _script("_", str(size)) if sized else "I")
        case n.Zero():
            return _Text("0", _Binding.BASE)
        case n.Ones((rows, columns)):
            if columns is ONE:
                return _name(r"\mathbf{1}" + (_script("_", str(rows)) if sized else ""))
            return _name(rf"\mathbf{{1}}_{{{rows} \times {columns}}}")
        case n.Basis(position):
            return _subscripted(_name("e"), (position,))
        case n.Delta(left, right):
            return _subscripted(_name(r"\delta"), (left, right))
        case n.Add(terms):
            return _sum(terms, sized)
        case n.Neg(operand):
            return _Text("-" + _at_least(_Binding.INFIX, operand, sized), _Binding.SUM)
        case n.Mul(factors):
            return _product(factors, sized or not _has_shaped_symbol(expr, or_wide=True))
        case n.Div(numerator, denominator):
            above = _show(numerator, sized).latex
            return _Text(rf"\frac{{{above}}}{{{latex(denominator)}}}", _Binding.FACTOR)
        case n.Power(base, exponent):
            return _raised(base, _exponent(exponent), sized)
        case n.Transpose(operand) | n.Inverse(operand) | n.PseudoInverse(operand):
            return _raised(operand, _SUPERSCRIPTS[type(expr)], sized)
        case n.Unary(operand):
            return _applied(_OPERATORS[type(expr)], (operand,))
        case n.Norm(operand, kind):
            euclidean = kind == "F" and ONE in operand.shape
            bars = _fenced(_enclosed(operand), r"\|", r"\|")
            return _Text(bars + ("" if euclidean else _NORMS[kind]), _Binding.BASE)
        case n.Call():
            return _call(expr)
        case n.Extreme(which, operands):
            return _applied("\\" + which, operands)
        case n.Hadamard(left, right):
            sides = (_at_least(_Binding.FACTOR, side, sized) for side in (left, right))
            return _Text(r" \odot ".join(sides), _Binding.INFIX)
        case n.Kronecker(left, right):
            sides = (_at_least(_Binding.FACTOR, side, True) for side in (left, right))
            return _Text(r" \otimes ".join(sides), _Binding.INFIX)
        case n.Entry():
            return _entry(expr)
        case n.Block(rows):
            return _grid([_show(block, sized).latex for block in row] for row in rows)
        case n.Stack(body, index, height):
            first, last = (substitute(body, {index: n.size_expr(end)}) for end in (ONE, height))
            return _grid([[latex(first)], [r"\vdots"], [latex(last)]])
        case n.Series(body, index, lower, upper):
            sign = r"\sum" if isinstance(expr, n.Sum) else r"\prod"
            bounds = f"_{{{index.name}={latex(lower)}}}{_script('^', latex(upper))}"
            return _Text(f"{sign}{bounds} {_at_least(_Binding.OPEN, body, sized)}", _Binding.OPEN)
        case n.Derivative():
            return _derivative(expr)
        case n.Apply(name, arguments):
            return _applied(name, arguments)
    raise TypeError(f"not an expression: {expr!r}")


def _has_shaped_symbol(node: Expr | Statement, or_wide: bool = False) -> bool:
    """With `or_wide`, a node that is no scalar also passes, since its context gives its shape."""
    if or_wide and isinstance(node, Expr) and not node.is_scalar:
        return True
    symbols = (n.Var, n.Member, n.Apply)
    return any(isinstance(part, symbols) and not part.is_scalar for part in walk(node))


def _enclosed(expr: Expr) -> str:
    """An operand whose shape nothing outside it constrains."""
    return _show(expr, not _has_shaped_symbol(expr)).latex


def _fenced(text: str, opening: str = "(", closing: str = ")") -> str:
    if _TALL.search(text) or (opening == closing and "|" in text):
        return rf"\left{opening} {text} \right{closing}"
    return opening + text + closing


def _bracketed(binding: _Binding, text: _Text) -> str:
    return text.latex if text.binding >= binding else _fenced(text.latex)


def _at_least(binding: _Binding, expr: Expr, sized: bool = False) -> str:
    return _bracketed(binding, _show(expr, sized))


def _script(mark: str, text: str) -> str:
    return mark + (text if _ONE_TOKEN.fullmatch(text) else f"{{{text}}}")


def _name(name: str) -> _Text:
    outer, groups = name, 1
    while groups:
        outer, groups = _GROUP.subn("", outer)
    if "^" in outer or "'" in outer:
        return _Text(name, _Binding.FACTOR)
    return _Text(name, _Binding.BASE if "_" in outer else _Binding.ATOM)


def _subscripted(base: _Text, indices: Sequence[Expr]) -> _Text:
    parts = [latex(each) for each in indices]
    if all(_INDEX_NAME.fullmatch(part) for part in parts):
        joined = "".join(part + " " if part.startswith("\\") else part for part in parts).strip()
    else:
        joined = ",".join(parts)
    return _Text(_bracketed(_Binding.ATOM, base) + _script("_", joined), _Binding.BASE)


def _entry(entry: n.Entry) -> _Text:
    matrix, one = entry.matrix, n.number(1)
    indices: tuple[Expr, ...] = (entry.row, entry.column)
    if matrix.shape.columns is ONE and entry.column == one:
        if isinstance(matrix, n.Member):
            return _subscripted(_name(matrix.name), (*matrix.indices, entry.row))
        indices = (entry.row,)
    elif matrix.shape.rows is ONE and entry.row == one:
        indices = (entry.column,)
    return _subscripted(_show(matrix), indices)


def _sum(terms: Sequence[Expr], sized: bool) -> _Text:
    text = ""
    for term in terms:
        shown = _show(term, sized)
        if shown.binding is _Binding.SUM and not isinstance(term, n.Add):
            text += " - " + shown.latex[1:] if text else shown.latex
        else:
            text += (" + " if text else "") + _bracketed(_Binding.INFIX, shown)
    return _Text(text, _Binding.SUM)


def _product(factors: Sequence[Expr], sized: bool) -> _Text:
    shown = [_show(factor, sized) for factor in factors]
    ends_open = shown[-1].binding is _Binding.OPEN and not isinstance(factors[-1], n.Mul)
    parts = [_bracketed(_Binding.FACTOR, each) for each in shown]
    if ends_open:
        parts[-1] = shown[-1].latex
    text = parts[0]
    for before, part in zip(factors, parts[1:], strict=False):
        # Side by side, `2 3` reads as one number and `2 \frac{1}{2}` as a mixed fraction.
        clash = part[0].isdigit() or (isinstance(before, n.Number) and part.startswith(r"\frac"))
        text += (r" \cdot " if clash else " ") + part
    return _Text(text, _Binding.OPEN if ends_open else _Binding.PRODUCT)


def _exponent(exponent: Expr) -> str:
    match exponent:
        case n.Number(value):
            return str(value)
        case n.Div(n.Number() | n.Var() as above, n.Number() | n.Var() as below):
            return f"{_at_least(_Binding.BASE, above)}/{_at_least(_Binding.BASE, below)}"
        case n.Neg(n.Div() as fraction):
            return "-" + _exponent(fraction)
    text = latex(exponent)
    return f"({text})" if text == "T" else text  # a bare T would read as a transpose


def _raised(base: Expr, superscript: str, sized: bool) -> _Text:
    text = _at_least(_Binding.BASE, base, sized) + _script("^", superscript)
    return _Text(text, _Binding.FACTOR)


def _applied(name: str, arguments: Sequence[Expr]) -> _Text:
    return _Text(name + _fenced(", ".join(map(_enclosed, arguments))), _Binding.FACTOR)


def _call(call: n.Call) -> _Text:
    match call.function, call.operand:
        case "sqrt", operand:
            return _Text(rf"\sqrt{{{latex(operand)}}}", _Binding.FACTOR)
        case "abs", operand if operand.is_scalar:  # bars around a matrix are its determinant
            return _Text(_fenced(latex(operand), "|", "|"), _Binding.BASE)
        case "abs" | "sign", operand:
            return _applied(rf"\operatorname{{{call.function}}}", (operand,))
        case "log", n.Det() as determinant:
            return _Text(rf"\log {latex(determinant)}", _Binding.OPEN)
    return _applied("\\" + call.function, (call.operand,))


def _grid(rows: Iterable[Iterable[str]]) -> _Text:
    body = r" \\ ".join(" & ".join(row) for row in rows)
    return _Text(rf"\begin{{bmatrix}} {body} \end{{bmatrix}}", _Binding.ATOM)


def _derivative(derivative: n.Derivative) -> _Text:
    body, variable = derivative.body, derivative.variable
    by = latex(variable)
    twice = isinstance(body, n.Derivative) and body.variable == variable and body.body.is_scalar
    if twice and isinstance(body, n.Derivative):
        body = body.body
    if body.is_scalar and not variable.is_scalar:
        operator = r"\nabla" + _script("_", by) + ("^2" if twice else "")
    else:
        above = r"\partial^2" if twice else r"\partial"
        below = r"\partial " + (_raised(variable, "2", False).latex if twice else by)
        if isinstance(body, n.Var | n.Member | n.Entry):
            return _Text(rf"\frac{{{above} {latex(body)}}}{{{below}}}", _Binding.FACTOR)
        operator = rf"\frac{{{above}}}{{{below}}}"
    shown = _show(body)
    reaches = shown.binding is _Binding.OPEN and not isinstance(body, n.Mul)
    operand = shown.latex if reaches else _bracketed(_Binding.FACTOR, shown)
    return _Text(f"{operator} {operand}", _Binding.OPEN)
