"""How many discriminant directions there can be."""

from derive.expr.nodes import Diag, Div, Ones, Rank, size_expr
from derive.expr.sizes import Size
from derive.expr.statements import Relation, Sign, equal, full_column_rank, positive
from derive.generate.page import Page
from derive.generate.symbolic.build import T, inner, matrix, mul, sub, zero

SCRIPT = """
N = 3
M, m = matrix("M", 4, N), matrix("m", N)
C = M - M * m / sum(m) * sp.ones(1, N)
S_b = C * sp.diag(*m) * C.T

# The centred means are dependent, so S_b has less rank than there are classes.
assert identical(C * m, sp.zeros(4, 1))
example = assign((M, "0 3 1  1 2 5  0 1 -2  4 0 1"), (m, "2 3 1"))
derived = at(example, S_b).rank()
directions, bound = formula(d=derived, N=N)
assert directions == bound"""


def write(page: Page) -> Relation:
    classes = Size.of("N")
    M, m = matrix("M", "n", classes), matrix("m", classes)
    page.let(M, be="the class means, side by side")
    page.let(m, be="the class sizes")
    page.suppose(positive(m))
    ones = Ones(m.shape)
    mean = page.define(r"\mu", Div(mul(M, m), inner(ones, m)), "Define the mean of all samples")
    C = page.define("C", sub(M, mul(mean, T(ones))), "Define the centred means")
    S_b = page.define("S_b", mul(C, Diag(m), T(C)), "Define the between-class scatter")
    page.say("This adds up the outer products of the centred means, each weighted by its class.")
    page.say("The centred means are dependent.")
    page.claim("We have", equal(mul(C, m), zero(mean.shape)))
    bound = size_expr(classes - 1)
    page.chain(
        "Therefore",
        Rank(S_b),
        (Sign.LE, Rank(C), "a product has no more rank than a factor"),
        (Sign.LE, bound, "rank and nullity"),
    )

    page.say("From here on, only this bound matters.")
    S_w, W, values = matrix("S_w", "n", "n"), matrix("W", "n", "d"), matrix(r"\Lambda", "d", "d")
    page.let(S_b, S_w, W, values)
    page.suppose(Relation(Sign.LE, Rank(S_b), bound), *map(full_column_rank, (S_w, values, W)))
    lead = "The directions must satisfy the eigenvalue equation"
    eigenproblem = page.impose(lead, mul(S_b, W), mul(S_w, W, values))
    directions = size_expr(W.shape.columns)
    full = equal(Rank(eigenproblem.left), directions)
    page.claim("Hence", full, eigenproblem, reason="invertible factors keep the rank")
    page.chain(
        "Hence",
        directions,
        (Sign.LE, Rank(S_b), "a product has no more rank than a factor"),
        (Sign.LE, bound, ""),
        using=[full],
    )
    return Relation(Sign.LE, directions, bound)
