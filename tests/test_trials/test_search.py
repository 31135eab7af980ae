"""Claims in LaTeX: each true one must get real samples, and each false one a counterexample."""

from fractions import Fraction

import pytest
from flint import ctx

from derive.trial.outcome import Agreement, Counterexample, Effort, Inconclusive
from derive.trial.search import try_out

from .shorthand import problem

# Givens, a true consequence, and a near miss.
PAIRS = [
    (r"A B:n,n; A \succ 0; B \succ 0; A B = B A", r"A B \succ 0", r"A B \succeq A"),
    (r"A B:n,n; A \succeq B; B \succ 0", r"B^{-1} \succeq A^{-1}", r"A^3 \succeq B^3"),
    (r"A B:n,n; A \succeq B; B \succeq 0", r"A^{1/2} \succeq B^{1/2}", r"A^{1/2} \succ B^{1/2}"),
    (r"A:n,n; A \prec 0", r"\tr(A) < 0", r"\det(A) < 0"),
    (r"Q:m,n; Q Q^T = I", r"\|Q\|_F^2 = m", r"Q^T Q = I"),
    (r"Q:n,n; Q^T Q = I; Q^T = Q", r"Q^3 = Q", r"Q = I"),
    (r"A:m,n; \rank(A) = 2", r"\tr(A^+ A) = 2", r"A^+ A = I"),
    (r"A:n,n; \det(A) = 0", r"\rank(A) < n", r"\rank(A) = n - 1"),
    (r"A:n,n; \det(A) = 1", r"\det(A^{-1}) = 1", r"A^T A = I"),
    (r"P:n,n; P^2 = P", r"\rank(P) = \tr(P)", r"P^T = P"),
    (r"N:n,n; N^5 = 0", r"\tr(N) = 0", r"N^4 = 0"),
    (r"J:n,n; J^2 = -I", r"J^{-1} = -J", r"J^T = -J"),
    (r"P Q:n,n; P^2 = P; Q^2 = Q; P Q = 0", r"(P + Q) Q = Q", r"Q P = 0"),
    (r"U:n,k; V:n,p; U^T U = I; V^T V = I; U^T V = 0", r"\|U U^T V\|_F = 0", r"U U^T + V V^T = I"),
    (r"A:n,n; A^T A = A A^T", r"\|A^2\|_F^2 = \|A^T A\|_F^2", r"A^2 = (A^T)^2"),
    (r"A B:n,n; A B = -B A", r"\tr(A B) = 0", r"A B = 0"),
    (r"A B:n,n; A B - B A = A", r"\tr(A^2) = 0", r"A = 0"),
    (r"A B C:n,n; A B = A C; A \neq 0", r"A (B - C) A = 0", r"B = C"),
    (r"A B:n,n; \rank(A - B) = 1", r"(A - B)^2 = \tr(A - B) (A - B)", r"(A - B)^2 = 0"),
    (r"A:n,n; x:n; A^T = A; x^T A x = 0", r"\tr(A x x^T) = 0", r"A x = 0"),
    (r"S:n,n; W:n,k; S \succ 0; W^T S W = I", r"\tr(W W^T S) = k", r"W W^T S = I"),
    (r"X:n,d; v:n; t:; X X^T v = t v; v^T v = 1", r"\|X^T v\|^2 = t", r"\|X^T v\| = t"),
    (
        r"A:n,n; u v:n; a b:; A^T = A; A u = a u; A v = b v",
        r"(a - b) u^T v = 0",
        r"u^T v = 0",
    ),
    (
        r"A:n,n; B:n,m; C:m,m; \begin{bmatrix} A & B \\ B^T & C \end{bmatrix} \succ 0",
        r"C \succ B^T A^{-1} B",
        r"C \succ 2 B^T A^{-1} B",
    ),
    (r"A P Q:n,n; P \succ 0; Q \succ 0; A^T P + P A = -Q", r"\tr(A) < 0", r"A + A^T \prec 0"),
    (r"A:m,n; x:n; b:m; \nabla_x \|A x - b\|^2 = 0", r"A^T A x = A^T b", r"A x = b"),
    (r"V W:n,n; W^T = W; V \succ 0; V^{-1} = W W", r"W V W = I", r"W W V V = I"),
    (
        r"E:m,n; S:n,n; S \succ 0; m S^{-1} = S^{-1} E^T E S^{-1}",
        r"m S = E^T E",
        r"n S = E^T E",
    ),
    (r"x:n; s:; s > 0; \frac{n}{s} = \frac{x^T x}{s^3}", r"n s^2 = x^T x", r"n s = x^T x"),
    (r"p y:; \log \frac{p}{1 - p} = y", r"p (1 + e^{-y}) = 1", r"p (1 + e^y) = 1"),
    (r"x:; x^2 = 2", r"x^4 = 4", r"x = \sqrt{2}"),
    (r"x y:n; \|x\| = \|y\|", r"(x + y)^T (x - y) = 0", r"x^T y = \|x\|^2"),
    (r"A:n,n; \|A\|_2 < 1", r"\det(I - A) > 0", r"\|A\|_F < 1"),
    (r"a b c d:; a > 0; a < b; b < c; c < d", r"a b < c d", r"a d < b c"),
    (r"X:n,p; n > p + 5", r"\tr(I - X X^+) > 5", r"\tr(I - X X^+) > 6"),
    (
        r"p:n; p > 0; \sum_{i=1}^n p_i = 1",
        r"-\sum_{i=1}^n p_i \log p_i \le \log n",
        r"-\sum_{i=1}^n p_i \log p_i = \log n",
    ),
    (r"r s:; \begin{bmatrix} 1 & r \\ s & 1 \end{bmatrix} \succ 0", r"r s < 1", r"r s > 0"),
    (
        r"S E:n,n; \nabla_S (\log \det(S) + \tr(S^{-1} E)) = 0",
        r"S = E",
        r"S = E^T",
    ),
    (r"X:m,n; y e:m; b:n; y = X b + e; X^T X b = X^T y", r"X^T e = 0", r"e = 0"),
    (r"A B:n,n; (A B)^2 = A B", r"(B A)^3 = (B A)^2", r"A B = B A"),
    (r"A:n,n", r"\rank(A^4) \le \rank(A^3)", r"\rank(A^4) = \rank(A^3)"),
    (r"Q:n,n; Q^T Q = I", r"\tr(Q) \ge -n", r"\tr(Q) \ge -4"),
    # Roots and logarithms
    (r"x y:; x > 0; y > 0", r"\log(x y) = \log x + \log y", r"\log(x + y) = \log x + \log y"),
    (r"x:; x > 0", r"\sqrt{2 x} = \sqrt{2} \sqrt{x}", r"\sqrt{2 x} = (1 + 10^{-90}) \sqrt{2 x}"),
    (r"A B:n,n; A \succ 0; B \succ 0", r"A^{1/2} A^{1/2} = A", r"(A^{1/2})^3 = A"),
    # Thin regions, edges and large sizes
    (r"x:", r"(x - 1.37)^2 \ge 0", r"(x - 1.37)^2 > 0"),
    (r"x y:", r"x^2 + 2 y^2 \ge 2.8284 x y", r"x^2 + 2 y^2 \ge 2.8285 x y"),
    (r"x y:", r"(x - 3.7)^2 + 99 (y - x)^2 \ge 0", r"(x - 3.7)^2 + 99 (y - x)^2 \ge 10^{-6}"),
    (r"x:; x > 0", r"\log x \le 0.3679 x", r"\log x \le 0.3678 x"),
    (r"x:", r"x^2 + 1 \neq x", r"x^2 + 1 \neq 10.1 x"),
    (r"x:", r"|x - 900| \ge 900 - x", r"|x - 900| = 900 - x"),
    (r"x:", r"|x^2 - 0.9 x + 0.21| > 0", r"|x^2 - 0.9 x + 0.2024| = x^2 - 0.9 x + 0.2024"),
    (r"x:n", r"\|x\|_1 \le \sqrt{n} \|x\|_2", r"\|x\|_1 \le 7 \|x\|_2"),
    (r"A:m,n", r"\|A\|_2 \le \|A\|_F", r"\|A\|_F \le 2 \|A\|_2"),
]


