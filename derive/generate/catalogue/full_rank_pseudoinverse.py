"""The pseudoinverse from a full-rank factorisation."""

from derive.expr.nodes import Expr, Inverse
from derive.expr.statements import definite, equal, full_column_rank, full_row_rank
from derive.generate.catalogue._least_squares import b, least_norm_script, write_least_norm_solution
from derive.generate.page import Page
from derive.generate.symbolic.build import T, matrix, mul

SCRIPT = least_norm_script("FG", "rank_decomposition")


def write(page: Page) -> Expr:
    F, G = matrix("F", "m", "r"), matrix("G", "r", "n")
    page.let(F, G, b)
    page.say("Every matrix other than zero is a product of two factors of full rank.")
    page.cite("the full-rank factorisation theorem", full_column_rank(F), full_row_rank(G))
    A = page.define("A", mul(F, G))
    page.say("Both Gram matrices can be inverted.")
    grams = mul(T(F), F), mul(G, T(G))
    page.claim("We have", definite(grams[0]))
    page.claim("We also have", definite(grams[1]))

    algebra = page.algebra()
    P = page.define("P", mul(T(G), Inverse(grams[1]), Inverse(grams[0]), T(F)))
    page.say("It meets the four Penrose conditions.")
    for product, goal in (
        (mul(A, P, A), A),
        (mul(P, A, P), P),
        (mul(A, P), None),
        (mul(P, A), None),
    ):
        cancelled = algebra.simplify(page.unfold(product))
        last = (T(product), "which is its own transpose") if goal is None else (goal, "")
        page.chain("We have", product, (cancelled, "cancel each inverse"), last)
    page.say("So @ is the pseudoinverse of @.", P, A)
    page.end_paragraph()

    solution = write_least_norm_solution(page, algebra, A, F, G)
    page.claim("Finally, we have", equal(mul(P, b), solution))
    return solution
