"""The one table of axioms. Each maps normal forms to its premises and its conclusions.

A scalar is a 1 × 1 matrix that also scales any other, and `inverse` is the pseudoinverse.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from derive.algebra import functions as fn
from derive.algebra.claims import Claim, definite, injective, semidefinite, vanishes
from derive.algebra.functions import det, inverse, rank, require_scalar, require_square
from derive.algebra.integers import (
    at_least,
    constant_term,
    delta,
    fresh,
    is_integer,
    of_size,
    solve,
    step,
)
from derive.algebra.poly import (
    Known,
    Poly,
    add,
    constant,
    evident_sign,
    exponent,
    identity,
    zero,
)
from derive.algebra.structure import blocks, entry, kronecker, ones, trace, windows
from derive.algebra.substitution import substitute
from derive.algebra.sums import cell, diag, entrywise, hadamard, product_over, total
from derive.algebra.symbols import MAX_EXPLICIT
from derive.expr.sizes import ONE, Shape
from derive.kernel.certificate import RuleError

Sides = tuple[list[Claim], list[Claim]]  # premises and conclusions
Schema = Callable[..., Sides]
AXIOMS: dict[str, Schema] = {}


def axiom(schema: Schema) -> Schema:
    AXIOMS[schema.__name__.replace("_", "-")] = schema
    return schema


def _need(condition: object, what: str) -> None:
    if not condition:
        raise RuleError(f"needs {what}")


def _eye(matrix: Poly) -> Poly:
    return identity(matrix.shape.columns)


def _width(matrix: Poly) -> Poly:
    return of_size(matrix.shape.columns)


def _times(left: Poly, right: Poly) -> Poly:
    """A product of matrices, in which a scalar does not scale."""
    _need(left.shape.columns is right.shape.rows, "factors that conform")
    return left * right


# Equations and inverses


@axiom
def reflexivity(p: Poly) -> Sides:
    """p = p."""
    return [], [vanishes(zero(p.shape))]


@axiom
def cancellation(m: Poly, p: Poly) -> Sides:
    """If M has full column rank and MP = 0, then P = 0."""
    return [injective(m), vanishes(m * p)], [vanishes(p)]


@axiom
def zero_norm(p: Poly) -> Sides:
    """If tr(PᵀP) = 0, then P = 0."""
    return [vanishes(trace(p.T * p))], [vanishes(p)]


@axiom
def left_inverse(m: Poly) -> Sides:
    """If M has full column rank, then M⁺M = I, and M⁺ has full row rank."""
    return [injective(m)], [vanishes(inverse(m) * m - _eye(m)), injective(inverse(m).T)]


@axiom
def two_sided_inverse(m: Poly) -> Sides:
    """A square matrix of full column rank has full row rank."""
    return [injective(require_square(m))], [injective(m.T)]


@axiom
def unique_inverse(m: Poly, x: Poly) -> Sides:
    """If M is square and MX = I, then X is its inverse."""
    return [vanishes(_times(require_square(m), x) - _eye(m))], [vanishes(inverse(m) - x)]


def _penrose(m: Poly, x: Poly) -> list[Claim]:
    left, right = _times(x, m), _times(m, x)
    return list(map(vanishes, (right * m - m, left * x - x, right.T - right, left.T - left)))


@axiom
def penrose_conditions(m: Poly) -> Sides:
    """MM⁺M = M, M⁺MM⁺ = M⁺, and MM⁺ and M⁺M are symmetric."""
    return [], _penrose(m, inverse(m))


@axiom
def penrose_uniqueness(m: Poly, x: Poly) -> Sides:
    """Only M⁺ meets the four Penrose conditions."""
    return _penrose(m, x), [vanishes(inverse(m) - x)]


@axiom
def block_partition(*sides: Poly) -> Sides:
    """The identity is the sum of its diagonal blocks."""
    parts = windows([side.shape.rows for side in sides])
    whole = identity(parts[0].shape.rows)
    return [], [vanishes(whole - add(whole.shape, (part * part.T for part in parts)))]


@axiom
def power_step(m: Poly, k: Poly) -> Sides:
    """If k ≥ 0, then M^(k+1) = M M^k = M^k M."""
    after, before = fn.power(m, k + 1), fn.power(m, k)
    _need(is_integer(k), "an integer exponent")
    return [semidefinite(k)], [vanishes(after - m * before), vanishes(after - before * m)]


@axiom
def sum_of_powers(m: Poly, j: Poly, k: Poly) -> Sides:
    """If j ≥ 0 and k ≥ 0, then M^(j+k) = M^j M^k."""
    _need(is_integer(j) and is_integer(k), "integer exponents")
    gap = fn.power(m, j + k) - fn.power(m, j) * fn.power(m, k)
    return [semidefinite(j), semidefinite(k)], [vanishes(gap)]


@axiom
def similar_powers(m: Poly, x: Poly, n: Poly, k: Poly) -> Sides:
    """If MX = XN and k ≥ 0, then M^k X = X N^k."""
    _need(is_integer(k), "an integer exponent")
    gap = fn.power(m, k) * x - x * fn.power(n, k)
    return [vanishes(m * x - x * n), semidefinite(k)], [vanishes(gap)]


@axiom
def invariant_powers(m: Poly, x: Poly, n: Poly, k: Poly) -> Sides:
    """If MXN = X and k ≥ 0, then M^k X N^k = X."""
    _need(is_integer(k), "an integer exponent")
    gap = fn.power(m, k) * x * fn.power(n, k) - x
    return [vanishes(m * x * n - x), semidefinite(k)], [vanishes(gap)]


@axiom
def geometric_series(m: Poly, k: Poly) -> Sides:
    """(I − M)(M + M² + … + M^k) = M − M M^k."""
    i = fresh(k, m.free)
    series = total([i], fn.power(m, i.poly))
    return [], [vanishes((_eye(m) - m) * series - m + m * fn.power(m, k))]


@axiom
def parity(k: Poly) -> Sides:
    """For an integer k, the square of (−1)^k is 1."""
    _need(is_integer(k), "an integer")
    return [], [vanishes(fn.power(constant(-1), k) ** 2 - 1)]


@axiom
def principal_root(m: Poly, k: Poly) -> Sides:
    """A semidefinite matrix has a semidefinite k-th root."""
    _need(is_integer(k) and not k.atoms, "an integer degree")
    root = fn.root(m, constant_term(k))
    return [semidefinite(m)], [vanishes(root ** constant_term(k) - m), semidefinite(root)]


# Rank


@axiom
def injective_product(m: Poly, n: Poly) -> Sides:
    """A product of matrices of full column rank has full column rank."""
    return [injective(m), injective(n)], [injective(m * n)]


@axiom
def injective_factor(m: Poly, n: Poly) -> Sides:
    """If MN has full column rank, so has N."""
    return [injective(m * n)], [injective(n)]


@axiom
def full_rank(m: Poly) -> Sides:
    """A matrix whose rank is its width has independent columns."""
    return [vanishes(rank(m) - _width(m))], [injective(m)]


@axiom
def rank_of_injective(m: Poly, n: Poly) -> Sides:
    """If M has full column rank, then rank(MN) = rank N."""
    return [injective(m)], [vanishes(rank(m * n if m.is_scalar else _times(m, n)) - rank(n))]


@axiom
def rank_of_transpose(m: Poly) -> Sides:
    """rank M = rank Mᵀ = rank(MᵀM) = tr(M⁺M) = rank M⁺."""
    others = rank(m.T), rank(m.T * m), trace(inverse(m) * m), rank(inverse(m))
    return [], [vanishes(rank(m) - other) for other in others]


@axiom
def rank_of_congruent(m: Poly, l: Poly) -> Sides:
    """If M ≻ 0, then rank(LᵀML) = rank L."""
    return [definite(m)], [vanishes(rank(l.T * _times(m, l)) - rank(l))]


@axiom
def rank_of_projection(m: Poly) -> Sides:
    """If M² = M, then rank M = tr M."""
    return [vanishes(require_square(m) * m - m)], [vanishes(rank(m) - trace(m))]


@axiom
def rank_of_product(m: Poly, n: Poly) -> Sides:
    """rank(MN) is at most rank M and at most rank N."""
    return [], [semidefinite(rank(each) - rank(_times(m, n))) for each in (m, n)]


@axiom
def sylvester_rank(m: Poly, n: Poly) -> Sides:
    """rank(MN) ≥ rank M + rank N − k, where k is their inner size."""
    return [], [semidefinite(rank(_times(m, n)) - rank(m) - rank(n) + _width(m))]


@axiom
def rank_of_sum(m: Poly, n: Poly) -> Sides:
    """rank(M + N) ≤ rank M + rank N."""
    return [], [semidefinite(rank(m) + rank(n) - rank(m + n))]


@axiom
def rank_of_blocks(m: Poly, n: Poly) -> Sides:
    """A block diagonal matrix's rank is the sum of its blocks' ranks."""
    above, below = Shape(m.shape.rows, n.shape.columns), Shape(n.shape.rows, m.shape.columns)
    return [], [vanishes(rank(blocks([[m, zero(above)], [zero(below), n]])) - rank(m) - rank(n))]


@axiom
def rank_of_kronecker(m: Poly, n: Poly) -> Sides:
    """rank(M ⊗ N) = rank M · rank N."""
    return [], [vanishes(rank(kronecker(m, n)) - rank(m) * rank(n))]


@axiom
def rank_one(m: Poly, n: Poly) -> Sides:
    """If rank M ≤ 1, then MNM = tr(MN) M."""
    pair = _times(m, n)
    return [semidefinite(-rank(m) + 1)], [vanishes(_times(pair, m) - trace(pair) * m)]


# Determinants


@axiom
def equal_determinants(m: Poly, n: Poly) -> Sides:
    """Equal matrices have equal determinants."""
    return [vanishes(m - n)], [vanishes(det(m) - det(n))]


@axiom
def det_of_invertible(m: Poly) -> Sides:
    """An invertible matrix has a determinant that is not zero."""
    return [injective(m)], [injective(det(m))]


@axiom
def invertible_by_det(m: Poly) -> Sides:
    """A matrix whose determinant is not zero is invertible."""
    return [injective(det(m))], [injective(m)]


@axiom
def det_of_singular(m: Poly, p: Poly) -> Sides:
    """If MP = 0, then (det M) P = 0."""
    return [vanishes(_times(m, p))], [vanishes(det(m) * p)]


@axiom
def det_of_product(m: Poly, n: Poly) -> Sides:
    """det(MN) = det M · det N."""
    return [], [vanishes(det(_times(m, n)) - det(m) * det(n))]


@axiom
def det_of_power(m: Poly, k: Poly) -> Sides:
    """det(M^k) = (det M)^k for an integer k."""
    _need(is_integer(k), "an integer exponent")
    return [], [vanishes(det(fn.power(m, k)) - fn.power(det(m), k))]


@axiom
def det_of_transpose(m: Poly) -> Sides:
    """det Mᵀ = det M, and det M⁻¹ = 1 / det M."""
    return [], [vanishes(det(m) - det(m.T)), vanishes(det(inverse(m)) - inverse(det(m)))]


@axiom
def sylvester_determinant(u: Poly, v: Poly) -> Sides:
    """det(I + UV) = det(I + VU)."""
    return [], [vanishes(det(_eye(v) + _times(u, v)) - det(_eye(u) + _times(v, u)))]


@axiom
def shifted_sylvester(u: Poly, v: Poly, t: Poly) -> Sides:
    """t^q det(tI + UV) = t^p det(tI + VU), for U of shape p × q."""
    require_scalar(t)
    one, other = (
        fn.power(t, _width(a)) * det(t * _eye(b) + _times(a, b)) for a, b in ((u, v), (v, u))
    )
    return [], [vanishes(one - other)]


@axiom
def block_determinant(a: Poly, b: Poly, d: Poly) -> Sides:
    """A block triangular matrix's determinant is the product of those on its diagonal."""
    matrix = blocks([[a, b], [zero(b.shape.transposed), d]])
    return [], [vanishes(det(each) - det(a) * det(d)) for each in (matrix, matrix.T)]


