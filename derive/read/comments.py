"""What `derive:` comments say, and declarations given outside any document."""

from __future__ import annotations

import re

from derive.read.delimiters import Delimited
from derive.read.document import (
    Assume,
    Formula,
    Ignore,
    Item,
    Prose,
    Skip,
    Source,
    Span,
    Unreadable,
)
from derive.read.maths import Maths, trimmed

_DIRECTIVE = re.compile(r"[\s%]*+derive\s*+[:：]\s*+(\w*)[:：]?", re.IGNORECASE)
_IN_FORMULA = re.compile(r"(?<!\\)%( *derive:[^$\n]*)|<!--( *derive:[^\n]*?)-->")
_MARKS = " \t%<!->."  # of a comment, or of a block quote around it
_OPENER = re.compile(r"\$\$?|\\\(")


def comment(span: Span, maths: Maths) -> list[Item]:
    """The meaning of the inside of a comment, which for most is nothing."""
    found = _DIRECTIVE.match(span.text)
    if found is None:
        return []
    match found[1].lower():
        case "skip":
            return [Skip()]
        case "assume":
            return [assumption(trimmed(span.source, span.start + found.end(), span.end), maths)]
        case "ignore":
            return [Ignore(trimmed(*span), _stands_alone(span))]
    reason = (
        f"`derive: {found[1][:40]}` is unknown; "
        "there are `derive: assume ...`, `derive: skip` and `derive: ignore`"
    )
    return [Unreadable(trimmed(*span), reason)]


def comments_in(span: Span, maths: Maths) -> list[Item]:
    """What the comments inside a formula say, where the file is not TeX."""
    found = _IN_FORMULA.finditer(span.source.text, span.start, span.end)
    insides = (Span(span.source, *each.span(each.lastindex or 0)) for each in found)
    return [item for inside in insides for item in comment(inside, maths)]


def _stands_alone(span: Span) -> bool:
    source = span.source
    (first, start), (last, end) = source.locate(span.start), source.locate(span.end)
    around = source.line(first)[: start - 1][-80:] + source.line(last)[end - 1 : end + 80]
    return not around.strip(_MARKS)


def assumption(span: Span, maths: Maths) -> Assume | Unreadable:
    """A bare formula, or a sentence with formulas in it."""
    pieces: list[Prose | Formula | Unreadable] = []
    if not _OPENER.search(span.text):
        pieces += maths.formula(span, display=False)
    else:
        # Read apart from its file, so that the cost is that of the comment alone.
        alone = Source(span.source.file, span.text)
        formulas = Delimited(alone, alone.text, maths)
        position = done = 0
        while opener := _OPENER.search(alone.text, position):
            found = formulas.at(opener.start(), opener[0])
            position = found.end if found else opener.end()
            if found:
                pieces.append(Prose(alone.text[done : opener.start()]))
                pieces += [_moved(item, span) for item in found.items]
                done = position
        pieces.append(Prose(alone.text[done:]))
    for piece in pieces:
        if isinstance(piece, Unreadable):
            return piece
    items = [p for p in pieces if isinstance(p, Prose | Formula) and p != Prose("")]
    return Assume(tuple(items)) if items else Unreadable(span, "there is nothing to assume")


def _moved(item: Formula | Unreadable, to: Span) -> Formula | Unreadable:
    span = Span(to.source, item.span.start + to.start, item.span.end + to.start)
    if isinstance(item, Unreadable):
        return Unreadable(span, item.reason)
    tokens = (t._replace(start=t.start + to.start, end=t.end + to.start) for t in item.tokens)
    return Formula(span, tuple(tokens), item.display)
