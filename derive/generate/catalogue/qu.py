"""Least squares from a QU decomposition."""

from derive.expr.nodes import Expr
from derive.expr.statements import full_row_rank, orthonormal_columns
from derive.generate.catalogue._least_squares import b, least_norm_script, write_least_norm_solution
from derive.generate.page import Page
from derive.generate.symbolic.build import matrix, mul

SCRIPT = least_norm_script("QU", "QRdecomposition")


def write(page: Page) -> Expr:
    Q, U = matrix("Q", "m", "r"), matrix("U", "r", "n")
    page.let(Q, U, b)
    page.say("Every matrix other than zero is a product of two such factors.")
    orthonormal = orthonormal_columns(Q)
    page.cite("the Gram-Schmidt theorem", orthonormal, full_row_rank(U))
    A = page.define("A", mul(Q, U))
    return write_least_norm_solution(page, page.algebra(orthonormal), A, Q, U)
