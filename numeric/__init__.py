"""Linear algebra and linear models in float64, exactly, or to any number of guaranteed digits.

Every algorithm takes `digits`: None for float64, "exact" for `Fraction`s, or N for `mpmath.mpf`s
whose first N digits are proved.

    >>> import numeric
    >>> numeric.lstsq([[0, 1], [1, 0], [1, 1]], [2, 1, 4], digits="exact")
    array([Fraction(4, 3), Fraction(7, 3)], dtype=object)
"""

from typing import TYPE_CHECKING

from numeric.errors import (
    BranchCut,
    Defective,
    InvalidInput,
    Irrational,
    NearlySingularWarning,
    NotPositiveDefinite,
    NumericError,
    OutOfRange,
    PrecisionExhausted,
    RankDeficient,
    Undefined,
)
from numeric.lazy import lazy_names

if TYPE_CHECKING:
    from numeric.linalg.decompositions import eigh, full_rank, qr, qu, rank, svd
    from numeric.linalg.least_squares import lstsq, pinv
    from numeric.linalg.spectral import eig, expm, logm, sqrtm
    from numeric.linalg.square import cholesky, det, inv, lu, solve
    from numeric.models.discriminant import lda
    from numeric.models.regression import regression

__all__ = [
    "BranchCut",
    "Defective",
    "InvalidInput",
    "Irrational",
    "NearlySingularWarning",
    "NotPositiveDefinite",
    "NumericError",
    "OutOfRange",
    "PrecisionExhausted",
    "RankDeficient",
    "Undefined",
    "cholesky",
    "det",
    "eig",
    "eigh",
    "expm",
    "full_rank",
    "inv",
    "lda",
    "logm",
    "lstsq",
    "lu",
    "pinv",
    "qr",
    "qu",
    "rank",
    "regression",
    "solve",
    "sqrtm",
    "svd",
]

__getattr__, __dir__ = lazy_names(
    __name__,
    {
        "linalg.decompositions": ["eigh", "full_rank", "qr", "qu", "rank", "svd"],
        "linalg.least_squares": ["lstsq", "pinv"],
        "linalg.spectral": ["eig", "expm", "logm", "sqrtm"],
        "linalg.square": ["cholesky", "det", "inv", "lu", "solve"],
        "models.discriminant": ["lda"],
        "models.regression": ["regression"],
    },
    submodules=["estimators", "testing"],
)
