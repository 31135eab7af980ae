"""What people use in place of `numeric`, written as someone who knows each library would.

python-flint has no least squares or decompositions, so those are recipes. They use its unproved
`approx` algorithms, which are the fastest, with 40 guard bits plus what the condition number costs.
"""

import math

import mpmath
import numpy as np
from flint import acb_mat, arb_mat, ctx, fmpq, fmpq_mat


def _bits(digits, condition):
    return 40 + math.ceil((digits + 2 * math.log10(condition)) * math.log2(10))


def _columns(array):
    return array.reshape(len(array), -1).tolist()


def _mpfs(balls):
    with mpmath.workprec(ctx.prec):
        return np.array([mpmath.mpf(tuple(map(int, ball.mid().man_exp()))) for ball in balls])


def mpmath_lstsq(A, b, digits):
    with mpmath.workprec(_bits(digits, 1)):
        return np.array(list(mpmath.lu_solve(mpmath.matrix(A.tolist()), b.tolist())))


def mpmath_qr_triangle(A, digits):
    with mpmath.workprec(_bits(digits, 1)):
        R = np.array(mpmath.qr(mpmath.matrix(A.tolist()), mode="skinny")[1].tolist())
        return R * np.sign(R.diagonal())[:, None]


def flint_lstsq(A, b, digits, condition=1):
    left, right = arb_mat(_columns(A)), arb_mat(_columns(b))
    if A.shape[0] > A.shape[1]:
        with ctx.workprec(2000):  # at high precision Arb takes its block product, which is faster
            left, right = left.transpose() * left, left.transpose() * right
    with ctx.workprec(_bits(digits, condition)):
        return _mpfs(left.solve(right, algorithm="approx").entries())


def flint_exact_lstsq(A, b):
    """The shortest solution lies in the row space, which the Gram matrix's echelon form spans."""
    A, b = (
        fmpq_mat([[fmpq(*entry.as_integer_ratio()) for entry in row] for row in _columns(array)])
        for array in (A, b)
    )
    gram, moment = A.transpose() * A, A.transpose() * b
    reduced, rank = gram.rref()
    G = fmpq_mat(reduced.tolist()[:rank])
    return np.array((G.transpose() * (G * gram * G.transpose()).solve(G * moment)).entries())


def _flint_eigenpairs(matrix):
    values, vectors = acb_mat(matrix).eig(right=True, algorithm="approx")
    _mpfs(vectors.real.entries())
    return [value.real for value in values], vectors.real


def flint_singular_values(A, digits, condition=1):
    """The vectors are found and converted too, though not normalised."""
    with ctx.workprec(_bits(digits, condition)):
        A = arb_mat(A.tolist())
        squares, V = _flint_eigenpairs(A.transpose() * A)
        _mpfs((A * V).entries())
        return np.sort(_mpfs(abs(square).sqrt() for square in squares))[::-1]


def flint_eigenvalues(A, B, digits):
    with ctx.workprec(_bits(digits, 1)):
        quotient = arb_mat(B.tolist()).solve(arb_mat(A.tolist()), algorithm="approx")
        return np.sort(_mpfs(_flint_eigenpairs(quotient)[0]))


def _flint_matrix_job(operation):
    def job(*arrays, digits):
        with ctx.workprec(_bits(digits, 1)):
            result = operation(*(arb_mat(_columns(array)) for array in arrays))
            return _mpfs(result.entries() if hasattr(result, "entries") else [result])

    return job


flint_solve = _flint_matrix_job(lambda A, B: A.solve(B, algorithm="approx"))
flint_det = _flint_matrix_job(arb_mat.det)
flint_expm = _flint_matrix_job(arb_mat.exp)


def flint_inverse(A, digits):
    return flint_solve(A, np.eye(len(A)), digits=digits)


def flint_real_parts(A, digits):
    """Of the eigenvalues. The vectors are found and converted too."""
    with ctx.workprec(_bits(digits, 1)):
        values, vectors = acb_mat(A.tolist()).eig(right=True, algorithm="approx")
        _mpfs(vectors.real.entries() + vectors.imag.entries())
        return np.sort(_mpfs(value.real for value in values))


def mpmath_matrix_job(name, A, digits):
    with mpmath.workprec(_bits(digits, 1)):
        return np.array(getattr(mpmath, name)(mpmath.matrix(A.tolist())).tolist())
