"""Letters with structure (unit vectors, blocks, Kronecker products), how they meet, and traces."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from derive.algebra.functions import require_square
from derive.algebra.integers import at_least, delta, is_integer, is_within, of_size, within
from derive.algebra.poly import (
    CACHE,
    Atom,
    Poly,
    Unsupported,
    Word,
    add,
    closed,
    constant,
    identity,
    junction,
    of_parts,
    of_term,
    zero,
)
from derive.algebra.registry import operator
from derive.expr import signatures
from derive.expr.sizes import ONE, SCALAR, Shape, ShapeError, Size

STRUCTURED = frozenset({"basis", "ones", "window", "family", "sum", "kronecker", "vec"})


@lru_cache(CACHE)
def basis(position: Poly, size: Size) -> Poly:
    """The unit vector, which is zero if the position is out of range."""
    if not is_integer(position):
        raise Unsupported("an index is not known to be an integer")
    if size is ONE:
        return delta(position - 1)
    if at_least(-position, 0) or at_least(position - of_size(size), 1):
        return zero(Shape(size, ONE))
    return Atom("basis", Shape(size, ONE), (position,)).poly


def entry(matrix: Poly, row: Poly, column: Poly) -> Poly:
    return basis(row, matrix.shape.rows).T * matrix * basis(column, matrix.shape.columns)


@lru_cache(CACHE)
def ones(size: Size) -> Poly:
    return constant(1) if size is ONE else Atom("ones", Shape(size, ONE)).poly


@lru_cache(CACHE)
def window(offset: Size, width: Size, size: Size) -> Poly:
    """The `width` columns of the identity that follow the first `offset`, which must all exist."""
    if width is size:
        return identity(size)
    if width is ONE:
        return basis(of_size(offset + 1), size)
    return Atom("window", Shape(size, width), data=(offset, width, size)).poly


def windows(widths: Sequence[Size]) -> list[Poly]:
    offsets = [Size.of(0)]
    for width in widths:
        offsets.append(offsets[-1] + width)
    return [window(offsets[k], width, offsets[-1]) for k, width in enumerate(widths)]


def blocks(grid: Sequence[Sequence[Poly]]) -> Poly:
    heights, widths = [row[0].shape.rows for row in grid], [b.shape.columns for b in grid[0]]
    if [[block.shape for block in row] for row in grid] != [
        [Shape(height, width) for width in widths] for height in heights
    ]:
        raise ShapeError("the blocks do not form a grid")
    lefts, rights = windows(heights), windows(widths)
    placed = [
        left * block * right.T
        for left, row in zip(lefts, grid, strict=True)
        for right, block in zip(rights, row, strict=True)
    ]
    return add(placed[0].shape, placed)


def parts(letter: Atom) -> tuple[Poly, ...]:
    """The arguments of a letter that commutes with transposition, as they stand in it."""
    return tuple(arg.T for arg in letter.args) if letter.flipped else letter.args


def kronecker(left: Poly, right: Poly) -> Poly:
    shape = Shape(left.shape.rows * right.shape.rows, left.shape.columns * right.shape.columns)
    return add(
        shape,
        (
            of_term(m, (), a)
            * of_term(n, (), b)
            * _kronecker(of_parts(left.shape, (), u), of_parts(right.shape, (), v), shape)
            for a, m, u in left
            for b, n, v in right
        ),
    )


def _kronecker(left: Poly, right: Poly, shape: Shape) -> Poly:
    if left.is_scalar or right.is_scalar or (left.shape.columns is ONE is right.shape.rows):
        return left * right
    if left.shape.rows is ONE is right.shape.columns:
        return right * left
    if not (left.atoms or right.atoms):
        return identity(shape.rows)
    if left.atom and left.atom.kind == "kronecker":
        first, second = parts(left.atom)
        return kronecker(first, kronecker(second, right))
    keys, flipped = (left.key, right.key), (left.T.key, right.T.key)
    if flipped < keys:
        return Atom("kronecker", shape.transposed, (left.T, right.T)).T.poly
    return Atom("kronecker", shape, (left, right), symmetric=keys == flipped).poly


@operator(signatures.Vec, "vec", is_continuous=True)
def vec(matrix: Poly) -> Poly:
    rows, columns = matrix.shape
    if ONE in matrix.shape:
        return matrix if columns is ONE else matrix.T

    def of_word(word: Word) -> Poly:
        if cut := junction(word):
            return kronecker(of_term((), word[cut:]).T, of_term((), word[:cut]))
        return Atom("vec", Shape(rows * columns, ONE), (of_parts(matrix.shape, (), word),)).poly

    return add(Shape(rows * columns, ONE), (of_term(m, (), c) * of_word(w) for c, m, w in matrix))


def trace(matrix: Poly) -> Poly:
    if require_square(matrix).is_scalar:
        return matrix
    size = of_size(matrix.shape.rows)
    return add(SCALAR, (of_term(m, (), c) * (_trace(w) if w else size) for c, m, w in matrix))


@lru_cache(CACHE)
def _trace(word: Word) -> Poly:
    if cut := junction(word):
        return of_term((), word[cut:]) * of_term((), word[:cut])
    if len(word) > 1 and (met := contact(word[-1], word[0])) is not None:
        return trace(met * of_term((), word[1:-1]))
    if len(word) == 1 and word[0].kind == "kronecker" and word[0].args[0].shape.is_square:
        return trace(word[0].args[0]) * trace(word[0].args[1])
    return closed(word).poly


def contact(left: Atom, right: Atom) -> Poly | None:
    """The product of two neighbouring letters, if it is simpler than the pair."""
    if left.kind not in STRUCTURED or right.kind not in STRUCTURED:
        return None
    met = _contact(left, right)
    if met is None and (mirrored := _contact(right.T, left.T)) is not None:
        return mirrored.T
    return met


def _contact(left: Atom, right: Atom) -> Poly | None:
    from derive.algebra import sums  # sums are built on these letters

    size = of_size(right.shape.rows)
    match left.kind, right.kind:
        case "ones", "ones":
            return size
        case "ones", "basis":
            return within(right.args[0], size)
        case "basis", "basis":
            i, j = sorted((left.args[0], right.args[0]), key=lambda each: each.key)
            return delta(i - j) * within(j if is_within(j, size) else i, size)
        case "window", "ones" if left.flipped:
            return ones(left.shape.rows)
        case "window", "basis":
            return _window_on_basis(left, right.args[0])
        case "window", "window" if not right.flipped:
            return _window_on_window(left, right)
        case "family", "basis" if not left.flipped:
            return within(right.args[0], size) * sums.member(left, right.args[0])
        case "sum", "basis" | "ones":
            return sums.applied(left, right)
        case "kronecker", "kronecker":
            (a, b), (c, d) = parts(left), parts(right)
            if a.shape.columns is c.shape.rows and b.shape.columns is d.shape.rows:
                return kronecker(a * c, b * d)
        case "kronecker", "vec":
            (a, b), (c,) = parts(left), right.args
            if c.shape == (b.shape.columns, a.shape.columns):
                return vec(b * c * a.T)
        case "vec", "vec" if left.args[0].shape == right.args[0].shape:
            return trace(left.args[0].T * right.args[0])
    return None


def _window_on_basis(letter: Atom, position: Poly) -> Poly | None:
    offset, width, size = letter.data
    if not letter.flipped:
        inside = is_within(position, of_size(width))
        return basis(position + of_size(offset), size) if inside else None
    position -= of_size(offset)
    shifted = basis(position, width)
    return shifted if not shifted or is_within(position, of_size(width)) else None


def _window_on_window(left: Atom, right: Atom) -> Poly | None:
    def ordered(smaller: Size, larger: Size) -> bool:
        return at_least(of_size(larger - smaller), 0)

    (start, width, size), (other, breadth, _) = left.data, right.data
    if not left.flipped:
        return window(start + other, breadth, size)
    if ordered(start + width, other) or ordered(other + breadth, start):
        return zero(Shape(width, breadth))
    if ordered(start, other) and ordered(other + breadth, start + width):
        return window(other - start, breadth, width)
    return None
