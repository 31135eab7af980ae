"""The small slips that authors make, as edits to one side of a step, likeliest first."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

from derive.meaning.scope.usage import is_transposed
from derive.read.document import Token
from derive.read.formula.clauses import Side
from derive.read.formula.syntax import Syntax, spell
from derive.read.stream import tokenize

# A slice of the side's tokens, or new LaTeX.
Part = tuple[int, int] | str
_INVERSE = "^{-1}"
_HALF = r"\frac{1}{2}"


@dataclass(frozen=True)
class Edit:
    """Each change puts its parts in place of a slice of the tokens."""

    changes: tuple[tuple[int, int, tuple[Part, ...]], ...]

    @property
    def inverts(self) -> bool:
        return any(_INVERSE in parts for _, _, parts in self.changes)

    def _parts(self, tokens: Sequence[Token]) -> Iterator[tuple[Part, bool]]:
        """Each part of the edited side, and whether a space stands where it goes."""
        at = 0
        for start, end, new in (*sorted(self.changes, key=itemgetter(0)), (len(tokens), 0, ())):
            if at < start:
                yield (at, start), tokens[at].spaced
            yield from ((part, not k and tokens[start].spaced) for k, part in enumerate(new))
            at = end

    def apply(self, tokens: Sequence[Token]) -> list[Token]:
        edited: list[Token] = []
        for part, _ in self._parts(tokens):
            edited += tokenize(part) if isinstance(part, str) else tokens[part[0] : part[1]]
        return edited

    def spelled(self, side: Side) -> str:
        """The edited side, with what the edit leaves alone as the author wrote it."""
        parts = list(self._parts(side.tokens))
        slices = [part for part, _ in parts if not isinstance(part, str)]
        verbatim = side.is_verbatim and all(_stands_alone(side.tokens, *each) for each in slices)
        text = ""
        for part, spaced in parts:
            if not isinstance(part, str):
                tokens = side.tokens[part[0] : part[1]]
                part = replace(side, tokens=tokens).written if verbatim else spell(tokens)
            would_join = part[:1].isalpha() and re.search(r"\\[A-Za-z]+$", text)
            after_bracket = text[-1:] in "([{"
            text += " " + part if would_join or (spaced and not after_bracket) else part
        return text


def _stands_alone(tokens: Sequence[Token], start: int, end: int) -> bool:
    """Whether no macro call is only partly in a slice."""
    first, last = min(t.start for t in tokens[start:end]), max(t.end for t in tokens[start:end])
    return not any(t.start < last and first < t.end for t in (*tokens[:start], *tokens[end:]))


def _replace(node: Syntax, *parts: Part) -> Edit:
    return Edit(((node.start, node.end, parts),))


def _slice(node: Syntax) -> tuple[int, int]:
    return node.start, node.end


def _wrapped(node: Syntax) -> tuple[Part, ...]:
    """Fit to take a script or a factor."""
    simple = node.symbol or node.kind in ("group", "matrix", "norm")
    return (_slice(node),) if simple else ("(", _slice(node), ")")


class Editor:
    def __init__(self, side: Side, other: Side, names: Sequence[str]) -> None:
        assert side.syntax is not None
        self.root, self.tokens, self.names = side.syntax, side.tokens, names
        self.nodes = list(_visible(self.root))
        self.transpose = _transpose_mark(side, other)
        self.terms = [term for node in self.nodes if node.kind == "add" for term in node.args]
        self.indices = list(
            dict.fromkeys(
                index.text
                for tree in (side.syntax, other.syntax)
                for node in (tree.walk() if tree else ())
                if node.kind == "sub" and len(node.text) <= 3
                for index in node.args[1:]
                if index.kind == "name" and index.text in "ijklpqrs"
            )
        )

    def signs(self) -> Iterator[Edit]:
        for term in self.terms:
            yield self._negated(term)
            twins = [each for each in self.terms if each == term]
            if len(twins) > 1 and twins[0] is term:
                yield Edit(tuple(c for each in twins for c in self._negated(each).changes))
        exponents = [n.args[1] for n in self.nodes if n.kind == "power" and n.args[1].end]
        inner = [n.args[0] for n in self.nodes if n.kind == "group" and n.args[0].kind == "neg"]
        cells = [c for n in self.nodes if n.kind == "matrix" for row in n.args for c in row.args]
        products = [n.args[0] for n in self.nodes if n.kind == "group" and n.args[0].kind == "mul"]
        for node in (
            self.root,
            *inner,
            *products,
            *cells,
            *(e for e in exponents if any(e.symbols())),
        ):
            if node.kind == "add":
                yield Edit(tuple(c for term in node.args for c in self._negated(term).changes))
            elif node.kind != "number" or node.text != "0":
                yield self._negated(node)

    def _negated(self, term: Syntax) -> Edit:
        first = term.start == 0 or self.tokens[term.start - 1].text in ("(", "[", "{", "&", r"\\")
        if term.kind == "neg":
            return Edit(((term.start, term.start + 1, () if first else ("+",)),))
        if term.start and self.tokens[term.start - 1].text == "+":
            return Edit(((term.start - 1, term.start, ("-",)),))
        return _replace(term, "-", _slice(term))

    def marks(self) -> Iterator[Edit]:
        """A transpose, an inverse or a square too many or too few."""
        marked = {id(node.args[0]) for node in self.nodes if node.kind in ("postfix", "power")}
        for node in self.nodes:
            if node.kind in ("postfix", "power") and node.args[0].end < node.end:
                base = _slice(node.args[0])
                twins = [each for each in self.nodes if each == node]
                yield _replace(node, base)
                if len(twins) > 1 and twins[0] is node:
                    yield Edit(tuple((t.start, t.end, (_slice(t.args[0]),)) for t in twins))
                yield _replace(node, base, _INVERSE if node.kind == "postfix" else self.transpose)
                if node.kind == "power" and node.args[1].kind == "neg":
                    yield _replace(node, "(", _slice(node), ")", self.transpose)
            elif (node.symbol or node.kind == "group") and id(node) not in marked:
                for mark in (self.transpose, _INVERSE, "^2"):
                    yield _replace(node, _slice(node), mark)
        if self.root.kind in ("add", "mul"):
            yield _replace(self.root, *_wrapped(self.root), self.transpose)
            yield _replace(self.root, *_wrapped(self.root), _INVERSE)

    def orders(self) -> Iterator[Edit]:
        for node in self.nodes:
            factors = [each for each in node.args if each.kind not in ("number", "frac")]
            if node.kind == "mul" or (node.kind == "binary" and node.text == r"\otimes"):
                pairs = list(itertools.pairwise(factors))
                pairs += [(factors[0], factors[-1])] if len(factors) > 2 else []
                for a, b in pairs:
                    yield Edit(((a.start, a.end, (_slice(b),)), (b.start, b.end, (_slice(a),))))

    def factors(self) -> Iterator[Edit]:
        for term in (*self.terms, self.root):
            term = term.args[0] if term.kind == "neg" else term
            lead = term.args[0] if term.kind == "mul" else term
            if lead is not term and lead.kind in ("number", "frac"):
                yield _replace(lead)
                continue
            body = _wrapped(term) if term.kind == "add" else (_slice(term),)
            for factor in ("2", _HALF, *(("-2",) if term is self.root else ())):
                if lead.kind != "number":
                    yield _replace(term, factor, *body)

    def subscripts(self) -> Iterator[Edit]:
        for node in self.nodes:
            indices = node.args[1:] if node.kind == "sub" else ()
            if len(indices) == 2 and indices[0] != indices[1]:
                a, b = indices
                yield Edit(((a.start, a.end, (_slice(b),)), (b.start, b.end, (_slice(a),))))
            for index in indices:
                if index.text in self.indices:
                    yield from (
                        _replace(index, name) for name in self.indices if name != index.text
                    )
                    if len(indices) == 2:
                        yield _replace(index)
            if node.kind == "series" and len(node.args) == 2:
                bound = node.args[1].args[0]
                yield from (_replace(bound, name) for name in self.indices if name != bound.text)

    def symbols(self) -> Iterator[Edit]:
        for node in self.nodes:
            if node.symbol:
                for name in self.names:
                    yield _replace(node, name)


Kind = Callable[[Editor], Iterator[Edit]]
ANY_SLIP = (
    Editor.signs,
    Editor.orders,
    Editor.marks,
    Editor.factors,
    Editor.subscripts,
    Editor.symbols,
)
# No special value of a symbol makes one of these needless, as `y^2 = y` would a square.
PLAIN_SLIP = (Editor.signs, Editor.factors, Editor.subscripts)
WRONG_INDEX = (Editor.subscripts,)


def _visible(node: Syntax) -> Iterator[Syntax]:
    """The nodes that stand for values: not subscripts, bounds or the variables of derivatives."""
    if node.end > node.start:
        yield node
    if node.symbol is None and node.kind != "opaque":
        children = node.args[:1] if node.kind in ("sub", "series", "derivative") else node.args
        for child in children:
            yield from _visible(child)


def _transpose_mark(side: Side, other: Side) -> Part:
    """As this side writes it, else as the other does."""
    for each in (side, other):
        for node in each.syntax.walk() if each.syntax else ():
            start, end = node.args[0].end if is_transposed(node) else 0, node.end
            if is_transposed(node) and start < end and "_" not in spell(each.tokens[start:end]):
                return (start, end) if each is side else spell(each.tokens[start:end])
    return r"^\top"
