"""Notation that a request may use without defining it, put in terms that the reader knows."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from derive.expr import nodes as n
from derive.expr.signatures import FUNCTIONS
from derive.expr.sizes import ONE, Shape
from derive.expr.walk import N
from derive.generate.errors import GenerationError
from derive.generate.request.norms import as_inner_products, definite_weights
from derive.generate.symbolic.build import T, mul, ones, rewritten
from derive.generate.symbolic.functions import (
    Magnitude,
    Sigmoid,
    Softmax,
    positive_part,
    reciprocal,
)

_ARCS = ("arcsin", "arccos", "arctan")
# The reader needs only to know that these keep a shape. So it is given, for each, a formula that
# does and that nobody would write, from which `restored` knows the function again.
_KEEPING_SHAPE: dict[str, Callable[[n.Expr], n.Expr]] = {
    "softmax": Softmax.of,
    "sigmoid": Sigmoid.of,
    "relu": positive_part,
    "abs": lambda u: n.Call("abs", u) if u.is_scalar else Magnitude.of(u),
    "recip": reciprocal,
    **{name: partial(n.Call, name) for name in _ARCS},
}
_BY_TAG = dict(enumerate(_KEEPING_SHAPE, 7001))
_TOTALS_BY_TAG = {7100: "sum", 7101: "sumabs"}  # these give a scalar


def _tagged(tag: int) -> str:
    return rf"\operatorname{{sign}}(\frac{{\zeta}}{{{tag}}})"


_DEFINITIONS = {
    **{name: _tagged(tag) for tag, name in _BY_TAG.items()},
    "softplus": r"\log(\mathbf{1} + \exp(\zeta))",
    "logsumexp": r"\log(\mathbf{1}^\top \exp(\zeta))",
    **{name: rf"\| {_tagged(tag)} \|_F" for tag, name in _TOTALS_BY_TAG.items()},
}
_SYNONYMS = {"lse": "logsumexp", "logistic": "sigmoid", "norm1": "sumabs"}
_CALL = r"(?=\s*(?:\\left|\\[bB]igg?l?)?\s*\()"
_WORDS = "|".join(word for word in (*_DEFINITIONS, *_SYNONYMS) if word != "sum")
_FUNCTION = re.compile(
    rf"(?:\\(?:operatorname|mathrm|text|textrm)\s*\{{({_WORDS}|sum)\}}|(?:\\|(?<![a-z\\]))({_WORDS})){_CALL}",
    re.IGNORECASE,
)
_SIGMA = re.compile(r"\\sigma(?![a-zA-Z])")
_NAMES_THE_SIGMOID = re.compile(r"[^$]*\$\\sigma[^$]*\$[^$]*(sigmoid|logistic)[^$]*", re.IGNORECASE)
_MAXIMUM = re.compile(r"\\max\s*(?:\\left\s*)?(?=\(|\\\{)")
_PLUS = re.compile(r"[)\]](_(?:\+|\{\+\}))")
_BARE_EXPONENT = re.compile(r"\^(\d{2,}(?:\.\d+)?|\d\.\d+|-(?:\d+(?:\.\d+)?|T))")
_INVERSE_ARC = re.compile(r"\\(sin|cos|tan)\^\{-1\}")
_ZERO = r"\s*(?:0|\\mathbf\s*\{?0\}?)\s*"
_SYMBOL = r"(?:\\[a-zA-Z]+(?:\{[^{}]*\})?|[a-zA-Z])(?:_(?:\w|\{[^{}]*\}))?"
_ENTRYWISE_POWER = re.compile(r"\^\{\s*\\(?:circ|odot)\s*([^{}]+)\}")
_ORDER = re.compile(r"(\\[lg]eq?(?![a-zA-Z])|[<>])")
_INTERVAL = re.compile(rf"({_SYMBOL})\s*\\in\s*([\[(])([^,]+),([^,]+)([\])])")
_LONE_ONE = re.compile(r"(^\s*|[(\[]\s*)1(?=\s*[+-])|(?<=[\w)] [+-] )1(?=\s*(?:\\right)?[)\]])")
_OF_ENTRIES = re.compile(r"\\odot|\{standard(?!softmax|logsumexp)")
_BOX = re.compile(r"\s*\\\|([^|]+)\\\|_\{?\\infty\}?\s*\\leq?(?![a-z])([^|]+)")
_TIME, _GENERATOR = r"t|\\tau|\(t[+-][^()]+\)", r"[A-Z](?:_\w)?(?:\^T|\^\\top)?"
_FLOW = re.compile(rf"(?:e\^\{{|\\exp\()-?(?:{_GENERATOR}({_TIME})|({_TIME}){_GENERATOR})[}})]")
_MAX_REPEATS = 6
_OURS = "standard"  # before a name, so that it is not one that the reader knows already


def respelled(formulas: Sequence[Any], given: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """The formulas and the givens, with a definition of each function that they leave undefined."""
    said = [g for g in given if isinstance(g, str) and _NAMES_THE_SIGMOID.fullmatch(g)]
    given = [_interval(g) for g in given if not any(g is each for each in said)]
    text = "\n".join(each for each in (*formulas, *given) if isinstance(each, str))
    own = {_word(found) for g in given if isinstance(g, str) if (found := _defined_by(g))}
    always_applied = len(_SIGMA.findall(text)) == len(re.findall(_SIGMA.pattern + _CALL, text))
    sigma_is_defined = any(isinstance(g, str) and _SIGMA.match(g.lstrip("$ ")) for g in given)
    if always_applied and _SIGMA.search(text) and r"\mu" in text and not (said or sigma_is_defined):
        raise GenerationError(
            r"beside `\mu`, `\sigma` may be a function or a factor: "
            r"give `$\sigma$ is the sigmoid` or `\sigma \in \mathbb{R}`"
        )
    used: dict[str, None] = {}

    def function(found: re.Match[str]) -> str:
        if (word := _word(found)) in own:
            return found[0]
        used[word] = None
        return rf"\operatorname{{{_OURS}{word}}}"

    def respell(each: Any) -> Any:
        if not isinstance(each, str):
            return each
        if always_applied and not sigma_is_defined:
            each = _SIGMA.sub(r"\\operatorname{sigmoid}", each)
        each = _BARE_EXPONENT.sub(r"^{\1}", each)  # TeX would raise only the 1 of `x^10`
        each = _INVERSE_ARC.sub(r"\\arc\1", as_inner_products(each))
        return _FUNCTION.sub(function, _entrywise(_positive_parts(each), text))

    typed = ([each for each in group if isinstance(each, str)] for group in (formulas, given))
    given += definite_weights(*typed)
    formulas, given = list(map(respell, formulas)), list(map(respell, given))
    definitions = (rf"\operatorname{{{_OURS}{w}}}(\zeta) = {_DEFINITIONS[w]}" for w in used)
    return formulas, [*definitions, *given]


def as_typed(message: str) -> str:
    return message.replace(rf"\operatorname{{{_OURS}", r"\operatorname{")


def restored(root: N) -> N:
    """What the reader made of `respelled` text, with the functions that were meant."""

    def rule(node: Any) -> Any:
        is_norm = isinstance(node, n.Norm)
        match node.operand if is_norm else node:
            case n.Apply("log_", (u, base)) if not is_norm and base.is_scalar:
                return n.Div(n.Call("log", u), n.Call("log", base))
            # The reader takes the sign of a square matrix for a function that it does not know.
            case n.Call(name, n.Div(u, n.Number(tag))) | n.Apply(name, (n.Div(u, n.Number(tag)),)):
                if "sign" in name and tag in _TOTALS_BY_TAG and is_norm:
                    return _total(u, _TOTALS_BY_TAG[int(tag)] == "sumabs")
                if "sign" in name and tag in _BY_TAG and not is_norm:
                    return _KEEPING_SHAPE[_BY_TAG[int(tag)]](u)
        return node

    return rewritten(root, rule)


def _total(u: n.Expr, of_sizes: bool) -> n.Expr:
    if of_sizes and u.shape.columns is ONE:
        return n.Norm(u, "1")
    down, across = (ones(Shape(size, ONE)) for size in u.shape)
    return mul(T(down), Magnitude.of(u) if of_sizes else u, across)


def speaks_of_entries(text: str) -> bool:
    """Then a function of a square matrix also acts entry by entry."""
    return _OF_ENTRIES.search(text) is not None


def entry_by_entry(root: N) -> N:
    def rule(node: Any) -> Any:
        match node:
            case n.MatrixExp(u):
                return n.Call("exp", u)
            case n.Apply(name, (u,)) if name in FUNCTIONS and u.shape == node.shape:
                return n.Call(name, u)
        return node

    return rewritten(root, rule)


def with_ones(formula: Any) -> Any:
    r"""`1 - z` as `\mathbf{1} - z`, which is the same for a scalar."""
    return _LONE_ONE.sub(r"\1\\mathbf{1}", formula) if isinstance(formula, str) else formula


def unchained(constraint: Any) -> list[Any]:
    r"""`0 \le x \le 1` as two constraints."""
    constraint = _interval(constraint)
    if isinstance(constraint, str) and (box := _BOX.fullmatch(constraint)):
        bound = ("" if box[2].strip() == "1" else f"({box[2]}) ") + r"\mathbf{1}"
        return [rf"{box[1]} \ge -{bound}", rf"{box[1]} \le {bound}"]
    parts = _ORDER.split(constraint) if isinstance(constraint, str) else []
    return ["".join(parts[:3]), "".join(parts[2:])] if len(parts) == 5 else [constraint]


def with_bound_for_each_entry(constraint: Any) -> Any:
    r"""`x \le 1` as `x \le \mathbf{1}`, where one side is a number."""
    parts = _ORDER.split(constraint) if isinstance(constraint, str) else []
    if len(parts) != 3:
        return constraint
    for side in (0, 2):
        if re.fullmatch(r"\s*-?[\d.]*[1-9][\d.]*\s*", parts[side]):
            parts[side] = re.sub(r"(?<![\d.])1\s*$", "", parts[side]) + r" \mathbf{1} "
    return "".join(parts)


def evident_vectors(text: str) -> list[str]:
    """The small letters that an operation on vectors, such as a softmax, is applied to."""
    letter = r"(?<![a-zA-Z\\_^])([a-z])(?![a-zA-Z_^(])"
    greek = r"(\\(?:(?:var)?epsilon|delta|gamma|sigma|mu|alpha|beta|theta))(?![a-zA-Z_^(])"
    places = (
        rf"\{{{_OURS}(?:softmax|logsumexp|sum)\}}\s*(?:\\left)?\(\s*{letter}\s*[)/\\]",
        rf"\{{{_OURS}softmax\}}\([A-Z](?:_\w)?\s*([a-z])(?![a-zA-Z_^(])",
        rf"\{{diag\}}\((?:\\[a-z]+\()?{letter}\)",
        rf"\{{diag\}}\([a-z]\)\s*{letter}",
        rf"\) \\log\({letter}\)\)",  # as an entrywise power is respelled
        rf"{letter}\s*\\odot",
        rf"\\odot\s*{letter}",
        rf"{greek}\s*\\odot",
        rf"\\odot\s*{greek}",
    )
    return list(dict.fromkeys(name for place in places for name in re.findall(place, text)))


def evident_times(text: str) -> list[str]:
    """The `t` of a flow such as `e^{A t}`, which would otherwise fit as a vector."""
    found = _FLOW.findall(re.sub(r"\s", "", text))
    return list(dict.fromkeys(r"\tau" if r"\tau" in "".join(each) else "t" for each in found))


def _interval(text: Any) -> Any:
    r"""`x \in [0, 1)` as `0 \le x < 1`."""
    found = _INTERVAL.fullmatch(text.strip("$ ")) if isinstance(text, str) else None
    if found is None or r"\infty" in text:
        return text
    name, opening, lower, upper, closing = found.groups()
    signs = [r"\le" if bracket in "[]" else "<" for bracket in (opening, closing)]
    return f"{lower} {signs[0]} {name} {signs[1]} {upper}"


def _word(found: re.Match[str]) -> str:
    word = (found[1] or found[2]).lower()
    return _SYNONYMS.get(word, word)


def _defined_by(given: str) -> re.Match[str] | None:
    return _FUNCTION.match(given.lstrip("$ ")) if "=" in given else None


def _positive_parts(text: str) -> str:
    r"""`\max(0, u)` and `[u]_+`. The reader takes a maximum only of scalars."""
    while plus := _PLUS.search(text):
        start = _matching(text, plus.start(), -1)
        inside = text[start + 1 : plus.start()].removesuffix(r"\right")
        before = text[:start].removesuffix(r"\left")
        text = rf"{before} \operatorname{{relu}}({inside}){text[plus.end() :]}"
    for found in reversed(list(_MAXIMUM.finditer(text))):
        start = found.end() + (text[found.end()] == "\\")
        end = _matching(text, start, 1)
        inside = re.sub(r"(\\right\s*)?\\?$", "", text[start + 1 : end])
        if other := re.fullmatch(f"{_ZERO},([^,]*)|([^,]*),{_ZERO}", inside):
            call = rf"\operatorname{{relu}}({other[1] or other[2] or ''})"
            text = text[: found.start()] + call + text[end + 1 :]
    return text


def _entrywise(text: str, request: str) -> str:
    r"""`x^{\circ 2}` and `x \oslash y`."""
    while found := _ENTRYWISE_POWER.search(text):
        before, power = text[: found.start()].rstrip(), found[1].strip()
        symbol = re.search(_SYMBOL + "$", before)
        if not (symbol or before.endswith(")")):
            break
        start = symbol.start() if symbol else _matching(before, len(before) - 1, -1)
        if not symbol and (name := re.search(r"\\[a-zA-Z]+(\{\w+\})?$", before[:start])):
            start = name.start()
        base = before[start:]
        letter = rf"(?<![a-zA-Z\\]){re.escape(power)}"
        is_wide = re.search(
            rf"{letter}((,[^=$\n]*)? *\\in *\\mathbb\S*\^|\$ is a (vec|mat))", request
        )
        times = r"\odot" if is_wide else r"\cdot"
        raised = rf"\exp(({power}) {times} \log({base}))"
        if re.fullmatch(r"-?[1-9]", power) and abs(int(power)) <= _MAX_REPEATS:
            product = r" \odot ".join([base] * abs(int(power)))
            raised = r"\operatorname{recip}" * power.startswith("-") + f"({product})"
        text = before[:start] + raised + text[found.end() :]
    while found := re.search(rf"\\oslash\s*((?:{_SYMBOL})?)", text):
        end = found.end()
        end = _matching(text, end, 1) + 1 if text[end : end + 1] == "(" else end
        below = text[found.start(1) : end]
        text = text[: found.start()] + rf"\odot \operatorname{{recip}}({below})" + text[end:]
    return text


def _matching(text: str, at: int, step: int) -> int:
    """The place of the bracket that pairs with this one, or else the end of the text."""
    depth = 0
    while 0 <= at < len(text):
        depth += (text[at] in "([{") - (text[at] in ")]}")
        if depth == 0:
            break
        at += step
    return max(at, 0)