@axiom
def leibniz_formula(m: Poly) -> Sides:
    """A determinant of literal size is the signed sum over permutations."""
    size = m.shape.rows.literal or 0
    _need(0 < size <= MAX_EXPLICIT, "a small literal size")
    places = [constant(k + 1) for k in range(size)]
    return [], [vanishes(det(m) - fn.leibniz([[entry(m, i, j) for j in places] for i in places]))]


@axiom
def det_of_kronecker(m: Poly, n: Poly) -> Sides:
    """det(M ⊗ N) = (det M)^q (det N)^p, for M of size p and N of size q."""
    value = fn.power(det(m), _width(n)) * fn.power(det(n), _width(m))
    return [], [vanishes(det(kronecker(m, n)) - value)]


@axiom
def det_of_diagonal(v: Poly) -> Sides:
    """det diag(v) is the product of the entries of v."""
    _need(v.shape.columns is ONE and not v.is_scalar, "a column")
    (i,), row, one = cell(v.shape, v.free)
    return [], [vanishes(det(diag(v)) - product_over(i, entry(v, row, one)))]


# Order


@axiom
def evident_order(p: Poly) -> Sides:
    """A sum of even powers and of quantities that cannot be negative, times I, is semidefinite."""
    _need(evident_sign(require_square(p)) or at_least(p, 0), "an evident sign")
    return [], [semidefinite(p)]


