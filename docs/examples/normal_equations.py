"""Measure the digits that two least-squares methods lose as the condition number rises.

python normal_equations.py [PLOT.png]
"""

import sys

import numpy as np

from numeric.testing import sweep


def normal_equations(A, b):
    return np.linalg.solve(A.T @ A, A.T @ b)


def qr(A, b):
    Q, R = np.linalg.qr(A)
    return np.linalg.solve(R, Q.T @ b)


result = sweep({"normal equations": normal_equations, "QR": qr})
print(result)
if len(sys.argv) > 1:
    result.plot(sys.argv[1])
