"""Class scatter, and the directions in which the between-class part most exceeds the within.

Both kinds of scatter work in the range of the total scatter S_t = S_w + S_b.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import fmpq

from numeric.arithmetic import FLOAT, RATIONAL, Array, Field, exact
from numeric.arithmetic.exact import null_vectors
from numeric.arithmetic.memory import remembered
from numeric.linalg.floating.dependence import Dependence
from numeric.linalg.floating.triangle import Triangle, column_squares, solve_upper
from numeric.linalg.orthogonal import orthogonalise, shortest
from numeric.linalg.rigorous.eigen import Pencil, eigenvalues
from numeric.linalg.rigorous.gram import Gram


@dataclass(frozen=True)
class Discriminants:
    """Eigenvectors of S_b v = ratio S_w v by falling ratio, of any length.

    Those with no within-class scatter come first and have no entry in `ratios`. For them `squares`
    is v^T S_t v, and for the rest v^T S_w v.
    """

    vectors: Array
    ratios: Array
    squares: Array


class FloatScatter:
    """Holds square roots of the scatters, since the scatters have half their digits."""

    def __init__(self, triangle: Triangle) -> None:
        self.counts, self._exponents = triangle.counts, triangle.exponents
        shifts = triangle.shifts - triangle.shifts[0] + triangle.offsets
        centre = self.counts @ shifts / len(triangle.A)
        self._centre, self._deviations = triangle.shifts[0] + centre, shifts - centre
        self._within, self._between = triangle.R, np.sqrt(self.counts)[:, None] * self._deviations
        self._basis, self._G = Dependence(triangle, self._between).echelon()
        self._dependence = within = Dependence(triangle, columns=self._basis)
        self.rank = len(self._basis)
        # S_b adds at most classes - 1 to the rank, whatever rounding says.
        within.rank = max(within.rank, self.rank - len(self.counts) + 1) if self.rank else 0
        self.infinite = self.rank - within.rank

    def centre(self, field: Field) -> Array:
        return np.asarray(np.ldexp(self._centre, self._exponents))

    def deviations(self, field: Field) -> Array:
        """Each class's mean less the centre."""
        return np.asarray(np.ldexp(self._deviations, self._exponents))

    def within(self, field: Field) -> Array:
        root = np.ldexp(self._within, self._exponents)
        return np.asarray(root.T @ root)

    def between(self, field: Field) -> Array:
        root = np.ldexp(self._between, self._exponents)
        return np.asarray(root.T @ root)

    def scales(self, field: Field) -> Array:
        """The square roots of S_t's diagonal."""
        squares = column_squares(self._within) + column_squares(self._between)
        return np.asarray(np.ldexp(np.sqrt(squares), self._exponents))

    def roots(self) -> tuple[Array, Array]:
        """Square roots of S_b and S_w, both divided by one power of two."""
        exponents = self._exponents - self._exponents.max()
        return np.ldexp(self._between, exponents), np.ldexp(self._within, exponents)

    def basic_scatters(self) -> tuple[Array, Array]:
        """Rational S_b and S_w of the basic features, with exactly the ranks found in float64.

        No feature moves by more than its own rounding errors.
        """
        units = fmpq(2) ** self._exponents[self._basis].astype(object)
        pivots, G = self._dependence.scaled_echelon()
        G, root = RATIONAL.lift(G) * units, self._within[:, self._basis][:, pivots]
        gram = exact.gram(root) if pivots else RATIONAL.zeros(0, 0)
        means = RATIONAL.lift(self._deviations[:, self._basis]) * units
        sizes = RATIONAL.lift(self.counts)[:, None]
        deviations = means - (means * sizes).sum(axis=0) / sizes.sum()
        return RATIONAL.dot(deviations.T, deviations * sizes), RATIONAL.dot(G.T, gram, G)

    def span(self) -> Array:
        """Columns that span the range of S_t."""
        return self._G.T

    def discriminants(self, field: Field, count: int) -> Discriminants:
        vectors, ratios, _ = self._all_discriminants
        return Discriminants(
            vectors[:, :count], ratios[: max(count - self.infinite, 0)], np.ones(count)
        )

    @property
    def still_directions(self) -> tuple[Array, Array]:
        """S_t-orthogonal directions with no within-class scatter, and each one's v^T S_t v."""
        return self._all_discriminants[0][:, : self.infinite], np.ones(self.infinite)

    @property
    def still_errors(self) -> Array:
        """How far rounding may have moved a class's mean along each of them."""
        return self._all_discriminants[2]

    @cached_property
    def _all_discriminants(self) -> tuple[Array, Array, Array]:
        dependence = self._dependence
        norms, within = dependence.norms, dependence.equilibrated
        between = self._between[:, self._basis] / norms
        # Unlike singular vectors, the echelon form's null vectors keep rounding errors out of the
        # small features, where in the caller's units they would outweigh the rest.
        pivots, G = dependence.scaled_echelon()
        still = null_vectors(pivots, G * norms[pivots, None] / norms, FLOAT)
        if not len(pivots) == len(within) == len(self._exponents):
            within = np.asarray(np.linalg.qr(within[:, pivots], mode="r"))
        moving = np.zeros((self.rank, len(pivots)))
        moving[pivots] = solve_upper(within, np.eye(len(pivots)))
        spread, errors = between @ moving, np.zeros(0)
        if self.infinite:
            U, s, Vt = np.linalg.svd(between @ still, full_matrices=False)
            still = still @ Vt.T / s
            leverage = (1 + np.linalg.norm(spread)) / np.sqrt(self.counts.min())
            errors = 4 * dependence.noise * leverage * np.sqrt(column_squares(still))
            moving = moving - still @ (U.T @ spread)  # orthogonal to them under S_t
        _, s, Vt = np.linalg.svd(between @ moving, full_matrices=False)
        vectors = np.hstack([still, moving @ Vt.T]) / norms[:, None]
        vectors = np.ldexp(vectors, -self._exponents[self._basis, None])
        return shortest(self._G, vectors, FLOAT), s**2, errors


