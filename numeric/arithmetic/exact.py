"""Exact Gram matrices, ranks and echelon forms of arrays read with `exact=True`."""

import math
import operator
from typing import Any

import numpy as np
from flint import fmpq, fmpz, fmpz_mat, nmod_mat

from numeric.arithmetic.arrays import Array, boxed
from numeric.arithmetic.complexes import from_real_form, is_complex, parts, real_form
from numeric.arithmetic.fields import RATIONAL, Field, from_flint
from numeric.arithmetic.slices import WIDTH, Sliced, join, slice_gram

# It leaves 1 when divided by 4, so that -1 has a square root and complex entries have residues too.
_PRIME = 2**61 - 31
_IMAGINARY = int(fmpz(_PRIME - 1).sqrtmod(_PRIME))


def gram(*blocks: Array) -> Array:
    """A^H A in rationals, where A is the blocks side by side."""
    if is_complex(*blocks):
        return from_real_form(gram(*map(real_form, blocks)))
    if all(block.dtype != object for block in blocks) and (sliced := slice_gram(*blocks)):
        return rationals(sliced)
    integers, units = _integer_columns(np.hstack([RATIONAL.lift(block) for block in blocks]))
    return np.asarray(from_flint(integers.transpose() * integers) * units * units[:, None])


def rationals(gram: Sliced) -> Array:
    """The entries of a sliced Gram matrix."""
    n = gram.limbs.shape[1]
    i, j = np.triu_indices(n)
    exponents = (gram.exponents[i] + gram.exponents[j]).tolist()
    limbs = np.pad(gram.limbs[:, i, j], [(len(gram.limbs) % 2, 0), (0, 0)])
    integers = join((limbs[::2] << WIDTH) + limbs[1::2], 2 * WIDTH)  # half as many for Python
    pairs = zip(integers.tolist(), exponents, strict=True)
    entries = (fmpq(value << e) if e >= 0 else fmpq(value, 1 << -e) for value, e in pairs)
    matrix = np.empty((n, n), object)
    matrix[i, j] = matrix[j, i] = boxed(entries, i.shape)
    return matrix


def echelon(A: Array) -> tuple[list[int], Array]:
    """The leftmost independent columns of a rational A, and G with A = A[:, those] G."""
    m, n = A.shape
    if is_complex(A):
        pivots, G = echelon(real_form(A))
        return [pivot // 2 for pivot in pivots[::2]], from_real_form(G)
    if m >= n and _certainly_full_rank(A):
        return list(range(n)), RATIONAL.eye(n)
    reduced, count = RATIONAL.to_flint(A).rref()
    G = from_flint(reduced)[:count]
    return [int(np.flatnonzero(row)[0]) for row in G], G


def rank(A: Array) -> int:
    """The rank of a matrix of rationals or of floats."""
    if _certainly_full_rank(A):
        return int(min(A.shape))
    return len(echelon(RATIONAL.lift(A if len(A) >= A.shape[1] else A.T))[0])


def null_space(A: Array) -> Array:
    """Columns that span the null space of a rational matrix."""
    return null_vectors(*echelon(A), RATIONAL)


def null_vectors(pivots: list[int], G: Array, field: Field) -> Array:
    """Columns that span the null space of an echelon form."""
    free = np.setdiff1d(np.arange(G.shape[1]), pivots)
    basis = field.eye(G.shape[1])[:, free]
    basis[pivots] = -G[:, free]
    return basis


def _certainly_full_rank(A: Array) -> bool:
    """The rank modulo a prime is never too high, and is far cheaper than the rank."""
    return bool(_residues(A).rank() == min(A.shape))


def has_distinct_eigenvalues(A: Array) -> bool:
    """True is certain. False is wrong only where the prime divides the discriminant."""
    return _is_squarefree(_residues(A).charpoly())


def seems_diagonalisable(A: Array) -> bool:
    """Modulo the prime, which is quick and all but certain."""
    return _is_squarefree(_residues(A).minpoly())


def _is_squarefree(polynomial: Any) -> bool:
    return bool(polynomial.gcd(polynomial.derivative()).degree() == 0)


def _residues(A: Array) -> nmod_mat:
    """A multiple of A with whole entries, modulo the prime."""
    if not is_complex(A):
        return nmod_mat(*A.shape, _whole(A), _PRIME)
    both = _whole(np.stack(parts(A)))
    real, imag = (nmod_mat(*A.shape, part, _PRIME) for part in (both[: A.size], both[A.size :]))
    return real + imag * _IMAGINARY


def _whole(array: Array) -> list[Any]:
    if array.dtype == object:
        column = RATIONAL.to_flint(RATIONAL.lift(array).reshape(-1, 1))
        return list(column.numer_denom()[0].entries())
    fractions, exponents = np.frexp(array.ravel())
    mantissas, shifts = np.ldexp(fractions, 53).astype(np.int64), exponents - exponents.min()
    return list(map(operator.lshift, mantissas.tolist(), shifts.tolist()))


def _integer_columns(A: Array) -> tuple[fmpz_mat, Array]:
    """Integers, and a unit for each column, whose products are A."""
    denominators = [fmpz(math.lcm(*{int(entry.q) for entry in column})) for column in A.T]
    integers = [entry.p for entry in (A * boxed(denominators, A.shape[1:])).flat]
    units = boxed((fmpq(1, denominator) for denominator in denominators), A.shape[1:])
    return fmpz_mat(*A.shape, integers), units
