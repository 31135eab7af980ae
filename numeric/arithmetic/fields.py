"""The three arithmetics behind one interface, so that a formula is written once.

Entrywise work and indexing are NumPy's in all three. Products and solves go to BLAS or FLINT.
"""

import math
from abc import ABC, abstractmethod
from functools import reduce
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from numeric.arithmetic.inputs import Array, boxed, to_rational
from numeric.arithmetic.precision import NeedsPrecision
from numeric.errors import Irrational, RankDeficient

IRRATIONAL = 'the answer is irrational, so digits="exact" cannot hold it; pass a number of digits'


class Field(ABC):
    """Arithmetic on arrays. Only `lift` takes another field's entries."""

    @abstractmethod
    def lift(self, array: Array) -> Array:
        """The array's values as this field's numbers, in a new array."""

    @abstractmethod
    def dot(self, *matrices: Array) -> Array:
        """The product of 2-D arrays, taken from the right."""

    @abstractmethod
    def solve(self, A: Array, B: Array) -> Array:
        """X with A X = B, for an invertible A and a 2-D B."""

    @abstractmethod
    def sqrt(self, array: Array) -> Array:
        """Square roots of entries that are known not to be negative."""

    def view(self, array: Array) -> Array:
        """Like `lift`, for reading only: a large float64 array is not copied."""
        return array if self is FLOAT else self.lift(array)

    def zeros(self, *shape: int) -> Array:
        return np.repeat(self.lift(np.zeros(1)), math.prod(shape)).reshape(shape)

    def eye(self, rows: int, columns: int | None = None) -> Array:
        identity = self.zeros(rows, rows if columns is None else columns)
        np.fill_diagonal(identity, self.lift(np.ones(1)))
        return identity

    def midpoints(self, array: Array) -> Array:
        """Entries that can be ordered: a ball is replaced by its centre."""
        return array


class _Floats(Field):
    def lift(self, array: Array) -> Array:
        return array.astype(np.float64)

    def dot(self, *matrices: Array) -> Array:
        return reduce(lambda right, left: left @ right, reversed(matrices))

    def solve(self, A: Array, B: Array) -> Array:
        try:
            return np.linalg.solve(A, B)
        except np.linalg.LinAlgError:
            raise RankDeficient("the system is singular in float64; pass digits=") from None

    def sqrt(self, array: Array) -> Array:
        return np.asarray(np.sqrt(array))


class _FlintField(Field):
    matrix_type: Any

    def to_flint(self, matrix: Array) -> Any:
        """A 2-D array of this field's entries as a FLINT matrix."""
        return self.matrix_type(*matrix.shape, matrix.ravel().tolist())

    def dot(self, *matrices: Array) -> Array:
        factors = map(self.to_flint, reversed(matrices))
        return from_flint(reduce(lambda right, left: left * right, factors))

    def solve(self, A: Array, B: Array) -> Array:
        return from_flint(self.to_flint(A).solve(self.to_flint(B))) if B.size else B


class _Rationals(_FlintField):
    matrix_type = fmpq_mat

    def lift(self, array: Array) -> Array:
        entries = array.ravel().tolist()
        if array.dtype == np.float64:
            return boxed((fmpq(*entry.as_integer_ratio()) for entry in entries), array.shape)
        return boxed((e if type(e) is fmpq else to_rational(e) for e in entries), array.shape)

    def sqrt(self, array: Array) -> Array:
        roots = boxed((fmpq(e.p.isqrt(), e.q.isqrt()) for e in array.flat), array.shape)
        if (roots * roots != array).any():
            raise Irrational(IRRATIONAL)
        return roots


class _Balls(_FlintField):
    """Every result encloses the truth. Use inside `working_precision`, as `certify` does."""

    matrix_type = arb_mat

    def lift(self, array: Array) -> Array:
        return boxed(map(arb, array.ravel().tolist()), array.shape)

    def solve(self, A: Array, B: Array) -> Array:
        """Plain elimination is several times faster than preconditioned, but may widen balls."""
        if not B.size:
            return B
        left, right = self.to_flint(A), self.to_flint(B)
        X = from_flint(left.solve(right, nonstop=True, algorithm="lu"))
        error, size = max(map(arb.rad, X.flat)), max(map(arb.abs_lower, X.flat))
        if all(map(arb.is_finite, X.flat)) and error <= size * arb((1, -ctx.prec * 3 // 4)):
            return X
        try:
            return from_flint(left.solve(right, algorithm="precond"))
        except ZeroDivisionError:
            raise NeedsPrecision from None

    def sqrt(self, array: Array) -> Array:
        return boxed((entry.nonnegative_part().sqrt() for entry in array.flat), array.shape)

    def midpoints(self, array: Array) -> Array:
        if not all(map(arb.is_finite, array.flat)):
            raise NeedsPrecision
        return boxed(map(arb.mid, array.flat), array.shape)


FLOAT = _Floats()
RATIONAL = _Rationals()
BALL = _Balls()


def from_flint(matrix: Any) -> Array:
    """The entries of a FLINT matrix of any kind, as a 2-D object array."""
    return boxed(matrix.entries(), (matrix.nrows(), matrix.ncols()))
