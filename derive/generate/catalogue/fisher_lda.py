"""Fisher's linear discriminant for two classes."""

from derive.expr.nodes import Div, Expr, Inverse, Var
from derive.expr.statements import Relation, Sign, definite, equal
from derive.expr.walk import substitute
from derive.generate.optima.eigenvectors import write_eigenproblem
from derive.generate.optima.lagrangian import write_gradients, write_stationarity
from derive.generate.optima.task import Sought, Task
from derive.generate.page import Page
from derive.generate.symbolic.build import (
    UNIT,
    ZERO,
    form,
    inner,
    matrix,
    mul,
    outer,
    squared_norm,
    sub,
)

SCRIPT = """
S_w, mu_0, mu_1 = symmetric("S_w", 2), matrix("mu_0", 2), matrix("mu_1", 2)
w, lambda_ = matrix("w", 2), sp.Symbol("lambda", real=True)
S_b = (mu_0 - mu_1) * (mu_0 - mu_1).T

# The Lagrangian is stationary where S_b w = lambda S_w w.
gradient = derivative((w.T * S_b * w)[0] - lambda_ * ((w.T * S_w * w)[0] - 1), w)
assert identical(gradient, 2 * (S_b * w - lambda_ * S_w * w))

# One eigenvalue is not zero, and its eigenvector is a multiple of our direction.
pencil = gradient.jacobian(w)
(eigenvalue,) = sp.solve(sp.cancel(pencil.det() / lambda_), lambda_, simplify=False)
(ratio,) = sp.solve(gradient[0].subs({lambda_: eigenvalue, w[1]: 1}), w[0], simplify=False)
derived = sp.Matrix([sp.cancel(ratio), 1])
ours = formula(S_w=S_w, mu_0=mu_0, mu_1=mu_1)
assert identical(derived * ours[1], ours)"""


def write(page: Page) -> Expr:
    means, w = [matrix(rf"\mu_{k}", "n") for k in (0, 1)], matrix("w", "n")
    S_w = matrix("S_w", "n", "n")
    page.let(*means, be="the class means")
    page.let(S_w, be="the sum of the two class scatters")
    page.let(w, be="a direction")
    page.suppose(definite(S_w))
    gap = sub(*means)
    S_b = page.define("S_b", outer(gap))
    separation = squared_norm(sub(*(inner(w, mean) for mean in means)))
    J = page.function("J", w, Div(separation, form(S_w, w)))
    ratio = page.chain(
        "Then",
        J,
        (Div(form(outer(gap), w), form(S_w, w)), "a scalar is its own transpose"),
        (Div(form(S_b, w), form(S_w, w)), ""),
    )
    c = Var("c")
    page.let(c)
    page.suppose(Relation(Sign.NE, c, ZERO))
    page.chain("Then", substitute(ratio, {w: mul(c, w)}), (J, "the scale cancels"))

    direction = mul(Inverse(S_w), gap)
    page.say("Only the direction matters.")
    best = page.define("v", direction)
    page.say("No direction does better than this one.")
    remainder = sub(best, mul(Div(inner(w, gap), form(S_w, w)), w))
    page.chain(
        "We have",
        sub(substitute(ratio, {w: best}), J),
        (form(S_w, remainder), "complete the square"),
        (Sign.GE, ZERO, ""),
    )

    page.say("To find it afresh, fix the denominator, since scale is free, and vary the rest.")
    f = page.function("f", w, form(S_b, w))
    task = Task(page, Sought.MAXIMUM, f, (w,), (equal(form(S_w, w), UNIT),))
    found = write_gradients(task)
    write_stationarity(task, found)
    answer = write_eigenproblem(task, found)
    assert answer is not None
    eigenproblem = answer.equations[w]
    eigenvalue = Var(r"\lambda")
    page.claim("Hence", equal(J, eigenvalue), eigenproblem)
    image = mul(Inverse(S_w), eigenproblem.left)
    page.claim("We also have", equal(image, page.algebra().simplify(page.unfold(image))))

    page.say("At an eigenvector the left side is @.", mul(eigenvalue, w))
    page.say("So one whose eigenvalue is not zero is a multiple of @.", best)
    return direction
