"""Exact Gram matrices, ranks and echelon forms of arrays read with `exact=True`."""

import math

import numpy as np
from flint import fmpq, fmpq_mat, fmpz, fmpz_mat, nmod_mat

from numeric.arithmetic.arrays import Array, boxed
from numeric.arithmetic.complexes import from_real_form, is_complex, real_form
from numeric.arithmetic.fields import RATIONAL, Field, from_flint
from numeric.arithmetic.slices import WIDTH, Sliced, join, slice_gram

_PRIME = 2**61 - 1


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
    """The rank of a rational matrix."""
    if is_complex(A):
        return rank(real_form(A)) // 2
    if _certainly_full_rank(A):
        return int(min(A.shape))
    return len(echelon(A if len(A) >= A.shape[1] else A.T)[0])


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
    matrix: fmpq_mat = RATIONAL.to_flint(A)
    return bool(nmod_mat(matrix.numer_denom()[0], _PRIME).rank() == min(A.shape))


def _integer_columns(A: Array) -> tuple[fmpz_mat, Array]:
    """Integers, and a unit for each column, whose products are A."""
    denominators = [fmpz(math.lcm(*{int(entry.q) for entry in column})) for column in A.T]
    integers = [entry.p for entry in (A * boxed(denominators, A.shape[1:])).flat]
    units = boxed((fmpq(1, denominator) for denominator in denominators), A.shape[1:])
    return fmpz_mat(*A.shape, integers), units
