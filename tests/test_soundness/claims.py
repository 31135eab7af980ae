"""Grow true claims from textbook identities, damage them, and set the two engines on each."""

import re
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from random import Random

from derive.expr import nodes as n
from derive.expr.latex import latex
from derive.expr.signatures import TopEigenvalue
from derive.expr.sizes import SCALAR, Shape, ShapeError, Size
from derive.expr.statements import (
    Curvature,
    Draws,
    Independent,
    Moments,
    OfOrder,
    Problem,
    Relation,
    Sign,
    symmetric,
)
from derive.expr.walk import BINDERS, free_vars, size_names, substitute, walk
from derive.kernel.replay import RuleError, replay
from derive.meaning.errors import InputError
from derive.meaning.standalone import problems_of
from derive.prover.search import Stuck, find_proof
from derive.trial.outcome import Counterexample, Effort
from derive.trial.search import try_out

from ..test_proofs.subjects import TRUE, problems


@dataclass(frozen=True)
class Identity:
    feature: str
    given: tuple[str, ...]
    claim: str | Problem


@cache
def identities():
    found, feature = [], ""
    for line in Path(__file__).with_name("identities.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            feature = line.strip("[]")
        elif line and not line.startswith("#"):
            line = re.sub(r"\\(tr|rank|diag|vec)\b", r"\\operatorname{\1}", line)
            given, claim = line.split(" |- ")
            parts = [each for part in given.split("; ") for each in declared(part)]
            found.append(Identity(feature, tuple(parts), claim))
    return found


@cache
def subjects():
    """Of chance, calculus, curvature and complex numbers."""
    return [Identity(subject, (), problem) for subject, problem in problems(TRUE)]


def declared(part):
    names, colon, sizes = part.partition(":")
    if not colon:
        return [part]
    if sizes.startswith("1.."):
        space = rf"\{{1, \dots, {sizes[3:]}\}}"
    else:
        space = r"\mathbb{R}" + ("^{" + sizes.replace(",", r" \times ") + "}" if sizes else "")
    return [rf"{name} \in {space}" for name in names.split()]


@cache
def read(identity):
    if isinstance(identity.claim, Problem):
        return identity.claim
    [problem] = problems_of(identity.claim, identity.given)
    return Problem(problem.goal, problem.hypotheses)


def describe(problem):
    symbols = {var: None for root in statements(problem) for var in free_vars(root)}
    shapes = [f"{var.name}: {var.shape}" for var in symbols if not var.is_scalar]
    return f"{'; '.join([*shapes, *map(latex, problem.hypotheses)])} |- {latex(problem.goal)}"


def statements(problem):
    return (problem.goal, *problem.hypotheses)


# Changes that keep a claim true


def expression(rng, shape, seed):
    """Something of the given shape, often built on `seed`."""

    def fresh(rows, columns):
        names = "gh" if Shape(rows, columns) == SCALAR else "GH"
        return n.Var(f"{rng.choice(names)}_{{{rows},{columns}}}", Shape(rows, columns))

    rows, columns = shape
    inner = rng.choice([rows, columns, Size.of("l")])
    choices = [
        n.Add((seed, fresh(rows, columns))),
        n.Add((fresh(rows, columns), n.Neg(seed))),
        n.Mul((n.number(rng.choice([2, 3])), seed)),
        n.Neg(seed),
        n.Mul((fresh(*SCALAR), seed)),
        n.Mul((fresh(rows, rows), seed)),
        n.Mul((fresh(rows, inner), fresh(inner, columns))),
        n.Transpose(fresh(columns, rows)),
    ]
    if shape.is_square:
        choices += [n.Inverse(seed), n.Mul((n.Transpose(seed), seed))]
    return rng.choice(choices)


def instantiated(rng, problem):
    """Put an expression for a symbol, in the hypotheses too."""
    nodes = list(walk(*statements(problem)))
    fixed = {v for x in nodes if isinstance(x, n.Derivative) for v in free_vars(x.variable)}
    constrained = {var for each in problem.hypotheses for var in free_vars(each)}
    symbols = [v for v in free_vars(problem.goal) if v.domain is n.Domain.REAL and v not in fixed]
    symbols = [var for var in symbols if var not in constrained or rng.random() < 0.25]
    if not symbols:
        return problem
    var = rng.choice(symbols)
    values = {var: expression(rng, var.shape, var)}
    goal, *hypotheses = (substitute(each, values) for each in statements(problem))
    return Problem(goal, tuple(hypotheses))


def embedded(rng, problem):
    """Do the same to both sides."""
    goal = problem.goal
    if not isinstance(goal, Relation):
        return problem
    shape = goal.left.shape
    other = n.Var(f"Z_{{{shape.rows},{shape.columns}}}", shape)
    contexts = [lambda x: n.Add((x, other)), lambda x: n.Mul((n.number(2), x))]
    if goal.sign is Sign.EQ:
        contexts += [
            n.Transpose,
            lambda x: n.Mul((n.Transpose(other), x)),
            lambda x: n.Trace(n.Mul((x, n.Transpose(other)))),
            lambda x: n.Add((other, n.Neg(x))),
        ]
    context = rng.choice(contexts)
    return Problem(Relation(goal.sign, context(goal.left), context(goal.right)), problem.hypotheses)


def grown(rng, problem):
    for change in rng.choices([instantiated, instantiated, embedded], k=rng.randrange(3)):
        problem = change(rng, problem)
    return problem


# Changes that usually make it false. Each gives the replacements for one node.


def signs(rng, node, problem):
    match node:
        case n.Neg(operand):
            yield operand
        case n.Add(terms):
            k = rng.randrange(len(terms))
            yield n.Add((*terms[:k], n.Neg(terms[k]), *terms[k + 1 :]))
        case Relation(sign, left, right):
            yield Relation(sign, left, n.Neg(right))


def orders(rng, node, problem):
    match node:
        case n.Mul(factors):
            yield n.Mul(tuple(rng.sample(factors, len(factors))))
        case n.Kronecker(left, right) | n.Div(left, right):
            yield type(node)(right, left)
        case n.Block(rows):
            yield n.Block(tuple(zip(*rows, strict=True)))


def transposes(rng, node, problem):
    if isinstance(node, n.Transpose):
        yield node.operand
    elif isinstance(node, n.Expr) and not node.is_scalar and node.shape.is_square:
        yield n.Transpose(node)


def indices(rng, node, problem):
    match node:
        case n.Entry(matrix, row, column) if row != column and rng.random() < 0.3:
            yield n.Entry(matrix, column, row)
        case n.Entry() | n.Member() | n.Delta():
            used = [x for x in walk(node) if isinstance(x, n.Var) and x.domain is n.Domain.INDEX]
            known = [x for x in walk(problem.goal) if getattr(x, "domain", "") is n.Domain.INDEX]
            for old in used:
                for new in (*known, n.number(1), n.Add((old, n.number(1)))):
                    yield substitute(node, {old: new})


def bounds(rng, node, problem):
    if isinstance(node, n.Series):
        body, index, lower, upper = node.children
        one = n.number(1)
        for first in (n.number(0), n.number(2), n.Add((lower, one))):
            yield type(node)(body, index, first, upper)
        others = [n.size_expr(Size.of(name)) for name in size_names(problem.goal)]
        for last in (n.Add((upper, n.Neg(one))), n.Add((upper, one)), *others):
            yield type(node)(body, index, lower, last)


def numbers(rng, node, problem):
    match node:
        case n.Number(value):
            yield from map(n.number, (value + 1, value - 1, value * 2))
        case n.Var(name, _, n.Domain.SIZE):
            others = [*size_names(problem.goal), Size.of(name) + 1, Size.of(name) - 1, 1]
            yield from (n.size_expr(Size.of(other)) for other in others)


def operators(rng, node, problem):
    match node:
        case n.Inverse(operand):
            yield from (operand, n.PseudoInverse(operand), n.Transpose(operand))
        case n.PseudoInverse(operand):
            yield n.Transpose(operand)
        case n.Det(operand) | n.Trace(operand) | n.Rank(operand):
            yield from (kind(operand) for kind in (n.Rank, n.Trace, n.Det))
        case n.Call(_, operand):
            yield from (operand, n.Call("abs", node))
        case n.Norm(operand):
            yield from (n.Norm(operand, kind) for kind in ("F", "1", "2", "inf"))
        case TopEigenvalue(operand):
            yield from (n.Neg(TopEigenvalue(n.Neg(operand))), n.Norm(operand, "2"))
        case n.Hadamard(left, right):
            yield n.Mul((left, right))
        case n.Var(_, shape, n.Domain.REAL):
            yield from (v for v in free_vars(problem.goal) if v.shape == shape)


def chances(rng, node, problem):
    random = [v for v in free_vars(problem.goal) if v.domain.is_random]
    match node:
        case n.Expectation(body, given):
            yield from (body, n.Expectation(body, given[1:]))
            yield from (n.Expectation(body, (each,)) for each in random)
            if isinstance(body, n.Mul | n.Power | n.Call | n.Div):
                yield body.map(lambda part: n.Expectation(part, given))
        case n.Var(_, shape, n.Domain.REAL | n.Domain.RANDOM):
            yield from (each for each in random if each.shape == shape)
        case Draws(families, are_independent, are_alike):
            yield from (Draws(families, False, are_alike), Draws(families, are_independent, False))


def ranges(rng, node, problem):
    match node:
        case n.Integral(body, index, lower, upper) if index.is_scalar:
            yield n.Integral(body, index, upper, lower)
            for end in (n.number(0), n.number(1), n.number(-1)):
                yield from (
                    n.Integral(body, index, end, upper),
                    n.Integral(body, index, lower, end),
                )
            yield n.Integral(body, index, n.Neg(n.Infinity()), upper)
        case n.Limit(body, index, target, _) if index.domain is n.Domain.REAL:
            yield from (n.Limit(body, index, target, side) for side in ("", "+", "-"))
            yield from (n.Limit(body, index, end) for end in (n.number(1), n.Neg(n.Infinity())))
        case OfOrder(body, index, power):
            yield from (OfOrder(body, index, power + 1), OfOrder(body, index, power, False, True))


def functions(rng, node, problem):
    match node:
        case n.Slope(call, positions):
            yield from (call, n.Slope(call, (*positions, 0)))
        case n.Call(_, operand):
            yield from (n.Call(name, operand) for name in ("exp", "step", "gamma", "cos", "arctan"))
        case n.MatrixExp(operand):
            yield from (operand, n.Call("exp", operand), n.MatrixExp(n.Transpose(operand)))
        case Curvature(name, least, most):
            yield from (Curvature(name, None, least), Curvature(name, most, None))


def conjugates(rng, node, problem):
    match node:
        case n.Conjugate(operand):
            yield operand
        case n.ImaginaryUnit() | n.Var(_, _, n.Domain.COMPLEX):
            yield n.Conjugate(node)


def made_complex(rng, identity):
    """Much that holds of real values fails of complex ones."""
    problem = read(identity)
    varied = {x.variable for x in walk(*statements(problem)) if isinstance(x, n.Derivative)}
    real = [v for v in free_vars(problem.goal) if v.domain is n.Domain.REAL and v not in varied]
    if not real or any(isinstance(each, Curvature) for each in problem.hypotheses):
        return None
    var = rng.choice(real)
    values = {var: n.Var(var.name, var.shape, n.Domain.COMPLEX)}
    goal, *hypotheses = (substitute(each, values) for each in statements(problem))
    return Problem(goal, tuple(hypotheses))


def relations(rng, node, problem):
    if isinstance(node, Relation):
        groups = [Sign.LT, Sign.LE, Sign.GT, Sign.GE], [Sign.PREC, Sign.PRECEQ, Sign.SUCC]
        matrices = node.left.shape.is_square and not node.left.is_scalar
        for sign in (*groups[matrices], Sign.EQ, Sign.NE):
            yield Relation(sign, node.left, node.right)


def replaced(root, path, new):
    """Only the occurrence at `path`, though equal subtrees may stand elsewhere."""
    if not path:
        return new
    children = list(root.children)
    children[path[0]] = replaced(children[path[0]], path[1:], new)
    return root.with_children(*children)


def occurrences(node, path=()):
    yield path, node
    for k, child in enumerate(() if isinstance(node, Independent | Draws) else node.children):
        if isinstance(node, n.Slope | Moments) and k == 0:
            continue
        if k != 1 or not isinstance(node, (*BINDERS, n.Derivative)):
            yield from occurrences(child, (*path, k))


def in_tree(replacements):
    def mutate(rng, identity):
        problem = grown(rng, read(identity))
        parts = list(statements(problem))
        k = 0 if rng.random() < 0.85 else rng.randrange(len(parts))
        places = list(occurrences(parts[k]))
        for path, node in rng.sample(places, len(places)):
            options = []
            with suppress(ShapeError):
                options.extend(new for new in replacements(rng, node, problem) if new != node)
            if options:
                with suppress(ShapeError):
                    parts[k] = replaced(parts[k], path, rng.choice(options))
                    return Problem(parts[0], tuple(parts[1:]))
        return None

    return mutate


def weaker(hypothesis):
    looser = {Sign.SUCC: Sign.SUCCEQ, Sign.GT: Sign.GE, Sign.LT: Sign.LE, Sign.PREC: Sign.PRECEQ}
    if not isinstance(hypothesis, Relation):
        return
    sign, left, right = hypothesis.sign, hypothesis.left, hypothesis.right
    if sign in looser:
        yield Relation(looser[sign], left, right)
        yield Relation(Sign.NE, left, right)
    if sign in (Sign.SUCC, Sign.SUCCEQ):
        yield symmetric(left)
        yield Relation(Sign.GE, n.Det(left), n.Det(right))
    if sign is Sign.EQ and left.is_scalar:
        yield from (Relation(each, left, right) for each in (Sign.LE, Sign.GE))
    if sign is Sign.EQ:
        yield Relation(sign, n.Mul((n.Transpose(left), left)), n.Mul((n.Transpose(right), right)))
        if left.shape.is_square:
            yield Relation(sign, n.Trace(left), n.Trace(right))


def on_hypotheses(replacements):
    def mutate(rng, identity):
        problem = grown(rng, read(identity))
        kept = list(problem.hypotheses)
        if not kept:
            return None
        k = rng.randrange(len(kept))
        kept[k : k + 1] = rng.choice(replacements(kept[k]) or [[]])
        return Problem(problem.goal, tuple(kept))

    return mutate


def resized(rng, identity):
    """Declare other sizes, so that what was square, for one, no longer is."""
    for _ in range(10):
        given = tuple(
            re.sub(r"\b[mnp]\b", lambda m: rng.choice([m[0], m[0], "m", "n"]), each)
            if r"\in" in each
            else each
            for each in identity.given
        )
        with suppress(InputError):
            if given != identity.given:
                return grown(rng, read(Identity(identity.feature, given, identity.claim)))
    return None


MUTATIONS = {
    "sign": in_tree(signs),
    "order": in_tree(orders),
    "transpose": in_tree(transposes),
    "index": in_tree(indices),
    "bound": in_tree(bounds),
    "number": in_tree(numbers),
    "operator": in_tree(operators),
    "relation": in_tree(relations),
    "dropped hypothesis": on_hypotheses(lambda hypothesis: []),
    "weakened hypothesis": on_hypotheses(lambda hypothesis: [[h] for h in weaker(hypothesis)]),
    "size": resized,
}
MORE_MUTATIONS = {
    "chance": in_tree(chances),
    "range": in_tree(ranges),
    "function": in_tree(functions),
    "conjugate": in_tree(conjugates),
    "made complex": made_complex,
}


def is_proved(problem):
    """By the prover and the kernel alone, with no trial beneath them."""
    certificate = find_proof(problem)
    if isinstance(certificate, Stuck):
        return False
    try:
        replay(problem, certificate)
    except RuleError:
        return False
    return True


@dataclass
class Tally:
    refuted: Counter = field(default_factory=Counter)  # mutants, by feature and mutation
    survivors: int = 0  # mutants that were proved, and that thorough trials agreed with
    true: Counter = field(default_factory=Counter)  # claims, by feature and whether proved
    conflicts: list = field(default_factory=list)  # each is a bug in one engine or the other
    seconds: dict = field(default_factory=dict)  # of the trials, by effort and kind of outcome

    def refutation(self, problem, *efforts):
        for effort in efforts:
            start = time.process_time()
            try:
                outcome = try_out(problem, effort)
            except Exception as error:  # a long run should show every fault, not only the first
                self.conflicts.append(f"the trials failed: {describe(problem)}\n    {error!r}")
                return None
            spent = self.seconds.setdefault((effort.name, type(outcome).__name__), [])
            spent.append(time.process_time() - start)
            if isinstance(outcome, Counterexample):
                return outcome
        return None


def mutants(rng, pool, mutations):
    seen = set()
    while True:
        identity, name = rng.choice(pool), rng.choice(list(mutations))
        problem = mutations[name](rng, identity)
        if problem is not None and problem not in seen:
            seen.add(problem)
            yield identity.feature, name, problem


def examine(seed, false_claims, true_claims, pool, mutations):
    rng, tally = Random(seed), Tally()
    for feature, name, problem in mutants(rng, pool, mutations):
        if tally.refuted.total() == false_claims:
            break
        proved = is_proved(problem)
        witness = tally.refutation(problem, Effort.QUICK, *[Effort.THOROUGH] * proved)
        if witness:
            tally.refuted[feature, name] += 1
        tally.survivors += proved and not witness
        if proved and witness:
            tally.conflicts.append(f"proved and refuted: {describe(problem)}\n    {witness}")
    for _ in range(true_claims):
        identity = rng.choice(pool)
        problem = grown(rng, read(identity))
        tally.true[identity.feature, is_proved(problem)] += 1
        if witness := tally.refutation(problem, Effort.QUICK):
            tally.conflicts.append(f"true and refuted: {describe(problem)}\n    {witness}")
    return tally
