"""Eigenpairs of a rational symmetric-definite pencil, exactly or in proved balls."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb

from numeric.arithmetic import BALL, RATIONAL, Array, Field, NeedsPrecision
from numeric.arithmetic import exact as exactly
from numeric.arithmetic.complexes import (
    adjoint,
    conjugate,
    from_real_columns,
    is_complex,
    real_form,
    real_part,
    squared_sizes,
)
from numeric.arithmetic.fields import IRRATIONAL
from numeric.errors import Irrational, NotPositiveDefinite
from numeric.linalg.orthogonal import complete, orthogonalise, with_positive_leads
from numeric.linalg.rigorous.eigen_proof import enclose_eigenpairs

# A prime, so that simple matrices do not tie with it.
_PIVOT_RATIO = 251


@dataclass(frozen=True)
class Eigenspace:
    """An eigenvalue with B-orthogonal eigenvectors, and their squared B-norms unless they are 1."""

    value: Any
    vectors: Array
    squares: Array | None = None


class Pencil:
    """A v = value B v, with B positive definite, or None for the identity.

    `build` gives A and B in a field. Balls cannot show that an eigenvalue is zero or repeated, so
    the rational matrices are asked for when one seems to be, and only then.

    If `paired`, they are the real forms of Hermitian matrices, and have each eigenvalue twice.
    """

    def __init__(
        self, build: Callable[[Field], tuple[Array, Array | None]], *, paired: bool = False
    ) -> None:
        self.build, self._copies = build, 1 + paired

    @staticmethod
    def of(A: Array, B: Array | None) -> "Pencil":
        """The pencil of two exact matrices."""
        if paired := is_complex(A) or (B is not None and is_complex(B)):
            A, B = real_form(A), None if B is None else real_form(B)
        return Pencil(
            lambda field: (field.lift(A), None if B is None else field.lift(B)), paired=paired
        )

    @cached_property
    def _exact(self) -> tuple[Array, Array | None]:
        return self.build(RATIONAL)

    @cached_property
    def nullity(self) -> int:
        return len(self._exact[0]) - exactly.rank(self._exact[0])

    @cached_property
    def polynomial(self) -> Any:
        """The characteristic polynomial."""
        A, B = self._exact
        return RATIONAL.to_flint(A if B is None else RATIONAL.solve(B, A)).charpoly()

    @cached_property
    def distinct(self) -> int:
        """How many different eigenvalues there are."""
        polynomial = self.polynomial
        return int(polynomial.degree() - polynomial.gcd(polynomial.derivative()).degree())

    def eigenspaces(self, field: Field, top: int | None = None) -> list[Eigenspace]:
        """By rising eigenvalue; with `top`, only those that hold that many of the largest."""
        spaces = self._rational_spaces(top) if field is RATIONAL else self._enclosed_spaces(top)
        return [self._canonical(space, field) for space in spaces]

    def _canonical(self, space: Eigenspace, field: Field) -> Eigenspace:
        count = space.vectors.shape[1] // self._copies
        V = space.vectors if self._copies == 1 else from_real_columns(space.vectors)
        if count == 1:
            return Eigenspace(
                space.value, V[:, :1], None if space.squares is None else space.squares[:1]
            )
        weighted = V if space.squares is None else V / space.squares
        projector = field.dot(V, adjoint(weighted)) / self._copies
        return Eigenspace(space.value, *canonical_basis(projector, count, field))

    def top_vectors(self, field: Field, count: int) -> Array:
        """Eigenvectors of the `count` largest eigenvalues, falling."""
        spaces = self.eigenspaces(field, top=count)
        return np.hstack([space.vectors for space in reversed(spaces)])[:, :count]

    def orthonormal(self, field: Field) -> tuple[Array, Array]:
        """Rising eigenvalues, and B-orthonormal eigenvectors with positive leading entries."""
        spaces = self.eigenspaces(field)
        blocks: list[Array | None] = []
        for space in spaces:
            try:
                blocks.append(unit_vectors(space, field))
            except Irrational:
                if self._exact[1] is not None or any(block is None for block in blocks):
                    raise
                blocks.append(None)
        # What is orthogonal to rational unit vectors has a rational basis, if not Gram-Schmidt's.
        n = len(spaces[0].vectors)
        known = np.hstack([field.zeros(n, 0), *(block for block in blocks if block is not None)])
        V = np.hstack([complete(known, n, field) if block is None else block for block in blocks])
        return eigenvalues(spaces), with_positive_leads(V, field)[0]

    def _rational_spaces(self, top: int | None) -> list[Eigenspace]:
        A, B = self._exact
        B = RATIONAL.eye(len(A)) if B is None else B
        roots = sorted(self.polynomial.roots(), reverse=True)
        spaces: list[Eigenspace] = []
        needed = len(A) if top is None else top
        for value, multiplicity in roots:
            if needed <= 0:
                break
            basis = exactly.null_space(A - B * value)
            W, squares = orthogonalise(RATIONAL.dot(basis.T, B, basis), RATIONAL)
            spaces.insert(0, Eigenspace(value, RATIONAL.dot(basis, W), squares))
            needed -= multiplicity
        if needed > 0 or self._roots_from(spaces[0].value) > len(eigenvalues(spaces)):
            raise Irrational(IRRATIONAL)
        return spaces

    def _roots_from(self, value: Any) -> int:
        """Eigenvalues at or above `value`. Descartes' rule is exact, since all roots are real."""
        shifted = self.polynomial(type(self.polynomial)([value, 1])).coeffs()
        signs = np.array([coefficient > 0 for coefficient in shifted if coefficient])
        return int(np.flatnonzero(shifted)[0] + (signs[1:] != signs[:-1]).sum())

    def _enclosed_spaces(self, top: int | None) -> list[Eigenspace]:
        A, B = self.build(BALL)
        W = None
        if B is not None:
            W = self._whitener(B)
            A = BALL.dot(W.T, A, W)
        values, V, clusters = enclose_eigenpairs(A)
        wanted = [c for c in clusters if top is None or c.stop > len(A) - top]
        for cluster in wanted:
            size = cluster.stop - cluster.start
            if self._is_zero(values[cluster]):
                values[cluster] = arb(0)
            elif size > self._copies and not self._all_told_apart(len(clusters)):
                raise NeedsPrecision
        V = V if W is None else BALL.dot(W, V)
        return [Eigenspace(values[cluster.start], V[:, cluster]) for cluster in wanted]

    def _is_zero(self, cluster: Array) -> bool:
        return any(value.contains(0) for value in cluster) and self.nullity == len(cluster)

    def _all_told_apart(self, clusters: int) -> bool:
        return self.distinct == clusters

    def _whitener(self, B: Array) -> Array:
        """W with W^T B W = I."""
        try:
            W, squares = orthogonalise(B, BALL)
        except NeedsPrecision:
            if not self.definite:
                raise NotPositiveDefinite from None
            raise
        return np.asarray(W / BALL.sqrt(squares))

    @cached_property
    def definite(self) -> bool:
        B = self._exact[1]
        return B is None or all(c > 0 for c in RATIONAL.to_flint(-B).charpoly().coeffs())


