"""Time `derive.function` beside the same least-squares formula in mpmath.

Run `python tests/benchmarks/function_speed.py`. Both sides start from float64 arrays.
"""

import time

import mpmath
import numpy as np

import derive

FORMULA = r"(A^\top A)^{-1} A^\top b"
GIVEN = [r"A \in \mathbb{R}^{m \times n}", r"b \in \mathbb{R}^m", r"\operatorname{rank}(A) = n"]
CASES = [(20, 5, 50), (200, 20, 50), (200, 20, 500), (1000, 30, 50)]  # rows, columns, digits


def as_written(A, b):
    return (A.T * A) ** -1 * A.T * b


def by_solving(A, b):
    """What an expert would write instead: the cheapest order of products, and no inverse."""
    transposed = A.T
    return mpmath.lu_solve(transposed * A, transposed * b)


def in_mpmath(method, A, b, digits):
    with mpmath.workdps(digits):
        return method(mpmath.matrix(A.tolist()), mpmath.matrix(b.tolist()))


def best_time(function, *arguments, **keywords):
    seconds = []
    for _ in range(5):
        start = time.process_time()
        result = function(*arguments, **keywords)
        seconds.append(time.process_time() - start)
    return min(seconds), result


def main():
    least_squares = derive.function(FORMULA, given=GIVEN)
    rng = np.random.default_rng(0)
    for rows, columns, digits in CASES:
        A, b = rng.standard_normal((rows, columns)), rng.standard_normal(rows)
        ours, x = best_time(least_squares, A=A, b=b, digits=digits)
        line = f"{rows} x {columns}, {digits} digits: derive {ours * 1e3:.1f} ms"
        for method in (as_written, by_solving):
            theirs, reference = best_time(in_mpmath, method, A, b, digits)
            gap = max(abs(left - right) for left, right in zip(x, reference, strict=True))
            assert gap < mpmath.mpf(10) ** (3 - digits)
            line += f"; mpmath {method.__name__} {theirs * 1e3:.0f} ms ({theirs / ours:.0f}x)"
        print(line)


if __name__ == "__main__":
    main()
