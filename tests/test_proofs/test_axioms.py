"""Every axiom, on random numbers: wherever its premises hold, so must its conclusions."""

import inspect
import itertools
import math
import re
from pathlib import Path
from random import Random

import numpy as np
import pytest

from derive.algebra.claims import Kind
from derive.algebra.functions import inverse
from derive.algebra.integers import of_size
from derive.algebra.poly import Atom, Poly, constant, identity, zero
from derive.algebra.symbols import integer
from derive.expr.sizes import Shape
from derive.kernel.axioms import AXIOMS

TOLERANCE = 1e-7
WANTED = 40  # instances whose premises hold
SHAPES = [("n", "n")] * 5 + [(1, 1)] * 4 + [("n", "m"), ("m", "n"), ("m", "m"), ("n", 1), (2, 2)]
NORMS = {"1": 1, "2": 2, "inf": np.inf, "nuclear": "nuc"}


def pinv(matrix):
    small = np.abs(matrix).max() < TOLERANCE
    return np.zeros(matrix.T.shape) if small else np.linalg.pinv(matrix, 1e-10)


def is_semidefinite(matrix, least=-TOLERANCE):
    symmetric = matrix.shape == matrix.T.shape and np.allclose(matrix, matrix.T)
    return symmetric and np.linalg.eigvalsh(matrix).min() > least


class World:
    """Values for sizes and symbols, and the meaning of each atom written out in NumPy."""

    def __init__(self, random):
        self.random = random
        self.sizes = {name: random.randint(1, 3) for name in "nm"}
        self.values = {}

    def shape(self, shape):
        return tuple(size.evaluate(self.sizes) for size in shape)

    def sample(self, rows, columns):
        def integers(rows, columns):
            entries = [self.random.randint(-2, 2) for _ in range(rows * columns)]
            return np.array(entries, float).reshape(rows, columns)

        if rows != columns or self.random.random() < 0.3:
            return integers(rows, columns) * self.random.choice([0, 1, 1, 1, 1, 1])
        thin = integers(rows, self.random.randint(1, rows))
        gram = thin @ thin.T
        return self.random.choice([gram, gram, gram + np.eye(rows), thin @ pinv(thin), 0 * gram])

    def __call__(self, poly):
        result = np.zeros(self.shape(poly.shape))
        for c, monomial, word in poly:
            scale = math.prod(self.atom(a).item() ** float(k) for a, k in monomial)
            result += int(c.numerator) / int(c.denominator) * scale * self.word(word, len(result))
        return result

    def word(self, word, size=None):
        result = self.atom(word[0]) if word else np.eye(size)
        for letter in word[1:]:
            result = result @ self.atom(letter)
        return result

    def atom(self, atom):
        if atom.flipped:
            return self.atom(atom.T).T
        return self.values[atom] if atom in self.values else np.atleast_2d(self.meaning(atom))

    def over(self, atom):
        ranges = [range(1, round(self(i.args[0]).item()) + 1) for i in atom.bound]
        outer = dict(self.values)
        for values in itertools.product(*ranges):
            self.values.update(zip(atom.bound, map(np.atleast_2d, values), strict=True))
            yield self(atom.args[0])
        self.values.update({i: outer[i] for i in atom.bound if i in outer})

    def meaning(self, atom):
        rows, columns = self.shape(atom.shape)
        if atom.bound:
            return sum(self.over(atom)) if atom.kind == "sum" else math.prod(self.over(atom))
        a, b = [*map(self, atom.args), None, None][:2]
        match atom.kind:
            case "symbol":
                value = self.random.randint(-1, 2) if atom.integer else self.sample(rows, columns)
                return self.values.setdefault(atom, np.atleast_2d(value))
            case "power":
                if b.item() != round(b.item()):
                    return abs(a) ** b if a.item() else 0.0
                return np.linalg.matrix_power(a if b >= 0 else pinv(a), abs(round(b.item())))
            case "root":
                if not is_semidefinite(a):
                    return 0 * a
                values, vectors = np.linalg.eigh(a)
                return (
                    vectors * np.where(values < 1e-9, 0, values) ** (1 / atom.data[0]) @ vectors.T
                )
        return {
            "size": lambda: float(self.sizes[atom.data[0]]),
            "surd": lambda: float(atom.data[0]),
            "trace": lambda: np.trace(self.word(atom.word)),
            "inverse": lambda: pinv(a),
            "det": lambda: round(np.linalg.det(a), 10),
            "rank": lambda: float(np.linalg.matrix_rank(a, TOLERANCE)),
            "norm": lambda: np.linalg.norm(a, NORMS[atom.data[0]]),
            "abs": lambda: abs(a).round(11),
            "exp": lambda: np.exp(a),
            "log": lambda: np.log(abs(a)) if abs(a) > TOLERANCE else 0.0,
            "sin": lambda: np.sin(a),
            "cos": lambda: np.cos(a),
            "delta": lambda: float(a.item() == 0),
            "step": lambda: float(a.item() >= 0),
            "ones": lambda: np.ones((rows, 1)),
            "basis": lambda: (np.arange(1, rows + 1)[:, None] == a) * 1.0,
            "window": lambda: np.eye(rows, columns, -atom.data[0].evaluate(self.sizes)),
            "kronecker": lambda: np.kron(a, b),
        }[atom.kind]()

    def holds(self, claim):
        value = self(claim.poly)
        match claim.kind:
            case Kind.ZERO:
                terms = (Poly(claim.poly.shape, dict([term])) for term in claim.poly.terms.items())
                scale = max((np.abs(self(term)).max() for term in terms), default=0)
                return np.abs(value).max() < TOLERANCE * (1 + scale)
            case Kind.INJECTIVE:
                return np.linalg.matrix_rank(value, TOLERANCE) == value.shape[1]
        return is_semidefinite(
            value, TOLERANCE if claim.kind == Kind.DEFINITE else -TOLERANCE * 100
        )


