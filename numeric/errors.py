"""What `numeric` raises. Every error is a `ValueError`."""


class NumericError(ValueError):
    """The base of every error that `numeric` raises."""


class InvalidInput(NumericError):
    """An argument is not a finite array of the right shape, or an option is unknown."""


class Incomparable(InvalidInput, AssertionError):
    """A value cannot be compared with its reference, which also fails a test."""


class DamagedBaseline(NumericError):
    """A file of precision baselines cannot be read."""


class RankDeficient(NumericError):
    """The method needs independent columns, and the matrix does not have them."""


class NotPositiveDefinite(NumericError):
    """A matrix that must be positive definite is not."""


class Defective(NumericError):
    """An eigenvalue has too few eigenvectors for what was asked."""


class BranchCut(NumericError):
    """An eigenvalue is real and negative, where the principal logarithm and root do not exist."""


class Irrational(NumericError):
    """`digits="exact"` was asked of an answer that no fraction can hold."""


class Undefined(NumericError):
    """The data do not determine the quantity asked for."""


class OutOfRange(NumericError):
    """The answer is beyond what float64 can hold."""


class PrecisionExhausted(NumericError):
    """The answer exists, but the most working precision allowed did not prove its digits."""


class NearlySingularWarning(UserWarning):
    """Floats, taken exactly, have a higher rank than they would have without their rounding."""
