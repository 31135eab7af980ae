"""Expansion by token, as TeX does it: definitions, macro calls and conditionals."""

from __future__ import annotations

from collections.abc import Callable

from derive.read.document import Token
from derive.read.macros.definitions import DEFINERS, definitions, failing, is_fixed
from derive.read.macros.packages import DEFAULTS
from derive.read.macros.table import Alias, Table
from derive.read.stream import MacroError, Stream


class Expander:
    """The tokens of a stream, with definitions taken out and macros replaced."""

    def __init__(self, stream: Stream, table: Table) -> None:
        self.stream = stream
        self.table = table
        self.in_formula = False
        # For each open conditional, whether its test was decided. Else both branches are read.
        self._open: list[bool] = []
        self._undecided = 0
        self._global = False

    def next(self) -> Token | None:
        """The next core token. After a `MacroError`, reading goes on behind the failed call."""
        while (token := self.stream.next()) is not None:
            if token.text[0] != "\\":
                return token
            if (kept := self.expand(token)) is not None:
                return kept
        return None

    def expand(self, token: Token) -> Token | None:
        """Carry out one control sequence, or give it back if it is core LaTeX."""
        try:
            return self._expand(token)
        except MacroError as error:
            self.stream.resume(token.end)
            raise MacroError(f"`{token.text}` {error}") from None

    def _expand(self, token: Token) -> Token | None:
        name, stream = token.text, self.stream
        macro = self.table.macros.get(name) or DEFAULTS.get(name)
        if isinstance(macro, Alias):
            return token._replace(text=macro.text)
        if macro is not None:
            stream.spend(1)
            stream.arguments_end = 0
            call = macro(stream)
            stream.spend(call.size())
            end = max(token.end, stream.arguments_end)
            stream.push(call.tokens(token.start, end, token.spaced))
        elif name in DEFINERS:
            self._define(name)
        elif name in _PRIMITIVES:
            stream.spend(1)
            _PRIMITIVES[name](self, token)
        elif self._is_conditional(name):
            self._branch(self._test(name))
        else:
            return token
        return None

    def _define(self, command: str) -> None:
        stream, table = self.stream, self.table
        local = not self._global and command not in (r"\gdef", r"\xdef")
        self._global = False
        stream.spend(1)
        name = self._name_ahead()
        try:
            defined = definitions(command, stream, table)
        except MacroError as error:
            if name.startswith("\\") and not is_fixed(name):
                table.define(name, failing(f"has a definition that cannot be read: it {error}"))
            raise
        for name, macro in defined:
            if self._undecided and table.macros.get(name, macro) != macro:
                macro = failing("is defined in two ways, under a test that cannot be decided")
            table.define(name, macro, local=local)

    def _name_ahead(self) -> str:
        passed: list[Token] = []
        while (name := self.stream.peek()) in ("*", "{") and len(passed) < 2:
            passed.append(self.stream.pending.pop())
        self.stream.push(passed)
        return name

    def _make_global(self, token: Token) -> None:
        self._global = True

    def _expand_after(self, token: Token) -> None:
        # A chain of them is unwound here, since recursion would let a document overflow the stack.
        held = []
        while True:
            first, second = self.stream.next(), self.stream.next()
            if first is None or second is None:
                raise MacroError("lacks an argument")
            held.append(first)
            if second.text != token.text:
                break
        kept = self._expand(second) if second.text[0] == "\\" else second
        self.stream.push([*held, kept] if kept else held)

    def _build_name(self, token: Token) -> None:
        letters = self.stream.until(r"\endcsname")
        self.stream.push([token._replace(text="\\" + "".join(each.text for each in letters))])

    def _ensure_math(self, token: Token) -> None:
        inside = self.stream.argument()
        whole = token._replace(end=max(token.end, self.stream.arguments_end))
        if not self.in_formula:
            inside = [whole._replace(text=r"\("), *inside, whole._replace(text=r"\)")]
        self.stream.push(inside)

    def _is_conditional(self, name: str) -> bool:
        if name in self.table.switches:
            return True
        if not name.startswith(r"\if") or name == r"\iff" or name in self.table.macros:
            return False
        # `\ifthenelse{..}` and its kin take arguments, and no `\fi` closes them.
        return name in (r"\ifx", r"\ifmmode") or self.stream.peek() != "{"

    def _test(self, name: str) -> bool | None:
        if name in self.table.switches:
            return self.table.switches[name]
        if name == r"\ifmmode":
            return self.in_formula
        if name == r"\ifdefined":
            return self._operand() in self.table.macros or None
        if name == r"\ifx":
            texts = self._operand(), self._operand()
            first, second = (self.table.macros.get(text, Alias(text)) for text in texts)
            # A name that the document does not define may come from a package.
            unknown = [t for t in texts if t[1:].isalpha() and t not in self.table.macros]
            characters = any(not text.startswith("\\") for text in texts)
            return first == second or (None if unknown and not characters else False)
        return None

    def _operand(self) -> str:
        token = self.stream.next()
        if token is None:
            raise MacroError("lacks an argument")
        return token.text

    def _branch(self, holds: bool | None) -> None:
        if holds is None and self.in_formula:
            raise MacroError("is a test that cannot be decided")
        if holds is not False or self._skip_branch() == r"\else":
            self._open.append(holds is not None)
            self._undecided += holds is None

    def _skip_branch(self) -> str:
        depth, previous = 0, ""
        while (token := self.stream.next()) is not None:
            self.stream.comments.clear()
            if depth == 0 and token.text in (r"\else", r"\fi"):
                return token.text
            opens = self._is_conditional(token.text) and previous != r"\newif"
            depth += opens - (token.text == r"\fi")
            previous = token.text
            self.stream.words()
        return ""

    def _otherwise(self, token: Token) -> None:
        if self._open and self._open[-1]:
            self._skip_branch()
            self._open.pop()

    def _close(self, token: Token) -> None:
        if self._open:
            self._undecided -= not self._open.pop()


_PRIMITIVES: dict[str, Callable[[Expander, Token], None]] = {
    r"\global": Expander._make_global,
    r"\expandafter": Expander._expand_after,
    r"\csname": Expander._build_name,
    r"\ensuremath": Expander._ensure_math,
    r"\else": Expander._otherwise,
    r"\fi": Expander._close,
}
