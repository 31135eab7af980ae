"""Linear regression is least squares."""

from derive.expr.nodes import Block, Entry, Expr, Member, PseudoInverse, Stack, Var, index
from derive.expr.sizes import Shape, Size
from derive.expr.statements import equal
from derive.expr.walk import substitute
from derive.generate.derivative.steps import write_gradient
from derive.generate.page import Page
from derive.generate.symbolic.build import (
    UNIT,
    T,
    add,
    inner,
    matrix,
    mul,
    replace,
    squared_norm,
    sub,
    total,
)
from derive.generate.symbolic.indices import by_matrices
from derive.generate.symbolic.linear import linear_system

SCRIPT = """
X, y, w, b = matrix("x", 4, 2), matrix("y", 4), matrix("w", 2), sp.Symbol("b", real=True)
example = assign((X, "2 1  1 -3  4 0  -1 2"), (y, "1 -2 3 5"))
error = sum(((X[i, :] * w)[0] + b - y[i]) ** 2 for i in range(4))
unknowns = [*w, b]
derived = solve_linear([error.diff(each) for each in unknowns], unknowns, example)

# It is what the pseudoinverse of the design matrix gives.
design = at(example, X.row_join(sp.ones(4, 1)))
assert at(example, derived) == formula(X_hat=design, y=at(example, y))"""


def write(page: Page) -> Expr:
    i, samples = index("i"), Size.of("m")
    x, y, w, b = Member("x", (i,), Shape.of("n")), matrix("y", samples), matrix("w", "n"), Var("b")
    page.let(x, y, w, b)
    page.say("The weights @ and the intercept @ are chosen to make the squared error least.", w, b)
    error = total(squared_norm(sub(add(inner(w, x), b), Entry(y, i, UNIT))), i, samples)
    E = page.define("E", error)

    w_hat = page.define(r"\hat{w}", Block(((w,), (b,))), "Define the augmented weights")
    x_hat = page.define(
        Member(r"\hat{x}", (i,), w_hat.shape),
        Block(((x,), (UNIT,))),
        "Define the augmented samples",
    )
    rows = Stack(T(x_hat), i, samples)
    X = page.define(r"\hat{X}", rows, "Define the design matrix")
    augmented = total(squared_norm(sub(inner(w_hat, x_hat), Entry(y, i, UNIT))), i, samples)
    stacked = replace(by_matrices(augmented, stacking=True), {rows: X})
    page.chain("Then", E, (augmented, "absorb the intercept"), (stacked, "in matrix notation"))

    page.say("This is a least-squares problem in the augmented weights.")
    theta = Var(r"\theta", w_hat.shape)
    page.let(theta)
    f = page.function("f", theta, substitute(stacked, {w_hat: theta}))
    gradient = write_gradient(page, f, theta)
    stationary = page.set_to_zero(f, theta, gradient)
    normal = page.claim(
        "Hence", linear_system(gradient, theta, page.algebra()).equation, stationary
    )
    page.say("With dependent columns there are many solutions, and QR does not apply.")
    solution = mul(PseudoInverse(X), y)
    page.say("The pseudoinverse gives one in every case.")
    page.claim("We have", equal(mul(T(X), X, solution), normal.right))
    return solution