@axiom
def evident_strict_order(p: Poly) -> Sides:
    """It is definite if one of its terms must be positive."""
    _need(evident_sign(require_square(p)) == Known.POSITIVE or at_least(p, 1), "an evident sign")
    return [], [definite(p)]


@axiom
def definiteness(m: Poly) -> Sides:
    """A definite matrix M is semidefinite, and M and −M are invertible."""
    return [definite(m)], [semidefinite(m), injective(m), injective(-m)]


@axiom
def invertible_semidefinite(m: Poly) -> Sides:
    """A semidefinite matrix that is invertible is definite."""
    return [semidefinite(m), injective(m)], [definite(m)]


@axiom
def definite_part(m: Poly) -> Sides:
    """If M + Mᵀ ≻ 0, then M is invertible."""
    return [definite(m + m.T)], [injective(m)]


@axiom
def semidefiniteness(m: Poly) -> Sides:
    """If M ⪰ 0, then M is symmetric, M⁺ ⪰ 0, tr M ≥ 0, det M ≥ 0 and M ⪯ (tr M) I."""
    signs = inverse(m), trace(m), det(m), trace(m) * _eye(m) - m
    return [semidefinite(m)], [vanishes(m.T - m), *map(semidefinite, signs)]


@axiom
def semidefinite_kernel(m: Poly, p: Poly) -> Sides:
    """If M ⪰ 0 and tr(PᵀMP) = 0, then MP = 0."""
    return [semidefinite(m), vanishes(trace(p.T * m * p))], [vanishes(m * p)]


