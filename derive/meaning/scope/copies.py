"""Tells when an expression is a copy of another, or nearly one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache

from derive.meaning.scope import trees
from derive.meaning.scope.trees import factors, terms
from derive.read.formula.syntax import Syntax

MIN_WEIGHT = 2.5  # `n - 1` and `n + 1` are alike by chance
_LONGEST_RUN = 5
_HALF = trees.made("frac", trees.ONE, trees.TWO)


def near_copies(
    side: Syntax, other: Syntax, elsewhere: Sequence[Syntax]
) -> Iterator[tuple[Syntax, Syntax]]:
    """A piece of `side` that stands nowhere else, and its like in `other`, which `side` lacks."""
    own = Counter(map(form, pieces(side)))
    lost = {form(each, exact=False): each for each in pieces(other) if form(each) not in own}
    for piece in sorted(pieces(side), key=weight, reverse=True):
        original = lost.get(form(piece, exact=False))
        is_alone = original and piece.end and own[form(piece)] == 1 and weight(piece) >= MIN_WEIGHT
        if original and is_alone and not any(has(each, piece) for each in (other, *elsewhere)):
            yield piece, original


def has(root: Syntax, piece: Syntax) -> bool:
    return form(piece) in map(form, pieces(root))


def encloses(piece: Syntax, start: int, end: int, *, directly: bool) -> bool:
    """Whether it holds some tokens. Unless `directly` will do, they must be in a sum or an argument
    there: a sign, a 2 or a power in a mere product may have merged with another factor."""
    closed = (n for n in piece.walk() if n.kind in ("add", "function", "call"))
    return any(n.start <= start and end <= n.end for n in ([piece] if directly else closed))


def marked(root: Syntax) -> frozenset[Hashable]:
    """Its squares and its inverses."""
    powers = (each for each in values(root) if each.kind == "power")
    return frozenset(form(each) for each in powers if _is_marked(each))


@lru_cache(1 << 12)
def form(node: Syntax, *, exact: bool = True) -> Hashable:
    """The same whatever its brackets and the order of its terms. Unless it is `exact`, also
    whatever its signs, 2s, halves, squares, inverses and transposes."""
    node = node.bare
    if node.symbol is not None:
        return node.symbol
    if node.kind == "add":
        return frozenset(Counter(form(each, exact=exact) for each in terms(node)).items())
    if not exact and (node.kind == "neg" or _is_marked(node)):
        return form(node.args[0], exact=False)
    if len(own := factors(node)) > 1:
        kept = [form(f, exact=exact) for f in own if exact or f not in (trees.TWO, _HALF)]
        return kept[0] if len(kept) == 1 else ("mul", *kept)
    text = "" if node.kind in ("group", "power") else node.text
    return node.kind, text, *(form(each, exact=exact) for each in node.args)


def _is_marked(node: Syntax) -> bool:
    is_squared = node.kind == "power" and node.args[1] == trees.TWO
    return is_squared or trees.is_inverted(node) or trees.is_transposed(node)


@lru_cache(1 << 12)
def weight(node: Syntax) -> float:
    """Its symbols, and half as much for each number and each function."""
    if node.symbol is not None:
        return 1
    if _is_marked(node):
        return weight(node.args[0])
    args = node.args[:1] if node.kind in ("series", "integral", "limit") else node.args
    return sum(map(weight, args)) + 0.5 * (node.kind in ("number", "function"))


def pieces(root: Syntax) -> Iterator[Syntax]:
    """What may be copied as a whole: not a sign, a number or a mark, which act on the whole."""
    for node in values(root):
        if node.kind in ("mul", "binary") and len(own := factors(node)) > 1:
            for start in range(len(own)):
                for end in range(start + 2, min(len(own), start + _LONGEST_RUN) + 1):
                    if trees.stems(own[start]) and trees.stems(own[end - 1]):
                        run = own[start:end]
                        yield Syntax("mul", "", tuple(run), run[0].start, run[-1].end)
        elif node.args and node.kind not in ("neg", "group", "list") and not _is_marked(node):
            yield node


def values(node: Syntax) -> Iterator[Syntax]:
    """Its compound parts, but for subscripts and bounds."""
    if node.symbol is None and node.kind not in ("range", "unread"):
        yield node
        for each in node.args:
            yield from values(each)
