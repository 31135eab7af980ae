"""Macros, and the table of those in force."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from derive.read.document import Token
from derive.read.stream import MacroError, Stream, tokenize

NO_VALUE = r"\NoValue"
TRUE, FALSE = r"\BooleanTrue", r"\BooleanFalse"

# A token of a body, with whether space precedes it. A number stands for that argument.
Body = tuple[tuple[str | int, bool], ...]


class Parameter(NamedTuple):
    """`texts` is the default of an optional one, and what closes a delimited one."""

    kind: Literal["plain", "optional", "delimited", "star"] = "plain"
    texts: tuple[str, ...] = ()

    def read(self, stream: Stream) -> Sequence[Token | str]:
        match self.kind:
            case "plain":
                return stream.argument()
            case "optional":
                given = stream.optional()
                return self.texts if given is None else _unwrapped(given)
            case "delimited":
                return _unwrapped(stream.until(*self.texts))
            case "star":
                return [TRUE if stream.take("*") else FALSE]


class Call(NamedTuple):
    """A body and the arguments to put into it."""

    body: Body
    arguments: Sequence[Sequence[Token | str]] = ()

    def tokens(self, start: int, end: int, spaced: bool) -> list[Token]:
        tokens: list[Token] = []
        for part, gap in self.body:
            if isinstance(part, str):
                tokens.append(Token(part, start, end, gap))
                continue
            first = len(tokens)
            tokens += [
                Token(each, start, end) if isinstance(each, str) else each
                for each in self.arguments[part]
            ]
            if gap and len(tokens) > first:
                tokens[first] = tokens[first]._replace(spaced=True)
        if spaced and tokens:
            tokens[0] = tokens[0]._replace(spaced=True)
        return tokens

    def size(self) -> int:
        return sum(1 if isinstance(p, str) else len(self.arguments[p]) for p, _ in self.body)


@dataclass(frozen=True)
class Template:
    """A macro as `\\def` and `\\newcommand` make it."""

    body: Body
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()  # what must follow the name

    def __call__(self, stream: Stream) -> Call:
        if not all(stream.take(text) for text in self.prefix):
            raise MacroError("is not used as it was defined")
        return Call(self.body, [parameter.read(stream) for parameter in self.parameters])


@dataclass(frozen=True)
class Alias:
    """Another name for a core token. It keeps its meaning if that token is later redefined."""

    text: str


Macro = Callable[[Stream], Call] | Alias


def body_of(tokens: Sequence[Token], parameters: int) -> Body:
    body: list[tuple[str | int, bool]] = []
    rest = iter(tokens)
    for token in rest:
        part: str | int = token.text
        if part == "#":
            following = next(rest, token).text
            if following != "#":
                if following not in list("123456789"[:parameters]):
                    raise MacroError(f"has no argument `#{following}`")
                part = int(following) - 1
        body.append((part, token.spaced))
    return tuple(body)


@cache
def _compiled(latex: str) -> Body:
    return body_of(tokenize(latex), 9)


def call(latex: str, *arguments: Sequence[Token | str]) -> Call:
    """An expansion written as LaTeX with `#1`, `#2` and so on."""
    return Call(_compiled(latex), arguments)


def _unwrapped(tokens: list[Token]) -> list[Token]:
    """TeX takes the braces off a delimited argument that is one group."""
    depth = 0
    for count, token in enumerate(tokens, 1):
        depth += (token.text == "{") - (token.text == "}")
        if depth == 0:
            return tokens[1:-1] if 1 < count == len(tokens) else tokens
    return tokens


class Table:
    """A document's own macros. A redefinition inside a group ends with the group."""

    def __init__(self) -> None:
        self.macros: dict[str, Macro] = {}
        self.theorems: dict[str, str] = {}  # the printed name of each declared environment
        self.switches: dict[str, bool] = {r"\iftrue": True, r"\iffalse": False}
        self._shadowed: list[dict[str, Macro | None]] = []

    def define(self, name: str, macro: Macro, *, local: bool = True) -> None:
        if local and self._shadowed:
            self._shadowed[-1].setdefault(name, self.macros.get(name))
        self.macros[name] = macro

    def enter(self) -> None:
        self._shadowed.append({})

    def leave(self, *, keep: bool = False) -> None:
        shadowed = self._shadowed.pop() if self._shadowed else {}
        for name, macro in () if keep else shadowed.items():
            if macro is None:
                self.macros.pop(name, None)
            else:
                self.macros[name] = macro

    def copy(self) -> Table:
        table = Table()
        table.macros = dict(self.macros)
        table.theorems = dict(self.theorems)
        table.switches = dict(self.switches)
        return table
