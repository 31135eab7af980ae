"""Formulas as MathML, by math-core, with a mark above the sign of each step."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring

from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML

from derive.judge.verdict import Value
from derive.read.document import Formula, ReadError, Token
from derive.read.files import read_formula
from derive.read.stream import MacroError, spell
from derive.report.html.dialect import SLOT, Part, parts

_CONVERTER = LatexToMathML(
    ignore_unknown_commands=True, allow_unreliable_rendering=True, fancy_error=False
)
_FAILURES = (LatexError, MacroError, ParseError, RecursionError, UnicodeError)
_ENTITY = re.compile(r"&(?!(?:lt|gt|amp|quot);)\w+;")
_SLOT_TEXT = re.compile(SLOT + r"(\d+)")
_COLOUR = re.compile(r"(?<![\w-])color:(#\w+)")
_UNBROKEN = 10  # symbols
_BREAKS_BEFORE = {*"=+−<>≤≥≻⪰≈≔⇒⇔⟹⟺"}
_SCRIPTED = ("mover", "munder", "munderover", "msub", "msup", "msubsup")
_ROWS = ("math", "mrow", "mtd", "mstyle", "menclose", "mpadded", "msqrt")
_RULES = {"mover": "overline", "munder": "underline"}
_LONGEST = 4_000  # tokens


def typeset(formula: Formula, marks: Mapping[int, Markup]) -> Markup:
    """A document's formula. Each mark goes above the token at its offset, or else at the end."""
    waiting = dict(marks)
    plain = [token for token in formula.tokens if token.text != SLOT]
    slotted: list[Token] = []
    for token in plain:
        if waiting.pop(token.start, None):
            slotted.append(token._replace(text=f"{SLOT}{token.start}", spaced=False))
        slotted.append(token)
    for tokens in (slotted, plain):
        left = dict(marks)
        if written := _written(tokens, formula.display, left):
            return written + Markup().join(left.values())
    return code(formula.span.text) + Markup().join(marks.values())


@lru_cache(maxsize=4096)
def inline(latex: str) -> Markup:
    """A formula on its own, or its source if that cannot be typeset."""
    try:
        tokens = read_formula(latex.replace(SLOT, ""), "").tokens
    except ReadError:
        return code(latex)
    return _written(tokens, False, {}) or code(latex)


def is_known(tokens: Sequence[Token]) -> bool:
    """Whether a formula is whole, and all of its commands are ones that only set mathematics."""
    try:
        return not any(each.tag == "merror" for each in _tree(spell(tokens), False).iter())
    except _FAILURES:
        return False


def value(entries: Value) -> Markup:
    def number(entry: str) -> Markup:
        return Markup("<mn>{}</mn>").format(entry.replace("~", "≈").replace("-", "−"))

    if isinstance(entries, str):
        return Markup("<math>{}</math>").format(number(entries))
    cell, row = Markup("<mtd>{}</mtd>"), Markup("<mtr>{}</mtr>")
    rows = (row.format(Markup().join(cell.format(number(e)) for e in each)) for each in entries)
    matrix = Markup("<math><mrow><mo>[</mo><mtable>{}</mtable><mo>]</mo></mrow></math>")
    return matrix.format(Markup().join(rows))


def code(text: str) -> Markup:
    return Markup("<code>{}</code>").format(text)


def _written(tokens: Sequence[Token], display: bool, marks: dict[int, Markup]) -> Markup:
    """Nothing if it cannot be typeset. The marks that find their place are taken from `marks`."""
    if len(tokens) > _LONGEST:
        return Markup()
    try:
        return Markup("".join(_part(part, display, marks) for part in parts(tokens)))
    except _FAILURES:
        return Markup()


def _part(part: Part, display: bool, marks: dict[int, Markup]) -> str:
    tree = _tree(part.latex, display and not part.is_prose)
    written = "".join(_prose(tree, marks) if part.is_prose else _in_pieces(tree, marks))
    kind = "intertext" if part.is_prose else "rows"
    return f'<span class="{kind}">{written}</span>' if display else written


def _tree(latex: str, display: bool) -> Element:
    if latex.count("\\") + latex.count("{") > _LONGEST:
        raise RecursionError  # math-core would not: it would overflow the stack, and crash
    converted = _CONVERTER.convert_with_local_state(latex, displaystyle=display)
    tree = fromstring(_ENTITY.sub(lambda entity: html.unescape(entity[0]), converted))
    for element in list(tree.iter()):
        _mend(element)
    return tree


