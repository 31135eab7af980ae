"""Functions of scalars and of matrices, each extended to have a value everywhere."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from itertools import permutations

from flint import fmpq, fmpz

from derive.algebra.integers import at_least, constant_term, is_integer, of_size
from derive.algebra.poly import (
    CACHE,
    UNIT,
    Atom,
    Exponent,
    Known,
    Monomial,
    Poly,
    Rational,
    Unsupported,
    add,
    constant,
    content,
    evident_sign,
    exponent,
    identity,
    monomial_of,
    monomial_sign,
    of_term,
    product,
    zero,
)
from derive.algebra.registry import operator
from derive.expr import signatures
from derive.expr.sizes import ONE, SCALAR, ShapeError

MAX_FACTORED_BITS = 64
MAX_ANGLES = 6  # sines and cosines of sums with more parts than this are left whole
PI = Atom("pi", sign=Known.POSITIVE)


def require_square(matrix: Poly) -> Poly:
    if not matrix.shape.is_square:
        raise ShapeError(f"a square matrix is needed, not {matrix.shape}")
    return matrix


def require_scalar(*polys: Poly) -> None:
    for poly in polys:
        if not poly.is_scalar:
            raise ShapeError(f"a scalar is needed, not {poly.shape}")


def _power_of(atom: Atom, count: Exponent) -> Poly:
    carry, monomial = monomial_of([(atom, count)])
    return of_term(monomial, (), carry)


def _primes(number: Rational) -> list[tuple[int, int]]:
    """The factors of its absolute value; a large number counts as a prime."""
    return [
        (int(prime), sign * count)
        for part, sign in ((abs(number.numerator), 1), (number.denominator, -1))
        for prime, count in (
            fmpz(part).factor() if part.bit_length() <= MAX_FACTORED_BITS else [(part, 1)]
        )
    ]


def oriented(matrix: Poly, build: Callable[[Poly, bool], Atom]) -> Poly:
    """The letter for a function that commutes with transposition. `build` is told whether the
    argument is symmetric."""
    other = matrix.T
    if matrix.key <= other.key:
        return build(matrix, matrix == other).poly
    return build(other, False).T.poly


@lru_cache(CACHE)
def inverse(matrix: Poly) -> Poly:
    """The pseudoinverse, which for a scalar is its reciprocal or 0."""
    if not matrix:
        return zero(matrix.shape.transposed)
    number, common, primitive = content(matrix)
    factor = product(_atom_power(atom, -count) for atom, count in common).scaled(1 / number)
    if not primitive.atoms:
        return factor * primitive
    if primitive.is_scalar:
        return factor * _reciprocal(primitive).poly
    letter = primitive.atom
    if letter and letter.kind == "inverse":
        return factor * (letter.args[0].T if letter.flipped else letter.args[0])
    sign, _, other = content(primitive.T)
    shape = primitive.shape
    if other.key < primitive.key:
        return factor * Atom("inverse", shape, (other,)).T.poly.scaled(sign)
    symmetric = primitive == primitive.T
    return factor * Atom("inverse", shape.transposed, (primitive,), symmetric=symmetric).poly


def _reciprocal(scalar: Poly) -> Atom:
    return Atom("inverse", args=(scalar,), sign=min(evident_sign(scalar), Known.NONNEGATIVE))


def _atom_power(atom: Atom, count: Exponent) -> Poly:
    """The exponent is an integer unless the atom is nonnegative."""
    if count > 0 or atom.sign == Known.POSITIVE:
        return _power_of(atom, count)
    if atom.kind == "inverse":
        return raised(atom.args[0], -count)
    return _power_of(_reciprocal(atom.poly), -count)


def raised(base: Poly, count: Exponent) -> Poly:
    """An integer power, or any other rational power of a scalar's absolute value."""
    if count.denominator != 1:
        return magnitude(base, count)
    return (require_square(base) if count >= 0 else inverse(require_square(base))) ** abs(
        int(count)
    )


@lru_cache(CACHE)
def magnitude(scalar: Poly, count: Exponent = 1) -> Poly:
    """The absolute value to a rational power that is not zero; 0 at 0."""
    require_scalar(scalar)
    if not count:
        raise Unsupported("the power of a magnitude cannot be zero")
    if not scalar:
        return scalar

    def of_factor(factor: Poly, k: Exponent) -> Poly:
        atom = factor.atom
        if atom and atom.kind == "inverse" and (k.denominator != 1 or not atom.sign):
            return magnitude(atom.args[0], -k)
        if atom and atom.sign:
            return _atom_power(atom, k)
        if k % 2 == 0 or (k.denominator == 1 and evident_sign(factor)):
            return raised(factor, k)
        return _atom_power(Atom("abs", args=(factor,), sign=Known.NONNEGATIVE), k)

    number, common, primitive = content(scalar)
    factors = [
        _power_of(Atom("surd", data=(prime,), sign=Known.POSITIVE), k * count)
        for prime, k in _primes(number)
    ]
    factors += [of_factor(atom.poly, exponent(k * count)) for atom, k in common]
    return product([*factors, of_factor(primitive, count)] if primitive.atoms else factors)


