"""Formulas grown at random from every kind of node: none may raise, or refute an identity."""

from fractions import Fraction
from random import Random

import pytest

from derive.expr import nodes as n
from derive.expr import statements as s
from derive.expr.signatures import FUNCTIONS
from derive.expr.sizes import SCALAR, Shape
from derive.trial.outcome import Counterexample, Effort
from derive.trial.search import try_out

COLUMN, SQUARE = Shape.of("d"), Shape.of("d", "d")
INFINITY = n.Infinity()
DOMAINS = (n.Domain.REAL, n.Domain.COMPLEX, n.Domain.RANDOM, n.Domain.EVENT)


class Grower:
    def __init__(self, seed):
        self.rng = Random(seed)
        self.pick = self.rng.choice
        self.domains = [n.Domain.REAL, self.pick(DOMAINS), self.pick(DOMAINS)]
        self.opacity = self.pick([n.Opacity.ARBITRARY, *n.Opacity])

    def symbol(self, shape, domains=None):
        domain = self.pick(domains or self.domains)
        name = f"{self.pick('ab')}{domain}{shape}"
        if self.rng.random() < 0.25:
            at = self.pick(
                [n.number(1), n.number(2), n.index("k"), n.Var("N", SCALAR, n.Domain.SIZE)]
            )
            return n.Member(name, (at,), shape, domain)
        return n.Var(name, shape, domain)

    def call(self, shape, depth):
        argument = self.grow(self.pick([SCALAR, SCALAR, COLUMN]), depth)
        return n.Apply(f"f{shape}{argument.shape}", (argument,), shape, self.opacity)

    def binder(self, shape, depth):
        t, k, size = n.Var("t"), n.index("k"), n.Var("N", SCALAR, n.Domain.SIZE)
        body, end = self.grow(shape, depth), self.grow(SCALAR, 0)
        fading = n.Mul((n.Call("exp", n.Neg(n.Mul((t, t)))), body))
        halving = n.Div(body, n.Power(n.number(2), k))
        return self.pick(
            [
                n.Integral(body, t, n.number(0), end),
                n.Integral(fading, t, self.pick([end, n.Neg(INFINITY)]), INFINITY),
                n.Limit(body, t, self.pick([end, INFINITY]), self.pick(["", "+"])),
                n.Limit(body, size, INFINITY),
                n.Sum(halving, k, n.number(0), self.pick([size, INFINITY])),
                n.Derivative(body, t),
                n.Expectation(body),
                n.Expectation(body, (self.grow(SCALAR, 0),)),
            ]
        )

    def grow(self, shape, depth):
        if depth == 0:
            plain = [n.Var("t"), n.Var("t"), n.number(2), n.index("k")] if shape == SCALAR else []
            return self.pick([self.symbol(shape), self.symbol(shape), *plain])

        def below(other=shape):
            return self.grow(other, self.rng.randrange(depth))

        ways = [
            lambda: n.Add((below(), below())),
            lambda: n.Mul((below(SCALAR), below())),
            lambda: n.Div(below(), below(SCALAR)),
            lambda: n.Call(self.pick(tuple(FUNCTIONS)), below()),
            lambda: n.Conjugate(below()),
            lambda: self.call(shape, depth - 1),
            *[lambda: self.binder(shape, depth - 1)] * 4,
        ]
        if shape == SCALAR:
            ways += [
                lambda: n.Mul((n.ImaginaryUnit(), below())),
                lambda: n.Power(below(), below()),
                lambda: n.Extreme("max", (below(), below())),
                lambda: self.pick([n.Det, n.Trace, n.Rank])(below(SQUARE)),
                lambda: n.Norm(below(self.pick([COLUMN, SQUARE])), self.pick(["F", "1", "2"])),
            ]
        elif shape == COLUMN:
            ways += [
                lambda: n.Slope(n.Apply(f"f{SCALAR}{COLUMN}", (below(),), SCALAR, self.opacity)),
                lambda: n.Mul((below(SQUARE), below())),
            ]
        else:
            ways += [
                lambda: self.pick([n.MatrixExp, n.Inverse, n.PseudoInverse, n.Transpose])(below()),
                lambda: n.Power(below(), n.number(Fraction(1, 2))),
            ]
        return self.pick(ways)()

    def hypothesis(self):
        shape, random = self.pick([SCALAR, COLUMN]), [n.Domain.RANDOM]
        square = SQUARE if shape == COLUMN else SCALAR
        member = n.Member(f"a{n.Domain.RANDOM}{shape}", (n.index("k"),), shape, n.Domain.RANDOM)
        sign = self.pick([s.Sign.EQ, s.Sign.EQ, s.Sign.LE, s.Sign.GT, s.Sign.NE])
        found = self.pick(
            [
                *[s.Relation(sign, self.grow(shape, 1), self.grow(shape, 0))] * 4,
                s.definite(self.grow(SQUARE, 0)),
                s.Moments(self.symbol(shape, random), self.grow(shape, 0), self.grow(square, 0)),
                s.Independent(((self.symbol(shape, random),), (self.symbol(SCALAR, random),))),
                s.Draws((member,), self.pick([True, False]), self.pick([True, False])),
                s.Curvature(f"f{SCALAR}{shape}", self.grow(SCALAR, 0), self.grow(SCALAR, 0)),
                s.OfOrder(self.grow(shape, 1), n.Var("t"), Fraction(1)),
            ]
        )
        return s.ForAll(found, n.index("k"), n.number(0)) if self.rng.random() < 0.2 else found


def check(seed, effort):
    grower = Grower(seed)
    shape = grower.pick([SCALAR, SCALAR, COLUMN, SQUARE])
    left, right = grower.grow(shape, 3), grower.grow(shape, 1)
    given = tuple(grower.hypothesis() for _ in range(grower.pick([0, 0, 1, 2])))
    order = s.OfOrder(left, n.Var("t"), Fraction(1), grower.pick([True, False]))
    goal = grower.pick([s.equal(left, right), s.Relation(s.Sign.LE, left, right), order])
    try_out(s.Problem(goal, given), effort)
    # Doubling the body of a linear operator changes what is computed, and not its value.
    is_linear = isinstance(left, n.Binder | n.Derivative | n.Expectation)
    inner = left.children[0] if is_linear else left
    twice = n.Add((inner, inner))
    doubled = left.with_children(twice, *left.children[1:]) if is_linear else twice
    identity = s.Problem(s.equal(doubled, n.Mul((n.number(2), left))), given)
    assert not isinstance(try_out(identity, effort), Counterexample)


@pytest.mark.parametrize("seed", range(60))
def test_no_formula_raises_or_refutes_an_identity(seed):
    check(seed, Effort.GLANCE)
