"""Copied into the modules that need them."""

from typing import Any

import numpy as np


def position(index: Any, length: int, first: int = 1) -> int:
    """Where an index lies in an array. NumPy would count a negative one from the end."""
    if index != int(index) or not first <= index < first + length:
        raise IndexError(f"the index {index} is not one of {first}, ..., {first + length - 1}")
    return int(index) - first


def sigmoid(u: Any) -> Any:
    return np.exp(-np.logaddexp(0, -u))


def log_softmax(u: Any) -> Any:
    shifted = u - np.max(u)
    return shifted - np.logaddexp.reduce(shifted, axis=None)


def cofactors(matrix: Any) -> Any:
    """The gradient of the determinant, which exists even where there is no inverse."""
    left, values, right = np.linalg.svd(matrix)
    others = [np.prod(np.delete(values, k)) for k in range(len(values))]
    return np.linalg.det(left) * np.linalg.det(right) * (left * others) @ right
