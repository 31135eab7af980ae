"""Total, within-class and between-class scatter."""

from derive.expr.nodes import Div, Domain, Member, Var, index
from derive.expr.sizes import SCALAR, Shape
from derive.expr.statements import Relation, equal
from derive.generate.page import Page
from derive.generate.symbolic.build import UNIT, add, matrix, mul, outer, sub, total
from derive.generate.symbolic.tidy import tidy

SCRIPT = """
m = {1: 2, 2: 3, 3: 1}
x = {i: [matrix(f"x{i}{j}", 2) for j in range(m[i])] for i in m}
samples = [sample for i in m for sample in x[i]]


def mean(vectors):
    return sum(vectors, sp.zeros(2, 1)) / len(vectors)


def scatter(vectors):
    return sum(((v - mean(vectors)) * (v - mean(vectors)).T for v in vectors), sp.zeros(2))


S, S_w = scatter(samples), sum((scatter(x[i]) for i in m), sp.zeros(2))
derived = (S - S_w).expand()
mu = {i: mean(x[i]) for i in m}
_, between = formula(S=S, S_w=S_w, m=m, mu=mu, x_bar=mean(samples), N=3, n=2)
assert identical(derived, between)"""


def write(page: Page) -> Relation:
    i, j, space = index("i"), index("j"), Shape.of("n")
    size, x = Member("m", (i,), SCALAR, Domain.SIZE), Member("x", (i, j), space)
    page.let(size, be="the size of class @, which is one of @", about=[i, Var("N")])
    page.let(x, be="sample @ of that class", about=[j])
    class_sum = total(x, j, size)
    mean = page.define(
        Member(r"\mu", (i,), space), mul(Div(UNIT, size), class_sum), "Define the class means"
    )
    overall = page.define(
        r"\bar{x}",
        mul(Div(UNIT, total(size, i, "N")), total(class_sum, i, "N")),
        "Define the overall mean",
    )
    about_all, about_own = (total(outer(sub(x, centre)), j, size) for centre in (overall, mean))
    S = page.define("S", total(about_all, i, "N"), "Define the total scatter")
    S_w = page.define("S_w", total(about_own, i, "N"), "Define the within-class scatter")

    algebra = page.algebra(page.claim("Then", equal(class_sum, mul(size, mean))))
    algebra.single(sub(mean, overall))  # the bracket that the result should be written with
    expanded = algebra.expand(sub(about_all, about_own))
    between = total(tidy(expanded, algebra), i, "N")
    page.chain(
        "Therefore",
        sub(S, S_w),
        (total(sub(about_all, about_own), i, "N"), ""),
        (total(expanded, i, "N"), "multiply out, and sum each class"),
        (between, "collect factors"),
    )
    page.say("This is the between-class scatter.")
    page.end_paragraph()

    page.say("For two classes it is a multiple of the matrix in Fisher's discriminant.")
    p, q = (Var(name, SCALAR, Domain.SIZE) for name in "pq")
    u, v = matrix("u", "n"), matrix("v", "n")
    page.let(p, q, be="the two class sizes")
    page.let(u, v, be="the two class means")
    centre = page.define("c", Div(add(mul(p, u), mul(q, v)), add(p, q)))
    two = add(mul(p, outer(sub(u, centre))), mul(q, outer(sub(v, centre))))
    algebra.single(sub(u, v))
    offsets = [tidy(algebra.expand(page.unfold(sub(each, centre))), algebra) for each in (u, v)]
    for each, offset in zip((u, v), offsets, strict=True):
        page.claim("We have", equal(sub(each, centre), offset))
    weighted = add(
        *(mul(count, outer(offset)) for count, offset in zip((p, q), offsets, strict=True))
    )
    page.chain(
        "Therefore",
        two,
        (algebra.simplify(weighted), ""),
        (tidy(weighted, algebra), "collect factors"),
    )
    return equal(sub(S, S_w), between)
