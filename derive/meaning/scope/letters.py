"""What the spelling of a name suggests."""

from __future__ import annotations

import re
from functools import cache

_FONT = re.compile(r"\\(?:mathbf|boldsymbol|vec|mathsf)\{([^{}]*)\}")
_LETTER = re.compile(r"(\\?[A-Za-z]+|\d)\}*(?:$|[_^'])")
_STATISTICS = frozenset("p q E P Pr Var var V Cov cov Corr KL H h I MSE Bias".split())
FUNCTION_LETTERS = frozenset([*"fghpqFGLJEP", r"\ell", r"\phi", r"\psi", r"\sigma", r"\Gamma"])
INDEX_LETTERS = frozenset([*"ijkl", r"\ell"])


@cache
def letter(name: str) -> str:
    """The name without font, accents and scripts."""
    found = _LETTER.search(name)
    return found[1] if found else name


@cache
def unbold(name: str) -> str:
    return _FONT.sub(r"\1", name)


def is_builtin(name: str) -> bool:
    """Whether it is spelled as the identity, the zero or the ones are."""
    return letter(name) in ("I", "0", "1")


def is_decorated(name: str) -> bool:
    return name.startswith((r"\bar{", r"\hat{", r"\tilde{")) or "^*" in name or name.endswith("'")


def is_statistic(name: str) -> bool:
    """A function of a whole distribution, and not of the value of its argument."""
    return letter(name) in _STATISTICS


def is_bold(name: str) -> bool:
    return unbold(name) != name and r"\mathsf" not in name


def is_capital(name: str) -> bool:
    return letter(name).removeprefix("\\").removeprefix("var")[:1].isupper()


def is_word(name: str) -> bool:
    """A name such as RSS, or one in a font that matrices are not set in."""
    return any(font in name.split("^")[0].split("_")[0] for font in (r"\mathrm", r"\mathcal"))


@cache
def wholes_of(name: str, indices: int) -> tuple[str, ...]:
    """The vectors or matrices of which `name`, with so many indices, may be an entry."""
    plain, own = unbold(name), letter(name)
    capital = "\\" + own[1:].capitalize() if own.startswith("\\") else own.upper()
    pattern = re.compile(rf"(?<![A-Za-z\\]){re.escape(own)}(?![A-Za-z])")
    spellings = [name]
    for each in (own, capital) if indices == 2 else (own,):
        for font in ("{}", r"\mathbf{{{}}}", r"\boldsymbol{{{}}}", r"\vec{{{}}}"):
            spellings.append(pattern.sub(font.format(each).replace("\\", r"\\"), plain, count=1))
    return tuple(dict.fromkeys(spellings))


def undecorated(name: str) -> str:
    """`x` for `\\hat{x}` and `x^*`, the usual names of an optimal `x`."""
    return re.sub(r"^\\hat\{(.*)\}(?=$|[_^])|\^\*", lambda found: found[1] or "", name)
