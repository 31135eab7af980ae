"""A derivative as a NumPy module."""
