"""The exponential, and the principal logarithm and square root, exactly or in proved balls."""

import math
from collections.abc import Iterable
from itertools import count, islice
from typing import Any

import numpy as np
from flint import acb, acb_mat, acb_poly, arb, ctx, fmpq

from numeric.arithmetic import (
    BALL,
    RATIONAL,
    Array,
    Field,
    from_flint,
    working_precision,
)
from numeric.arithmetic.arrays import boxed
from numeric.arithmetic.complexes import from_real_form, is_complex, real_part
from numeric.arithmetic.fields import IRRATIONAL
from numeric.arithmetic.long import Long, suits
from numeric.errors import BranchCut, Defective, InvalidInput, Irrational, RankDeficient
from numeric.linalg.rigorous.conditioned import refined_solution
from numeric.linalg.rigorous.spectrum import Spectrum, written

_MOST_SQUARINGS = 30
# Each bit of an entry costs a squaring, and a bit of precision in all of them.
_LARGEST_EXPONENT = 1e100


def exponential(A: Array, field: Field) -> Array | Long:
    if field is RATIONAL:
        return _finite_series(RATIONAL.lift(A), (fmpq(1, math.factorial(k)) for k in count()))
    if not Long.around(A).largest() < _LARGEST_EXPONENT:
        raise InvalidInput(f"A has an entry beyond {_LARGEST_EXPONENT:g}, the limit for expm")
    # Arb keeps zeros exact, which one radius for the whole matrix would not.
    if suits(len(A)) and (A == 0).mean() < 0.25 and (found := _long_exponential(Long.around(A))):
        return found
    return from_flint(BALL.to_flint(BALL.lift(A)).exp())