@axiom
def antisymmetry(m: Poly) -> Sides:
    """If M ⪰ 0 and −M ⪰ 0, then M = 0."""
    return [semidefinite(m), semidefinite(-m)], [vanishes(m)]


@axiom
def congruent(m: Poly, l: Poly) -> Sides:
    """If M ⪰ 0, then LᵀML ⪰ 0."""
    return [semidefinite(m)], [semidefinite(l.T * m * l)]


@axiom
def strictly_congruent(m: Poly, l: Poly) -> Sides:
    """If M ≻ 0 and L has full column rank, then LᵀML ≻ 0."""
    return [definite(m), injective(l)], [definite(l.T * m * l)]


@axiom
def semidefinite_sum(*terms: Poly) -> Sides:
    """A sum of semidefinite matrices is semidefinite."""
    return list(map(semidefinite, terms)), [semidefinite(add(terms[0].shape, terms))]


@axiom
def definite_sum(m: Poly, n: Poly) -> Sides:
    """If M ≻ 0 and N ⪰ 0, then M + N ≻ 0."""
    return [definite(m), semidefinite(n)], [definite(m + n)]


@axiom
def semidefinite_product(m: Poly, n: Poly) -> Sides:
    """If M ⪰ 0 and N ⪰ 0, then M ⊗ N ⪰ 0; for a scalar M, that is MN."""
    return [semidefinite(m), semidefinite(n)], [semidefinite(kronecker(m, n))]


