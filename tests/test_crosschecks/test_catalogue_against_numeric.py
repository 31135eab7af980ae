"""Each entry's final formula, evaluated by `derive.function`, against the `numeric` algorithm.

A check takes the formula and two copies of the data, one for each side, and returns two arrays
that should agree. Factors are computed to spare digits, so that only the result is rounded.
"""

from fractions import Fraction
from functools import cache

import mpmath
import numpy as np
import pytest
import sympy as sp

import derive
import numeric
from derive.expr.extensions import MatrixMember, MatrixSum
from derive.expr.names import python_name
from derive.generate import catalogue
from numeric.testing import assert_digits

KINDS = ["well-conditioned", "ill-conditioned", "rank-deficient"]
TINY = Fraction(1, 10**9)


@cache
def result(name):
    return derive.show(name).result


def evaluate(formula, digits, **values):
    return np.asarray(compiled(formula)(**values, digits=digits))


@cache
def compiled(formula):
    shapes = [r"w \in \mathbb{R}^n"] if isinstance(formula, str) else []
    return derive.function(formula, given=shapes)


def spare(digits):
    return digits if digits == "exact" else digits + 60


def fractions(rows):
    return np.array(rows, dtype=object) * Fraction(1)


def reflection(*normal):
    """An orthogonal matrix with rational entries."""
    v = fractions(normal)
    return np.eye(len(v), dtype=int) - 2 * np.outer(v, v) / (v @ v)


def system(kind, name, digits):
    """A and b. For exact arithmetic, A is made so that the entry's own factors are rational."""
    last = dict(zip(KINDS, (1, TINY, 0), strict=True))[kind]
    columns = reflection(1, 2, -1, 3, 1)[:, :3]
    if digits != "exact":
        columns = fractions([[2, 1, 0], [1, -3, 1], [4, 0, 5], [-1, 2, 2], [3, 1, -4]])
    core = fractions([[3, 1, 2], [0, 2, -1], [0, 0, last]])
    if name == "svd":
        core = np.diag(fractions([3, 2, last])) @ reflection(1, 2, 2)
    return columns @ core, fractions([1, -2, 3, 5, 7])


def samples(kind, classes):
    """X and y. Rank-deficient here means class means on one line: S_w must stay definite."""
    spread = [[1, 0, 2], [-1, 1, 0], [0, -3, 1], [2, 1, -1], [-2, 1, -2]]
    means = [[0, 1, 0], [3, 2, 1], [6, 3, 2] if kind == "rank-deficient" else [1, 5, -2]]
    rows = [fractions(spread) * (k + 1) + means[k] for k in range(classes)]
    X = np.vstack([*rows, [means[0]]])
    if kind == "ill-conditioned":
        X[:, 2] = X[:, 0] + TINY * X[:, 2]
    return X, np.array([k for k in range(classes) for _ in spread] + [0])


def normal_equations(formula, data, other, digits):
    A, b = data
    x = numeric.lstsq(*other, digits=spare(digits))
    return evaluate(formula.lhs, digits, A=A, x=x), evaluate(formula.rhs, digits, A=A, b=b)


def by_factors(factorise, names):
    def check(formula, data, other, digits):
        A, b = data
        factors = dict(zip(names, factorise(A, digits=spare(digits)), strict=True))
        return evaluate(formula, digits, **factors, b=b), numeric.lstsq(*other, digits=digits)

    return check


def compact_svd(A, digits):
    (U, s, Vt), r = numeric.svd(A, digits=digits), numeric.rank(A, digits="exact")
    return U[:, :r], np.diag(s[:r]), Vt[:r].T


def regression(formula, data, other, digits):
    """Fitted values, since the two sides pick different coefficients on collinear data."""
    X, y = data
    design = np.hstack([X, np.ones((len(X), 1), dtype=int)])
    weights = evaluate(formula, spare(digits), X_hat=design, y=y)
    fitted = evaluate("X w", digits, X=design, w=weights)
    return fitted, numeric.regression(*other, digits=digits).predict(X)


def statistics(X, y):
    """The class means and the within-class scatter, from their definitions."""
    means = np.array([X[y == k].mean(axis=0) for k in range(y.max() + 1)])
    return means, (X - means[y]).T @ (X - means[y])


