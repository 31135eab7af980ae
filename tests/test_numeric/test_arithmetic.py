import doctest
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy

import numeric
from numeric import arithmetic
from numeric.arithmetic import RATIONAL, certify, exact, to_fractions, working_precision
from numeric.arithmetic.complexes import adjoint, split
from numeric.arithmetic.long import Long


@pytest.mark.parametrize(
    ("rows", "decades"), [(7, 0), (5000, 0), (20000, 0), (3000, 12), (40, 35), (40, 300)]
)
def test_gram_matrices_are_exact(rows, decades):
    rng = np.random.default_rng(rows)
    A = rng.standard_normal((rows, 2)) * 10.0 ** rng.integers(-decades, decades + 1, (rows, 2))
    A[:, 1] = np.abs(A[:, 1])
    lifted = RATIONAL.lift(A)
    assert (exact.gram(A) == RATIONAL.dot(lifted.T, lifted)).all()


def test_gram_matrix_is_exact_when_every_limb_is_as_large_as_it_can_be():
    entry = 2.0**21 - 0.5 - 2.0**-23 - 2.0**-31
    found = to_fractions(exact.gram(np.full((70_000, 1), entry)))
    assert found[0, 0] == 70_000 * Fraction(entry) ** 2


TENTHS = [[Fraction(1, 10), 2], [3, Fraction(-1, 4)]]


@pytest.mark.parametrize(
    "A",
    [
        TENTHS,
        [["0.1", 2], [" 3 ", -0.25]],
        [["1/10", np.int8(2)], [mpmath.mpf(3), np.float32(-0.25)]],
        ((Decimal("1e-1"), 2), (3, sympy.Float(-0.25))),
        np.array([["0.1", "2"], ["3", "-.25"]]),
        sympy.Matrix(TENTHS),
        pd.DataFrame({"a": ["0.1", "3"], "b": [2, -0.25]}),
    ],
)
def test_every_kind_of_entry_means_its_exact_value(A):
    assert numeric.full_rank(A, digits="exact")[0].tolist() == TENTHS
    assert numeric.full_rank(A)[0].tolist() == [[0.1, 2], [3, -0.25]]


@pytest.mark.parametrize(
    "A",
    [
        [[2**60 + 1, 0], [0, 0.1]],
        [[str(2**60 + 1), 0], [0, 0.1]],
        pd.DataFrame({"a": [2**60 + 1, 0], "b": [0, 0.1]}),
    ],
)
def test_an_entry_is_not_rounded_to_the_type_of_its_neighbours(A):
    F, _ = numeric.full_rank(A, digits="exact")
    assert F.diagonal().tolist() == [2**60 + 1, Fraction(0.1)]


def test_mpmath_matrices_keep_their_digits():
    with mpmath.workprec(200):
        A = mpmath.matrix([[1 + mpmath.ldexp(1, -150)]])
    assert numeric.full_rank(A, digits="exact")[0][0, 0] == 1 + Fraction(1, 2**150)


@pytest.mark.parametrize(
    ("A", "cause"),
    [
        ([[1, 2], [np.nan, 1]], r"A\[1, 0\] is NaN"),
        (np.array([[1, -np.inf], [0, 1]]), r"A\[0, 1\] is infinite"),
        ([[1, "nan"], [0, 1]], r"A\[0, 1\] is NaN"),
        ([[1, mpmath.inf], [0, 1]], "infinite"),
        ([[1, complex(0, np.inf)], [0, 1]], r"A\[0, 1\] is infinite"),
        ([[1, "1+twoj"], [0, 1]], "not a number"),
        ([[1, 2], [3]], "ragged"),
        ([(1, 2), [3]], "ragged"),
        ([[1, 2], 3], "ragged"),
        ([], "empty"),
        (np.zeros((2, 0)), "empty"),
        ([1, 2], "must be a matrix"),
        (None, "must be a matrix"),
        ([[1, None], [0, 1]], r"A\[0, 1\] is None"),
        ([[1, "two"], [0, 1]], "not a number"),
        ([[1, "1e999999999"], [0, 1]], "exponent"),
        (np.ma.masked_equal(np.eye(2), 0), "masked"),
        (np.eye(3), "3 rows but b has 2"),
    ],
)
def test_bad_input_names_its_cause(A, cause, digits):
    with pytest.raises(numeric.InvalidInput, match=cause):
        numeric.lstsq(A, [1, 2], digits=digits)


