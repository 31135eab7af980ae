"""A formula as a Python function whose digits are guaranteed: `derive.function`."""

from derive.trial.function.formula import make_function, read_function

__all__ = ["make_function", "read_function"]