def decided(line):
    outcome = try_out(problem(line), Effort.QUICK)
    return (
        outcome if isinstance(outcome, Counterexample) else try_out(problem(line), Effort.THOROUGH)
    )


@pytest.mark.parametrize(("given", "true", "false"), PAIRS)
def test_true_claim_agrees_and_its_near_miss_is_refuted(given, true, false):
    agreement = decided(f"{given} |- {true}")
    assert isinstance(agreement, Agreement)
    assert not agreement.degenerate and not agreement.opaque
    assert isinstance(decided(f"{given} |- {false}"), Counterexample)


def test_witness_is_as_small_as_can_be():
    found = decided(r"A B:n,n |- A B = B A")
    assert found.sizes == {"n": 2}
    for name in "AB":
        assert sorted(x for row in found.values[name] for x in row) == ["0", "0", "0", "1"]
    assert decided(r"Q:m,n; Q^T Q = I |- Q Q^T = I").sizes == {"m": 2, "n": 1}


def test_witness_names_members_and_definitions():
    found = decided(r"x_i:d; \mu = \frac{1}{n} \sum_{i=1}^n x_i |- \sum_{i=1}^n x_i = \mu")
    assert found.sizes == {"d": 1, "n": 2}
    first, second, mean = (Fraction(found.values[k][0][0]) for k in ("x_{1}", "x_{2}", r"\mu"))
    assert (found.left, found.right) == ([[str(first + second)]], [[str(mean)]])
    assert mean == (first + second) / 2