@axiom
def definite_product(m: Poly, n: Poly) -> Sides:
    """If M ≻ 0 and N ≻ 0, then M ⊗ N ≻ 0."""
    return [definite(m), definite(n)], [definite(kronecker(m, n))]


@axiom
def commuting_product(m: Poly, n: Poly) -> Sides:
    """If M ⪰ 0, N ⪰ 0 and MN = NM, then MN ⪰ 0."""
    return [semidefinite(m), semidefinite(n), vanishes(m * n - n * m)], [semidefinite(m * n)]


@axiom
def positive_trace(m: Poly) -> Sides:
    """If M ≻ 0, then tr M > 0."""
    return [definite(m)], [definite(trace(m))]


@axiom
def trace_of_product(m: Poly, n: Poly) -> Sides:
    """If M ⪰ 0 and N ⪰ 0, then 0 ≤ tr(MN) ≤ tr M · tr N."""
    pair = trace(_times(m, n))
    bounds = pair, trace(m) * trace(n) - pair
    return [semidefinite(m), semidefinite(n)], list(map(semidefinite, bounds))


@axiom
def positive_trace_of_product(m: Poly, n: Poly) -> Sides:
    """If M ≻ 0 and N ≻ 0, then tr(MN) > 0."""
    return [definite(m), definite(n)], [definite(trace(_times(m, n)))]


@axiom
def schur_product(m: Poly, n: Poly) -> Sides:
    """If M ⪰ 0 and N ⪰ 0, then M ∘ N ⪰ 0."""
    return [semidefinite(m), semidefinite(n)], [semidefinite(hadamard(m, n))]


@axiom
def cauchy_schwarz(m: Poly, u: Poly, v: Poly) -> Sides:
    """If M ⪰ 0, then tr(UᵀMV)² ≤ tr(UᵀMU) · tr(VᵀMV)."""
    _need(u.shape == v.shape, "two matrices of one shape")
    uu, uv, vv = (trace(a.T * m * b) for a, b in ((u, u), (u, v), (v, v)))
    return [semidefinite(m)], [semidefinite(uu * vv - uv * uv)]


@axiom
def log_det_bound(m: Poly, n: Poly) -> Sides:
    """If M ≻ 0 and N ≻ 0 have size k, then log det M + log det N ≤ tr(MN) − k."""
    logs = fn.expanded_log(det(m)) + fn.expanded_log(det(n))
    return [definite(m), definite(n)], [semidefinite(trace(_times(m, n)) - _width(m) - logs)]


@axiom
def det_is_monotone(m: Poly, n: Poly) -> Sides:
    """If M ⪰ 0 and N ⪰ 0, then det(M + N) ≥ det M + det N."""
    return [semidefinite(m), semidefinite(n)], [semidefinite(det(m + n) - det(m) - det(n))]


@axiom
def spectral_norm(m: Poly) -> Sides:
    """MᵀM ⪯ ‖M‖₂² I, and ‖M‖₂² ≤ tr(MᵀM)."""
    square = fn.norm(m, "2") ** 2
    return [], [semidefinite(square * _eye(m) - m.T * m), semidefinite(trace(m.T * m) - square)]


@axiom
def spectral_bound(m: Poly, c: Poly) -> Sides:
    """If c ≥ 0 and MᵀM ⪯ c² I, then ‖M‖₂ ≤ c."""
    bounded = semidefinite(c * c * _eye(m) - m.T * m)
    return [semidefinite(c), bounded], [semidefinite(c - fn.norm(m, "2"))]


@axiom
def norm_of_transpose(m: Poly) -> Sides:
    """‖Mᵀ‖₂ = ‖M‖₂, ‖Mᵀ‖₁ = ‖M‖∞, and ‖MᵀM‖₂ = ‖M‖₂²."""
    gaps = (
        fn.norm(m, "2") - fn.norm(m.T, "2"),
        fn.norm(m, "inf") - fn.norm(m.T, "1"),
        fn.norm(m.T * m, "2") - fn.norm(m, "2") ** 2,
    )
    return [], list(map(vanishes, gaps))


