"""Check matrix derivations in Markdown and LaTeX, and write checked ones.

Names are loaded on first use, so that importing the package costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derive.api import (
        Report,
        Step,
        check,
        function,
        grad,
        maximize,
        minimize,
        parse,
        prove,
        show,
        simplify,
        solve,
    )
    from derive.generate.derivation import Derivation
    from derive.judge.verdict import Verdict

__all__ = [
    "Derivation",
    "Report",
    "Step",
    "Verdict",
    "check",
    "function",
    "grad",
    "maximize",
    "minimize",
    "parse",
    "prove",
    "show",
    "simplify",
    "solve",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'derive' has no attribute {name!r}")
    home = "derive.generate.derivation" if name == "Derivation" else "derive.api"
    return getattr(import_module(home), name)


def __dir__() -> list[str]:
    return __all__
