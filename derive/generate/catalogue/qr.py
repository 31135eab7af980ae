"""Least squares from a QR decomposition."""

from derive.expr.nodes import Expr
from derive.expr.statements import Pattern, full_column_rank, orthonormal_columns
from derive.generate.catalogue._least_squares import b, least_norm_script, write_least_norm_solution
from derive.generate.page import Page
from derive.generate.symbolic.build import matrix, mul

SCRIPT = least_norm_script("QR", "QRdecomposition", full_rank=True)


def write(page: Page) -> Expr:
    Q, R = matrix("Q", "m", "n"), matrix("R", "n", "n")
    page.let(Q, R, b)
    page.say("Every matrix with independent columns is a product of two such factors.")
    orthonormal = orthonormal_columns(Q)
    page.cite("the QR decomposition theorem", orthonormal, Pattern(R, "upper"), full_column_rank(R))
    A = page.define("A", mul(Q, R))
    solution = write_least_norm_solution(page, page.algebra(orthonormal), A, Q, R)
    page.say("In practice the solution is found by back substitution, and no inverse is formed.")
    return solution