def test_rounded_sides_show_where_they_differ():
    found = decided(r"|- \sqrt{2} = 1.41421356237")
    assert (found.left[:15], found.right) == ("~1.414213562373", "141421356237/100000000000")


def test_a_point_where_something_does_not_exist_is_no_counterexample():
    assert isinstance(decided(r"x: |- \frac{x}{x} = 1"), Agreement)
    assert isinstance(decided(r"x: |- \frac{d}{dx} |x| = \frac{x}{|x|}"), Agreement)
    assert isinstance(decided(r"x: |- \frac{d}{dx} |x| \neq 0"), Agreement)


@pytest.mark.parametrize("given", [r"x:; x > 1; x < 0", r"A B:n,n; x:; A B - B A = x x I; x > 0"])
def test_contradictory_hypotheses_give_no_agreement(given):
    outcome = try_out(problem(rf"{given} |- x = 2 x"), Effort.QUICK)
    assert outcome == Inconclusive("no sample was found that meets the hypotheses")


def test_agreement_on_zero_alone_is_marked_unless_zero_is_the_claim():
    assert decided(r"A:m,n; B:n,n; A^T A = 0 |- A B = A").degenerate
    assert not decided(r"A:m,n; A^T A = 0 |- A = 0").degenerate


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        (r"A:n,n |- A^{1000000} A = A^{1000001}", "exponent"),
        (r"x: |- 9^{9^{9^9}} x = x", "exponent"),
        (r"|- ((7^{999})^{999})^{999} > 0", "bits"),
        (r"A:1000000,1000000 |- (A^T)^T = A", "entries"),
        (r"|- \sum_{i=1}^{1000000000} i > 0", "terms"),
        (r"|- \sum_{i=1}^{9000} \sum_{j=1}^{9000} i j > 0", "steps"),
    ],
)
def test_limits_are_named(line, limit):
    outcome = try_out(problem(line), Effort.QUICK)
    assert isinstance(outcome, Inconclusive)
    assert "limit" in outcome.reason and limit in outcome.reason


@pytest.mark.parametrize("effort", Effort)
def test_outcome_is_repeatable_and_leaves_the_precision_alone(effort):
    claim, before = problem(r"A:n,n; A \succ 0 |- \log \det(A) = \tr(A)"), ctx.prec
    assert isinstance(try_out(claim, effort), Counterexample)
    assert try_out(claim, effort) == try_out(claim, effort)
    assert ctx.prec == before
