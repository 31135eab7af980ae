"""Takes formulas, comments and code out of raw Markdown."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from derive.read.comments import comment, comments_in
from derive.read.delimiters import OPENER, Delimited
from derive.read.document import Formula, Heading, Item, Prose, Source, Span, Token
from derive.read.macros.definitions import DEFINERS
from derive.read.markdown.fences import fences
from derive.read.markdown.outline import LINK_END, MARKER, Outline, literal
from derive.read.maths import Maths
from derive.read.sources import Sheet, Taken

_FENCE = "\1"  # stands at the start of a fence's line in the text that is scanned

_FRONT_MATTER = re.compile(
    r"\A\s*+---[^\S\n]*\n(?=[\w#\"'-]+[: ]).*?\n(?:---|\.\.\.)[^\S\n]*$", re.S | re.M
)
_FRONT_MACRO = re.compile(r"""^ +['"]?\\{1,2}(\w+)['"]?: +(['"])(.*)\2 *$""", re.MULTILINE)
_TITLE = re.compile(r"""^title: *["']?(.*?)["']? *$""", re.MULTILINE)

_DEFINER = "|".join(map(re.escape, DEFINERS))
_NEXT = re.compile(
    rf"""(?P<fence>{_FENCE})
       | (?P<comment><!--) | ^[ ]*%(?P<remark>[ ]*derive:.*)
       | <(?P<verbatim>pre|code|script|style)\b
       | ^[ \t]*(?P<colons>:::+)[ ]*\{{math\}}
       | (?:\{{(?P<role>[\w:-]{{1,20}})\}}|:(?P<old_role>\w{{1,20}}):)?(?P<ticks>`++)
       | (?P<address>\]\([^\s()]*+(?:\([^\s()]*+\)[^\s()]*+)?(?:[ ]"[^"\n]*+")?\))
       | https?://[^\s<>()$]++
       | (?P<opener>{OPENER})
       | (?P<definer>{_DEFINER})(?![A-Za-z])
       | (?P<reference>\\(?:eq)?ref\{{[^{{}}\n]*+\}})
       | \\[\\$`<]""",
    re.VERBOSE | re.MULTILINE,
)
_UNPRINTED_ROLES = {"label", "eqlabel", "cite", "width", "begin_tab"}
_OPTIONS = re.compile(r"(?:\s*+:[\w-]+:.*|\s*+---\n(?:\w.*\n)*+---)*+")
_LABEL_OPTION = re.compile(r"(?:label|name): *(\S+)")
_LABEL_AFTER = re.compile(
    r" *\{#([\w:.-]+)\}| *\(([A-Za-z][\w:.-]+)\) *$|\s*:eqlabel:`([^`\n]+)`", re.MULTILINE
)


def read_markdown(source: Source, maths: Maths) -> tuple[list[Item], Sheet]:
    scan = _Scan(source, maths)
    return Outline(scan.found).read(scan.run()), Sheet(source, scan.taken)


class _Scan:
    def __init__(self, source: Source, maths: Maths) -> None:
        self.source, self.maths = source, maths
        self.found: list[Sequence[Item]] = []  # what each marker stands for
        self.taken: list[Taken] = []
        self._kept: list[str] = []
        text = re.sub("[\0-\2]", " ", source.text)
        if front := _FRONT_MATTER.match(text):
            self._front_matter(front[0])
            self.taken.append(Taken(0, front.end(), self.found[0] if self.found else ()))
            text = re.sub(".", " ", front[0]) + text[front.end() :]
        # By the offset of a fence's line: the text to keep, its formula, and where to go on.
        self._fences: dict[int, tuple[str, tuple[int, int] | None, int]] = {}
        self._unfenced = text
        self.text = self._mark_fences(text)
        self.formulas = Delimited(source, text, maths)

    def _front_matter(self, text: str) -> None:
        for name, quote, body in _FRONT_MACRO.findall(text):
            count = max(re.findall(r"#(\d)", body), default="0")
            latex = body.replace("\\\\", "\\") if quote == '"' else body
            self.maths.define(Source("", rf"\newcommand{{\{name}}}[{count}]{{{latex}}}"), 0)
        if title := _TITLE.search(text):
            self._mark([Heading(1, title[1])])

    def _mark_fences(self, text: str) -> str:
        lines = text.split("\n")
        starts = [0, *accumulate(len(line) + 1 for line in lines)]
        for fence in fences(text):
            start, inside, end = (
                starts[fence.first],
                starts[fence.first + 1],
                starts[fence.last + 1],
            )
            if fence.kind == "directive":
                title = start + lines[fence.first].rindex(fence.title) if fence.title else inside
                self._fences[start] = f":::{{{fence.name}}}\n", None, title
                if fence.closed:
                    self._fences[starts[fence.last]] = ":::\n", None, end
            elif fence.kind == "maths":
                self._fences[start] = "", (inside, starts[fence.last] if fence.closed else end), end
            else:
                self._fences[start] = "\n\n", None, end
        characters = list(text) if self._fences else []
        for start in self._fences:
            characters[start : start + 1] = _FENCE
        return "".join(characters) or text

    def run(self) -> str:
        position = 0
        while found := _NEXT.search(self.text, position):
            self._keep(position, found.start())
            marked = len(self.found)
            position = self._take(found)
            items = [item for each in self.found[marked:] for item in each]
            if items or self._is_hidden(found, position):
                self.taken.append(Taken(found.start(), position, items))
        self._keep(position, len(self.text))
        return "".join(self._kept)

    def _is_hidden(self, found: re.Match[str], end: int) -> bool:
        """Whether what was found is no part of the printed page."""
        if found["fence"]:
            return self._fences[found.start()][0].startswith(":::")
        return end > found.end() and not found["ticks"] and not found["verbatim"]

    def _keep(self, start: int, end: int) -> None:
        self._kept.append(self._unfenced[start:end])

    def _mark(self, items: Sequence[Item]) -> None:
        if items:
            self._kept.append(MARKER)
            self.found.append(items)

    def _take(self, found: re.Match[str]) -> int:
        """Deal with what was found, and say where to go on."""
        start, end = found.span()
        if found["fence"]:
            kept, formula, end = self._fences[start]
            self._kept.append(kept)
            if formula:
                self._directive_formula(*formula)
        elif found["comment"] or found["verbatim"] or found["colons"]:
            return self._enclosed(found)
        elif found["remark"]:
            self._mark(comment(Span(self.source, *found.span("remark")), self.maths))
        elif found["ticks"]:
            return self._code_span(found)
        elif found["address"]:
            self._kept.append("]" + LINK_END)
        elif found["reference"]:
            self._kept.append(literal(found[0]))
        elif found["definer"]:
            return self.maths.define(self.source, start)
        elif found["opener"] and (formula_found := self.formulas.at(start, found[0])):
            items: Sequence[Item] = formula_found.items
            end = formula_found.end
            if found[0] == "$$" and (label := _LABEL_AFTER.match(self.text, end)):
                items, end = _labelled(items, label[label.lastindex or 0]), label.end()
            self._mark(comments_in(Span(self.source, start, formula_found.end), self.maths))
            self._mark(items)
        else:
            self._keep(start, end)
        return end

    def _enclosed(self, found: re.Match[str]) -> int:
        closer = found["colons"] or (f"</{found['verbatim']}>" if found["verbatim"] else "-->")
        end = self.formulas.find(closer, found.end())
        if end is None:
            return found.end()
        if found["comment"]:
            self._mark(comment(Span(self.source, found.end(), end), self.maths))
        elif found["colons"]:
            self._directive_formula(found.end(), end)
        return end + len(closer)

    def _directive_formula(self, start: int, end: int) -> None:
        options = _OPTIONS.match(self._unfenced, start, end)
        assert options is not None
        items = self.formulas.read(options.end(), end, display=True)
        label = _LABEL_OPTION.search(options[0])
        self._mark(comments_in(Span(self.source, start, end), self.maths))
        self._mark(_labelled(items, label[1]) if label else items)
        self._kept.append("\n")

    def _code_span(self, found: re.Match[str]) -> int:
        start = found.end()
        end = self.formulas.find(found["ticks"], start)
        if end is None or self.formulas.paragraph_end(start) < end:
            return start
        after = end + len(found["ticks"])
        role, content = found["role"] or found["old_role"], self._unfenced[start:end]
        if role == "math":
            self._mark(self.formulas.read(start, end, display=False))
        elif role is None:
            self._kept.append(literal(content))
        else:
            shown = "" if role in _UNPRINTED_ROLES else content.partition(" <")[0]
            is_reference = role in ("eq", "eqref")
            self._kept.append(literal(rf"\eqref{{{content}}}" if is_reference else shown))
            self.taken.append(Taken(found.start(), after, [Prose(shown)] if shown else []))
        return after


def _labelled(items: Sequence[Item], name: str) -> Sequence[Item]:
    """Give a formula the label that stands outside it."""
    if not items or not isinstance(formula := items[0], Formula):
        return items
    at = formula.tokens[0].start
    label = (Token(text, at, at) for text in (r"\label", "{", *name, "}"))
    return [replace(formula, tokens=(*label, *formula.tokens))]
