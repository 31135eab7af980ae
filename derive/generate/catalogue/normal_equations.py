"""The normal equations of least squares."""

from derive.expr.nodes import Derivative, Entry, PseudoInverse, index
from derive.expr.statements import Relation, equal
from derive.expr.walk import substitute
from derive.generate.derivative.steps import write_gradient
from derive.generate.optima.optimality import Candidate, by_comparison
from derive.generate.optima.task import Sought, Task
from derive.generate.page import Page
from derive.generate.symbolic.build import UNIT, matrix, mul, squared_norm, sub
from derive.generate.symbolic.calculus import gradient_of
from derive.generate.symbolic.indices import by_entries
from derive.generate.symbolic.linear import linear_system
from derive.generate.symbolic.tidy import tidy

SCRIPT = """
A, x, b = matrix("A", 3, 2), matrix("x", 2), matrix("b", 3)
gradient = derivative(sum(entry**2 for entry in A * x - b), x)

# The gradient vanishes just where the normal equations hold.
left, right = formula(A=A, x=x, b=b)
assert identical(gradient, 2 * (left - right))
derived = at(sp.solve(list(gradient), list(x), simplify=False), x)
assert identical(at(dict(zip(x, derived)), left), right)"""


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
    task = Task(page, Sought.MINIMUM, f, (x,))
    write_comparison = by_comparison(Candidate(task, {x: gradient}, [normal], task.rivals(), {}))
    assert write_comparison is not None
    write_comparison()

    page.say("A solution always exists. The Moore-Penrose theorem, which is cited here and not")
    page.say("proved, provides the pseudoinverse @.", PseudoInverse(A))
    solution = page.define(r"\hat{x}", mul(PseudoInverse(A), b))
    page.claim("Then", equal(substitute(normal.left, {x: solution}), normal.right))
    return normal