class ExactScatter:
    def __init__(self, X: Array, codes: Array) -> None:
        (m, n), self.counts = X.shape, np.bincount(codes)
        products = exact.gram(X, (codes[:, None] == np.arange(len(self.counts))).astype(np.int64))
        sums, sizes = products[n:, :n], RATIONAL.lift(self.counts)[:, None]
        self._centre = sums.sum(axis=0) / m
        self._deviations = sums / sizes - self._centre
        self._within = products[:n, :n] - RATIONAL.dot(sums.T, sums / sizes)
        self.within_rank = exact.rank(self._within)
        self._basis, self._G = list(range(n)), RATIONAL.eye(n)
        if self.within_rank < n:
            self._basis, self._G = Gram(self._within + self.between(RATIONAL)).echelon
        self.rank = len(self._basis)
        self.infinite = self.rank - self.within_rank

    def centre(self, field: Field) -> Array:
        return field.lift(self._centre)

    def deviations(self, field: Field) -> Array:
        return field.lift(self._deviations)

    def within(self, field: Field) -> Array:
        return field.lift(self._within)

    def between(self, field: Field) -> Array:
        deviations = self.deviations(field)
        return field.dot(deviations.T, deviations * field.lift(self.counts)[:, None])

    def scales(self, field: Field) -> Array:
        return field.sqrt((self.within(field) + self.between(field)).diagonal())

    def basic_scatters(self, field: Field = RATIONAL) -> tuple[Array, Array]:
        basic = np.ix_(self._basis, self._basis)
        return self.between(field)[basic], self.within(field)[basic]

    def span(self) -> Array:
        return self._G.T

    def discriminants(self, field: Field, count: int) -> Discriminants:
        """Solves S_b v = share S_t v, whose right side is definite; ratio = share / (1 - share)."""
        spaces = self._pencil.eigenspaces(field, top=count)[::-1]
        shares, one = eigenvalues(spaces)[:count], field.lift(np.ones(1))
        vectors = np.hstack([space.vectors for space in spaces])[:, :count]
        squares = np.concatenate([one if s.squares is None else s.squares for s in spaces])[:count]
        if self._few_classes:
            vectors, squares = field.dot(self._solved_contrasts(field), vectors), squares * shares
        finite = shares[self.infinite :]
        squares[self.infinite :] *= 1 - finite
        return Discriminants(
            shortest(field.lift(self._G), vectors, field), finite / (1 - finite), squares
        )

    @cached_property
    def still_directions(self) -> tuple[Array, Array]:
        """The same as for floats. They are rational, so ties along them are found exactly."""
        between, within = self.basic_scatters()
        null = exact.null_space(within)
        W, squares = orthogonalise(RATIONAL.dot(null.T, between, null), RATIONAL)
        return shortest(self._G, RATIONAL.dot(null, W), RATIONAL), squares

    @cached_property
    def _contrasts(self) -> Array:
        """D: each class's mean less the last one's, as columns."""
        return np.asarray((self._deviations[:-1] - self._deviations[-1])[:, self._basis].T)

    @cached_property
    def _few_classes(self) -> bool:
        return exact.rank(self._contrasts) == len(self.counts) - 1

    @cached_property
    def _pencil(self) -> Pencil:
        return Pencil(self._class_pencil if self._few_classes else self._feature_pencil)

    def _feature_pencil(self, field: Field) -> tuple[Array, Array]:
        between, within = self.basic_scatters(field)
        return between, between + within

    def _class_pencil(self, field: Field) -> tuple[Array, Array]:
        """With S_b = D W D^T and v = S_t^-1 D c, the problem is D^T S_t^-1 D c = share W^-1 c."""
        reciprocals = 1 / field.lift(self.counts)
        inverse_weights = field.eye(len(reciprocals) - 1) * reciprocals[:-1] + reciprocals[-1]
        solved = self._solved_contrasts(field)
        return field.dot(field.lift(self._contrasts).T, solved), inverse_weights

    @remembered
    def _solved_contrasts(self, field: Field) -> Array:
        return field.solve(self._feature_pencil(field)[1], field.lift(self._contrasts))
