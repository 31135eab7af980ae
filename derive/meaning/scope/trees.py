"""Questions about a syntax tree that need nothing but the tree."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from operator import is_

from derive.meaning.scope import letters
from derive.read.formula.syntax import Kind, Syntax

ONE = Syntax("number", "1")
TWO = Syntax("number", "2")
_CONSTANTS = ("const", "constant", "constants", "cst", "cte")
_REMEMBERED = 1 << 13
_UNKNOWN = "call mean covariance integral limit opaque unread optimum cases".split()


def name(text: str) -> Syntax:
    return Syntax("name", text)


def number(value: int) -> Syntax:
    return Syntax("number", str(value))


def made(kind: Kind, *args: Syntax, text: str = "") -> Syntax:
    """A node that the author did not write, so it has no place among the tokens."""
    return Syntax(kind, text, args)


def bracketed(items: Sequence[Syntax], marks: str = "") -> Syntax:
    """As the arguments of a call, with commas between them unless `marks` gives others."""
    listed = made("list", *items, text=marks or "," * (len(items) - 1))
    return made("group", listed if items[1:] else items[0], text="(")


def minus(left: Syntax, right: Syntax) -> Syntax:
    return made("add", left, made("neg", right))


def transposed(node: Syntax) -> Syntax:
    return made("postfix", node, text="T")


def inverted(node: Syntax) -> Syntax:
    return made("power", node, made("neg", ONE))


def averaged(member: Syntax, limits: Syntax) -> Syntax:
    """The sum of `member` over a range, divided by its number of terms."""
    is_counted = limits.text == "=" and limits.args[1] == ONE
    count = limits.args[2] if is_counted else made("series", ONE, limits, text=r"\sum")
    return made("frac", made("series", member, limits, text=r"\sum"), count)


def mapped(node: Syntax, change: Callable[[Syntax], Syntax]) -> Syntax:
    args = tuple(map(change, node.args))
    if all(map(is_, args, node.args)):
        return node
    return Syntax(node.kind, node.text, args, node.start, node.end)


def replaced(node: Syntax, old: Syntax, new: Syntax) -> Syntax:
    return new if node == old else mapped(node, lambda each: replaced(each, old, new))


def is_transposed(node: Syntax) -> bool:
    return node.kind == "postfix" and node.text == "T"


def unmarked(variable: Syntax) -> Syntax:
    """The symbol in the `x^T` and the `\\sigma^2` of a derivative."""
    variable = variable.bare
    squared = variable.kind == "power" and variable.args[1].text == "2"
    return variable.args[0] if is_transposed(variable) or squared else variable


def is_inverted(node: Syntax) -> bool:
    return node.kind == "power" and node.args[1].kind == "neg" and node.args[1].args[0] == ONE


def is_some_constant(node: Syntax) -> bool:
    """The word that stands for whatever does not vary."""
    return node.kind == "name" and letters.letter(node.text).lower() in _CONSTANTS


def is_an_order(node: Syntax) -> bool:
    """`O(h)` or `o(h)`."""
    return node.kind == "call" and letters.letter(node.args[0].head) in ("O", "o")


def has_order(node: Syntax) -> bool:
    return any(map(is_an_order, of_kinds(node, "call")))


def is_zero(node: Syntax) -> bool:
    return node.kind in ("number", "name", "sub") and letters.letter(node.head) == "0"


@lru_cache(_REMEMBERED)
def kinds(node: Syntax) -> frozenset[str]:
    return frozenset([node.kind]).union(*map(kinds, node.args))


@lru_cache(_REMEMBERED)
def of_kinds(node: Syntax, *wanted: str) -> tuple[Syntax, ...]:
    """Its nodes of some kinds, parents first. They may stand in an equal tree, and not in this."""
    if kinds(node).isdisjoint(wanted):
        return ()
    inner = (found for each in node.args for found in of_kinds(each, *wanted))
    return (node, *inner) if node.kind in wanted else tuple(inner)


def has_derivative(node: Syntax) -> bool:
    return "derivative" in kinds(node)


def has_open_dots(node: Syntax) -> bool:
    """Among the terms of a sum, where they stand for a value."""
    return any(each.kind == "dots" for own in of_kinds(node, "add") for each in own.args)


def has_unknown(node: Syntax) -> bool:
    """Whether it holds a function or a notation that only an equation could explain."""
    return has_derivative(node) or not kinds(node).isdisjoint(_UNKNOWN)


@lru_cache(_REMEMBERED)
def stems(node: Syntax) -> frozenset[str]:
    """The symbols that stand for values, whatever their font and subscript; `a_{ij}` is `A` too."""
    if node.symbol is not None or node.kind == "macro":
        own = letters.stem(node.head)
        is_entry = len(node.args) == 3 or (node.kind == "sub" and len(node.text) == 2)
        found = {own, letters.stem(letters.wholes_of(own, 2)[-1])} if is_entry else {own}
        is_fixed = is_some_constant(node)
        return frozenset(each for each in found if not (letters.is_builtin(each) or is_fixed))
    if node.kind == "sub":
        return stems(node.args[0])
    if node.kind == "range":
        return frozenset().union(*map(stems, node.args[1:]))
    return frozenset().union(*map(stems, node.args))


@lru_cache(_REMEMBERED)
def mentions(node: Syntax) -> frozenset[str]:
    """`stems`, with the letters in subscripts, and the plain symbol behind `\\hat x` and `x^*`."""
    own = stems(node) if node.kind in ("name", "sub", "macro") else frozenset()
    if node.kind == "name":
        own |= {
            letters.stem(node.text),
            *map(letters.undecorated, own),
            *letters.hidden_in(node.text),
        }
    return own.union(*map(mentions, node.args))


@lru_cache(_REMEMBERED)
def free_letters(node: Syntax) -> frozenset[str]:
    """`mentions`, but for the indices of its own sums."""
    if node.symbol or not node.args:
        return mentions(node)
    own = (each.args[0].text for each in node.args[1:] if node.kind == "series")
    return frozenset().union(*map(free_letters, node.args)).difference(own)


@lru_cache(_REMEMBERED)
def spellings(node: Syntax) -> frozenset[str]:
    """Of the symbols at every depth, subscripts too."""
    return frozenset(each.symbol or "" for each in node.walk())


def stems_of(roots: Iterable[Syntax]) -> frozenset[str]:
    return frozenset().union(*map(stems, roots))


def family_key(symbol: Syntax) -> str:
    return f"{symbol.head}_{{{len(symbol.args) - 1}}}*"


def function_key(function: Syntax, group: Syntax | None = None) -> str:
    """A density or a statistic is another function for each list of letters that it is given."""
    title = function.symbol or function.outline
    if group is None or letters.letter(function.head) not in letters.DENSITIES:
        return f"{title}()"
    given = (letters.stem(each.head) if each.symbol else each.outline for each in group.items)
    return f"{title}({','.join(given)}){group.args[0].text * (len(group.items) > 1)}"


@lru_cache(_REMEMBERED)
def keys(node: Syntax) -> frozenset[str]:
    """The keys under which what is written here may be defined."""
    own: tuple[str, ...] = ()
    if node.kind == "call":
        own = (function_key(*node.args), function_key(node.args[0]))
    elif node.kind == "name":
        own = (node.text, f"{node.text}()")
        own += (f"{node.text.rstrip(chr(39))}()",) if node.text.endswith("'") else ()
    elif node.symbol is not None:
        own = (node.symbol, f"{node.symbol}()", family_key(node), family_key(node) + "()")
        indices = (each for each in node.args[1:] if each.kind != "name" or len(node.args) < 3)
        return frozenset(own).union(*map(keys, indices))
    return frozenset(own).union(*map(keys, node.args))


@lru_cache(_REMEMBERED)
def wholes(node: Syntax) -> frozenset[str]:
    """The keys of what the subscripted symbols here may be entries of."""
    own: tuple[str, ...] = ()
    if node.kind == "sub" and node.symbol is not None:
        count = 2 if len(node.args) == 3 or len(node.text) == 2 else 1
        own = (*letters.wholes_of(node.head, count), f"{node.head}_{{1}}*")
    return frozenset(own).union(*map(wholes, node.args))


@lru_cache(_REMEMBERED)
def subscripted(node: Syntax) -> frozenset[Syntax]:
    own = [node] if node.kind == "sub" and node.symbol else []
    return frozenset(own).union(*map(subscripted, node.args))


def shown(key: str) -> str:
    """A key, for a message."""
    key = key.removesuffix("()")
    return key.rsplit("_{", 1)[0] if key.endswith("}*") else key


def holds(root: Syntax, part: Syntax) -> bool:
    return root.depth >= part.depth and part in _parts(root)


def stands_in(root: Syntax, variable: Syntax) -> bool:
    """`x` does in `x + 1` and in `a_x`, but not in `x_0`."""
    args = root.args[bool(root.symbol) :]
    return root == variable or any(stands_in(each, variable) for each in args)


def at_value(root: Syntax, variable: Syntax, value: Syntax) -> Syntax:
    if root.symbol:
        return value if root == variable else root
    return mapped(root, lambda each: at_value(each, variable, value))


@lru_cache(1 << 10)
def _parts(root: Syntax) -> frozenset[Syntax]:
    return frozenset(root.walk())


def terms(node: Syntax) -> list[Syntax]:
    node = node.bare
    return [t for each in node.args for t in terms(each)] if node.kind == "add" else [node]


def factors(node: Syntax) -> list[Syntax]:
    inner = node.bare
    if inner.kind == "mul" or (inner.kind == "binary" and inner.text in (r"\cdot", r"\times")):
        return [factor for each in inner.args for factor in factors(each)]
    return [node]


def shifted(node: Syntax) -> tuple[Syntax | None, int]:
    """`t` and -1, of `t - 1`."""
    if (whole := _whole_number(node)) is not None:
        return None, whole
    if node.kind == "add" and len(node.args) == 2 and (by := _whole_number(node.args[1])):
        return node.args[0], by
    return node, 0


def _whole_number(node: Syntax) -> int | None:
    digits = node.args[0] if node.kind == "neg" else node
    if digits.kind != "number" or not digits.text.isdigit():
        return None
    return int(digits.text) * (-1 if node.kind == "neg" else 1)


def plus(node: Syntax, by: int) -> Syntax:
    base, own = shifted(node)
    if not by:
        return node
    signed = made("neg", number(-own - by)) if own + by < 0 else number(own + by)
    if base is None:
        return signed
    return made("add", base, signed) if own + by else base


def under_scripts(node: Syntax) -> Syntax:
    while node.kind in ("power", "postfix", "sub") and not node.symbol:
        node = node.args[0]
    return node