def random_terms(random, count):
    terms = []
    for name in "ABC"[:count]:
        shape = Shape.of(*random.choice(SHAPES))
        if terms and random.random() < 0.5:
            shape = random.choice([terms[-1].shape, terms[-1].shape.transposed])
        symbol = Atom("symbol", shape, data=(name,), name=name).poly
        k, t = integer("k", None), integer("t", None)
        others = [zero(shape), identity(shape.rows), symbol.T * symbol, -symbol, k, k, k - t]
        others += [constant(2), constant(-3).scaled(constant(1).value / 2), symbol * k]
        others.append(of_size(shape.rows))
        others.append(symbol.T * symbol + identity(shape.columns))
        others += [terms[0], inverse(terms[0]), terms[0].T] if terms else []
        terms.append(symbol if random.random() < 0.55 else random.choice(others))
    return terms


def check(name, schema):
    random, met = Random(name), 0
    parameters = inspect.signature(schema).parameters.values()
    count = sum(2 if each.kind is each.VAR_POSITIONAL else 1 for each in parameters)
    for _ in range(20_000):
        terms, world = random_terms(random, count), World(random)
        try:
            premises, conclusions = schema(*terms)
        except (ValueError, AttributeError):  # terms that the axiom does not take
            continue
        if any(c.poly.atoms for c in premises + conclusions) and all(map(world.holds, premises)):
            for claim in conclusions:
                assert world.holds(claim), (claim, terms, world.sizes, world.values)
            met += 1
        if met == WANTED:
            break
    return met


@pytest.mark.parametrize("name", sorted(AXIOMS.keys() - {"reflexivity"}))
def test_the_axiom_holds(name):
    assert check(name, AXIOMS[name]) == WANTED


def test_reflexivity_claims_only_that_zero_is_zero():
    premises, (claim,) = AXIOMS["reflexivity"](constant(3))
    assert (premises, claim) == ([], (Kind.ZERO, constant(0)))


@pytest.mark.parametrize("name", ["cancellation", "left-inverse", "congruent", "log-det-bound"])
def test_an_axiom_without_its_first_premise_is_caught(name):
    def weakened(m, n):
        schema = AXIOMS[name]
        premises, conclusions = schema(*(m, n)[: schema.__code__.co_argcount])
        return premises[1:], conclusions

    with pytest.raises(AssertionError):
        check(name, weakened)


def test_the_manual_lists_every_axiom_as_the_kernel_states_it():
    manual = (Path(__file__).parents[2] / "docs" / "trust.md").read_text(encoding="utf-8")
    table = manual.partition("## Axioms")[2].partition("\n## ")[0].replace(r"\|", "|")
    listed = dict(re.findall(r"^\| `([a-z-]+)` \| (.*) \|$", table, re.MULTILINE))
    assert listed == {name: schema.__doc__ for name, schema in AXIOMS.items()}
