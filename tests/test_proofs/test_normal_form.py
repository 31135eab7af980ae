"""The algebra against the trial engine: a formula and its normal form have one value."""

from random import Random

import numpy as np
import pytest
from flint import fmpq

from derive.algebra import integers, sums
from derive.algebra.elementary import FUNCTIONS
from derive.algebra.normalise import READERS, Reading, Scope
from derive.algebra.poly import Atom, Unsupported
from derive.algebra.symbols import Symbols
from derive.expr import nodes as n
from derive.expr.latex import latex
from derive.expr.signatures import OPERATORS
from derive.expr.sizes import ONE, Shape
from derive.expr.statements import Problem, equal
from derive.trial import evaluate
from derive.trial.limits import Meter, NoValue
from derive.trial.symbols import Point, label
from derive.trial.values.matrices import matrix

from .formulas import SIZES, Formulas
from .world import World


class Shared(World, Point):
    """One point for both engines, whose values are drawn when either first asks."""

    def __init__(self, random):
        World.__init__(self, random)
        Point.__init__(self, Meter(10**5))
        self.drawn = {}

    def draw(self, name, key, shape, integer):
        if (name, key) not in self.drawn:
            value = self.random.randint(0, 3) if integer else self.sample(*self.shape(shape))
            self.drawn[name, key] = np.round(np.atleast_2d(value) * 2) / 2
        return self.drawn[name, key]

    def size(self, name):
        return self.sizes[name]

    def fill(self, slot, leaf, scope):
        if leaf.domain == n.Domain.SIZE:
            return matrix(1, 1, [self.sizes[leaf.name]])
        value = self.draw(*slot, leaf.shape, leaf.domain == n.Domain.INDEX)
        return matrix(*value.shape, [fmpq(int(2 * x), 2) for x in value.flat])

    def meaning(self, atom):
        if atom.kind == "symbol":
            return self.draw(atom.data[0], None, atom.shape, atom.integer)
        if atom.kind == "member":
            key = tuple(round(self(arg).item()) for arg in atom.args)
            return self.draw(label(n.Member(atom.data[0], (), atom.shape)), key, atom.shape, False)
        return super().meaning(atom)


def compare(seed):
    """How many points the formula of this seed was compared at."""
    random, compared = Random(seed), 0
    shape = Shape(random.choice([ONE, random.choice(SIZES)]), random.choice([ONE, ONE, *SIZES[:4]]))
    expr = Formulas(random)(shape, random.randint(2, 5))
    problem = Problem(equal(expr, expr))
    reading = Reading(Symbols(problem, traits=False, explicit=random.random() < 0.3))
    try:
        poly = Scope(reading)(expr)
        forms = dict.fromkeys([poly, sums.flatten(poly)])
    except Unsupported:
        return 0
    for _ in range(0 if reading.opaque else 5):
        world = Shared(random)
        try:
            value = np.array(evaluate.Scope(world).value(expr).tolist(), float)
        except NoValue:
            continue
        if world.doubtful or np.abs(value).max() > 1e6:
            continue
        if all(map(world.always_holds, reading.obligations)):
            where = seed, latex(expr), world.sizes, world.drawn
            for form in forms:
                assert np.allclose(world(form), value, atol=1e-5), where
            for _, claim, _ in reading.conditions:
                assert claim is None or world.always_holds(claim), where
            compared += 1
    return compared


def test_a_formula_equals_its_normal_form_and_meets_its_conditions():
    assert sum(map(compare, range(1000))) > 2000


def test_a_wrong_simplification_is_caught(monkeypatch):
    monkeypatch.setattr(integers, "step", lambda _: integers.constant(1))
    with pytest.raises(AssertionError):
        sum(map(compare, range(1000)))


def test_every_kind_of_node_has_a_reader():
    kinds = {
        each for each in vars(n).values() if isinstance(each, type) and issubclass(each, n.Expr)
    }
    concrete = kinds - {base for each in kinds for base in each.__mro__[1:]}
    assert concrete | {*OPERATORS.values()} == READERS.keys()


def test_every_function_of_one_number_has_the_slope_that_the_table_gives():
    world, x = World(Random(0)), Atom("symbol", data=("x",), name="x")

    def at(poly, value):
        world.values[x] = np.atleast_2d(value)
        return world(poly).item()

    for kind, function in FUNCTIONS.items():
        data = (1,) if kind == "polygamma" else ()
        value, slope = function.build(x.poly, *data), function.slope(x.poly, *data)
        for point in (-0.6, 0.3):
            quotient = (at(value, point + 1e-5) - at(value, point - 1e-5)) / 2e-5
            assert quotient == pytest.approx(at(slope, point), rel=1e-4, abs=1e-9), kind