def _long_exponential(A: Long) -> Long | None:
    """Scaling and squaring, with Paterson and Stockmeyer's evaluation of the Taylor series."""
    if not A.norm() < 2**_MOST_SQUARINGS:
        return None
    n, squarings = A.shape[0], max(math.frexp(float(A.norm()))[1] + 3, 0)
    A = A.times(Long.near(np.full(1, 2.0**-squarings)))
    norm, terms, term = A.norm(), 0, arb(1)
    while not term < arb((1, -ctx.prec)):
        terms += 1
        term = term * norm / terms
    width = math.isqrt(terms) + 1
    height = -(-terms // width)
    powers = [Long.near(np.eye(n)), A]
    while len(powers) <= width:
        powers.append(powers[-1].dot(A))
    weights = boxed((fmpq(1, math.factorial(k)) for k in count()), (height, width))
    blocks = Long.around(weights).dot(Long.stack(powers[:width]).reshape(width, n * n))
    total = blocks[height - 1].reshape(n, n)
    for k in reversed(range(height - 1)):
        total = total.dot(powers[width]) + blocks[k].reshape(n, n)
    total = total.widened(2 * term)  # the norm is under 1/2, so the terms left out sum to less
    for _ in range(squarings):
        total = total.dot(total)
    return total


def _finite_series(N: Array, coefficients: Iterable[fmpq]) -> Array:
    """By Lindemann's theorem, exp(N) and log(I + N) are rational only for a nilpotent N."""
    power, total = RATIONAL.eye(len(N)), RATIONAL.zeros(*N.shape)
    for coefficient in islice(coefficients, len(N) if N.trace() == 0 else 0):
        power, total = RATIONAL.dot(power, N), total + power * coefficient
        if not power.any():
            return np.asarray(total)
    raise Irrational(IRRATIONAL)


class Principal:
    """The square root of A, or its logarithm."""

    def __init__(self, A: Array, *, logarithm: bool) -> None:
        self._spectrum, self._logarithm = Spectrum(A), logarithm

    def value(self, field: Field) -> Array | Long:
        spectrum = self._spectrum
        if field is RATIONAL:
            return self._exactly()
        found = self._by_eigenvectors()
        found = self._by_interpolation() if found is None else found
        if spectrum.is_complex:
            return found
        return found.real_part() if isinstance(found, Long) else real_part(found)

    def _by_eigenvectors(self) -> Array | Long | None:
        if (pairs := self._spectrum.isolated()) is None:
            return None
        values, V = [acb(value) for value in pairs[0]], pairs[1]
        for value in values:
            self._require_off_the_cut(value)
        if any(value.imag.contains(0) and not value.real > 0 for value in values):
            return None  # only the exact polynomial can tell whether it is on the cut
        images = boxed((self._taylor(value, 0) for value in values), (len(values),))
        if not is_complex(pairs[0]):
            images = real_part(images)
        if isinstance(V, Long):
            if found := refined_solution(V.adjoint(), V.times(Long.around(images)).adjoint()):
                return found.adjoint()
            V = V.balls()
        return BALL.solve(V.T, (V * images).T).T

    def _by_interpolation(self) -> Array:
        """f(A) is p(A) for the polynomial that agrees with f on the roots of the minimal one."""
        nodes = self._nodes()
        differences = [self._taylor(node, 0) for node in nodes]
        coefficients = differences[:1]
        for order in range(1, len(nodes)):
            differences = [
                self._taylor(left, order) if left is right else (high - low) / (right - left)
                for left, right, low, high in zip(
                    nodes, nodes[order:], differences, differences[1:], strict=False
                )
            ]
            coefficients.append(differences[0])
        A = acb_mat(BALL.to_flint(BALL.lift(self._spectrum.A)))
        one, total = acb_mat(BALL.to_flint(BALL.eye(A.nrows()))), acb_mat(A.nrows(), A.nrows())
        for node, coefficient in zip(reversed(nodes), reversed(coefficients), strict=True):
            total = total * (A - one * node) + one * coefficient
        return from_flint(total)

    def _nodes(self) -> list[acb]:
        """The roots of the minimal polynomial. A repeated one is the same object each time."""
        nodes = []
        for root, multiplicity in self._spectrum.minimal.complex_roots():
            self._require_off_the_cut(root)
            if root.is_zero() and self._logarithm:
                raise RankDeficient("A is singular, so it has no logarithm")
            if root.is_zero() and multiplicity > 1:
                raise Defective("A's eigenvalue 0 is defective, so A has no principal square root")
            nodes += [root] * multiplicity
        return nodes

    def _require_off_the_cut(self, value: acb) -> None:
        if value.imag.is_zero() and value.real < 0:
            raise on_the_cut(value, logarithm=self._logarithm)

    def _taylor(self, z: acb, order: int) -> acb:
        """That coefficient of the function's series about z."""
        if self._logarithm:
            return -((-z) ** -order) / order if order else z.log()
        binomial = math.prod((fmpq(1, 2) - k) / (k + 1) for k in range(order))
        return z.sqrt() * binomial / z**order

    def _exactly(self) -> Array:
        spectrum = self._spectrum
        with working_precision(64):
            self._nodes()
        if self._logarithm:
            N = RATIONAL.lift(spectrum.A) - RATIONAL.eye(len(spectrum.A))
            return _finite_series(N, (fmpq(-((-1) ** k), k) if k else fmpq(0) for k in count()))
        root = self._rational_root()
        return from_real_form(root) if spectrum.is_complex else root

    def _rational_root(self) -> Array:
        """Scaled to integers, a rational root X is a zero of an integer polynomial q, whose roots
        are the square roots of the nodes. With q(x) = even(x^2) + x odd(x^2), X is -even / odd."""
        integers, scale = RATIONAL.to_flint(self._spectrum.real).numer_denom()
        A = from_flint(integers) * fmpq(scale)
        bits = len(A) * (max(entry.height_bits() for entry in A.flat) + len(A).bit_length())
        with working_precision(bits + 128):
            q = acb_poly.from_roots([node.sqrt() * scale for node in self._nodes()]).coeffs()
            coefficients = [c.unique_fmpz() for c in q]
        if any(c is None for c in coefficients):
            raise Irrational(IRRATIONAL)
        even, odd = (_polynomial_at(A, coefficients[k::2]) for k in (0, 1))
        X = RATIONAL.solve(odd, -even)
        if (RATIONAL.dot(X, X) != A).any():
            raise Irrational(IRRATIONAL)
        return np.asarray(X / scale)


def _polynomial_at(A: Array, coefficients: list[Any]) -> Array:
    total = RATIONAL.zeros(*A.shape)
    for coefficient in reversed(coefficients):
        total = RATIONAL.dot(total, A) + RATIONAL.eye(len(A)) * coefficient
    return total


def on_the_cut(value: Any, *, logarithm: bool) -> BranchCut:
    return BranchCut(
        f"A has the eigenvalue {written(value)} on the branch cut, the negative real axis, so it "
        f"has no principal {'logarithm' if logarithm else 'square root'}"
    )
