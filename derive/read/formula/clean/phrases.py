"""Words inside a formula."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.read.document import Token
from derive.read.formula import vocabulary as words
from derive.read.formula.clean.tape import JOINERS, LEADS_IN, Tape, in_braces, unbraced, usual
from derive.read.formula.syntax import spell

_BARE_CONNECTIVE = re.compile(r"(?:s\.t\.?|i\.e\.|where|when|with|and|for|then|if|otherwise)$")


def upright(tape: Tape, token: Token) -> None:
    tape.accept("*")
    braced = tape.take_argument()
    inner = unbraced(braced)
    said = spell(inner, spaces=False)
    has_sign = "$" in said and any(usual(each) in words.SIGNS for each in inner)
    if token.text == r"\textbf":
        is_text = re.search(r"(?<![\\a-z])[a-z]{3}|[^ -~]", said)
        token = token._replace(text=r"\text" if is_text else r"\mathbf")
    if said == "d" and token.text != r"\mathbf":
        tape.out.append(tape.whole(token)._replace(text=words.DIFFERENTIAL))
    elif token.text not in (r"\text", r"\intertext"):
        tape.out.append(token)
        tape.put_back(braced)
    elif all(each.text in words.SPACES for each in inner):
        tape.leave_gap(token, "")
    elif len(inner) == 1 and said in ",;.=+-()":
        tape.put_back(inner)
    elif said.count("$") == 2 and said[0] == said[-1] == "$":
        tape.put_back(in_braces(inner[1:-1], tape.whole(token)))
    elif (
        said.count("$") >= 2 and has_sign and token.text == r"\text" and tape.last() not in LEADS_IN
    ):
        tape.put_back(_words_and_formulas(token, inner))
    else:
        tape.out += [token, *(braced if braced[0].text == "{" else in_braces(braced, token))]


def bare_connective(tape: Tape, token: Token) -> bool:
    """A word such as `where`, typed among the mathematics with spaces around it."""
    if not (token.spaced or tape.last() in ("", "&", ",", r"\\")) or tape.last() in LEADS_IN:
        return False
    letters = [token]
    for ahead in tape.pending[:-10:-1]:
        if ahead.spaced or not (ahead.text.isalpha() or ahead.text == "."):
            break
        letters.append(ahead)
    if not _BARE_CONNECTIVE.match("".join(each.text for each in letters)):
        return False
    after = tape.pending[-len(letters)] if len(letters) <= len(tape.pending) else None
    if after and (after.text in JOINERS | {"^", "_"} or (after.text, len(letters)) == ("(", 2)):
        return False
    del tape.pending[len(tape.pending) - len(letters) + 1 :]
    whole = token._replace(end=letters[-1].end)
    tape.out += [whole._replace(text=r"\text"), *in_braces(letters, whole)]
    return True


def _words_and_formulas(command: Token, inner: Sequence[Token]) -> list[Token]:
    """`\\text{if $x > 0$}` as `\\text{if } x > 0`."""
    parts: list[list[Token]] = [[]]
    for token in inner:
        if token.text == "$":
            parts.append([])
        else:
            parts[-1].append(token)
    tokens: list[Token] = []
    for count, part in enumerate(parts):
        if count % 2:
            tokens += part
        elif part:
            place = part[0]._replace(spaced=True)
            tokens += [place._replace(text=command.text), *in_braces([place, *part[1:]], place)]
    return tokens