def fisher(formula, data, other, digits):
    (mu_0, mu_1), S_w = statistics(*data)
    w = evaluate(formula, spare(digits), S_w=S_w, mu_0=mu_0, mu_1=mu_1)
    direction = numeric.lda(*other, digits=digits).directions[:, 0]
    return evaluate("w / t", digits, w=w, t=w[list(direction).index(1)]), direction


def scatter(formula, data, other, digits):
    X, y = data
    values = {"m": np.bincount(y), "mu": statistics(X, y)[0], "x_bar": X.mean(axis=0)}
    between = evaluate(formula.rhs, digits, **values)
    return between, numeric.lda(*other, digits=digits).between_scatter


def multiclass(formula, data, other, digits):
    S_w = statistics(*data)[1]
    centred = data[0] - data[0].mean(axis=0)
    S_b = centred.T @ centred - S_w
    count = numeric.rank(S_b, digits="exact")
    model = numeric.lda(*other, components=count, digits=spare(digits))
    V, values = model.directions, np.diag(model.eigenvalues)
    left = evaluate(formula.lhs, digits, S_b=S_b, V=V)
    return left, evaluate(formula.rhs, digits, S_w=S_w, V=V, Lambda=values)


def imbalance(formula, data, other, digits):
    """The log odds at a point. Exact arithmetic has no logarithm but that of 1."""
    (mu_0, mu_1), S_w = statistics(*data)
    x, priors = fractions([1, 2, 1]), (1, 1) if digits == "exact" else (1, 9)
    values = {"Sigma": S_w / len(data[1]), "mu_0": mu_0, "mu_1": mu_1, "x": x}
    odds = evaluate(formula, digits, **values, p_0=priors[0], p_1=priors[1])
    model = numeric.lda(*other, digits="exact")
    covariance, (first, second) = model.within_scatter / len(other[1]), model.means
    direction = numeric.lstsq(covariance, second - first, digits="exact")
    score = direction @ (x - (first + second) / 2)
    if digits == "exact":
        return odds, score
    with mpmath.workdps(spare(digits)):
        return odds, mpmath.mpf(score.numerator) / score.denominator + mpmath.log(9)


CHECKS = {
    "normal-equations": normal_equations,
    "full-rank-pseudoinverse": by_factors(numeric.full_rank, "FG"),
    "qu": by_factors(numeric.qu, "QU"),
    "qr": by_factors(numeric.qr, "QR"),
    "svd": by_factors(compact_svd, "UDV"),
    "linear-regression": regression,
    "fisher-lda": fisher,
    "scatter-matrices": scatter,
    "multiclass-lda": multiclass,
    "class-imbalance": imbalance,
}
CLASSES = {"fisher-lda": 2, "class-imbalance": 2, "scatter-matrices": 3, "multiclass-lda": 3}


def data_for(name, kind, digits):
    if name == "multiclass-lda" and digits == "exact" and kind != "rank-deficient":
        return samples(kind, 2)  # two eigenvalues would be irrational
    return samples(kind, CLASSES[name]) if name in CLASSES else system(kind, name, digits)


def compare(name, formula, data, other, digits):
    symbolic, numerical = CHECKS[name](formula, data, other, digits)
    if digits == "exact":
        assert np.array_equal(symbolic, numerical)
    else:
        assert_digits(symbolic, numerical, digits - 0.5)  # each side may be off by its promise


# QR needs independent columns, and two class means are always on one line.
NEED_FULL_RANK = ["qr", "fisher-lda", "class-imbalance"]
CASES = [(n, k) for n in CHECKS for k in KINDS if n not in NEED_FULL_RANK or k != KINDS[2]]


def test_every_entry_is_covered():
    assert {*CHECKS, "lda-rank"} == set(catalogue.names())


@pytest.mark.parametrize("digits", ["exact", 15, 50, 500])
@pytest.mark.parametrize(("name", "kind"), CASES)
def test_both_sides_agree(name, kind, digits):
    data = data_for(name, kind, digits)
    compare(name, result(name), data, data, digits)


