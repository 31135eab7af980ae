"""A formula as a Python function whose digits are guaranteed: `derive.function`."""

from derive.trial.function.formula import read_function

__all__ = ["read_function"]
