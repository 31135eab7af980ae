"""The normal equations of least squares."""

from derive.expr.nodes import Derivative, Entry, PseudoInverse, index
from derive.expr.statements import Relation, equal
from derive.expr.walk import substitute
from derive.generate.gradient import write_gradient
from derive.generate.optimality import Candidate, write_comparison
from derive.generate.page import Page
from derive.generate.symbolic.build import UNIT, matrix, mul, squared_norm, sub
from derive.generate.symbolic.calculus import gradient_of
from derive.generate.symbolic.indices import by_entries
from derive.generate.symbolic.linear import linear_system
from derive.generate.symbolic.tidy import tidy


def write(page: Page) -> Relation:
    A, x, b = matrix("A", "m", "n"), matrix("x", "n"), matrix("b", "m")
    page.let(A, x, b)
    page.say("A least-squares solution makes the squared length of the residual least.")
    error = squared_norm(sub(mul(A, x), b))
    f = page.function("f", x, error)
    algebra = page.algebra()

    sums, entry = by_entries(error, map(index, "ij")), Entry(x, index("k"), UNIT)
    page.chain(
        "By indices, we have",
        Derivative(f, entry),
        (Derivative(sums, entry), "write out the norm"),
        (algebra.simplify(gradient_of(sums, entry)), "chain rule"),
        (Entry(tidy(gradient_of(error, x), algebra), entry.row, UNIT), "in matrix notation"),
    )
    gradient = write_gradient(page, f, x, "By matrices, we have")

    page.say("At a minimum the gradient vanishes.")
    stationary = page.set_to_zero(f, x, gradient)
    normal = page.claim("Hence", linear_system(gradient, x, algebra).equation, stationary)
    page.say("These are the normal equations. They are also sufficient.")
    write_comparison(page, "minimum", Candidate(f, f, normal, ()))

    page.say("A solution always exists. The Moore-Penrose theorem, which is cited here and not")
    page.say("proved, provides the pseudoinverse @.", PseudoInverse(A))
    solution = page.define(r"\hat{x}", mul(PseudoInverse(A), b))
    page.claim("Then", equal(substitute(normal.left, {x: solution}), normal.right))
    return normal
