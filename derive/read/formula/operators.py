"""Named operators, and those with limits: sums, products, minima and integrals."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from derive.read.formula import vocabulary as words
from derive.read.formula.clean import DIFFERENTIALS
from derive.read.formula.scripts import scripts, superscript, without_fonts
from derive.read.formula.syntax import Syntax, Unparsed

if TYPE_CHECKING:
    from derive.read.formula.parser import Parser


def operator_name(parser: Parser) -> tuple[str, int] | None:
    """The name of the operator that starts here, and the position after it."""
    text, end = parser.peek(), parser.at + 1
    if text in words.TEXTS and parser.peek(1) == "{":
        end = parser.partner[end] + 1
        name = "".join(parser.texts[parser.at + 2 : end - 1])
    elif word := parser.bare_word():
        name, end = word, parser.at + len(word)
    elif text.startswith("\\") and text != r"\vec":
        name = text[1:]
    else:
        return None
    known = name in words.FUNCTIONS or name in words.OPTIMA or text in words.UNKNOWN_OPERATORS
    return (name, end) if known else None


def limits(parser: Parser) -> tuple[tuple[int, int] | None, tuple[int, int] | None]:
    found = {}
    while parser.peek() in ("_", "^") and parser.peek() not in found:
        mark = parser.take()
        found[mark] = parser.argument(mark)
    return found.get("_"), found.get("^")


def operator(parser: Parser, start: int, name: str) -> Syntax:
    below, above = limits(parser)
    if name in words.OPTIMA:
        return optimum(parser, start, name, below)
    argument = operand(parser, words.FUNCTIONS.get(name, name))
    if below or name not in words.FUNCTIONS:
        base = parser.opaque(*below) if below else Syntax("opaque")
        applied = parser.node("opaque", start, f"{name}_{base.text}", argument, *base.args)
    else:
        applied = parser.node("function", start, words.FUNCTIONS[name], argument)
    if above is None:
        return applied
    if name in ("vec", "diag", "Diag") or parser.spelling(*above).isdigit():
        mark = without_fonts(parser.spelling(*above))
        return superscript(parser, start, applied, mark, above, False)
    return parser.node("opaque", start, f"{name}^{parser.spelling(*above)}", argument)


def operand(parser: Parser, function: str) -> Syntax:
    start = parser.at
    if parser.peek() in ("(", "[", r"\{"):
        group = parser.bracketed()
        # Nobody transposes a trace, so `tr (A - B)^T (A - B)` takes the whole product.
        after = scripts(parser, start, group)
        parser.at = group.end
        if function not in ("trace", "det") or (after.kind, after.text) != ("postfix", "T"):
            return group
        parser.at = start
    if parser.peek() in ("-", "+"):
        return parser.node("loose", start, "its argument has no brackets", parser.signed())
    run = parser.factors(as_argument=True)
    call = (
        run.kind == "mul"
        and len(run.args) == 2
        and run.args[0].symbol
        and run.args[1].kind == "group"
    )
    if run.kind == "mul" and not call and function not in ("trace", "rank"):
        why = f"it is not plain how far `{function}` reaches"
        return parser.node("loose", start, why, run)
    return run


def optimum(parser: Parser, start: int, name: str, below: tuple[int, int] | None) -> Syntax:
    if below is None and parser.peek() in ("(", r"\{") and name in ("min", "max"):
        return parser.node("function", start, name, parser.bracketed())
    body = parser.sum()
    domain = parser.split(*below, r"\in") if below else []
    # `x \in R^n` leaves x free. Any other domain is a constraint.
    if len(domain) == 2 and re.fullmatch(r"\\mathbb\{R\}(\^.*)?", parser.spelling(*domain[1])):
        below = domain[0]
    variables = parser.range_or_opaque(*below).items if below else ()
    if not variables or not all(each.symbol for each in variables):
        return parser.opaque(start, parser.at)
    return parser.node("optimum", start, name, body, *variables)


def series(parser: Parser, start: int, sign: str) -> Syntax:
    below, above = limits(parser)
    body = parser.signed() if parser.peek() == "-" else parser.product()
    try:
        upper = parser.range(*above) if above else None
        indices = ranges(parser, below, upper) if below else _only_index(body)
    except Unparsed:
        return parser.opaque(start, parser.at)
    whole = parser.node("series", start, sign, body, *indices)
    if sign == r"\prod" and body.kind == "binary":
        return parser.node("loose", start, r"it is not plain how far `\prod` reaches", whole)
    return whole


def _only_index(body: Syntax) -> list[Syntax]:
    subscripts = (index for node in body.walk() if node.kind == "sub" for index in node.args[1:])
    indices = {index for index in subscripts if index.kind == "name"}
    if len(indices) != 1 or next(iter(indices)).text not in "ijk":
        raise Unparsed("the sum names no index")
    return [Syntax("range", "", tuple(indices))]


def ranges(parser: Parser, below: tuple[int, int], upper: Syntax | None) -> list[Syntax]:
    parts = parser.split(*below, "=", r"\in", r"\le")
    signs = "".join(parser.texts[end] for _, end in parts[:-1])
    read = [parser.plain(*part) for part in parts]
    if signs == r"\le\le" and upper is None:
        signs, read, upper = "=", [read[1], read[0]], read[2]
    indices = read[0].args if read[0].kind == "mul" else read[0].items
    if not all(each.symbol for each in indices):
        raise Unparsed("the index of the sum is no name")
    if signs == "=" and upper is not None:
        return [Syntax("range", "=", (each, read[1], upper)) for each in indices]
    if signs == r"\in" and upper is None:
        return [Syntax("range", "in", (each, read[1])) for each in indices]
    if signs:
        raise Unparsed("cannot read the range of the sum")
    if upper is None:
        return [Syntax("range", "", (each,)) for each in indices]
    return [Syntax("range", "=", (each, Syntax("number", "1"), upper)) for each in indices]


def rest_as_opaque(parser: Parser, start: int) -> Syntax:
    """An integral or a limit: to the end of its term, or further if its `dx` comes later."""
    ends = [at for at in parser.top_level(parser.at, parser.limit) if parser.texts[at] in "+-"]
    ends = [at for at in ends if parser.texts[at - 1] not in "_^"]
    closed = (
        end for end in ends if any(text in DIFFERENTIALS for text in parser.texts[start:end][-6:])
    )
    parser.at = next(closed, parser.limit)
    return parser.opaque(start, parser.at)
