"""Breaks long formulas into lines, by an estimate of how wide TeX will set them."""

from __future__ import annotations

import re

_TOKEN = re.compile(
    r"\\(?:begin|end)\{\w+\}|\\(?:left|right)(?:\\\||[()|])|\\[a-zA-Z]+|\\.|.", re.S
)
_INVISIBLE = {" ", "{", "}", r"\operatorname", r"\mathbf", r"\mathrm", r"\boldsymbol", r"\hat"}
_OPERATORS = {"+", "-", "=", r"\le", r"\ge", r"\odot", r"\otimes", r"\succ", r"\succeq"}
_WORDS = {r"\log", r"\exp", r"\det", r"\sin", r"\cos", r"\tan", r"\sinh", r"\cosh", r"\tanh"}
_WORDS |= {r"\min", r"\max", r"\sum", r"\prod", r"\sqrt"}
_SCRIPT_SCALE = 0.75


def tokens_of(latex: str) -> list[str]:
    return _TOKEN.findall(latex)


def group_end(tokens: list[str], start: int) -> int:
    """Just past the token, braced group or environment that starts here."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += tokens[at] == "{" or tokens[at].startswith(r"\begin")
        depth -= tokens[at] == "}" or tokens[at].startswith(r"\end")
        if depth <= 0:
            return at + 1
    return len(tokens)


def cells(environment: list[str]) -> list[list[list[str]]]:
    """The rows of cells between `\\begin` and `\\end`."""
    rows: list[list[list[str]]] = [[[]]]
    at = 1
    while at < len(environment) - 1:
        end = group_end(environment, at)
        if environment[at] == r"\\":
            rows.append([[]])
        elif environment[at] == "&":
            rows[-1].append([])
        else:
            rows[-1][-1] += environment[at:end]
        at = end
    return rows


def width(latex: str) -> float:
    """In ems, and rather too much than too little."""
    return _width(tokens_of(latex))


def _width(tokens: list[str]) -> float:
    total, at = 0.0, 0
    while at < len(tokens):
        token, end = tokens[at], at + 1
        if token == r"\frac":
            middle = group_end(tokens, end)
            end = group_end(tokens, middle)
            total += 0.4 + max(_width(tokens[at + 1 : middle]), _width(tokens[middle:end]))
        elif token in ("^", "_"):
            end = group_end(tokens, end)
            total += _SCRIPT_SCALE * _width(tokens[at + 1 : end])
        elif token.startswith(r"\begin"):
            end = group_end(tokens, at)
            columns = zip(*cells(tokens[at:end]), strict=False)
            total += 0.6 + sum(1 + max(map(_width, column)) for column in columns)
        elif token in _OPERATORS:
            total += 1.3
        elif token in _WORDS:
            total += 1.9
        elif token not in _INVISIBLE:
            wide = token.isupper() or token in "mw" or len(token) > 2
            total += 0.85 if wide else 0.42 if token in "()|," else 0.56
        at = end
    return total


def broken(latex: str, room: float) -> list[str]:
    """Lines that fit in `room` ems. Each but the first begins with an operator."""
    if width(latex) <= room:
        return [latex]
    tokens = _without_wide_fractions(tokens_of(latex), room - 2)
    lines: list[str] = []
    while _width(tokens) > room and (places := _break_places(tokens, lines)):
        fitting = [(cost, -at) for at, cost in places if _width(tokens[:at]) <= room]
        well_filled = [place for place in fitting if _width(tokens[: -place[1]]) >= room / 4]
        at = -min(well_filled or fitting)[1] if fitting else places[0][0]
        lines.append("".join(tokens[:at]))
        tokens = tokens[at + 1 :]
        if tokens[0] not in (*_OPERATORS, r"\cdot"):
            tokens = [r"\cdot", " ", *tokens]
    lines.append("".join(tokens))
    if all(line.count(r"\left") == line.count(r"\right") and _closes(line) for line in lines):
        return lines
    # A \left cannot reach its \right on another line.
    return [re.sub(r"\\(l)eft(?![a-z])|\\(r)ight(?![a-z])", r"\\Big\1\2", line) for line in lines]


def _closes(line: str) -> bool:
    return line.find(r"\left") <= line.find(r"\right")


def _break_places(tokens: list[str], earlier: list[str]) -> list[tuple[int, int]]:
    """The spaces at which a line may end, each with how bad a place it is."""
    places, at = [], 0
    depth = sum(line.count("(") - line.count(")") for line in earlier)
    while at < len(tokens) - 1:
        token, before, after = tokens[at], tokens[at - 1], tokens[at + 1]
        depth += token.endswith("(") - token.endswith(")")
        ends_factor = before.isalnum() or before.endswith((")", "}", "|", r"\top"))
        if token == " " and at > 2 and ends_factor and not after.startswith(r"\right"):
            if after in ("+", "-"):
                places.append((at, 2 * depth))
            elif not re.search(r"\\(sum|prod|nabla|partial)\S*$", "".join(tokens[:at])):
                places.append((at, 2 * depth + 3))
        at = group_end(tokens, at)
    return places


def _without_wide_fractions(tokens: list[str], room: float) -> list[str]:
    """A fraction cannot be broken, so one that is too wide becomes a product."""
    result: list[str] = []
    at = 0
    while at < len(tokens):
        end = group_end(tokens, at)
        if tokens[at] == r"\frac":
            middle = group_end(tokens, end)
            end = group_end(tokens, middle)
        if tokens[at] == r"\frac" and _width(tokens[at:end]) > room:
            above = _without_wide_fractions(tokens[at + 2 : middle - 1], room)
            below = _without_wide_fractions(tokens[middle + 1 : end - 1], room)
            result += [r"\left(", *above, r"\right)", " ", r"\left(", *below, r"\right)", *"^{-1}"]
        else:
            result += tokens[at:end]
        at = end
    return result
