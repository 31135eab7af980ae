"""Least squares through exact Gram matrices, where squaring costs bits but never correctness."""

from functools import cached_property
from itertools import dropwhile

import numpy as np

from numeric.arithmetic import RATIONAL, Array, Field, exact
from numeric.linalg.orthogonal import shortest


class Gram:
    """A rational A^T A. It has the rank, the pivot columns and the echelon form of A."""

    def __init__(self, matrix: Array) -> None:
        self.matrix = matrix

    @cached_property
    def echelon(self) -> tuple[list[int], Array]:
        return exact.echelon(self.matrix)

    @property
    def rank(self) -> int:
        return len(self.echelon[0])

    def pseudo_solve(self, B: Array, field: Field) -> Array:
        """The pseudoinverse times B, from the factorisation G^T (its basic block) G."""
        basis, G = self.echelon
        if len(basis) == len(self.matrix):
            return field.solve(field.lift(self.matrix), B)
        G = field.lift(G)
        B = field.solve(field.dot(G, G.T), field.dot(G, B))
        return shortest(G, field.solve(field.lift(self.matrix[np.ix_(basis, basis)]), B), field)


def normal_equations(A: Array, B: Array) -> tuple[Gram, Array]:
    """A^T A and A^T B, exactly."""
    n = A.shape[1]
    width = max(n, 32)  # the products within B are waste, so B is taken a few columns at a time
    grams = [exact.gram(A, B[:, j : j + width])[:n] for j in range(0, B.shape[1], width)]
    return Gram(grams[0][:, :n]), np.hstack([gram[:, n:] for gram in grams])


def spectral_solve(gram: Array, moment: Array) -> Array:
    """V diag(1 / s^2) V^T moment, exactly, though the singular values s and V are irrational.

    Each nonzero s^2 is a root of the characteristic polynomial without its zero roots, which gives
    a rational polynomial equal to 1 / s^2 at all of them.
    """
    matrix = RATIONAL.to_flint(gram)
    constant, *higher = dropwhile(lambda c: c == 0, matrix.charpoly().coeffs())
    X = RATIONAL.zeros(*moment.shape)
    for coefficient in reversed(higher):
        X = RATIONAL.dot(gram, X) + moment * coefficient
    return np.asarray(X / -constant)
