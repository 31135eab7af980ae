"""Rewrites a document's LaTeX in the narrower dialect that math-core reads."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.read.document import Token
from derive.read.stream import Budget, Stream, spell

SLOT = "\ue000"  # a token that begins so stands where a step's mark goes

# The arguments of a command that print nothing: `o` for an optional one, `m` for another.
_LAYOUT = {
    **dict.fromkeys(r"\label \vspace \index \noalign \cline \footnote".split(), "om"),
    **dict.fromkeys(r"\nonumber \notag \nolimits \displaylimits \allowbreak \qedhere".split(), ""),
    **dict.fromkeys(r"\relax \protect \par \hfill \noindent \centering \xspace \/".split(), ""),
    **dict.fromkeys(r"\nobreak \ensuremath \lefteqn \shoveleft \shoveright \vcenter".split(), ""),
    **dict.fromkeys(r"\boldmath \unboldmath \smallskip \medskip \bigskip".split(), ""),
    **dict.fromkeys(r"\tiny \scriptsize \footnotesize \small \normalsize \large".split(), ""),
    **dict.fromkeys(r"\displaybreak \MoveEqLeft \smash \bbox \hyperref".split(), "o"),
    **dict.fromkeys(r"\href \class \style \cssId \require".split(), "m"),
    r"\setlength": "mm",
}
# The same, for those whose last argument is set as text.
_BOXES = {
    **dict.fromkeys(r"\text \textrm \textnormal \textup \textbf \textit \textsf".split(), ""),
    **dict.fromkeys(r"\texttt \textsc \emph \mbox \hbox \fbox".split(), ""),
    **dict.fromkeys(r"\makebox \framebox".split(), "oo"),
    **dict.fromkeys(r"\raisebox \scalebox".split(), "moo"),
    **{r"\colorbox": "om", r"\fcolorbox": "omm", r"\resizebox": "mm", r"\parbox": "ooom"},
}
_REGISTERS = (r"\setbox", r"\box", r"\copy", r"\ht", r"\dp", r"\wd")
_FRAMED = (r"\fbox", r"\framebox", r"\fcolorbox")
_ROMAN = r"\text"
_TEXT_FONTS = (r"\textbf", r"\textit", r"\textsf", r"\texttt")
_INTERTEXT = (r"\intertext", r"\shortintertext")
_REFERENCES = (r"\eqref", r"\ref", r"\cref", r"\Cref", r"\autoref")
_RENAMED = {
    **{r"\hdots": r"\dots", r"\mathbbm": r"\mathbb", r"\mathds": r"\mathbb", r"\pmb": r"\bm"},
    **{
        r"\Arrowvert": r"\Vert",
        r"\cr": "\\\\",
        r"\newline": "\\\\",
        r"\bgroup": "{",
        r"\egroup": "}",
    },
    r"\nulldelimiterspace": "1.2pt",
}
# Environments that are numbered or span the page, as those that stand inside a formula.
_INNER = {
    **dict.fromkeys(("align", "flalign", "split", "alignat", "alignedat"), "aligned"),
    **dict.fromkeys(("gather", "multline", "multlined", "equation"), "gathered"),
}
_EQNARRAY = re.compile(rf"&(?:\\text\{{{SLOT}\d+\}})?=&")
_INNER_TABLE = re.compile(r"\\begin\{(?:aligned|array)")
_PLAIN_NAME = re.compile(r"(?:[\w-]|\\,)+")
_REPEATED = re.compile(r"\*\{(\d\d?)\}\{([lcr|]{1,9})\}")
_NOT_A_COLUMN = re.compile(r"[@><!]\{[^{}]*\}")
_LENGTH = re.compile(r"-?[\d.]+[a-z]{2}")


class Part(NamedTuple):
    latex: str
    is_prose: bool = False  # an `\intertext`, which is LaTeX too: text boxes and formulas


def parts(tokens: Sequence[Token]) -> list[Part]:
    """A formula's runs of rows, and the prose between them. May raise `MacroError`."""
    stream = _stream(list(_unboxed(tokens)))
    found: list[Part] = []
    rows: list[str] = []
    has_rows, depth = False, 0
    opened: list[str] = []

    def close() -> None:
        latex = "".join([*rows, *(each.replace("begin", "end", 1) for each in opened[::-1])])
        latex = re.sub(r"\\\\\s*$", "", latex)
        if latex.strip():
            found.append(Part(_as_rows(latex, rows) if has_rows else latex))
        rows[:] = opened

    while (token := stream.next()) is not None:
        if token.text in _INTERTEXT:
            close()
            found.append(Part(_text(stream.argument(), _ROMAN), is_prose=True))
            continue
        rows.append(piece := _piece(token, stream))
        depth += (piece == "{") - (piece == "}")
        if token.text.startswith(r"\begin{"):
            opened.append(piece)
        elif token.text.startswith(r"\end{") and opened:
            opened.pop()
        has_rows |= piece in ("&", "\\\\") and not opened and not depth
    close()
    return found


def _unboxed(tokens: Sequence[Token]) -> Iterator[Token]:
    """With what TeX's box registers hold in the places where they are printed."""
    stream = _stream(tokens)
    boxes: dict[str, list[Token]] = {}
    while (token := stream.next()) is not None:
        if token.text not in _REGISTERS:
            yield token
            continue
        register = spell(stream.argument())
        stream.take("=")
        if token.text == r"\setbox":
            box = stream.argument()
            boxes[register] = [*box, *_braced(stream.argument())] if spell(box) in _BOXES else []
        elif token.text in (r"\box", r"\copy"):
            printed = boxes.get(register, [])
            stream.budget.spend(len(printed))
            yield from printed


