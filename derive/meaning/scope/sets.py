"""The sets and shapes by which symbols are declared."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from derive.meaning.scope.facts import Declaration
from derive.read.formula.syntax import Syntax

_SET = re.compile(r"\\(?:mathbb|mathbf|mathcal|mathrm|boldsymbol)\{([RSNZC])\}|(R)|\\(R|Re|reals)")
_SIGNS = {
    "": (),
    "+": ("nonnegative",),
    r"\ge0": ("nonnegative",),
    "++": ("positive",),
    ">0": ("positive",),
}
_CONES = {"": ("symmetric",), "+": ("semidefinite",), "++": ("definite",)}


@dataclass(frozen=True)
class Space:
    declaration: Declaration
    properties: tuple[str, ...] = ()
    certain: bool = True  # authors differ on whether `R_+` holds 0


def read_shape(node: Syntax) -> tuple[Syntax, Syntax] | None:
    """`m \\times n`."""
    node = node.bare
    if node.kind == "mul" and len(node.args) == 3 and node.args[1].text == "x":  # typed for ×
        return node.args[0], node.args[2]
    crossed = [at for at, each in enumerate(node.args) if each.text == r"\times"]
    if node.kind == "add" and len(crossed) == 1:  # `m \times n + 1`
        at, (rows, columns) = crossed[0], node.args[crossed[0]].args
        halves = (*node.args[:at], rows), (columns, *node.args[at + 1 :])
        left, right = (Syntax("add", "", half) if len(half) > 1 else half[0] for half in halves)
        return left, right
    if node.kind == "binary" and node.text == r"\times" and node.args[0].text != r"\times":
        plain = ("name", "number", "add", "neg", "group", "mul", "sub", "binary", "power")
        if all(each.kind in plain for each in node.walk()):
            return node.args[0], node.args[1]
    return None


def interval(members: Syntax) -> tuple[Syntax, Syntax] | None:
    """The bounds of `1, \\dots, n` or `[n]`."""
    items = members.items
    if members.kind == "group" and members.text == "[" and len(items) == 1:
        return Syntax("number", "1"), items[0]
    if len(items) not in (3, 4) or items[-2].kind != "dots":
        return None
    if len(items) == 4 and (items[0].text, items[1].text) not in (("1", "2"), ("0", "1")):
        return None
    return items[0], items[-1]


def is_arithmetic(node: Syntax) -> bool:
    """Whether it could be a size, as `n + 1` could and `rank(A)` could not."""
    return all(
        each.kind in ("name", "number", "add", "neg", "mul", "sub", "group") for each in node.walk()
    )


def declaration_of(sizes: tuple[Syntax, ...]) -> Declaration:
    return Declaration(("scalar", "vector", "matrix")[len(sizes)], sizes)


def read_set(node: Syntax) -> Space | None:
    sizes: tuple[Syntax, ...] = ()
    if node.kind == "postfix" and node.text == "T":  # `R^T` has the size T
        node, sizes = node.args[0], (Syntax("name", "T"),)
    elif node.kind == "power":
        node, exponent = node.args
        sizes = read_shape(exponent) or (exponent,)
        if len(sizes) == 1 and exponent.text == r"\times":
            return None
    mark = ""
    if node.kind == "sub":
        node, mark = node.args[0], node.text
    elif node.kind == "postfix" and node.text == "+":
        node, mark = node.args[0], "+"
    found = _SET.fullmatch(node.text) if node.kind == "name" else None
    if found is None or (found[2] and not sizes):
        return None
    letter = found[1] or "R"
    if letter == "R" and mark in _SIGNS:
        return Space(declaration_of(sizes), _SIGNS[mark], certain=mark != "+")
    if letter == "C" and not mark and node.text.startswith(r"\mathbb"):
        return Space(replace(declaration_of(sizes), is_complex=True))
    if letter == "S" and sizes and mark in _CONES:
        return Space(declaration_of((sizes[0], sizes[0])), _CONES[mark])
    if letter in "NZ" and not sizes:
        counts = letter == "N" or mark in ("+", ">0")
        return Space(Declaration("size" if counts and mark != "0" else "index"))
    return None


def is_a_whole_space(written: Syntax) -> bool:
    return (written.args[0] if written.kind == "power" else written).symbol == r"\mathbb{R}"
