"""TeX files: prose, formulas and structure, through macros and `\\input`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress

from derive.read import limits
from derive.read.comments import comment
from derive.read.document import (
    Assume,
    Formula,
    Heading,
    Item,
    ReadError,
    Source,
    Span,
    Token,
    Unreadable,
)
from derive.read.includes import Absent, Includes
from derive.read.items import Items, block_name, tidy
from derive.read.macros.expander import Expander
from derive.read.macros.packages import PHYSICS
from derive.read.macros.table import Table
from derive.read.maths import DISPLAYS, Maths, environment, trimmed
from derive.read.stream import PARAGRAPH, MacroError, Stream, spell
from derive.read.tex.formulas import read_formula
from derive.read.tex.styles import STANDARD, forget_typesetting
from derive.read.tex.vocabulary import (
    ASIDES,
    BREAKS,
    CLOSERS,
    DRAWINGS,
    EXERCISES,
    INLINE_CODE,
    INPUTS,
    ONLY_IN_FORMULAS,
    PACKAGES,
    REFERENCES,
    SECTIONS,
    SPACES,
    UNPRINTED,
    VERBATIM,
    WORDS,
)

_FILE_NAME = re.compile(r"[\w./-]")
_CHUNK = re.compile(r"^[ \t]*<<[^\n]*>>=.*?(?:^[ \t]*@|\Z)", re.MULTILINE | re.DOTALL)
_TOO_MANY = f"the formulas of one macro pass the limit of {limits.TOKENS_OF_ONE_CALL:,} tokens"
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*+\n|\\end\b")
_CODE = re.compile(r"\*?(?:\[[^\]\n]*\])?(?:\{[^}\n]*\}|(.)[^\n]*?\1)")


class TexReader:
    """Reads one document, which may span many files."""

    def __init__(self, includes: Includes, table: Table) -> None:
        self.includes = includes
        self.maths = Maths(table)
        self.items = Items()
        self.in_preamble = False
        self.preamble: list[Item] = []  # what its comments assume
        self.finished = False
        self.blocks: list[tuple[str, bool]] = []  # open environments, and which are theorems
        # Told of each file as it is about to be read.
        self.on_include: Callable[[Source], None] = lambda source: None

    def read(self, source: Source) -> list[Item]:
        _File(self, source).read()
        return self.items.done()


class _File:
    def __init__(self, document: TexReader, source: Source, *, included: bool = False) -> None:
        self.document, self.source, self.included = document, source, included
        self.table = document.maths.table
        text = source.text
        if source.file.lower().endswith(".rnw"):
            text = _CHUNK.sub(lambda chunk: re.sub(".", " ", chunk[0]), text)
        self.stream = Stream(text, document.maths.budget, paragraphs=True)
        self.expander = Expander(self.stream, self.table)
        self.finished = False
        self._comments_to = -1
        self._strays_to = 0
        self._tokens_at: Counter[int] = Counter()  # a macro's formulas all start where it does

    def read(self) -> None:
        stream = self.stream
        while not (self.finished or self.document.finished):
            self._write(stream.words())
            token = stream.next()
            if token is None:
                break
            if stream.comments:
                self._take_comments(token.start)
            if token.spaced:
                self._write(" ")
            try:
                self._token(token._replace(spaced=False) if token.spaced else token)
            except MacroError as error:
                stream.resume(token.end)
                if not self.document.in_preamble:
                    self._add([Unreadable(Span(self.source, token.start, token.end), str(error))])
        self._take_comments(len(self.source.text))

    def _write(self, prose: str) -> None:
        if prose and not self.document.in_preamble:
            self.document.items.write(prose)

    def _add(self, items: Iterable[Item]) -> None:
        if self.document.in_preamble:
            items = [item for item in items if isinstance(item, Assume | Unreadable)]
            self.document.preamble += (item for item in items if isinstance(item, Assume))
        self.document.items.add(items)

    def _take_comments(self, before: int) -> None:
        for start in [start for start in self.stream.comments if start <= before]:
            end = start + len(self.stream.comments.pop(start))
            if start > self._comments_to:  # text is read again after a macro fails
                self._comments_to = start
                self._add(comment(Span(self.source, start, end), self.document.maths))

    def _token(self, token: Token) -> None:
        # A theorem that the author styled with \newenvironment is still a theorem.
        if name := environment(token):
            self._begin(name)
        elif name := environment(token, "end"):
            self._end(name)
        if token.text[0] == "\\":
            if (core := self.expander.expand(token)) is None:
                return
            token = core
        text = token.text
        if text in CLOSERS or environment(token) in DISPLAYS:
            self._formula(token)
        elif text in ("{", r"\begingroup", r"\bgroup"):
            self.table.enter()
        elif text in ("}", r"\endgroup", r"\egroup"):
            self.table.leave()
        elif text == "&" or (text == "\\\\" and self._in_table()):
            self._write("\n\n")
        elif text in WORDS or text[0] != "\\":
            self._write(WORDS.get(text, text))
        else:
            try:
                self._command(token)
            except MacroError as error:
                raise MacroError(f"`{text}` {error}") from None

    def _in_table(self) -> bool:
        return bool(self.document.blocks) and "tab" in self.document.blocks[-1][0]

    def _begin(self, name: str) -> None:
        document = self.document
        if name in DISPLAYS or name.rstrip("*") in VERBATIM or name == "math":
            return
        if name == "document":
            document.in_preamble = False
            return
        printed = self.table.theorems.get(name)
        title = block_name(printed or "") or block_name(name) or printed
        title = title or ("Proof" if "proof" in name.lower() else "")
        is_theorem = bool(title) and not document.in_preamble
        # An environment that only wraps a theorem must not open a second scope.
        if is_theorem and rf"\begin{{{name}}}" in self.table.macros:
            is_theorem = not self._wraps_theorem(name)
        document.blocks.append((name, is_theorem))
        if is_theorem:
            document.items.begin(title)
        if rf"\begin{{{name}}}" not in self.table.macros:
            self.table.enter()

    def _wraps_theorem(self, name: str) -> bool:
        body = getattr(self.table.macros[rf"\begin{{{name}}}"], "body", ())
        inner = (environment(Token(str(part), 0, 0)) for part, _ in body)
        return any(block_name(each) or each in self.table.theorems for each in inner if each)

    def _end(self, name: str) -> None:
        document = self.document
        if name == "document":
            self.finished = True
            document.finished = not self.included
        # An author's environment ends before those that its closing code ends.
        for at in range(len(document.blocks) - 1, max(len(document.blocks) - 9, -1), -1):
            if document.blocks[at][0] == name:
                if document.blocks.pop(at)[1]:
                    document.items.end()
                if rf"\begin{{{name}}}" not in self.table.macros:
                    self.table.leave()
                return

    def _command(self, token: Token) -> None:
        stream, name = self.stream, token.text
        stream.spend(0)
        if environment(token).rstrip("*") in VERBATIM:
            if not stream.skip_past(name.replace("begin", "end", 1)):
                raise MacroError("is never closed")
            self._write("\n\n")
        elif name in INLINE_CODE:
            if not stream.pending and (code := _CODE.match(stream.text, stream.position)):
                stream.position = code.end()
        elif name in EXERCISES:
            self._add([Heading(len(SECTIONS), "exercise")])
            self._write("\n\n")
        elif name in SECTIONS:
            self._section(token)
        elif name in INPUTS:
            self._input(token)
        elif name in PACKAGES:
            self._packages(name)
        elif name in ONLY_IN_FORMULAS:
            self._stray(token)
        elif name == r"\endinput":
            self.finished = True
        elif name in REFERENCES:
            stream.take("*")
            self._write(f"{REFERENCES[name]}{{{spell(stream.argument())}}}")
        else:
            if name in UNPRINTED:
                stream.take("*")
                while stream.optional() is not None:
                    pass
                for _ in range(UNPRINTED[name]):
                    stream.argument()
            is_edge = name.startswith((r"\begin{", r"\end{"))
            is_block = is_edge and "subequations" not in name and not self._opens_theorem(token)
            if name in BREAKS or is_block:
                self._write("\n\n")
            elif not name[1:].isalpha() or name in SPACES:
                self._write(" ")
            self._write(ASIDES.get(name, ""))
            if name == "\\\\" or (is_block and environment(token)):
                self._pass_layout()

    def _stray(self, token: Token) -> None:
        """Something that is defined elsewhere opened a formula. Say so, once for a paragraph."""
        if token.start >= self._strays_to:
            end = _PARAGRAPH_END.search(self.source.text, token.start)
            self._strays_to = end.start() if end else len(self.source.text)
            why = f"`{token.text}` is outside any formula: a macro or environment is not defined"
            self._add([Unreadable(Span(self.source, token.start, token.end), why)])

    def _opens_theorem(self, token: Token) -> bool:
        return self.document.blocks[-1:] == [(environment(token), True)]

    def _pass_layout(self) -> None:
        """Pass options such as `[ht]` and `[2pt]`."""
        if self.stream.peek() == "[" and not self.stream.pending[-1].spaced:
            self.stream.next()
            self.stream.until("]")

    def _section(self, token: Token) -> None:
        self.stream.take("*")
        self.stream.optional()
        title = self.stream.argument()
        words = "".join(" " * t.spaced + t.text * (t.text[0] not in "\\{}$") for t in title)
        # A run-in heading such as \paragraph{Proof.} reads on as a sentence.
        runs_in = "paragraph" in token.text
        if not runs_in:
            self._add([Heading(max(SECTIONS.index(token.text), 1), tidy(words).strip())])
        self._write("\n\n")
        if runs_in or any(each.text in CLOSERS for each in title):
            self.stream.push([*title, token._replace(text="~" if runs_in else PARAGRAPH)])

    def _expanded_argument(self) -> str:
        stream = self.stream
        is_bare = stream.peek() != "{"  # as in `\input chapter`, which ends at a space
        name = stream.argument()
        while is_bare and _FILE_NAME.fullmatch(stream.peek()) and not stream.pending[-1].spaced:
            name += stream.argument()
        inner = Stream("", stream.budget)
        inner.push(name)
        tokens = iter(Expander(inner, self.table).next, None)
        return "".join(" " * each.spaced + each.text for each in tokens).strip()

    def _input(self, token: Token) -> None:
        includes, imports = self.document.includes, token.text.endswith(("import", "from"))
        self.stream.take("*")
        folder = self._expanded_argument() if imports else ""
        name = self._expanded_argument().strip('"')
        is_optional = token.text == r"\InputIfFileExists"
        branches = [self.stream.argument() for _ in range(2 * is_optional)]
        span = trimmed(self.source, token.start, max(token.end, self.stream.arguments_end))
        before = list(includes.imported)
        if imports:
            base = before[-1] if before and token.text.startswith(r"\sub") else includes.folder
            includes.imported.append(base / folder.replace("\0", ""))
        try:
            self._include(name, ".tex")
            self.stream.push(branches[0] if branches else [])
        except ReadError as error:
            is_absent = isinstance(error, Absent)
            if is_optional and is_absent:
                self.stream.push(branches[1])
            elif not self.source.file.endswith((".sty", ".cls")):  # those load files of TeX's own
                self._add([Unreadable(span, str(error))])
                # What a preamble names may come with TeX, and a drawing holds no derivation.
                if not is_absent or not (self.document.in_preamble or name.endswith(DRAWINGS)):
                    includes.fail(span, error)
        finally:
            includes.imported = before

    def _packages(self, command: str) -> None:
        document = self.document
        self.stream.optional()
        names = self._expanded_argument().split(",")
        was_in_preamble, document.in_preamble = document.in_preamble, True
        for name in map(str.strip, names):
            if name == "physics":
                self.table.macros = PHYSICS | self.table.macros
            # Most are not in the project but come with TeX.
            with suppress(ReadError):
                if not STANDARD.fullmatch(name):
                    self._include(name, PACKAGES[command])
        has_body = command == r"\documentclass" and r"\begin{document}" in self.source.text
        document.in_preamble = was_in_preamble or has_body

    def _include(self, name: str, suffix: str) -> None:
        document = self.document
        with document.includes.open(name, suffix) as source:
            if source is None:
                return
            document.on_include(source)
            before = dict(self.table.macros) if suffix != ".tex" else {}
            _File(document, source, included=True).read()
            if suffix != ".tex":
                forget_typesetting(self.table, before)

    def _formula(self, opener: Token) -> None:
        items = read_formula(self.source, self.expander, opener)
        self._take_comments(self.stream.consumed_to())
        if self._tokens_at[opener.start] >= limits.TOKENS_OF_ONE_CALL:
            self.stream.resume(max(opener.end, self.stream.consumed_to()))
            items = [Unreadable(Span(self.source, opener.start, opener.end), _TOO_MANY)]
        self._tokens_at[opener.start] += sum(len(e.tokens) for e in items if isinstance(e, Formula))
        if not self.document.in_preamble:
            self._add(items)
