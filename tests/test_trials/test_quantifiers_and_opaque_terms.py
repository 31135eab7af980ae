"""Hand-built trees, for what has no fixed spelling in LaTeX."""

import pytest

from derive.expr import nodes as n
from derive.expr.sizes import SCALAR, Shape, Size
from derive.expr.statements import ForAll, Pattern, Problem, Relation, Sign, equal, positive
from derive.trial.outcome import Agreement, Counterexample, Effort, Inconclusive
from derive.trial.search import try_out

i, j, x, y = n.index("i"), n.index("j"), n.Var("x"), n.Var("y")
zero, one, two = map(n.number, range(3))
N = n.size_expr(Size.of("N"))


def outcome(goal, *hypotheses):
    return try_out(Problem(goal, hypotheses), Effort.THOROUGH)


def holds(goal, *hypotheses):
    found = outcome(goal, *hypotheses)
    return isinstance(found, Agreement) and not found.degenerate


def fails(goal, *hypotheses):
    return isinstance(outcome(goal, *hypotheses), Counterexample)


def a(index):
    return n.Member("a", (index,))


def plus(*terms):
    return n.Add(terms)


def times(*factors):
    return n.Mul(factors)


def test_a_bounded_hypothesis_covers_its_range_only():
    given = ForAll(positive(a(i)), i, one, N)
    assert holds(positive(n.Sum(a(i), i, one, N)), given)
    assert fails(positive(a(plus(N, one))), given)


def test_an_unbounded_hypothesis_covers_every_member_that_is_read():
    shifted = ForAll(positive(a(plus(i, one))), i)
    for index in (one, zero, n.number(-3), plus(N, n.number(4))):
        assert holds(positive(a(index)), shifted)
    assert fails(Relation(Sign.GT, a(one), a(two)), shifted)


def test_a_recurrence_is_solved():
    given = ForAll(equal(a(plus(i, one)), times(x, a(i))), i)
    assert holds(equal(a(N), times(n.Power(x, N), a(zero))), given)
    assert fails(equal(a(N), times(n.Power(x, N), a(one))), given)


def test_endlessly_many_conditions_cannot_be_met_by_a_few():
    given = ForAll(Relation(Sign.LE, x, n.Div(one, plus(times(i, i), one))), i)
    assert isinstance(outcome(Relation(Sign.LE, x, zero), given), Inconclusive)


def test_an_orthonormal_family():
    q_i, q_j = (n.Member("q", (k,), Shape.of("d")) for k in (i, j))
    given = ForAll(ForAll(equal(times(n.Transpose(q_i), q_j), n.Delta(i, j)), j, one, N), i, one, N)
    projector = n.Sum(times(q_i, n.Transpose(q_i)), i, one, N)
    assert holds(equal(times(projector, projector), projector), given)
    assert fails(equal(projector, n.Identity(Size.of("d"))), given)


def test_equations_for_each_component_and_a_goal_for_each():
    A, v = n.Var("A", Shape.of("M", "N")), n.Var("v", Shape.of("N"))
    given = ForAll(equal(n.Entry(times(A, v), i, one), zero), i)
    assert holds(equal(times(A, v), n.Zero(Shape.of("M"))), given)
    found = outcome(ForAll(equal(n.Entry(v, j, one), zero), j), given)
    assert found.values["v"][int(found.values["j"]) - 1] == [found.left] != ["0"]


def test_sizes_of_classes_add_up():
    m_i, total = n.Member("m", (i,), SCALAR, n.Domain.SIZE), n.size_expr(Size.of("M"))
    given = equal(n.Sum(m_i, i, one, N), total)
    assert holds(equal(n.Sum(n.Sum(x, j, one, m_i), i, one, N), times(total, x)), given)
    assert fails(equal(total, N), given)


def test_patterns():
    U = n.Var("U", Shape.of("N", "N"))
    assert holds(Pattern(n.Inverse(U), "upper"), Pattern(U, "upper"))
    assert fails(Pattern(times(U, n.Transpose(U)), "upper"), Pattern(U, "upper"))


def f(*arguments, opacity=n.Opacity.ARBITRARY):
    return n.Apply("f", arguments, SCALAR, opacity)


def test_an_arbitrary_function_obeys_the_chain_rule_and_may_refute():
    slope = n.Derivative(f(times(x, y)), x)
    assert holds(equal(times(x, slope), times(y, n.Derivative(f(times(x, y)), y))))
    assert holds(
        equal(n.Derivative(n.Derivative(f(x, y), x), y), n.Derivative(n.Derivative(f(x, y), y), x))
    )
    assert holds(equal(f(n.Call("log", n.Call("exp", x))), f(x)))
    found = outcome(equal(n.Derivative(f(x), x), f(x)))
    at = found.values["x"]
    assert (found.left, found.right) == (found.values[f"f'({at})"], found.values[f"f({at})"])


@pytest.mark.parametrize("opacity", [n.Opacity.UNKNOWN, n.Opacity.HIDDEN])
def test_an_unknown_function_never_refutes(opacity):
    g = f(x, opacity=opacity)
    assert outcome(equal(plus(g, g), times(two, g))).opaque
    assert outcome(equal(times(g, g), times(y, g)), equal(g, y)).opaque
    assert outcome(equal(g, x)).disagreed
    assert outcome(equal(n.Derivative(g, x), zero)).disagreed


def test_a_hidden_term_may_depend_on_any_variable():
    hidden, unknown = (f(x, opacity=each) for each in (n.Opacity.HIDDEN, n.Opacity.UNKNOWN))
    assert outcome(equal(n.Derivative(hidden, y), zero)).disagreed
    assert isinstance(outcome(equal(n.Derivative(unknown, y), zero)), Agreement)


def test_an_inequality_for_each_index_is_searched_downhill():
    shifted = plus(a(i), n.Neg(n.Div(n.number(1000), n.number(731))))
    goal = ForAll(
        Relation(Sign.GE, times(shifted, shifted), n.Power(n.number(10), n.number(-9))), i, one, N
    )
    assert fails(goal)
