"""Unequal priors move the threshold and leave the direction."""

from derive.expr.nodes import Call, Derivative, Expr, Inverse, Var
from derive.expr.statements import definite, equal, positive
from derive.expr.walk import substitute
from derive.generate.page import Page
from derive.generate.symbolic.build import HALF, add, form, inner, matrix, mul, sub
from derive.generate.symbolic.calculus import gradient_of
from derive.generate.symbolic.tidy import tidy

SCRIPT = """
x, mu_0, mu_1, Sigma = matrix("x", 2), matrix("mu_0", 2), matrix("mu_1", 2), symmetric("Sigma", 2)
p_0, p_1 = sp.symbols("p_0 p_1", positive=True)


def log_joint(prior, mean):
    exponent = -((x - mean).T * inverse(Sigma) * (x - mean))[0] / 2
    return sp.log(prior) + exponent - sp.log(2 * sp.pi * sp.sqrt(Sigma.det()))


# The log odds are linear, and their direction does not depend on the priors.
derived = log_joint(p_1, mu_1) - log_joint(p_0, mu_0)
assert identical(sp.hessian(derived, x), sp.zeros(2))
assert not derivative(derived, x).has(p_0, p_1)
assert identical(derived, formula(x=x, mu_0=mu_0, mu_1=mu_1, Sigma=Sigma, p_0=p_0, p_1=p_1))"""


def write(page: Page) -> Expr:
    x, covariance = matrix("x", "n"), matrix(r"\Sigma", "n", "n")
    means, priors = [matrix(rf"\mu_{k}", "n") for k in (0, 1)], [Var(f"p_{k}") for k in (0, 1)]
    page.let(*means, be="the means of two Gaussian classes")
    page.let(covariance, be="their common covariance")
    page.let(*priors, be="their priors")
    page.let(x)
    page.suppose(definite(covariance), *map(positive, priors))
    scores = [
        sub(Call("log", prior), mul(HALF, form(Inverse(covariance), sub(x, mean))))
        for prior, mean in zip(priors, means, strict=True)
    ]
    page.say("Bayes' rule picks the second class where the log odds are above zero.")
    odds = page.function("g", x, sub(scores[1], scores[0]), "Define the log odds")

    algebra = page.algebra()
    expanded = algebra.expand(page.unfold(odds))
    direction = tidy(gradient_of(expanded, x), algebra)
    w = page.define("w", direction, "Define the direction")
    midpoint = mul(HALF, add(*means))
    shift = algebra.expand(substitute(expanded, {x: midpoint}))
    t = page.define("t", algebra.simplify(sub(inner(w, midpoint), shift)), "Define the threshold")
    rule = page.chain(
        "Then",
        odds,
        (expanded, "multiply out; the quadratic terms cancel"),
        (sub(inner(w, x), t), "collect factors"),
    )
    page.say("So the boundary is a hyperplane, and the priors move it without turning it.")
    for prior in priors:
        page.claim(
            "We have",
            equal(Derivative(t, prior), algebra.simplify(gradient_of(page.unfold(t), prior))),
        )
    page.say(
        "Neither prior occurs in @. With equal priors the boundary passes through @.", w, midpoint
    )
    return page.unfold(rule)
