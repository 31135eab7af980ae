"""Formulas as MathML that is safe to put in a page.

latex2mathml escapes nothing and passes links and styles through, so its tree is written out here,
with only known elements and attributes.
"""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from xml.etree.ElementTree import Element, SubElement

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from derive.judge.verdict import Value
from derive.read.document import Formula, ReadError, Token
from derive.read.files import read_formula
from derive.read.stream import Budget, MacroError, Stream, spell, tokenize

_TAGS = re.compile(
    r"m(?:ath|i|n|o|text|space|row|frac|sqrt|root|style|padded|phantom|sub|sup|subsup|under|over"
    r"|underover|table|tr|td)"
)
_ATTRIBUTES = re.compile(
    r"display(?:style)?|mathvariant|stretchy|fence|form|accent(?:under)?|linethickness|width"
    r"|[lr]space|m(?:in|ax)size|movablelimits|largeop|scriptlevel|columnalign"
)
_ATTRIBUTE_VALUE = re.compile(r"[a-z -]{0,30}|-?\d?(?:\.\d*)?[a-z]*")
_SLOT = "\ue000"  # in `\text`, followed by a number: where a step's mark goes
_SLOT_TEXT = re.compile(_SLOT + r"(\d+)")
_UNBROKEN = 10  # symbols
_BREAKS_BEFORE = {*"=+−<>≤≥≻⪰⇒⇔⟹⟺"}
_SCRIPTED = ("mover", "msub", "msup", "msubsup")
_BRACKETS = {*"()[]{}|‖"}
_LONGEST = 4_000  # tokens

_ROWS = ("aligned", "split", "alignedat", "gathered", "multlined", "align", "align*")
_UNPRINTED = {r"\nonumber", r"\notag", r"\nolimits", r"\displaybreak", r"\small", r"\mathopen"}
_UNPRINTED |= {r"\mathclose", r"\mathbin", r"\mathrel", r"\mathop", r"\ensuremath"}
_RENAMED = {r"\intertext": r"\text", r"\mbox": r"\text", r"\hdots": r"\dots"}


def typeset(formula: Formula, marks: Mapping[int, Markup]) -> Markup:
    """A document's formula. Each mark goes above the token at its offset, or else at the end."""
    waiting = sorted(marks, reverse=True)
    tokens: list[Token] = []
    for token in formula.tokens:
        while waiting and token.start == waiting[-1]:
            tokens += tokenize(rf"\text{{{_SLOT}{waiting.pop()}}}")
        while waiting and token.start > waiting[-1]:
            waiting.pop()
        if token.text != _SLOT:
            tokens.append(token)
    left = dict(marks)
    tree = _convert(tokens, formula.display)
    if tree is None:
        written = code(formula.span.text)
    else:
        written = _written(tree, lambda offset: left.pop(offset, Markup()))
    return written + Markup().join(left.values())


@lru_cache(maxsize=4096)
def inline(latex: str) -> Markup:
    """A formula on its own. One that uses its author's macros is shown as it was written."""
    tree = _known(latex)
    return code(latex) if tree is None else _written(tree, lambda offset: Markup())


def is_known(latex: str) -> bool:
    """Whether a formula is whole, and all of its commands are ones that only set mathematics."""
    return _known(latex) is not None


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


def _known(latex: str) -> Element | None:
    try:
        tokens = read_formula(latex, "").tokens
    except ReadError:
        return None
    tree = _convert(tokens, display=False)
    printed = "" if tree is None else "".join(tree.itertext())
    return tree if printed and "\\" not in printed else None


def _convert(tokens: Sequence[Token], display: bool) -> Element | None:
    if len(tokens) > _LONGEST:
        return None
    try:
        latex = spell(_simplified(tokens))
        tree = convert_to_element(latex, display="block" if display else "inline")
    except Exception:  # the library has many errors of its own, with no common base
        return None
    for element in list(tree.iter()):
        _mend(element)
    return tree


