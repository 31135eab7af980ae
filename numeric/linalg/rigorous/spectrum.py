"""Eigenvalues and eigenvectors of any square matrix, exactly or in proved balls."""

from functools import cached_property, reduce
from typing import Any

import numpy as np
from flint import acb, acb_mat, arb

from numeric.arithmetic import BALL, RATIONAL, Array, Field, NeedsPrecision, exact, from_flint
from numeric.arithmetic.arrays import boxed
from numeric.arithmetic.complexes import (
    adjoint,
    from_parts,
    is_complex,
    real_form,
    real_part,
    split,
    squared_sizes,
)
from numeric.arithmetic.fields import IRRATIONAL
from numeric.arithmetic.long import Long, suits
from numeric.errors import Defective, Irrational
from numeric.linalg.orthogonal import leading_entries, with_positive_leads
from numeric.linalg.rigorous.eigen import canonical_basis
from numeric.linalg.rigorous.separated import separated_eigenpairs


class Spectrum:
    """Balls can isolate only distinct eigenvalues. Repeated ones come from exact polynomials."""

    def __init__(self, A: Array) -> None:
        self.A, self.is_complex = A, is_complex(A)
        self.is_exact = type(A.flat[0]) not in (arb, acb)

    @cached_property
    def real(self) -> Array:
        """A in rationals, or its real form, which has the conjugate eigenvalues too."""
        if not self.is_exact:
            raise NeedsPrecision
        return RATIONAL.lift(real_form(self.A) if self.is_complex else self.A)

    @cached_property
    def minimal(self) -> Any:
        """The minimal polynomial of `real`."""
        return RATIONAL.to_flint(self.real).minpoly()

    def require_diagonalisable(self) -> None:
        for factor, multiplicity in self.minimal.factor_squarefree()[1]:
            if multiplicity > 1:
                also = " or its conjugate" * self.is_complex
                raise Defective(
                    f"A is defective: its eigenvalue {written(factor.complex_roots()[0][0])}{also} "
                    "has fewer independent eigenvectors than its multiplicity"
                )

    def eigenpairs(self, field: Field) -> list[Array | Long]:
        """In order. Vectors have length 1 and positive leading entries; exact ones lead with 1."""
        if field is RATIONAL:
            values, V = self._by_polynomial(field)
            return [values, V / leading_entries(V, field)]
        found, vectors = self.isolated() or self._by_polynomial(field)
        order, found = _ordered(found)
        if not isinstance(vectors, Long):
            lengths = BALL.sqrt(squared_sizes(vectors).sum(axis=0))
            vectors = with_positive_leads(vectors / lengths, BALL)[0]
        return [found, vectors[:, order]]

    def isolated(self) -> tuple[Array, Array | Long] | None:
        """Balls around distinct eigenvalues and their vectors, real where they all are.

        For a real A, a real eigenvalue has an imaginary part of exactly zero.
        """
        if suits(len(self.A)) and (
            found := separated_eigenpairs(Long.around(self.A), None, hermitian=False)
        ):
            return found.values, found.vectors
        if self.is_exact and not exact.has_distinct_eigenvalues(self.A):
            return None
        try:
            listed, vectors = acb_mat(BALL.to_flint(BALL.lift(self.A))).eig(right=True)
        except ValueError:
            raise NeedsPrecision from None
        values, V = boxed(listed, (len(listed),)), from_flint(vectors)
        if self.is_complex:
            return values, V
        for k, value in enumerate(listed):
            if value.imag.contains(0):
                if sum(value.conjugate().overlaps(other) for other in listed) > 1:
                    raise NeedsPrecision
                values[k] = acb(value.real)
        if all(value.imag.is_zero() for value in values):
            return real_part(values), real_part(V / leading_entries(V, BALL))
        return values, V

    @cached_property
    def _characteristic(self) -> Any:
        return RATIONAL.to_flint(self.real).charpoly()

    def _by_polynomial(self, field: Field) -> tuple[Array, Array]:
        self.require_diagonalisable()
        if field is BALL:
            roots = self._characteristic.complex_roots()
            if not self.is_complex and all(root.imag.is_zero() for root, _ in roots):
                roots = [(root.real, count) for root, count in roots]
        else:
            roots = sorted(self._characteristic.roots())
            if sum(count for _, count in roots) < len(self.real):
                raise Irrational(IRRATIONAL.replace("irrational", "irrational or complex"))
        values, blocks = [], []
        for root, count in roots:
            basis = self._eigenspace(root, count, field)
            values += [root] * basis.shape[1]
            blocks.append(basis)
        return boxed(values, (len(values),)), np.hstack(blocks)

    def _eigenspace(self, root: Any, count: int, field: Field) -> Array:
        """A basis that is the same at every precision. `count` is the multiplicity in `real`."""
        shifted = field.lift(self.real) - field.eye(len(self.real)) * root
        Z = exact.null_space(shifted) if field is RATIONAL else _null_space(shifted, count)
        if count == 1 and not self.is_complex:
            return Z
        weights = field.solve(field.dot(adjoint(Z), Z), adjoint(Z))
        if not self.is_complex:
            return canonical_basis(field.dot(Z, weights), count, field)[0]
        # x + iy, for a vector (x, y) of the real form, is a vector of A or else zero.
        i = from_parts(field.zeros(1), field.eye(1)[0])
        projector = field.dot(Z[::2] + Z[1::2] * i, weights[:, ::2] - weights[:, 1::2] * i) / 2
        trace = split(projector.trace())[0]
        if (dimension := trace.p if field is RATIONAL else trace.unique_fmpz()) is None:
            raise NeedsPrecision
        return canonical_basis(projector, int(dimension), field)[0]


def _null_space(M: Array, nullity: int) -> Array:
    """If M has that nullity and M + U V^T is invertible, (M + U V^T)^-1 U spans its null space."""
    U, V = map(BALL.lift, np.random.default_rng(0).standard_normal((2, len(M), nullity)))
    scale = max(entry.abs_upper() for entry in M.flat)
    return BALL.solve(M + BALL.dot(U, V.T) * (scale if scale > 0 else 1), U)


def _ordered(values: Array) -> tuple[list[int], Array]:
    """By real part, then imaginary. Real parts whose balls overlap count as tied, and share one."""
    real, imag = (BALL.lift(np.array([split(v)[k] for v in values], object)) for k in (0, 1))
    runs: list[list[int]] = []
    for k in np.argsort(BALL.midpoints(real), kind="stable").tolist():
        if runs and any(real[k].overlaps(real[other]) for other in runs[-1]):
            runs[-1].append(k)
        else:
            runs.append([k])
    heights, order, found = BALL.midpoints(imag), [], []
    for run in runs:
        shared: arb = reduce(arb.union, real[run])
        for k in sorted(run, key=heights.__getitem__):
            order.append(k)
            found.append(acb(shared, imag[k]) if is_complex(values) else values[k])
    return order, boxed(found, values.shape)


def written(value: Any) -> str:
    """An eigenvalue, for a message."""
    real, imag = (float(part) for part in split(value))
    return f"{real + 0:.6g}" + (f"{imag:+.6g}j" if imag else "")
