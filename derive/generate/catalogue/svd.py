"""Least squares from the singular value decomposition."""

from derive.expr.nodes import Expr
from derive.expr.statements import Pattern, definite, orthonormal_columns
from derive.generate.catalogue._least_squares import b, least_norm_script, write_least_norm_solution
from derive.generate.page import Page
from derive.generate.symbolic.build import T, matrix, mul

SCRIPT = least_norm_script("UDV", "singular_value_decomposition")


def write(page: Page) -> Expr:
    U, D, V = matrix("U", "m", "r"), matrix("D", "r", "r"), matrix("V", "n", "r")
    page.let(U, D, V, b)
    page.say("Every matrix other than zero is a product of three such factors.")
    page.say("This is the compact form, which keeps only the positive singular values;")
    page.say("in the full form the middle factor has the shape of the whole matrix.")
    orthonormal = orthonormal_columns(U), orthonormal_columns(V)
    theorem = "the singular value decomposition theorem"
    page.cite(theorem, *orthonormal, Pattern(D, "diagonal"), definite(D))
    A = page.define("A", mul(U, D, T(V)))
    return write_least_norm_solution(page, page.algebra(*orthonormal), A, mul(U, D), T(V))
