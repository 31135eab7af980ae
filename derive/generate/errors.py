"""The one error of this package."""


class GenerationError(ValueError):
    """A derivation cannot be written. The message says why, on one line."""
