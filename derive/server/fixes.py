"""The edits that an editor offers for a step: its repair, its missing hypothesis, or silence."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.judge.verdict import Place, Step
from derive.read.document import Span
from derive.report import wording
from derive.report.outcome import FINDINGS
from derive.report.repairs import Edit, repair

_DELIMITER = r"\$\$?|\\[(\[]|\\begin\{[\w*]+\}(?:\{\d+\})?"
_OPENERS = {
    "tex": re.compile(rf"(?:{_DELIMITER}|\\[A-Za-z]+)\s*\Z"),  # a macro may open a display
    "markdown": re.compile(
        rf"(?:{_DELIMITER}|\$`|(?:```+|~~~+|:::+).*\n(?:\s*:[\w-]+:.*\n)*)[\s>]*\Z"
    ),
}
_NO_HYPOTHESIS = re.compile(r"\.\.\.\Z|^assume \\text\{[^}]*\}\Z")  # a blank to fill, or mere words
_LONGEST_OPENER = 300
_TEX_COMMENT = re.compile(r"(?<!\\)(?:\\\\)*(%)")


def fixes(step: Step, formulas: Sequence[Span]) -> Iterator[tuple[str, Edit]]:
    """Each with its title, the likeliest first."""
    if edit := repair(step):
        yield f"Write {step.fix} on the {step.fix_side or 'other side'}", edit
    formula = _around(step.place.line, step.place.column, formulas)
    if formula is None or wording.is_restructured(step.place.file):  # its comments are blocks
        return
    hint = step.hint or (step.assumption and f"assume {step.assumption}")
    if hint and hint.startswith("assume ") and not _NO_HYPOTHESIS.search(hint):
        yield "A" + hint[1:], _comment_before(formula, " ".join(hint.split()))
    if step.verdict in FINDINGS:
        yield "Ignore the steps on this line", _ignore(formula, step.place.line, formulas)


def _around(line: int, column: int, formulas: Sequence[Span]) -> Span | None:
    return next((f for f in formulas if f.start <= f.source.offset(line, column) < f.end), None)


def _comment_before(formula: Span, words: str) -> Edit:
    """Just before it opens, so after any declaration in its sentence. The page stays as it was."""
    source = formula.source
    is_tex = wording.has_tex_comments(source.file)
    opener = _OPENERS["tex" if is_tex else "markdown"].search(
        source.text, max(0, formula.start - _LONGEST_OPENER), formula.start
    )
    at = opener.start() if opener else formula.start
    line, column = source.locate(at)
    margin = source.line(line)[: column - 1]
    comment = wording.comment(words, is_tex)
    if margin.strip(" \t>"):
        return _insertion(formula, at, comment + "\n" * is_tex)
    is_inline = opener is not None and opener[0].strip() in ("$", "$`", r"\(")
    if not is_tex and is_inline and line > 1 and source.line(line - 1).strip(" \t>"):
        # At the start of a line, Markdown would end the paragraph.
        return _insertion(formula, at - column, f" {comment}")
    return _insertion(formula, at, f"{comment}\n{margin}")


def _ignore(formula: Span, line: int, formulas: Sequence[Span]) -> Edit:
    source, text = formula.source, formula.source.line(line).rstrip()
    runs_on = _around(line, len(text), formulas) is not None
    is_tex = runs_on or wording.has_tex_comments(source.file)
    comment = wording.comment("ignore", is_tex)
    if is_tex and (other := _TEX_COMMENT.search(text)):
        return _insertion(formula, source.offset(line, other.start(1) + 1), f"{comment} ")
    return _insertion(formula, source.offset(line, len(text) + 1), f" {comment}")


def _insertion(near: Span, offset: int, text: str) -> Edit:
    position = near.source.locate(offset)
    return Edit(Place(near.source.file, *position, *position), text)
