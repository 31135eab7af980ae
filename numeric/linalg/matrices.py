"""One interface to a matrix's rank and factors, whether its entries are floats or exact."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from numeric.arithmetic import FLOAT, RATIONAL, ROUNDED, Array, Digits, Field, exact, read_array
from numeric.arithmetic.arrays import ldexp
from numeric.arithmetic.complexes import (
    adjoint,
    from_real_columns,
    from_real_form,
    is_complex,
    real_form,
)
from numeric.arithmetic.roundoff import EPSILON, Roundoff, coarsest, paired, roundoff_of
from numeric.linalg.floating import factors
from numeric.linalg.floating.dependence import Dependence
from numeric.linalg.floating.fit import solve_wide
from numeric.linalg.floating.settling import settle
from numeric.linalg.floating.triangle import Triangle, lapack, scale_columns, solve_upper
from numeric.linalg.near_singularity import float_rank, warn_if_nearly_singular
from numeric.linalg.orthogonal import complete, orthogonalise, shortest
from numeric.linalg.rigorous.eigen import Pencil
from numeric.linalg.rigorous.gram import Gram


class Matrix(ABC):
    def __init__(self, entries: Array) -> None:
        self.entries = entries

    def trusted(self, digits: Digits) -> tuple["Matrix", Digits]:
        """What to use, and with which digits, for an answer that depends on the rank."""
        return self, digits

    @property
    @abstractmethod
    def rank(self) -> int: ...

    @abstractmethod
    def echelon(self, *, leftmost: bool = False) -> tuple[list[int], Array]:
        """Independent columns, and G with A = A[:, those] G."""

    @abstractmethod
    def basis_qr(self, basis: list[int], field: Field, *, unit: bool = True) -> tuple[Array, Array]:
        """Orthogonal columns Q that span the independent columns F, and the triangle Q^T F.

        Without `unit` the columns of Q may have any length, which keeps them rational.
        """

    @abstractmethod
    def qr(self, field: Field) -> tuple[Array, Array]: ...

    @abstractmethod
    def svd(self, field: Field) -> tuple[Array, Array, Array]: ...

    @abstractmethod
    def pinv(self, field: Field) -> Array: ...

    @abstractmethod
    def qu(self, field: Field) -> tuple[Array, Array]: ...


def read_entries(value: object, digits: Digits, name: str = "A") -> Array:
    return read_array(value, name, exact=digits is not None, ndim=2, complex_allowed=True)


def read_matrix(value: object, digits: Digits) -> Matrix:
    return matrix_of(read_entries(value, digits), roundoff_of(value), digits)


def matrix_of(entries: Array, roundoff: Roundoff, digits: Digits, *, warn: bool = True) -> Matrix:
    """The argument `A`, with a warning if rounding may have raised its rank."""
    if digits is None:
        return (ComplexFloatMatrix if is_complex(entries) else FloatMatrix)(entries, roundoff)
    matrix = ExactMatrix(entries)
    # If floats show the rank to be full, the exact one need not be found.
    if warn and float_rank(entries, roundoff) < min(entries.shape):
        warn_if_nearly_singular(entries, roundoff, matrix.rank, "A")
    return matrix


class FloatMatrix(Matrix):
    """Columns of extreme size are factored in the triangle's units, where nothing overflows."""

    def __init__(self, entries: Array, roundoff: Roundoff = EPSILON) -> None:
        self.entries, self._roundoff = entries, roundoff

    @cached_property
    def _triangle(self) -> Triangle:
        return Triangle(self.entries, roundoff=self._roundoff)

    @cached_property
    def _dependence(self) -> Dependence:
        return Dependence(self._triangle)

    def trusted(self, digits: Digits) -> tuple[Matrix, Digits]:
        settled = settle(self.entries, self._triangle, self._dependence)
        return (ExactMatrix(settled.entries), ROUNDED) if settled else (self, None)

    @property
    def rank(self) -> int:
        return self._dependence.rank

    def echelon(self, *, leftmost: bool = False) -> tuple[list[int], Array]:
        return self._dependence.echelon(leftmost=leftmost)

    def basis_qr(self, basis: list[int], field: Field, *, unit: bool = True) -> tuple[Array, Array]:
        return factors.qr(_columns(self.entries, basis))

    def qr(self, field: Field) -> tuple[Array, Array]:
        Q, R = factors.qr(self.entries)
        if np.isfinite(R).all() and np.isfinite(Q).all():
            return Q, R
        scaled, exponents = scale_columns(self.entries)
        Q, R = factors.qr(scaled)
        return Q, ldexp(R, exponents)

    def qu(self, field: Field) -> tuple[Array, Array]:
        basis, G = self._dependence.scaled_echelon(leftmost=True)
        Q, R = factors.qr(_columns(self._triangle.A, basis))
        return Q, np.ldexp(R @ G, self._triangle.exponents)

    def svd(self, field: Field) -> tuple[Array, Array, Array]:
        return factors.svd(self.entries)

    def pinv(self, field: Field) -> Array:
        m, n = self.entries.shape
        wide = m < n and coarsest(self._roundoff) == EPSILON
        if wide and (X := solve_wide(self.entries, np.eye(m))) is not None:
            return X
        basis, G = self.echelon()
        Q, R = factors.qr(_columns(self._triangle.A, basis))
        X, exponents = solve_upper(R, Q.T), self._triangle.exponents[basis, None]
        return shortest(G, np.ldexp(X, -exponents) if exponents.any() else X, field)