@pytest.mark.parametrize("digits", ["exact", 15])
@pytest.mark.parametrize("name", CHECKS)
def test_an_error_planted_in_the_formula_is_caught(name, digits):
    formula, data = result(name), data_for(name, KINDS[0], digits)
    side = formula.rhs if isinstance(formula, sp.Eq) else formula
    symbol = min(side.atoms(sp.MatrixSymbol), key=lambda each: (each.cols != 1, each.name))
    wrong = side.xreplace({symbol: sp.MatMul(sp.Rational(10001, 10000), symbol)})
    wrong = sp.Eq(formula.lhs, wrong, evaluate=False) if side is not formula else wrong
    with pytest.raises(AssertionError):
        compare(name, wrong, data, data, digits)


@pytest.mark.parametrize("digits", ["exact", 15])
@pytest.mark.parametrize("name", CHECKS)
def test_an_error_planted_in_the_algorithm_is_caught(name, digits):
    X, y = data_for(name, KINDS[0], digits)
    misread = X.copy()
    misread[0, 0] += TINY
    with pytest.raises(AssertionError):
        compare(name, result(name), (X, y), (misread, y), digits)


@pytest.mark.parametrize("digits", ["exact", 15, 50, 500])
@pytest.mark.parametrize("kind", KINDS)
def test_the_rank_bound(kind, digits):
    data = samples(kind, 3)
    bound = evaluate(result("lda-rank").rhs, digits, N=3)
    rank = numeric.rank(numeric.lda(*data, digits="exact").between_scatter, digits=digits)
    # The bound is reached unless the means are on one line, so an error either way would show.
    assert rank == bound - (kind == "rank-deficient")
    assert numeric.lda(*data, digits=digits).components == bound


def test_outside_its_hypotheses_a_formula_names_the_singular_inverse():
    X, y = samples(KINDS[0], 2)
    X[:, 2] = X[:, 0]
    with pytest.raises(ValueError, match="S_w"):
        fisher(result("fisher-lda"), (X, y), (X, y), 15)


@pytest.mark.parametrize("prior", [Fraction(1, 100), Fraction(1, 2), Fraction(99, 100)])
def test_priors_change_predictions_as_the_log_odds_say(prior):
    X, y = samples(KINDS[0], 2)
    (mu_0, mu_1), S_w = statistics(X, y)
    values = {"Sigma": S_w / len(y), "mu_0": mu_0, "mu_1": mu_1, "p_0": 1 - prior, "p_1": prior}
    odds = [evaluate(result("class-imbalance"), 15, **values, x=x) for x in X]
    model = numeric.lda(X, y, priors=[1 - prior, prior], digits=15)
    assert model.predict(X).tolist() == [int(each > 0) for each in odds]


@pytest.mark.parametrize("name", CHECKS)
def test_sympys_explicit_matrices_agree(name, monkeypatch):
    """The same checks, with SymPy in place of `derive.function`."""
    ours = evaluate

    def by_sympy(formula, digits, **values):
        if isinstance(formula, str):
            return ours(formula, digits, **values)
        return explicitly(formula, values)

    monkeypatch.setitem(globals(), "evaluate", by_sympy)
    data = data_for(name, KINDS[0], "exact")
    compare(name, result(name), data, data, "exact")


def explicitly(formula, values):
    arrays = {name: np.asarray(value, dtype=object) for name, value in values.items()}
    for total in formula.atoms(MatrixSum):
        formula = formula.subs(total.args[3], len(arrays["m"])).doit()
    known = {}
    for symbol in formula.atoms(sp.MatrixSymbol):
        known[symbol] = sp.ImmutableMatrix(arrays[python_name(symbol.name)].tolist())
    for member in formula.atoms(MatrixMember):
        known[member] = sp.ImmutableMatrix(arrays[member.args[0].name][member.args[1][0] - 1])
    for member in formula.atoms(sp.Indexed):
        known[member] = sp.S(int(arrays[member.base.name][member.indices[0] - 1]))
    known |= {
        s: sp.S(values[s.name])
        for s in formula.atoms(sp.Symbol)
        if np.ndim(values.get(s.name, [])) == 0
    }
    value = formula.xreplace(known).doit()
    entries = np.array(value.tolist() if value.is_Matrix else value, dtype=object)
    return np.vectorize(lambda entry: Fraction(entry.p, entry.q), otypes=[object])(
        entries
    ).squeeze()
