"""What the spelling of a name suggests."""

from __future__ import annotations

import re
from functools import cache

from derive.read.formula.syntax import INDEX_SLOT, LAYER_SLOT
from derive.read.formula.vocabulary import ACCENTS, FONTS, GREEK, TEXTS

_FONT = re.compile(r"\\(?:mathbf|boldsymbol|vec|mathsf)\{([^{}]*)\}")
_LETTER = re.compile(r"(\\?[A-Za-z]+|\d)\}*(?:$|[_^'])")
_COMMAND = re.compile(r"(\\[A-Za-z]+)\{")
_MARKS = FONTS | TEXTS | ACCENTS | {r"\overline"}
DENSITIES = frozenset("p q P Q Pr".split())
_STATISTICS = DENSITIES | frozenset("E Var var V Cov cov Corr SD KL D H I MSE Bias".split())
FUNCTION_LETTERS = frozenset([*"fghpqFGLJEP", r"\ell", r"\phi", r"\psi", r"\sigma", r"\Gamma"])
INDEX_LETTERS = frozenset([*"ijkl", r"\ell"])
VARIATES = frozenset("XYZ")
NOISE = frozenset({r"\epsilon", r"\varepsilon"})
COUNTS = frozenset("NTMKD")  # the capitals that are more often a size than a set
ORDINARY_I = "{I}"  # an integral, a current or the like, and no identity matrix


@cache
def letter(name: str) -> str:
    """The name without font, accents and scripts."""
    found = _LETTER.search(name)
    return found[1] if found else name


@cache
def unbold(name: str) -> str:
    return _FONT.sub(r"\1", name)


@cache
def stem(name: str) -> str:
    """What `x`, `\\mathbf{x}` and the family `x^{(i)}` have in common."""
    return unbold(name).replace(f"^{{{INDEX_SLOT}}}", "").replace(f"^{{{LAYER_SLOT}}}", "")


@cache
def is_builtin(name: str) -> bool:
    """Whether it is spelled as the identity, the zero or the ones are."""
    is_ordinary = is_decorated(name) or name.startswith(ORDINARY_I)
    return letter(name) in ("I", "0", "1") and not is_ordinary


def is_macro(name: str) -> bool:
    """Whether it is spelled with a command that we do not know."""
    return letter(name).startswith("\\") and letter(name) not in GREEK


def written_in(latex: str) -> list[str]:
    """Each letter and each command, in order."""
    return re.findall(r"\\[A-Za-z]+|[A-Za-z]", latex)


@cache
def hidden_in(name: str) -> frozenset[str]:
    """The letters in the argument of an unknown macro, on which its value may depend."""
    found = next((each for each in _COMMAND.finditer(name) if each[1] not in _MARKS), None)
    return frozenset(written_in(name[found.end() :]) if found else ())


def is_decorated(name: str) -> bool:
    return name.startswith((r"\bar{", r"\hat{", r"\tilde{")) or "^*" in name or name.endswith("'")


def dotted(name: str) -> tuple[str, int] | None:
    """The name under one or two dots, and how many they are."""
    found = re.fullmatch(r"\\(d{1,2})ot\{(.*)\}", name)
    return found and (found[2], len(found[1]))


def is_notation(name: str) -> bool:
    """A letter or a word that a text need not introduce."""
    is_a_word = len(letter(name)) > 1 and not letter(name).startswith("\\")
    return is_a_word or letter(name) in (*"edEPHO", r"\pi", r"\infty", r"\Gamma")


def is_statistic(name: str) -> bool:
    """A function of a whole distribution, and not of the value of its argument."""
    return letter(name) in _STATISTICS


@cache
def is_bold(name: str) -> bool:
    return unbold(name) != name and r"\mathsf" not in name


@cache
def is_capital(name: str) -> bool:
    own = letter(name).removeprefix("\\").removeprefix("var")
    return own[:1].isupper() or (len(own) < 5 and own[-1:].isupper())  # a macro such as `\bX`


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


@cache
def undecorated(name: str) -> str:
    """`x` for `\\hat{x}` and `x^*`, the usual names of an optimal `x`."""
    return re.sub(r"^\\hat\{(.*)\}(?=$|[_^])|\^\*", lambda found: found[1] or "", name)


def is_a_letter(token: str) -> bool:
    """And no font or accent."""
    return token not in _MARKS