def _mend(element: Element) -> None:
    """Set an element as TeX would: only the brackets of a matrix and of `\\left` grow."""
    text = html.unescape(element.text or "")
    if element.tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        element.attrib.setdefault("mathvariant", "normal")
    elif element.tag == "mi" and text == "~":
        element.tag, element.text = "mo", "∼"
    elif element.tag == "mo" and text in _BRACKETS and "fence" not in element.attrib:
        element.attrib.setdefault("stretchy", "false")
    for at in reversed(range(len(element) - 2)):
        matrix = element[at : at + 3]
        brackets = [html.unescape(each.text or "") in _BRACKETS for each in matrix[::2]]
        if brackets == [True, True] and matrix[1].tag == "mtable":
            for bracket in matrix[::2]:
                bracket.set("stretchy", "true")
            element[at : at + 3] = [Element("mrow")]
            element[at].extend(matrix)


def _simplified(tokens: Sequence[Token]) -> list[Token]:
    """Without labels, and with aligned rows as arrays, which is all that the library aligns."""
    stream = Stream("", Budget())
    stream.push(tokens)
    texts = [token.text for token in tokens]
    is_eqnarray = any(texts[at : at + 3] == ["&", "=", "&"] for at in range(len(texts)))
    columns = "rcl" if is_eqnarray else "rl" * 6 if "&" in texts else "c"
    opening, closing = tokenize(rf"\begin{{array}}{{{columns}}}"), tokenize(r"\end{array}")
    result: list[Token] = []
    depth, has_rows = 0, False
    while (token := stream.next()) is not None:
        edge, _, name = token.text.removesuffix("}").partition("{")
        depth += (edge == r"\begin") - (edge == r"\end")
        has_rows |= depth == 0 and token.text in ("&", "\\\\")
        if token.text in (r"\label", r"\tag"):
            stream.take("*")
            stream.argument()
        elif token.text in (r"\eqref", r"\ref"):
            result += [*tokenize(r"\text{("), *stream.argument(), *tokenize(")}")]
        elif name in _ROWS:
            result += opening if edge == r"\begin" else closing
        elif token.text in (r"\newcommand", r"\def", r"\newenvironment"):
            raise MacroError("would be expanded by the library, with no budget")
        elif token.text not in _UNPRINTED:
            result.append(token._replace(text=_RENAMED.get(token.text, token.text)))
    return [*opening, *result, *closing] if has_rows else result


def _written(tree: Element, mark: Callable[[int], Markup]) -> Markup:
    """Browsers never break a line inside `<math>`, so a long inline formula goes in pieces."""
    pieces = [tree]
    if tree.get("display") == "inline" and len(tree) == 1 and len(tree[0]) > _UNBROKEN:
        pieces, depth = [Element("math")], 0
        for child in _with_marks_above(tree[0]):
            base = child[0] if child.tag in _SCRIPTED and len(child) else child
            sign = html.unescape(base.text or "") if base.tag == "mo" else ""
            depth += (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))
            if depth == 0 and sign in _BREAKS_BEFORE and len(pieces[-1]) > 1:
                pieces.append(Element("math"))
                SubElement(pieces[-1], "mspace")  # so that the sign is spaced as an infix
            pieces[-1].append(child)
    return Markup("<wbr>".join("".join(_write(piece, mark)) for piece in pieces))


def _write(element: Element, mark: Callable[[int], Markup]) -> Iterator[str]:
    tag = element.tag if _TAGS.fullmatch(element.tag) else "mrow"
    text = html.unescape(element.text or "")
    if slot := _SLOT_TEXT.fullmatch(element.text or ""):
        yield f"<mtext>{mark(int(slot[1]))}</mtext>"
        return
    attributes = "".join(
        f' {name}="{setting}"'
        for name, setting in element.attrib.items()
        if _ATTRIBUTES.fullmatch(name) and _ATTRIBUTE_VALUE.fullmatch(setting)
    )
    yield f"<{tag}{attributes}>{escape(_SLOT_TEXT.sub('', text))}"
    for child in _with_marks_above(element) if tag in ("mrow", "mtd", "mstyle") else element:
        yield from _write(child, mark)
    yield f"</{tag}>"


def _with_marks_above(row: Element) -> list[Element]:
    children: list[Element] = []
    for child in row:
        if children and _SLOT_TEXT.fullmatch(children[-1].text or "") and child.tag == "mo":
            above = Element("mover")
            above.append(child)
            SubElement(above, "mtext").text = children[-1].text
            children[-1] = above
        else:
            children.append(child)
    return children