def _mend(element: Element) -> None:
    if element.tag in _RULES and len(element) == 2 and element[1].text in ("\u0332", "\u0305", "‾"):
        if element[1].get("stretchy") == "true":  # Chromium stretches no rule
            element.tag, element.attrib = "mrow", {"class": _RULES[element.tag]}
            del element[1]
    elif element.tag == "menclose":  # nor does it know this element
        element.tag, element.attrib = "mrow", {"class": element.get("notation", "")}
    elif element.tag == "mo" and element.text in ("′", "″", "‴"):  # it sets these too high
        element.set("class", "prime")
    elif element.tag == "mo" and element.text == "\u20d7":  # and this beside its letter
        element.text, element.attrib = "→", {"class": "vector", "stretchy": "false"}
    elif element.tag == "a":
        element.tag, element.attrib = "span", {}
    element.attrib.pop("id", None)
    if style := element.get("style"):  # an author's colour must show on a dark page too
        element.set("style", _COLOUR.sub(r"color:color-mix(in srgb,\1 50%,var(--ink))", style))


def _prose(tree: Element, marks: dict[int, Markup]) -> Iterator[str]:
    """Its words as HTML, which wraps, and its formulas as MathML."""
    formula = Element("math")
    for child in [*tree, Element("mtext")]:
        if child.tag != "mtext" or _SLOT_TEXT.fullmatch(child.text or ""):
            formula.append(child)
            continue
        if len(formula):
            yield from _in_pieces(formula, marks)
            formula = Element("math")
        yield escape("".join(child.itertext()).replace("\xa0", " "))


def _in_pieces(tree: Element, marks: dict[int, Markup]) -> Iterator[str]:
    """Browsers never break a line inside `<math>`, so a long row goes in pieces."""
    style = {"displaystyle": "true"} if tree.get("display") == "block" else {}
    pieces, depth = [Element("math", style)], 0
    is_breakable, filled = _symbols(tree) > _UNBROKEN, 0
    if not style:
        tree[:] = list(_loosened(tree))
    for child in _with_marks_above(tree):
        base = _base(child)
        sign = base.text if base.tag == "mo" and base.get("lspace") != "0" else ""
        depth += (base.text in ("(", "[", "{")) - (base.text in (")", "]", "}"))
        is_long = filled > _UNBROKEN * 3 // 2  # then even brackets are broken
        may_break = is_breakable and len(pieces[-1]) > 1 and (depth == 0 or is_long)
        if may_break and (sign in _BREAKS_BEFORE or (is_long and pieces[-1][-1].text == ",")):
            pieces.append(Element("math", style))
            SubElement(pieces[-1], "mi")  # so that the sign is spaced as an infix
            filled = 0
        pieces[-1].append(child)
        filled += _symbols(child)
    yield "<wbr>".join("".join(_write(piece, marks)) for piece in pieces)


def _symbols(element: Element) -> int:
    return sum(1 for _ in element.itertext())


def _loosened(row: Element) -> Iterator[Element]:
    """With long groups opened, so that they can be broken. Their brackets no longer grow."""
    for child in row:
        is_plain = child.tag == "mrow" and not child.attrib and child.find(".//mtable") is None
        if is_plain and _symbols(child) > 2 * _UNBROKEN:
            for bracket in child.findall("mo"):
                bracket.set("stretchy", "false")
            yield from _loosened(child)
        else:
            yield child


def _write(element: Element, marks: dict[int, Markup]) -> Iterator[str]:
    if slot := _SLOT_TEXT.fullmatch(element.text or ""):
        yield f"<mtext>{marks.pop(int(slot[1]), '')}</mtext>"
        return
    attributes = "".join(f' {name}="{html.escape(each)}"' for name, each in element.attrib.items())
    yield f"<{element.tag}{attributes}>{html.escape(element.text or '')}"
    for child in _with_marks_above(element) if element.tag in _ROWS else element:
        yield from _write(child, marks)
    yield f"</{element.tag}>"


def _base(element: Element) -> Element:
    """What is left without its scripts."""
    is_wrapped = element.tag in _SCRIPTED or (element.tag == "mrow" and len(element) == 1)
    return _base(element[0]) if is_wrapped and len(element) else element


def _with_marks_above(row: Element) -> list[Element]:
    children: list[Element] = []
    for child in row:
        if children and _SLOT_TEXT.fullmatch(children[-1].text or "") and _base(child).tag == "mo":
            above = Element("mover")
            above.extend([child, children[-1]])
            children[-1] = above
        else:
            children.append(child)
    return children