class ComplexFloatMatrix(FloatMatrix):
    """Its real form decides the rank. Least squares goes through the real form altogether."""

    @cached_property
    def _real(self) -> Matrix:
        return FloatMatrix(real_form(self.entries), paired(self._roundoff)).trusted(None)[0]

    def trusted(self, digits: Digits) -> tuple[Matrix, Digits]:
        return self, None

    @property
    def rank(self) -> int:
        return (self._real.rank + 1) // 2

    def echelon(self, *, leftmost: bool = False) -> tuple[list[int], Array]:
        pivots, G = self._real.echelon(leftmost=True)
        G, basis = FLOAT.lift(G), sorted({pivot // 2 for pivot in pivots})
        if len(pivots) == 2 * len(basis):
            return basis, from_real_form(G)
        # Rounding has parted a pair of pivots, so choose again among the rows that they span.
        rows = np.linalg.svd(from_real_columns(G.T).T.conj(), full_matrices=False)[2][: self.rank]
        basis = sorted((lapack().zgeqp3(rows)[1][: self.rank] - 1).tolist())
        return basis, np.linalg.solve(rows[:, basis], rows)

    def qu(self, field: Field) -> tuple[Array, Array]:
        basis, G = self.echelon()
        Q, R = factors.qr(self.entries[:, basis])
        return Q, R @ G


def _columns(A: Array, chosen: list[int]) -> Array:
    return A if len(chosen) == A.shape[1] else A[:, chosen]


class ExactMatrix(Matrix):
    @cached_property
    def _tall(self) -> bool:
        return bool(len(self.entries) >= self.entries.shape[1])

    @cached_property
    def gram(self) -> Gram:
        """The smaller of A^T A and A A^T."""
        return Gram(exact.gram(self.entries if self._tall else adjoint(self.entries)))

    @property
    def rank(self) -> int:
        return self.gram.rank

    def echelon(self, *, leftmost: bool = False) -> tuple[list[int], Array]:
        return self.gram.echelon if self._tall else self._wide_echelon

    @cached_property
    def _wide_echelon(self) -> tuple[list[int], Array]:
        return exact.echelon(RATIONAL.lift(self.entries))

    def basis_qr(self, basis: list[int], field: Field, *, unit: bool = True) -> tuple[Array, Array]:
        F = self.entries[:, basis]
        if not basis:
            return field.lift(F), field.zeros(0, 0)
        gram = field.lift(self.gram.matrix[np.ix_(basis, basis)] if self._tall else exact.gram(F))
        W, squares = orthogonalise(gram, field)
        if unit:
            W = W / field.sqrt(squares)
        R = field.dot(adjoint(W), gram)
        R[np.tril_indices(len(R), -1)] = field.zeros(1)
        return field.dot(field.lift(F), W), R

    def qu(self, field: Field) -> tuple[Array, Array]:
        basis, G = self.echelon(leftmost=True)
        Q, R = self.basis_qr(basis, field)
        return Q, R if len(G) == G.shape[1] else field.dot(R, field.lift(G))

    def pinv(self, field: Field) -> Array:
        entries = field.lift(self.entries)
        m, n = entries.shape
        if m == n == self.rank:
            return field.solve(entries, field.eye(n))
        inverse = self.gram.pseudo_solve(field.eye(min(m, n)), field)
        return field.dot(inverse, entries.T) if self._tall else field.dot(entries.T, inverse)

    @cached_property
    def _leading_columns(self) -> "ExactMatrix":
        return self if self._tall else ExactMatrix(self.entries[:, : len(self.entries)])

    def qr(self, field: Field) -> tuple[Array, Array]:
        (m, n), k = self.entries.shape, min(self.entries.shape)
        basis, G = self._leading_columns.echelon()
        spanning, triangle = self._leading_columns.basis_qr(basis, field)
        # A dependent column has no direction of its own, so its place takes any that is left.
        Q, R = field.zeros(m, k), field.zeros(k, n)
        Q[:, basis] = spanning
        Q[:, np.setdiff1d(np.arange(k), basis)] = complete(spanning, k, field)
        R[basis, :k] = triangle if len(basis) == k else field.dot(triangle, field.lift(G))
        if n > k:
            R[:, k:] = field.dot(adjoint(Q), field.lift(self.entries[:, k:]))
        return Q, R

    @cached_property
    def _pencil(self) -> Pencil:
        return Pencil.of(-self.gram.matrix, None)  # negated, so s falls

    def svd(self, field: Field) -> tuple[Array, Array, Array]:
        values, V = self._pencil.orthonormal(field)
        s, r = field.sqrt(-values), len(values) - list(values).count(0)
        tall = self.entries if self._tall else adjoint(self.entries)
        U = field.dot(field.lift(tall), V[:, :r] / s[:r])
        U = np.hstack([U, complete(U, len(s), field)])
        return (U, s, adjoint(V)) if self._tall else (V, s, adjoint(U))


def squaring_cost(entries: Array) -> int:
    """About how many bits it costs to work from the Gram matrix. Only speed depends on this."""
    if entries.dtype == object or not entries.any():
        return 0
    s = np.linalg.svd(entries / np.abs(entries).max(), compute_uv=False)
    return int(2 * np.log2(s[0] / s[s > 1e-15 * s[0]][-1]))