@pytest.mark.parametrize("bad", [0, -1, 2.5, True, "50", 10**9])
def test_bad_digits_are_refused(bad):
    with pytest.raises(numeric.InvalidInput, match="digits must be"):
        numeric.rank([[1]], digits=bad)


def test_inputs_are_never_written_to(real_digits):
    A = np.asfortranarray(np.random.default_rng(0).standard_normal((4, 4)))
    A = A @ A.T
    A.flags.writeable = False
    before = A.copy()
    for function in (numeric.qr, numeric.qu, numeric.svd, numeric.full_rank, numeric.eigh):
        assert not any(np.shares_memory(part, A) for part in function(A, digits=real_digits))
    numeric.eigh(A, A, digits=real_digits)
    numeric.lstsq(A, A[0], digits=real_digits)
    numeric.regression(A[:, :2], A[0], digits=real_digits)
    numeric.lda(A, [0, 0, 1, 1], digits=real_digits).predict(A)
    assert (before == A).all()


def test_threads_get_their_digits_and_leave_the_callers_precision(oracle):
    def root(digits):
        return numeric.svd([[1], [1]], digits=digits)[1]

    wanted = [20, 150, 60] * 20
    before = flint.ctx.prec
    with mpmath.workdps(5), ThreadPoolExecutor(4) as pool:
        roots = list(pool.map(root, wanted))
        assert (mpmath.mp.dps, flint.ctx.prec) == (5, before)
    for found, digits in zip(roots, wanted, strict=True):
        oracle.keeps_promise(found, [mpmath.sqrt(2)], digits)


def test_a_precision_set_by_another_thread_is_kept(monkeypatch):
    monkeypatch.setattr(flint.ctx, "prec", 53)
    with working_precision(300):
        thread = threading.Thread(target=setattr, args=(flint.ctx, "prec", 77))
        thread.start()
        thread.join()
    assert flint.ctx.prec == 77


def test_balls_that_never_shrink_give_an_error():
    with pytest.raises(numeric.PrecisionExhausted):
        certify(lambda: [np.array([flint.arb(1, 1e-5)])], 10)


def test_importing_loads_no_heavy_library():
    heavy = "{'sympy', 'scipy', 'sklearn', 'numpy', 'flint', 'mpmath'}"
    code = f"import sys, numeric, numeric.testing.plugin; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("module", [numeric, arithmetic, numeric.testing])
def test_docstrings_run(module):
    result = doctest.testmod(module)
    assert result.attempted and not result.failed


@pytest.mark.parametrize("seed", range(12))
def test_long_arrays_enclose_the_truth(seed):
    rng = np.random.default_rng(seed)
    floats = rng.standard_normal((3, 4, 4)) * 2.0 ** rng.integers(-90, 90, (3, 1, 1))
    floats = floats + 1j * floats[:, ::-1] if seed % 2 else floats
    exact = list(RATIONAL.lift(floats))
    exact[0] = exact[0] / 3
    with working_precision(int(rng.integers(30, 300))):
        A, B, C = Long.around(exact[0]), Long.around(floats[1]), Long.around(floats[2])
        found = [A.dot(B, 3).dot(A) - C, A.times(C).adjoint() + B, B.dot(C).column_sums()]
        balls = [each.balls() for each in found]
    A, B, C = exact
    truths = [RATIONAL.dot(A, B, A) - C, adjoint(A * C) + B, RATIONAL.dot(B, C).sum(axis=0)]
    for enclosures, truth in zip(balls, truths, strict=True):
        for ball, entry in zip(enclosures.flat, truth.flat, strict=True):
            with working_precision(3000):
                pairs = zip(split(ball), split(entry), strict=True)
                assert all(part.contains(value) for part, value in pairs)