def exp(scalar: Poly) -> Poly:
    def of_monomial(monomial: Monomial, count: Exponent) -> Poly:
        argument = of_term(monomial)
        atom = argument.atom
        if atom and atom.kind == "log" and evident_sign(atom.args[0]) == Known.POSITIVE:
            return magnitude(atom.args[0], count)
        return _power_of(Atom("exp", args=(argument,), sign=Known.POSITIVE), count)

    require_scalar(scalar)
    return product(of_monomial(monomial, exponent(c)) for c, monomial, _ in scalar)


def log(scalar: Poly) -> Poly:
    """The logarithm of the absolute value; 0 at 0."""
    require_scalar(scalar)
    if not scalar:
        return scalar
    if len(scalar) == 1 and monomial_sign(next(iter(scalar))[1]) == Known.POSITIVE:
        return expanded_log(scalar)
    return Atom("log", args=(scalar if content(scalar)[0] > 0 else -scalar,)).poly


def expanded_log(scalar: Poly) -> Poly:
    """A sum over the factors, which equals `log(scalar)` where the scalar is not zero."""
    from derive.algebra.sums import total  # sums are built on these functions

    def of_factor(factor: Poly) -> Poly:
        atom = factor.atom
        match atom and atom.kind:
            case "exp" if atom:
                return atom.args[0]
            case "surd" if atom:
                return expanded_log(constant(atom.data[0]))
            case "abs" if atom:
                return expanded_log(atom.args[0])
            case "inverse" if atom:
                return -expanded_log(atom.args[0])
            case "power" if atom:
                return atom.args[1] * expanded_log(atom.args[0])
            case "product" if atom:
                return total(atom.bound, expanded_log(atom.args[0]))
        return Atom("log", args=(factor,)).poly

    require_scalar(scalar)
    if not scalar:
        return scalar
    number, common, primitive = content(scalar)
    factors: list[tuple[Poly, Exponent]] = [(constant(prime), k) for prime, k in _primes(number)]
    factors += [(atom.poly, k) for atom, k in common]
    factors += [(primitive, 1)] if primitive.atoms else []
    return add(SCALAR, (of_factor(factor) * constant(k) for factor, k in factors))


@lru_cache(CACHE)
def power(base: Poly, count: Poly) -> Poly:
    """`raised`, with any scalar as the exponent of a scalar and any integer as that of a matrix."""
    require_scalar(count)
    if not (require_square(base).is_scalar or is_integer(count)):
        raise Unsupported("the exponent of a matrix is not known to be an integer")
    if count.value is not None:
        return raised(base, exponent(count.value))
    if base.is_scalar and evident_sign(base) == Known.POSITIVE:
        return exp(count * expanded_log(base))
    if is_integer(count):
        extra = constant_term(count)
        if extra > 0 and at_least(count - extra, 0):
            return base**extra * power(base, count - extra)
        if base.is_scalar and at_least(-count, 1):
            return inverse(power(base, -count))
        parts = [(int(c), of_term(monomial)) for c, monomial, _ in count]
        if base.is_scalar and base and all(k > 0 and at_least(each, 0) for k, each in parts):
            return product(_natural_power(base, each) ** k for k, each in parts)
        if base.is_scalar and base and at_least(count, 0):
            times = abs(content(count)[0])
            return _natural_power(base, count.scaled(1 / times)) ** int(times)
    if base == identity(base.shape.rows):
        return base
    if base.is_scalar and base and not is_integer(count):
        number, common, _ = content(base)
        scale = of_term(tuple(f for f in common if f[0].sign == Known.POSITIVE), (), abs(number))
        if scale.value != 1:
            return power(scale, count) * power(base * inverse(scale), count)
        if base.atom and base.atom.kind == "inverse":
            return power(base.atom.args[0], -count)
    return oriented(base, lambda m, same: Atom("power", m.shape, (m, count), symmetric=same))


def _natural_power(base: Poly, count: Poly) -> Poly:
    def of_factor(factor: Poly) -> Poly:
        atom = factor.atom
        if evident_sign(factor) == Known.POSITIVE:
            return power(factor, count)
        if atom and atom.kind == "inverse":
            return inverse(power(atom.args[0], count))
        return Atom("power", args=(factor, count)).poly

    number, common, primitive = content(base)
    factors = [of_factor(constant(abs(number)))]
    factors += [of_factor(constant(-1))] if number < 0 else []
    factors += [raised(of_factor(atom.poly), k) for atom, k in common]
    return product([*factors, of_factor(primitive)] if primitive.atoms else factors)


