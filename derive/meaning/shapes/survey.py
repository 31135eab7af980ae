"""What is settled about a problem before any of its formulas is given a shape."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from derive.meaning.scope.context import Context
from derive.meaning.scope.usage import is_transposed, role_key, shaped_like, shows_matrices
from derive.read.formula.syntax import Syntax


@dataclass(frozen=True)
class Variant:
    """Which side of its chain stands for each defined name, and which names stay as they are."""

    form: Literal["first", "last", "disowned"] = "first"
    frozen: frozenset[str] = frozenset()
    abstract: bool = False  # defined names keep their shapes, but not their values
    renamed: tuple[tuple[str, Syntax], ...] = ()  # in the premises only


@dataclass
class Survey:
    """What all the formulas of one problem show at a glance, definitions included."""

    keys: set[str]
    claimed: set[str]  # the keys of the goal and the premises
    summed: set[str] = field(default_factory=set)  # families with a bound index, by `role_key`
    subscripts: set[str] = field(default_factory=set)
    sets: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # written without a subscript
    # By `role_key`. Nobody writes the transpose or the trace of a scalar.
    arrays: set[str] = field(default_factory=set)
    shows_matrices: bool = False

    @staticmethod
    def of(claimed: Sequence[Syntax], stated: Sequence[Syntax], context: Context) -> Survey:
        roots = [*claimed, *stated]
        survey = Survey(context.reach(*roots), context.reach(*claimed))
        definitions = [context.definitions[k] for k in survey.keys if k in context.definitions]
        forms = [form for definition in definitions for form in definition.forms]
        everything = [node for root in (*roots, *forms) for node in root.walk()]
        bound = {node.args[0].text for node in everything if node.kind == "range"}
        bound.update(index for definition in definitions for index in definition.indices)
        dotted = any(node.kind == "dots" for node in everything)
        bases = {id(node.args[0]) for node in everything if node.kind == "sub"}
        for node in everything:
            survey.shows_matrices |= shows_matrices(node)
            is_operand = is_transposed(node) or (
                node.kind == "function" and node.text in ("trace", "det")
            )
            if is_operand and node.args[0].bare.kind != "mul":
                survey.arrays.update(map(role_key, shaped_like(node.args[0])))
            if node.kind == "range" and node.text == "in":
                survey.sets.add(node.args[1].head)
            elif node.kind == "name" and id(node) not in bases:
                survey.names.add(node.text)
            elif node.kind == "sub":
                written = {each.text for index in node.args[1:] for each in index.walk()}
                survey.subscripts |= written
                if dotted or written & bound:
                    survey.summed.add(role_key(node))
        # A hypothesis on `x_i` speaks of `x_1` too.
        general = {node for root in stated for node in root.walk() if context.is_family(node)}
        for node in everything:
            if node.kind == "sub" and any(
                role_key(g) == role_key(node) and g != node for g in general
            ):
                survey.summed.add(role_key(node))
        declared = (context.declarations.get(key) for key in survey.keys)
        survey.shows_matrices |= any(each and each.sizes for each in declared)
        return survey
