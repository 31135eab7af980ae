"""The three arithmetics behind one interface, so that a formula is written once.

Entrywise work and indexing are NumPy's in all three. Products and solves go to BLAS or FLINT.
Each arithmetic holds complex entries too, and they mix freely with its real ones.
"""

import math
from abc import ABC, abstractmethod
from functools import reduce
from typing import Any

import numpy as np
from flint import acb, acb_mat, arb, arb_mat, ctx, fmpq, fmpq_mat

from numeric.arithmetic.arrays import Array, boxed
from numeric.arithmetic.complexes import (
    from_parts,
    from_real_columns,
    is_complex,
    parts,
    real_columns,
    real_form,
)
from numeric.arithmetic.inputs import to_rational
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
        if array.dtype != object:
            return array.astype(np.complex128 if is_complex(array) else np.float64)
        if is_complex(array):
            return from_parts(*(part.astype(np.float64) for part in parts(array)))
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

    def dot(self, *matrices: Array) -> Array:
        if not is_complex(*matrices):
            return super().dot(*matrices)
        forms = *map(real_form, matrices[:-1]), real_columns(matrices[-1])
        return from_real_columns(super().dot(*map(self.lift, forms)))

    def solve(self, A: Array, B: Array) -> Array:
        if not is_complex(A, B):
            return super().solve(A, B)
        return from_real_columns(super().solve(real_form(A), real_columns(B)))

    def lift(self, array: Array) -> Array:
        if is_complex(array):
            return from_parts(*map(self.lift, parts(array)))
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
        if is_complex(array):
            return from_parts(*map(self.lift, parts(array)))
        return boxed(map(arb, array.ravel().tolist()), array.shape)

    def to_flint(self, matrix: Array) -> Any:
        try:
            return super().to_flint(matrix)
        except TypeError:
            return acb_mat(*matrix.shape, self.lift(matrix).ravel().tolist())

    def solve(self, A: Array, B: Array) -> Array:
        """Plain elimination is several times faster than preconditioned, but may widen balls."""
        if not B.size:
            return B
        left, right = self.to_flint(A), self.to_flint(B)
        kind = arb if type(left) is type(right) is arb_mat else acb
        if kind is acb:
            left, right = acb_mat(left), acb_mat(right)
        X = from_flint(left.solve(right, nonstop=True, algorithm="lu"))
        error, size = max(map(kind.rad, X.flat)), max(map(kind.abs_lower, X.flat))
        if all(map(kind.is_finite, X.flat)) and error <= size * arb((1, -ctx.prec * 3 // 4)):
            return X
        try:
            return from_flint(left.solve(right, algorithm="precond"))
        except ZeroDivisionError:
            raise NeedsPrecision from None

    def sqrt(self, array: Array) -> Array:
        return boxed((entry.nonnegative_part().sqrt() for entry in array.flat), array.shape)

    def midpoints(self, array: Array) -> Array:
        if not all(ball.is_finite() for ball in array.flat):
            raise NeedsPrecision
        return boxed((ball.mid() for ball in array.flat), array.shape)


FLOAT = _Floats()
RATIONAL = _Rationals()
BALL = _Balls()


def from_flint(matrix: Any) -> Array:
    """The entries of a FLINT matrix of any kind, as a 2-D object array."""
    return boxed(matrix.entries(), (matrix.nrows(), matrix.ncols()))
