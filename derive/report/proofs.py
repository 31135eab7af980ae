"""What `derive prove` found, as LaTeX or Markdown to paste into a document."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from derive.judge.verdict import Step, Value, Verdict
from derive.read.document import ReadError
from derive.read.files import read_formula
from derive.read.stream import spell
from derive.report import wording

_FRACTION = re.compile(r"(\d+)/(\d+)")
_TEX_TEXT = str.maketrans(
    {
        **{c: "\\" + c for c in "#$%&_{}"},
        **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    }
)
_DOCUMENT = """\\documentclass{{article}}
\\usepackage{{amsmath,amssymb}}
\\begin{{document}}
{}
\\end{{document}}
"""


class _Language(NamedTuple):
    text: Callable[[str], str]
    code: Callable[[str], str]
    bold: str
    display: str


_LATEX = _Language(
    lambda text: text.translate(_TEX_TEXT),
    lambda text: rf"\texttt{{{text.translate(_TEX_TEXT)}}}",
    r"\noindent\textbf{{{}}}",
    "\\[\n{}\n\\]",
)
_MARKDOWN = _Language(
    lambda text: re.sub(r"[\\`*_<>\[\]$&]", r"\\\g<0>", text),
    lambda text: "`{}`".format(text.replace("`", "'")),
    "**{}**",
    "\n$$\n{}\n$$\n",
)


def latex(steps: Sequence[Step], *, standalone: bool = False) -> str:
    body = _Writer(_LATEX).write(steps)
    return _DOCUMENT.format(body) if standalone else body + "\n"


def markdown(steps: Sequence[Step]) -> str:
    return _Writer(_MARKDOWN).write(steps) + "\n"


class _Writer:
    def __init__(self, language: _Language) -> None:
        self.language = language

    def write(self, steps: Sequence[Step]) -> str:
        paragraphs = [paragraph.strip() for step in steps for paragraph in self._paragraphs(step)]
        return "\n\n".join(paragraphs)

    def _paragraphs(self, step: Step) -> Iterator[str]:
        bold = self.language.bold.format
        hypotheses = step.proof.hypotheses if step.proof else ()
        opening = (
            f"Suppose that {self._several(hypotheses)}. Then" if hypotheses else "We claim that"
        )
        yield f"{bold('Claim.')} {opening}\n{self._display(step.latex)}"
        if step.requires:
            yield f"This presumes what it needs to exist: {self._several(step.requires)}."
        if step.verdict is Verdict.PROVED and step.proof:
            lines = (
                self._sentence(reason, ":" if formula else ".")
                + (f"\n{self._display(formula, number)}" if formula else "")
                for number, formula, reason in wording.proof_lines(step.proof)
            )
            yield f"{bold('Proof.')} " + "\n".join(lines)
            yield self.language.text(f"Axioms used: {', '.join(step.axioms) or 'none'}.")
            return
        yield f"{bold(f'{step.verdict.capitalize()}.')} {self._sentence(step.message)}"
        if step.counterexample:
            values = (f"{name} = {_value(each)}" for name, each in step.counterexample.items())
            label = self._sentence(f"a {wording.counterexample_label(step)}", ":")
            yield f"{label}\n" + self._display(r", \quad ".join(values))
        if step.sides:
            sides = (self._inline(f"{side} = {_value(each)}") for side, each in step.sides)
            yield f"There {' but '.join(sides)}."
        if step.rests_on is not None:
            opening = "It comes down to" if step.verdict.is_alarm else "It is left to show that"
            yield f"{opening}\n{self._display(step.rests_on)}"
        yield from map(self._sentence, wording.advice(step))

    def _sentence(self, text: str, stop: str = ".") -> str:
        text = wording.printable(text[:1].upper() + text[1:]).rstrip(".:")
        pieces, done = [], 0
        for quoted in wording.QUOTED.finditer(text):
            pieces.append(self.language.text(text[done : quoted.start()]))
            inside = quoted[quoted.lastindex or 0]
            pieces.append(self.language.code(inside) if quoted[1] else self._inline(inside))
            done = quoted.end()
        return "".join([*pieces, self.language.text(text[done:]), stop])

    def _several(self, formulas: Sequence[str]) -> str:
        *others, last = map(self._inline, formulas)
        return f"{', '.join(others)} and {last}" if others else last

    def _inline(self, formula: str) -> str:
        core = _core(formula)
        return f"${core}$" if core else self.language.code(wording.printable(formula))

    def _display(self, formula: str, number: str = "") -> str:
        core = _core(formula)
        if not core:
            return self._inline(formula) + (f" ({number})" if number else "")
        return self.language.display.format(core + (rf" \tag{{{number}}}" if number else ""))


def _core(formula: str) -> str:
    """A formula in core LaTeX, or nothing if TeX or a browser might do more than print it."""
    from derive.report.html.mathml import is_known

    try:
        tokens = read_formula(formula, "").tokens
    except ReadError:
        return ""
    if not is_known(tokens):
        return ""
    core = spell(tokens)
    unsafe = {"$", "#", r"\href", r"\url", r"\style", r"\class"} & {t.text for t in tokens}
    return "" if unsafe or "^^" in core else re.sub(r"<(?=[A-Za-z/!?])", "< ", core)


def _value(value: Value) -> str:
    if isinstance(value, str):
        return _FRACTION.sub(r"\\tfrac{\1}{\2}", value).replace("~", r"{\approx}")
    rows = r" \\ ".join(" & ".join(map(_value, row)) for row in value)
    return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"
