"""Time `numeric` beside its peers, and print the tables of docs/benchmarks-numeric.md.

python tests/benchmarks/numeric_speed.py [WORD...]     only the jobs whose names hold every WORD
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import time
import tracemalloc
from functools import partial
from itertools import chain

import numeric_peers as peers
import numpy as np
import scipy.linalg
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression

import numeric
from numeric.testing import correct_digits, least_squares_problem, random_matrix

normal = np.random.default_rng(2024).standard_normal


def job(name, peer_name, ours, theirs, *data):
    return name, peer_name, partial(ours, *data), partial(theirs, *data)


def precise_jobs(digits):
    lstsq = partial(numeric.lstsq, digits=digits)
    flint = partial(peers.flint_lstsq, digits=digits)
    data = normal((200, 20)), normal(200)
    yield job("lstsq 200x20", "mpmath", lstsq, partial(peers.mpmath_lstsq, digits=digits), *data)
    for m, n in [(5, 3), (200, 20), (2000, 50), (200, 200)]:
        yield job(f"lstsq {m}x{n}", "flint", lstsq, flint, normal((m, n)), normal(m))
    data = least_squares_problem(2000, 50, condition=1e12, residual=1)
    yield job(
        "lstsq 2000x50, condition 1e12", "flint", lstsq, partial(flint, condition=1e12), *data
    )
    data = least_squares_problem(2000, 50, rank=25, residual=1)
    yield job("lstsq 2000x50, rank 25", "flint", lstsq, peers.flint_exact_lstsq, *data)
    yield job(
        "qr 100x50",
        "mpmath",
        lambda A: numeric.qr(A, digits=digits)[1],
        partial(peers.mpmath_qr_triangle, digits=digits),
        normal((100, 50)),
    )
    for name, A, condition in [
        ("5x3", normal((5, 3)), 1),
        ("60x40", normal((60, 40)), 1),
        ("60x40, condition 1e12", random_matrix(60, 40, condition=1e12), 1e12),
    ]:
        theirs = partial(peers.flint_singular_values, digits=digits, condition=condition)
        yield job(f"svd {name}", "flint", lambda A: numeric.svd(A, digits=digits)[1], theirs, A)
    A, B = normal((50, 50)), normal((100, 50))
    yield job(
        "eigh(A, B) 50x50",
        "flint",
        lambda A, B: numeric.eigh(A, B, digits=digits)[0],
        partial(peers.flint_eigenvalues, digits=digits),
        A + A.T,
        B.T @ B,
    )


def square_jobs(digits):
    def ours(name, part=np.ravel):
        return lambda *data: part(getattr(numeric, name)(*data, digits=digits))

    def theirs(function, *options):
        return partial(function, *options, digits=digits)

    A, small = normal((100, 100)), normal((3, 3))
    yield job("solve 3x3", "flint", ours("solve"), theirs(peers.flint_solve), small, normal(3))
    yield job("solve 100x100", "flint", ours("solve"), theirs(peers.flint_solve), A, normal(100))
    yield job("inv 100x100", "flint", ours("inv"), theirs(peers.flint_inverse), A)
    yield job("det 100x100", "flint", ours("det"), theirs(peers.flint_det), A)
    real_parts = ours("eig", lambda found: np.array([value.real for value in found[0]]))
    yield job("eig 50x50", "flint", real_parts, theirs(peers.flint_real_parts), A[:50, :50])
    yield job("expm 30x30", "flint", ours("expm"), theirs(peers.flint_expm), A[:30, :30])
    shifted = A[:15, :15] + 8 * np.eye(15)
    for name, data in {"cholesky": A.T @ A, "sqrtm": shifted, "logm": shifted}.items():
        peer, size = theirs(peers.mpmath_matrix_job, name), len(data)
        yield job(f"{name} {size}x{size}", "mpmath", ours(name, np.asarray), peer, data)


def stack_jobs():
    def looped(function):
        return lambda *stacks: np.array([function(*each) for each in zip(*stacks, strict=True)])

    peer = looped(lambda A, b: np.linalg.lstsq(A, b)[0])
    data = normal((5000, 20, 3)), normal((5000, 20, 1))
    yield job("lstsq, 5000 of 20x3", "NumPy loop", numeric.lstsq, peer, *data)
    for n in (3, 30):
        A, b = normal((5000, n, n)), normal((5000, n, 1))
        for name, data in {"solve": (A, b), "inv": (A,), "det": (A,)}.items():
            functions = getattr(numeric, name), looped(getattr(np.linalg, name))
            yield job(f"{name}, 5000 of {n}x{n}", "NumPy loop", *functions, *data)


def exact_jobs():
    ours = partial(numeric.lstsq, digits="exact")
    for m, n in [(5, 3), (2000, 50)]:
        yield job(
            f"lstsq {m}x{n}", "flint", ours, peers.flint_exact_lstsq, normal((m, n)), normal(m)
        )


def labelled(m, n, classes):
    y = np.arange(m) % classes
    return normal((m, n)) + normal((classes, n))[y] / 3, y


def float_jobs():
    def lapack(A, b):
        return np.linalg.lstsq(A, b)[0]

    for m, n in [(5, 3), (200, 20), (2000, 50), (200_000, 100), (1_000_000, 3), (100, 2000)]:
        yield job(f"lstsq {m}x{n}", "NumPy", numeric.lstsq, lapack, normal((m, n)), normal(m))
    data = normal((2000, 50)), normal((2000, 200))
    yield job("lstsq 2000x50, 200 right sides", "NumPy", numeric.lstsq, lapack, *data)
    for name, options in {"condition 1e10": {"condition": 1e10}, "rank 50": {"rank": 50}}.items():
        data = least_squares_problem(50_000, 100, **options)
        yield job(f"lstsq 50000x100, {name}", "NumPy", numeric.lstsq, lapack, *data)
    data = normal((200, 20)), normal(200)
    yield job("lstsq 200x20", "SciPy", numeric.lstsq, lambda *a: scipy.linalg.lstsq(*a)[0], *data)
    A = normal((5000, 100))
    yield job("pinv 5000x100", "NumPy", numeric.pinv, np.linalg.pinv, A)
    svd = partial(scipy.linalg.svd, full_matrices=False)
    yield job("svd 5000x100", "SciPy", lambda A: numeric.svd(A)[1], lambda A: svd(A)[1], A)
    X, y = labelled(200_000, 100, 10)
    yield job(
        "regression 200000x100",
        "scikit-learn",
        lambda X, y: numeric.regression(X, y).coef,
        lambda X, y: LinearRegression().fit(X, y).coef_,
        X,
        y,
    )
    for name, solver, data in [
        ("200000x100", "lsqr", (X, y)),
        ("200000x100, collinear", "lsqr", (X + 30 * X[:, :1], y)),
        ("100x5000", "svd", labelled(100, 5000, 4)),
    ]:
        yield job(
            f"lda {name}",
            f"scikit-learn {solver}",
            lambda X, y: numeric.lda(X, y).means,
            lambda X, y, solver=solver: LinearDiscriminantAnalysis(solver).fit(X, y).means_,
            *data,
        )


def least_time(run):
    """The least CPU time in milliseconds of at least three runs, and the answer."""
    times = []
    while len(times) < 3 or sum(times) < 0.3:
        start = time.process_time()
        answer = run()
        times.append(time.process_time() - start)
    return 1000 * min(times), answer


def print_times(words):
    groups = {
        "50 digits": chain(precise_jobs(50), square_jobs(50)),
        "500 digits": precise_jobs(500),
        "Exact": exact_jobs(),
        "Float64": float_jobs(),
        "Stacks, in float64": stack_jobs(),
    }
    for group, jobs in groups.items():
        print(f"\n### {group}\n\n| Job | Peer | Ours, ms | Peer, ms | Ratio | Digits that agree |")
        print("|---|---|--:|--:|--:|--:|")
        for name, peer, ours, theirs in jobs:
            if all(word in f"{group} {name}" for word in words):
                (our_time, answer), (their_time, expected) = least_time(ours), least_time(theirs)
                ratio = their_time / our_time
                shown = f"{ratio:.1f}" if ratio >= 1 else f"**{ratio:.2f}**"
                agreed = f"{correct_digits(answer, expected, normwise=True):.0f}".replace(
                    "inf", "all"
                )
                print(
                    f"| {name} | {peer} | {our_time:.2f} | {their_time:.2f} | {shown} | {agreed} |"
                )


def print_memory():
    X, y = labelled(200_000, 100, 10)
    print("\n| On 200000x100 float64 | Peak allocation, as a share of X |\n|---|--:|")
    for function in (numeric.lstsq, numeric.regression, numeric.lda):
        function(X[:500], y[:500])  # imports are not the job's memory
        tracemalloc.start()
        function(X, y)
        print(f"| {function.__name__} | {tracemalloc.get_traced_memory()[1] / X.nbytes:.0%} |")
        tracemalloc.stop()


if __name__ == "__main__":
    print_times(sys.argv[1:])
    print_memory()