def _braced(tokens: Sequence[Token]) -> list[Token]:
    return [Token("{", 0, 0), *tokens, Token("}", 0, 0)]


def _as_rows(latex: str, pieces: list[str]) -> str:
    if _EQNARRAY.search(latex) and not _INNER_TABLE.search(latex):
        return rf"\begin{{darray}}{{rcl}} {latex} \end{{darray}}"
    name = "aligned" if "&" in pieces else "gathered"
    return rf"\begin{{{name}}} {latex} \end{{{name}}}"


def _stream(tokens: Sequence[Token]) -> Stream:
    stream = Stream("", Budget())
    stream.push(tokens)
    return stream


def _maths(tokens: Sequence[Token]) -> str:
    stream = _stream(tokens)
    return "".join(_piece(token, stream) for token in iter(stream.next, None))


def _piece(token: Token, stream: Stream) -> str:
    """What stands for a token, and for the arguments that it takes from the stream."""
    text = _RENAMED.get(token.text, token.text)
    if text.startswith(SLOT):
        return rf"\text{{{text}}}"
    if text.startswith((r"\begin{", r"\end{")):
        return _edge(text, stream)
    if text in _LAYOUT:
        _skip(_LAYOUT[text], stream)
        return ""
    if text in _BOXES:
        _skip(_BOXES[text], stream)
        inside = _text(stream.argument(), text if text in _TEXT_FONTS else _ROMAN)
        return rf"\boxed{{{inside}}}" if text in _FRAMED else f"{{{inside}}}"
    if text == r"\tag":
        stream.take("*")
        return rf"\qquad \text{{(}} {_text(stream.argument(), _ROMAN)} \text{{)}}"
    if text == r"\hspace":  # authors push rows about by as much as a metre
        stream.take("*")
        return "" if spell(stream.argument()).startswith("-") else r"\quad "
    if text == ":" and stream.take("="):
        return r"\coloneqq "
    if text == r"\buildrel":
        above = _maths(stream.until(r"\over"))
        slot = _maths(stream.argument()) if stream.peek().startswith(SLOT) else ""
        return rf"{slot}\overset{{{above}}}{{{_maths(stream.argument())}}}"
    if text == r"\substack":
        return rf"\begin{{subarray}}{{c}}{_maths(stream.argument())}\end{{subarray}}"
    if text in (r"\operatorname", r"\mathop"):
        return _operator(text, stream)
    if text in _REFERENCES:
        return _reference(stream)
    if text == "\\\\":
        _skip_gap(stream)
    return text + " " * (text[0] == "\\" and text[-1].isalpha())


def _operator(command: str, stream: Stream) -> str:
    """math-core takes only letters for a name, and sets limits only under a name."""
    has_limits = stream.take("*") or command == r"\mathop"
    name = _maths(stream.argument())
    has_limits |= stream.take(r"\limits")
    if command == r"\operatorname" and _PLAIN_NAME.fullmatch(name):
        return rf"\operatorname{'*' * has_limits}{{{name}}}"
    name = rf"\mathrm{{{name}}}" if command == r"\operatorname" else name
    if has_limits and stream.take("_"):
        name = rf"\underset{{{_maths(stream.argument())}}}{{{name}}}"
    return rf"\mathop{{{name}}}"


def _edge(text: str, stream: Stream) -> str:
    edge, _, name = text[:-1].partition("{")
    plain = name.rstrip("*")
    if edge == r"\begin" and plain in (*_INNER, "aligned", "gathered", "array"):
        if spell(stream.pending[:-4:-1]) in ("[t]", "[b]", "[c]"):
            stream.optional()
        if plain.startswith("alignat") or plain == "alignedat":
            stream.argument()
        if plain == "array":
            columns = "".join(token.text for token in stream.argument())
            columns = _REPEATED.sub(lambda found: found[2] * int(found[1]), columns)
            return rf"\begin{{array}}{{{_NOT_A_COLUMN.sub('', columns)}}}"
    return f"{edge}{{{_INNER.get(plain, name)}}}"


def _skip(arguments: str, stream: Stream) -> None:
    if arguments:
        stream.take("*")
    for kind in arguments:
        stream.optional() if kind == "o" else stream.argument()


def _skip_gap(stream: Stream) -> None:
    """The `[2pt]` after a row's end, but not the bracket with which the next row begins."""
    ahead = "".join(token.text for token in stream.pending[:-12:-1])
    if ahead.startswith("[") and _LENGTH.fullmatch(ahead[1:].partition("]")[0]):
        stream.optional()


def _reference(stream: Stream) -> str:
    """By its label, since only TeX knows its number."""
    label = re.sub(r"[\\{}$%&#^~]", "", spell(stream.argument())).replace("_", r"\_")
    return rf"\text{{({label})}}"


def _text(tokens: Sequence[Token], command: str) -> str:
    """math-core reads no mathematics inside text, so the text is cut around it."""
    return "".join(_runs(_stream(tokens), command))


def _runs(stream: Stream, command: str) -> Iterator[str]:
    words: list[str] = []
    while True:
        token = stream.next()
        text = token.text if token else ""
        words += " " * bool(token and token.spaced)
        is_plain = text not in (*_BOXES, *_LAYOUT, *_REFERENCES, "$", r"\(", "{", "")
        if is_plain and not text.startswith(SLOT):
            words.append(rf"\{text}" if text in "_&#" else text + " " * text[1:].isalpha())
            continue
        if words:
            yield f"{command}{{{''.join(words)}}}"
            words.clear()
        if token is None:
            return
        if text == "{":
            yield _text(stream.until("}"), command)
        elif text in ("$", r"\("):
            yield _maths(stream.until("$" if text == "$" else r"\)"))
        elif text == r"\ensuremath":
            yield _maths(stream.argument())
        else:
            yield _piece(token, stream)