@axiom
def norm_of_column(v: Poly) -> Sides:
    """For a column v, ‖v‖₁ is the sum of its entries' absolute values, and ‖v‖₂ = √(vᵀv)."""
    _need(v.shape.columns is ONE, "a column")
    values = ones(v.shape.rows).T * entrywise(fn.magnitude, v), fn.raised(v.T * v, Fraction(1, 2))
    return [], [vanishes(fn.norm(v, k) - value) for k, value in zip("12", values, strict=True)]


@axiom
def largest_entry(v: Poly, c: Poly) -> Sides:
    """If every entry of the column v has |vᵢ| ≤ c, then ‖v‖∞ ≤ c."""
    _need(v.shape.columns is ONE, "a column")
    size = fn.magnitude(entry(v, *cell(v.shape, v.free | c.free)[1:]))
    return [semidefinite(c - size)], [semidefinite(c - fn.norm(v, "inf"))]


NORMS = ("1", "2", "inf", "nuclear")


@axiom
def triangle_inequality(m: Poly, n: Poly) -> Sides:
    """‖M + N‖ ≤ ‖M‖ + ‖N‖ in the 1, 2, ∞ and nuclear norms."""
    return [], [semidefinite(fn.norm(m, k) + fn.norm(n, k) - fn.norm(m + n, k)) for k in NORMS]


@axiom
def norm_of_product(m: Poly, n: Poly) -> Sides:
    """‖MN‖ ≤ ‖M‖ ‖N‖ in the same norms."""
    return [], [semidefinite(fn.norm(m, k) * fn.norm(n, k) - fn.norm(m * n, k)) for k in NORMS]


@axiom
def norm_of_entry(m: Poly) -> Sides:
    """Every entry has |Mᵢⱼ| ≤ ‖M‖ in the same norms."""
    size = fn.magnitude(entry(m, *cell(m.shape, m.free)[1:]))
    return [], [semidefinite(fn.norm(m, k) - size) for k in NORMS]


@axiom
def norm_of_identity(m: Poly) -> Sides:
    """‖I‖ = 1 in the 1, 2 and ∞ norms."""
    return [], [vanishes(fn.norm(_eye(m), k) - 1) for k in NORMS[:3]]


# Scalars


def _size(x: Poly) -> Poly:
    """|x| as the square of a root, which is how it arises even when the sign of x is evident."""
    return fn.magnitude(x, Fraction(1, 2)) ** 2


@axiom
def absolute_value(x: Poly) -> Sides:
    """|x|² = x², and |x| is at least x and −x."""
    size = _size(x)
    return [], [vanishes(size * size - x * x), semidefinite(size - x), semidefinite(size + x)]


@axiom
def absolute_value_of_nonnegative(x: Poly) -> Sides:
    """If x ≥ 0, then |x| = x."""
    return [semidefinite(x)], [vanishes(_size(x) - x)]


@axiom
def absolute_bound(x: Poly, y: Poly) -> Sides:
    """If y ≥ x and y ≥ −x, then y ≥ |x|."""
    return [semidefinite(y - x), semidefinite(y + x)], [semidefinite(y - _size(x))]


@axiom
def absolute_value_of_product(x: Poly, y: Poly) -> Sides:
    """|xy| = |x| |y|."""
    return [], [vanishes(fn.magnitude(x * y) - fn.magnitude(x) * fn.magnitude(y))]


@axiom
def nonzero_power(x: Poly, q: Poly) -> Sides:
    """If x ≠ 0, then |x|^q > 0."""
    return [injective(x)], [definite(fn.magnitude(x, exponent(q.value)))]


@axiom
def nonzero_base(x: Poly, q: Poly) -> Sides:
    """If |x|^q ≠ 0, where q ≠ 0, then x ≠ 0."""
    return [injective(fn.magnitude(x, exponent(q.value)))], [injective(x)]


