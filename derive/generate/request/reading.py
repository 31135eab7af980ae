"""Reads the formulas of a request together, and settles the shapes that it leaves open."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, TypeGuard

from derive.expr import nodes as n
from derive.expr.base import Node
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE, Size
from derive.expr.statements import Statement
from derive.expr.walk import size_names, substitute, walk
from derive.generate.engines import InputError, read_together
from derive.generate.request import spelling
from derive.generate.symbolic.build import fresh_name, resized, symbols_of

_VECTOR_LETTER = re.compile(r"([bhuvwxyz]|\\(theta|beta|mu|phi)|\\mathbf\{[a-z]\})([_^].*)?")
_MATRIX_LETTER = re.compile(r"([A-MO-Z]|\\(Theta|Phi|Sigma|Lambda)|\\mathbf\{[A-Z]\})([_^].*)?")


@dataclass(frozen=True)
class Reading:
    """`subjects` holds an objective, or the equations to be solved."""

    subjects: tuple[Any, ...]
    variables: tuple[Any, ...]
    constraints: tuple[Any, ...]
    hypotheses: tuple[Statement, ...]
    definitions: tuple[tuple[n.Var, Expr], ...]
    given: str  # all the givens that were typed, in one text
    typed: str  # the same, with the formulas

    @property
    def formulas(self) -> tuple[Node, ...]:
        return (*self.subjects, *self.variables, *self.constraints, *self.hypotheses)

    def map(self, change: Callable[[Any], Any]) -> Reading:
        groups = (self.subjects, self.variables, self.constraints, self.hypotheses)
        first, second, third, fourth = (tuple(map(change, group)) for group in groups)
        definitions = tuple((change(name), change(body)) for name, body in self.definitions)
        return Reading(first, second, third, fourth, definitions, self.given, self.typed)

    def declares(self, name: str) -> bool:
        return _declares(self.given, name)

    def guessed(self, size: Size) -> bool:
        """Whether the reader made this size up, so that it may as well be another."""
        if size.name is None or not self.typed:
            return False
        name = re.escape(size.name)
        return not re.search(rf"[\^_]\{{?{name}|\\times *{name}|{name} *\\times", self.typed)


def is_list(values: Any) -> bool:
    """A string or a matrix is one formula, and must not be taken apart."""
    is_one = isinstance(values, str) or hasattr(values, "free_symbols")
    return not is_one and isinstance(values, Iterable)


def several(values: Any) -> list[Any]:
    return list(values) if is_list(values) else [values]


def read(
    subjects: Sequence[Any],
    variables: Sequence[Any],
    constraints: Sequence[Any],
    given: Sequence[Any],
    scalar: bool = False,
) -> Reading:
    """With `scalar`, the first subject must be one. Otherwise it is one only if it seems so."""
    constraints = [part for each in constraints for part in spelling.unchained(each)]
    texts = [each for each in given if isinstance(each, str)]
    formulas, given = spelling.respelled([*subjects, *variables, *constraints], given)
    first, second = len(subjects), len(subjects) + len(variables)
    is_typed = all(isinstance(each, str) for each in (*formulas, *given))
    stated = "\n".join(texts)

    def attempt(parts: Sequence[Any], hints: Sequence[str], objective: bool) -> Reading:
        try:
            found = read_together(parts, [*hints, *given], objective=objective)
        except InputError as error:
            raise InputError(spelling.as_typed(str(error))) from None
        trees = tuple(found.formulas)
        typed = "\n".join((*formulas, stated)) if is_typed else ""
        groups = trees[:first], trees[first:second], trees[second:]
        known = tuple(found.hypotheses), tuple(found.definitions)
        return Reading(*groups, *known, stated, typed).map(spelling.restored)

    summed = spelling.evident_vectors(" ".join(formulas)) if is_typed else []
    hints = [_vector(name) for name in summed if not _declares(stated, name)]
    reading = None
    with suppress(InputError):
        reading = attempt(formulas[:second], hints, scalar)
        if is_typed and (more := [*hints, *_hints(reading, bool(constraints))]) != hints:
            reading, hints = attempt(formulas[:second], more, scalar), more
    if reading is None or constraints:
        try:
            reading = attempt(formulas, hints, scalar)
        except InputError:
            bounds = map(spelling.with_bound_for_each_entry, formulas[second:])
            reading = attempt([*formulas[:second], *bounds], hints, scalar)
    return _with_distinct_sizes(_with_own_trees(reading, subjects, [*formulas, *given]))


def oddness(reading: Reading) -> int:
    """How many symbols have a shape that their letter does not suggest."""
    wide = (each for each in symbols_of(*reading.subjects) if not each.is_scalar)
    return sum(
        bool(_MATRIX_LETTER.fullmatch(each.name)) == (ONE in each.shape) or each.shape.rows is ONE
        for each in wide
    )


def _declares(given: str, name: str) -> bool:
    """Whether the givens say what this symbol is, in a formula or in words."""
    symbol = re.escape(re.sub("[{} ]", "", name))
    pattern = rf"(?<![a-zA-Z_\\]){symbol}((,[^=<>$\n]*)?\\in(?![a-z]{{2}})|\$)"
    return re.search(pattern, re.sub("[{} ]", "", given)) is not None


def _vector(name: str) -> str:
    return f"${name}$ is a vector"


def _hints(reading: Reading, constrained: bool) -> Iterator[str]:
    """Givens that a first reading shows to be wanted. It takes for a scalar whatever it can."""
    parts = list(walk(*reading.subjects))
    hints: dict[str, str] = {}
    for part in parts:
        for left, right in pairwise(part.factors) if isinstance(part, n.Mul) else ():
            if _is_named(left, _MATRIX_LETTER) and _is_named(right, _VECTOR_LETTER):
                hints |= {right.name: _vector(right.name)} if right.is_scalar else {}
                hints |= {left.name: f"${left.name}$ is a matrix"} if left.is_scalar else {}
        if type(part) is n.Apply and _MATRIX_LETTER.fullmatch(part.name):
            is_factor = len(part.arguments) == 1 and isinstance(part.arguments[0], n.Add)
            hints |= {part.name: f"${part.name}$ is a matrix"} if is_factor else {}
        if isinstance(part, n.Trace | n.Det) and isinstance(part.operand, n.Kronecker):
            factors = (each for each in part.operand.children if isinstance(each, n.Var))
            hints |= {each.name: f"${each.name}$ is square" for each in factors}
    for variable in reading.variables:
        if not isinstance(variable, n.Var):
            continue
        users = [part for part in parts if variable in part.children]
        if users and all(isinstance(user, n.Apply) and user.shape.is_square for user in users):
            if not any(user.is_scalar for user in users):  # the parameter of a matrix
                hints[variable.name] = rf"{variable.name} \in \mathbb{{R}}"
        elif constrained and variable.shape.columns.literal == 1 and not variable.is_scalar:
            hints[variable.name] = _vector(variable.name)  # whatever it is compared with
    return (hint for name, hint in hints.items() if not reading.declares(name))


def _is_named(expr: Expr, letters: re.Pattern[str]) -> TypeGuard[n.Var]:
    return isinstance(expr, n.Var) and letters.fullmatch(expr.name) is not None


def _with_own_trees(reading: Reading, subjects: Sequence[Any], beside: Sequence[Any]) -> Reading:
    """A SymPy expression already has a tree, which printing and reading it could only damage."""
    from derive.expr.stock import from_sympy

    trees = tuple(
        tree
        if isinstance(subject, str | Node)
        else substitute(from_sympy(subject, beside), dict(reading.definitions))
        for subject, tree in zip(subjects, reading.subjects, strict=True)
    )
    return replace(reading, subjects=trees)


def _with_distinct_sizes(reading: Reading) -> Reading:
    """A size that the reader made up must not share its letter with a symbol, as `n` with `n_k`."""
    real = (each for each in symbols_of(*reading.formulas) if each.domain is n.Domain.REAL)
    letters = {each.name for each in real}
    counts = [each.name for each in symbols_of(*reading.formulas) if each.domain is n.Domain.SIZE]
    for name in dict.fromkeys((*size_names(*reading.formulas), *counts)):
        if name in letters and reading.guessed(Size.of(name)):
            spare = {name: Size.of(fresh_name("Kmdpqr", *reading.formulas))}
            reading = reading.map(partial(resized, sizes=spare))
    return reading
