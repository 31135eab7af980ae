"""Tells matrices and cases from the environments that only set out rows."""

from __future__ import annotations

from derive.read.document import Token
from derive.read.formula import vocabulary as words
from derive.read.formula.clean.tape import JOINERS, Tape
from derive.read.formula.units import MAX_NESTING

_DROPPED = r"\begin{aligned}"  # which is taken out with the other alignments


def boundary(tape: Tape, token: Token, name: str) -> None:
    if token.text.startswith(r"\begin"):
        tape.skip_placement()
        if name in ("array", "subarray", "alignat", "alignedat", "IEEEeqnarray"):
            tape.take_argument()
        tape.in_multline |= name.startswith("multline")
        tape.environments.append(len(tape.out))
    elif tape.environments:
        begin = tape.environments.pop()
        role = _role_of(tape, begin, name) if len(tape.environments) < MAX_NESTING else name
        tape.out[begin] = tape.out[begin]._replace(text=rf"\begin{{{role}}}")
        token = token._replace(text=rf"\end{{{role}}}")
    tape.out.append(token)


def _role_of(tape: Tape, begin: int, name: str) -> str:
    """An array may be a matrix, the cases of a function, or only rows of equations."""
    if name == "subarray":
        rows = tape.out[begin:]
        tape.out[begin:] = [t._replace(text=",") if t.text == r"\\" else t for t in rows]
        return "aligned"
    if name not in words.ALIGNMENTS | words.CASES | {"array", "matrix"}:
        return name
    before = [at for at in range(max(begin - 6, 0), begin) if tape.out[at].text not in "{&"]
    lead = tape.out[before[-1]].text if before else ""
    closes = r"\}" in (tape.peek(), tape.peek(1), tape.peek(2))
    has_signs = any(each.text in words.SIGNS for each in tape.out[begin:])
    if name in words.CASES or (lead == r"\{" and not closes):
        if name not in words.CASES:
            brace = before.pop()
            tape.out[brace] = tape.out[brace]._replace(text=_DROPPED)
            lead = tape.out[before[-1]].text if before else ""
        has_value = lead not in ("", r"\\", r"\quad", ":", ",", r"\to", *words.ARROWS)
        is_value = has_value and not _follows_words(tape, before[-1])
        return "cases" if is_value or not _starts_with_relation(tape, begin) else "aligned"
    is_bracketed = lead in words.BRACKETS or lead in words.BARS
    if name in words.ALIGNMENTS:
        return "matrix" if is_bracketed and lead in "([" and _is_column(tape, begin) else name
    return "aligned" if has_signs and not is_bracketed else name


def _starts_with_relation(tape: Tape, begin: int) -> bool:
    """Whether a sign comes in the first cell of an environment, or straight after it."""
    texts = [each.text for each in tape.out[begin + 1 : begin + 300]]
    stop = next((at for at, text in enumerate(texts) if at and text in ("&", r"\\")), len(texts))
    return not words.SIGNS.isdisjoint(texts[: stop + 2])


def _is_column(tape: Tape, begin: int) -> bool:
    """Whether the rows of an alignment in brackets are entries, and not one broken line."""
    texts = [each.text for each in tape.out[begin + 1 :] if each.text != "&"]
    breaks = [at for at, text in enumerate(texts[:-1]) if text == r"\\" and at]
    joins = (texts[at - 1] in JOINERS or texts[at + 1] in JOINERS for at in breaks)
    return bool(breaks) and not any(joins)


def _follows_words(tape: Tape, at: int) -> bool:
    recent = [each.text for each in tape.out[max(at - 30, 0) : at + 1]]
    return recent[-1] == "}" and r"\text" in recent and "=" not in recent[recent.index(r"\text") :]
