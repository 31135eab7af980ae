"""One interface to a matrix's rank and factors, whether its entries are floats or exact."""

import inspect
import warnings
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import cached_property

import numpy as np

from numeric.arithmetic import RATIONAL, Array, Digits, Field, exact, read_array
from numeric.arithmetic.inputs import holds_floats
from numeric.errors import InvalidInput, NearlySingularWarning
from numeric.linalg.floating.dependence import Dependence
from numeric.linalg.floating.triangle import Triangle
from numeric.linalg.orthogonal import complete, leading_signs, orthogonalise
from numeric.linalg.rigorous.eigen import Pencil
from numeric.linalg.rigorous.gram import Gram


class Matrix(ABC):
    def __init__(self, entries: Array) -> None:
        self.entries = entries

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


def read_matrix(value: object, digits: Digits) -> Matrix:
    """The argument `A`, with a warning if rounding may have raised its rank."""
    entries = read_array(value, "A", exact=digits is not None, ndim=2)
    if digits is None:
        return FloatMatrix(entries)
    matrix = ExactMatrix(entries)
    if float_rank(entries) < min(entries.shape):  # else the exact rank need not be found
        warn_if_nearly_singular(entries, matrix.rank, "A")
    return matrix


class FloatMatrix(Matrix):
    @cached_property
    def _dependence(self) -> Dependence:
        return Dependence(Triangle(self.entries))

    @property
    def rank(self) -> int:
        return self._dependence.rank

    def echelon(self, *, leftmost: bool = False) -> tuple[list[int], Array]:
        return self._dependence.echelon(leftmost=leftmost)

    def basis_qr(self, basis: list[int], field: Field, *, unit: bool = True) -> tuple[Array, Array]:
        return FloatMatrix(self.entries[:, basis]).qr(field)

    def qr(self, field: Field) -> tuple[Array, Array]:
        Q, R = np.linalg.qr(self.entries)
        signs = np.where(R.diagonal() < 0, -1.0, 1.0)
        Q *= signs
        return Q, np.triu(R * signs[:, None])

    def svd(self, field: Field) -> tuple[Array, Array, Array]:
        U, s, Vt = np.linalg.svd(self.entries, full_matrices=False)
        signs = leading_signs(Vt.T if len(U) >= Vt.shape[1] else U, field)
        return U * signs, s, Vt * signs[:, None]


class ExactMatrix(Matrix):
    @cached_property
    def _tall(self) -> bool:
        return bool(len(self.entries) >= self.entries.shape[1])

    @cached_property
    def gram(self) -> Gram:
        """The smaller of A^T A and A A^T."""
        return Gram(exact.gram(self.entries if self._tall else self.entries.T))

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
        R = field.dot(W.T, gram)
        R[np.tril_indices(len(R), -1)] = field.zeros(1)
        return field.dot(field.lift(F), W), R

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
            R[:, k:] = field.dot(Q.T, field.lift(self.entries[:, k:]))
        return Q, R

    @cached_property
    def _pencil(self) -> Pencil:
        return Pencil(lambda field: (-field.lift(self.gram.matrix), None))  # negated, so s falls

    def svd(self, field: Field) -> tuple[Array, Array, Array]:
        values, V = self._pencil.orthonormal(field)
        s, r = field.sqrt(-values), len(values) - list(values).count(0)
        tall = self.entries if self._tall else self.entries.T
        U = field.dot(field.lift(tall), V[:, :r] / s[:r])
        U = np.hstack([U, complete(U, len(s), field)])
        return (U, s, V.T) if self._tall else (V, s, U.T)


def squaring_cost(entries: Array) -> int:
    """About how many bits it costs to work from the Gram matrix. Only speed depends on this."""
    if entries.dtype == object or not entries.any():
        return 0
    s = np.linalg.svd(entries / np.abs(entries).max(), compute_uv=False)
    return int(2 * np.log2(s[0] / s[s > 1e-15 * s[0]][-1]))


def float_rank(entries: Array, groups: Array | None = None) -> int:
    """The rank in float64 if floats are among the entries and could decide it, else the most."""
    with suppress(InvalidInput):  # other entries are beyond float64's range
        if holds_floats(entries):
            return Dependence(Triangle(read_array(entries, "", exact=False), groups=groups)).rank
    return int(min(entries.shape))


def warn_if_nearly_singular(
    entries: Array, rank: int, name: str, groups: Array | None = None
) -> None:
    """Warn if `entries`, centred by `groups`, hold floats and have a lower rank in float64."""
    if (rounded := float_rank(entries, groups)) < rank:
        warnings.warn(
            f"{name} has rank {rank} with its floats taken exactly, but is within rounding of rank "
            f"{rounded}, so the answer may be decided by rounding errors. If the entries stand "
            "for decimals or fractions, pass them as strings or Fractions.",
            NearlySingularWarning,
            stacklevel=_frames_in_package() + 1,
        )


def _frames_in_package() -> int:
    frame, count = inspect.currentframe(), -1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("numeric."):
        frame, count = frame.f_back, count + 1
    return count
