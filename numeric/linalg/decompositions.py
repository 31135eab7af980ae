"""The public decompositions. `digits` is None for float64, "exact", or a number of digits."""

from collections.abc import Sequence

from numeric.arithmetic import BALL, Array, Digits, Field, evaluate
from numeric.arithmetic.inputs import read_digits
from numeric.arithmetic.long import Long
from numeric.arithmetic.roundoff import coarsest, roundoff_of
from numeric.errors import InvalidInput, NotPositiveDefinite
from numeric.linalg.floating import factors
from numeric.linalg.matrices import read_matrix, squaring_cost
from numeric.linalg.near_singularity import warn_if_nearly_singular
from numeric.linalg.rigorous.eigen import Pencil
from numeric.linalg.rigorous.separated import hermitian_eigenpairs, singular_triplets
from numeric.linalg.symmetry import read_symmetric


def rank(A: object, *, digits: Digits = None) -> int:
    """The rank of A: exact with `digits` set, else that of its columns scaled to unit length."""
    digits = read_digits(digits)
    return read_matrix(A, digits).trusted(digits)[0].rank


def full_rank(A: object, *, digits: Digits = None) -> tuple[Array, Array]:
    """F (m, r) and G (r, n), both of rank r, with A = F G.

    F is the leftmost independent columns of A, so G is A's reduced row echelon form. In float64
    a column that is nearly dependent on earlier ones gives way to a later one.
    """
    digits = read_digits(digits)
    matrix, digits = read_matrix(A, digits).trusted(digits)
    basis, echelon = matrix.echelon(leftmost=True)
    F, G = evaluate(
        lambda field: [field.lift(matrix.entries[:, basis]), field.lift(echelon)], digits
    )
    return F, G


def qu(A: object, *, digits: Digits = None) -> tuple[Array, Array]:
    """Q (m, r) with orthonormal columns and U (r, n) of full row rank, with A = Q U.

    Q is Gram-Schmidt on the F of `full_rank`.
    """
    digits = read_digits(digits)
    matrix, digits = read_matrix(A, digits).trusted(digits)
    Q, U = evaluate(matrix.qu, digits, extra_bits=matrix.rank)
    return Q, U


def qr(A: object, *, digits: Digits = None) -> tuple[Array, Array]:
    """Q (m, k) with orthonormal columns and an upper triangular R (k, n), for k = min(m, n).

    A = Q R, and R's diagonal is not negative.
    """
    digits = read_digits(digits)
    matrix = read_matrix(A, digits)
    Q, R = evaluate(matrix.qr, digits, extra_bits=min(matrix.entries.shape))
    return Q, R


def svd(A: object, *, digits: Digits = None) -> tuple[Array, Array, Array]:
    """U (m, k), falling s (k,) and Vt (k, n) with A = U diag(s) Vt, for k = min(m, n).

    The largest entry of each row of Vt is positive; for a wide A, that of each column of U.
    """
    digits = read_digits(digits)
    matrix = read_matrix(A, digits)
    extra_bits = squaring_cost(matrix.entries) if isinstance(digits, int) else 0

    def triplets(field: Field) -> Sequence[Array | Long]:
        return (field is BALL and singular_triplets(matrix.entries)) or matrix.svd(field)

    U, s, Vt = evaluate(triplets, digits, extra_bits=extra_bits)
    return U, s, Vt


def eigh(A: object, B: object = None, *, digits: Digits = None) -> tuple[Array, Array]:
    """Rising eigenvalues and eigenvectors V with A V = B V diag(values) and V^T B V = I.

    Both are symmetric or Hermitian. B is positive definite, or None for the identity. The largest
    entry of each column of V is positive.
    """
    digits = read_digits(digits)
    left = read_symmetric(A, "A", digits)
    right = None if B is None else read_symmetric(B, "B", digits)
    if right is not None and right.shape != left.shape:
        raise InvalidInput(f"A has shape {left.shape} but B has shape {right.shape}")
    roundoff = roundoff_of(B)
    try:
        if digits is None:
            values, vectors = evaluate(
                lambda _: factors.eigh(left, right, coarsest(roundoff)), None
            )
            return values, vectors
        pencil = Pencil.of(left, right)
        if digits == "exact" and not pencil.definite:
            raise NotPositiveDefinite
        extra_bits = 0 if right is None else len(right) // 4
        values, vectors = evaluate(
            lambda f: (f is BALL and hermitian_eigenpairs(left, right)) or pencil.orthonormal(f),
            digits,
            extra_bits=extra_bits,
        )
    except NotPositiveDefinite:
        where = " in float64" if digits is None else ""
        raise NotPositiveDefinite(f"B is not positive definite{where}") from None
    if right is not None:
        warn_if_nearly_singular(right, roundoff, len(right), "B")
    return values, vectors