def eigenvalues(spaces: list[Eigenspace]) -> Array:
    """Each space's value, once for each of its vectors."""
    values = np.array([space.value for space in spaces], object)
    return np.repeat(values, [space.vectors.shape[1] for space in spaces])


def unit_vectors(space: Eigenspace, field: Field) -> Array:
    return space.vectors if space.squares is None else space.vectors / field.sqrt(space.squares)


def canonical_basis(projector: Array, count: int, field: Field) -> tuple[Array, Array]:
    """Orthogonal columns that depend on a space alone, and so are the same at every precision, and
    their squared lengths.

    They are Gram-Schmidt on the projections of the coordinate axes, leftmost first but passing over
    those that have little left: a pivoted Cholesky factorisation of the projector.
    """
    left = real_part(projector.diagonal()).copy()
    basis, squares = field.zeros(len(left), count), field.zeros(count)
    for k in range(count):
        sizes = field.midpoints(left)
        least = sizes.max() / _PIVOT_RATIO
        if field is BALL and not max(map(arb.rad, left)) * 2**20 < least:
            raise NeedsPrecision
        pivot = int((sizes >= least).argmax())
        weights = conjugate(basis[pivot, :k]) / squares[:k]
        taken = field.dot(basis[:, :k], weights[:, None])[:, 0]
        basis[:, k], squares[k] = projector[:, pivot] - taken, left[pivot]
        left = left - squared_sizes(basis[:, k]) / squares[k]
    return basis, squares