def _sine_and_cosine(angle: Poly) -> tuple[Poly, Poly]:
    require_scalar(angle)
    if not angle:
        return angle, constant(1)
    if angle == PI.poly.scaled(UNIT / 2):
        return constant(1), constant(0)
    if len(angle) == 1 and (turns := angle * inverse(PI.poly)).atoms and is_integer(turns):
        number, common, _ = content(turns)
        return constant(0), power(constant(-1), of_term(common).scaled(int(number) % 2))
    if angle.terms[min(angle.terms)] < 0:
        sine, cosine = _sine_and_cosine(-angle)
        return -sine, cosine
    c, (monomial, _) = angle.terms[min(angle.terms)], min(angle.terms)
    unit = UNIT / 2 if monomial == ((PI, 1),) else UNIT
    first = of_term(monomial, (), min(c, unit) if (c / unit).denominator == 1 else c)
    if first == angle or sum(abs(k) for k in angle.terms.values()) + len(angle) > 2 * MAX_ANGLES:
        return Atom("sin", args=(angle,)).poly, Atom("cos", args=(angle,)).poly
    (s, k), (t, l) = _sine_and_cosine(first), _sine_and_cosine(angle - first)
    return s * l + k * t, k * l - s * t


def sin(angle: Poly) -> Poly:
    return _sine_and_cosine(angle)[0]


def cos(angle: Poly) -> Poly:
    return _sine_and_cosine(angle)[1]


def _without_identity(matrix: Poly) -> tuple[Poly, Poly]:
    """The scalar that multiplies I in it, and its other terms."""
    shift = add(SCALAR, (of_term(monomial, (), c) for c, monomial, word in matrix if not word))
    return shift, matrix - shift * identity(matrix.shape.rows)


@operator(signatures.MatrixExp, "expm", is_continuous=True)
def matrix_exp(matrix: Poly) -> Poly:
    if require_square(matrix).is_scalar:
        return exp(matrix)
    shift, rest = _without_identity(matrix)
    if not rest:
        return exp(shift) * identity(matrix.shape.rows)
    return exp(shift) * oriented(rest, lambda m, same: Atom("expm", m.shape, (m,), symmetric=same))


@operator(signatures.Det, "det", is_continuous=True)
def det(matrix: Poly) -> Poly:
    if require_square(matrix).is_scalar or not matrix:
        return matrix if matrix.is_scalar else constant(0)
    number, common, primitive = content(matrix)
    if number < 0 and primitive.atoms:  # det(sI - A) is plainer than (-1)^n det(A - sI)
        number, primitive = -number, -primitive
    factor = power(of_term(common, (), number), of_size(matrix.shape.rows))
    return factor * Atom("det", args=(primitive,)).poly if primitive.atoms else factor


def leibniz(entries: list[list[Poly]]) -> Poly:
    """The determinant of a grid of scalars."""

    def signed(order: tuple[int, ...]) -> Poly:
        swaps = sum(a > b for k, a in enumerate(order) for b in order[k + 1 :])
        return product(row[k] for row, k in zip(entries, order, strict=True)).scaled((-1) ** swaps)

    return add(SCALAR, map(signed, permutations(range(len(entries)))))


@operator(signatures.Rank, "rank")
def rank(matrix: Poly) -> Poly:
    if not matrix.atoms:
        return of_size(matrix.shape.rows) if matrix else constant(0)
    matrix = matrix.scaled(1 / content(matrix)[0])
    return Atom("rank", args=(matrix,), sign=Known.NONNEGATIVE, integer=True).poly


@operator(signatures.TopEigenvalue, "eigenvalue")
def top_eigenvalue(matrix: Poly) -> Poly:
    """Of the symmetric part. A multiple of the identity only shifts it."""
    if require_square(matrix).is_scalar:
        return matrix
    shift, rest = _without_identity((matrix + matrix.T).scaled(fmpq(1, 2)))
    if not rest:
        return shift
    size = abs(content(rest)[0])
    return shift + Atom("eigenvalue", args=(rest.scaled(1 / size),)).poly.scaled(size)


def norm(matrix: Poly, kind: str) -> Poly:
    """An operator norm or the nuclear norm."""
    if matrix.is_scalar or not matrix:
        return magnitude(matrix) if matrix else constant(0)
    number, common, primitive = content(matrix)
    atom = Atom("norm", args=(primitive,), data=(kind,), sign=Known.NONNEGATIVE)
    return magnitude(of_term(common, (), number)) * atom.poly


def root(matrix: Poly, degree: int) -> Poly:
    """The principal root of a semidefinite matrix, and zero for any other."""
    if require_square(matrix).shape.rows is ONE or degree < 2:
        raise ShapeError("a principal root needs a matrix and a degree above 1")
    return Atom("root", matrix.shape, (matrix,), (degree,), symmetric=True).poly
