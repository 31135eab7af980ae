import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from flint import ctx

import derive
import numeric


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"\sqrt[3]{x}", -2),
        (r"x^{2/3}", 4),
        (r"x^{-1/3}", Fraction(-1, 2)),
        (r"\sqrt[5]{4 x}", -2),
        (r"\frac{d}{dx} \sqrt[3]{x}", Fraction(1, 12)),
    ],
)
def test_an_odd_root_of_a_negative_number_is_real(formula, expected):
    assert derive.function(formula, r"x \in \mathbb{R}")(x=-8, digits="exact") == expected


@pytest.mark.parametrize(("formula", "more"), [(r"\sqrt[4]{x}", {}), ("x^t", {"t": "1/3"})])
def test_other_powers_of_a_negative_number_are_not(formula, more):
    with pytest.raises(numeric.Undefined, match="not real"):
        derive.function(formula, r"x \in \mathbb{R}")(x=-8, **more)


def test_threads_neither_leak_nor_disturb_flints_precision():
    claims = [r"\log(2 e^x) = x + \log 2", r"\sin(2x) = 2 \sin x"]

    def job(k):
        if k % 3 == 2:
            return numeric.svd([[1, 2], [3, 4]], digits=200)[1][0]
        return derive.prove(claims[k % 3], r"x \in \mathbb{R}").verdict

    before, interval, expected = ctx.prec, sys.getswitchinterval(), list(map(job, range(3)))
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            for _ in range(5):
                assert list(pool.map(job, range(6))) == expected * 2
                assert ctx.prec == before
    finally:
        sys.setswitchinterval(interval)