@axiom
def order_of_squares(x: Poly, y: Poly) -> Sides:
    """If x ≥ 0 and x² ≥ y², then x ≥ y."""
    require_scalar(x, y)
    return [semidefinite(x), semidefinite(x * x - y * y)], [semidefinite(x - y)]


@axiom
def logarithm(x: Poly) -> Sides:
    """If x ≠ 0, then log |x| is the sum of its factors' logarithms, and its exponential is |x|."""
    value = fn.log(x)
    equations = value - fn.expanded_log(x), fn.exp(value) - fn.magnitude(x)
    return [injective(x)], list(map(vanishes, equations))


@axiom
def log_of_product(x: Poly, y: Poly) -> Sides:
    """If xy ≠ 0, then log |xy| = log |x| + log |y|."""
    require_scalar(x, y)
    logs = fn.expanded_log(x * y) - fn.expanded_log(x) - fn.expanded_log(y)
    return [injective(x), injective(y)], [vanishes(logs)]


@axiom
def equal_logarithms(x: Poly, y: Poly) -> Sides:
    """If x² = y² ≠ 0, then log |x| = log |y|."""
    logs = fn.expanded_log(x) - fn.expanded_log(y)
    return [injective(x), vanishes(x * x - y * y)], [vanishes(logs)]


@axiom
def equal_exponentials(x: Poly) -> Sides:
    """If x = 0, then exp x = 1."""
    return [vanishes(x)], [vanishes(fn.exp(x) - 1)]


@axiom
def real_power(x: Poly, y: Poly) -> Sides:
    """If x > 0, then x^y = exp(y log x)."""
    require_scalar(x)
    return [definite(x)], [vanishes(fn.power(x, y) - fn.exp(y * fn.expanded_log(x)))]


@axiom
def log_is_monotone(x: Poly, y: Poly) -> Sides:
    """If x ≥ y > 0, then log x ≥ log y."""
    logs = fn.expanded_log(x) - fn.expanded_log(y)
    return [definite(y), semidefinite(x - y)], [semidefinite(logs)]


@axiom
def exp_is_monotone(x: Poly, y: Poly) -> Sides:
    """If x ≥ y, then exp x ≥ exp y."""
    return [semidefinite(x - y)], [semidefinite(fn.exp(x) - fn.exp(y))]


@axiom
def exp_is_convex(x: Poly) -> Sides:
    """exp x ≥ 1 + x."""
    return [], [semidefinite(fn.exp(x) - x - 1)]


@axiom
def pythagoras(x: Poly) -> Sides:
    """sin² x + cos² x = 1."""
    return [], [vanishes(fn.sin(x) ** 2 + fn.cos(x) ** 2 - 1)]


# Integers


@axiom
def integer_order(k: Poly) -> Sides:
    """If the integer k ≥ 0, then [k ≥ 0] = 1, [k < 0] = 0 and k + 1 is not 0."""
    return [semidefinite(k)], list(map(vanishes, (step(k) - 1, step(-k - 1), delta(k + 1))))


@axiom
def integer_gap(k: Poly) -> Sides:
    """If the integer k > 0, then k ≥ 1."""
    _need(is_integer(k), "an integer")
    return [definite(k)], [semidefinite(k - 1)]


@axiom
def trichotomy(k: Poly) -> Sides:
    """An integer is either at least 0 or at most −1."""
    return [], [vanishes(step(k) + step(-k - 1) - 1)]


@axiom
def unequal_integers(k: Poly) -> Sides:
    """If the integer k ≠ 0, then δ(k) = 0."""
    return [injective(k)], [vanishes(delta(k))]


@axiom
def sifting(k: Poly, i: Poly, p: Poly) -> Sides:
    """δ(i − t) P(i) = δ(i − t) P(t)."""
    atom = i.atom
    _need(is_integer(k) and atom and atom.kind in ("index", "symbol"), "an integer and an index")
    value = solve(k, atom) if atom else None
    if atom is None or value is None:
        raise RuleError("needs a delta that fixes the index")
    return [], [vanishes(delta(k) * (p - substitute(p, {atom: value})))]
