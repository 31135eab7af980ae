"""Gives each symbol its meaning: a variable, a member of a family, or what it is defined as."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from derive.expr import nodes
from derive.expr.nodes import Domain, Expr, Opacity
from derive.expr.sizes import ONE, SCALAR, Size
from derive.meaning.errors import Clash, PastLimit, Unsupported
from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import About, Definition
from derive.meaning.scope.usage import varies_key
from derive.meaning.shapes.extents import note_member, size
from derive.meaning.shapes.kinds import shape_of, value_shape
from derive.meaning.shapes.terms import Term, constant
from derive.meaning.shapes.workspace import Workspace
from derive.read.formula.syntax import Syntax

MAX_DEFINITION_DEPTH = 30

_PARAMETERS = ("t", r"\theta", r"\phi")


def name(work: Workspace, node: Syntax, symbol: str) -> Term:
    if symbol in work.bound:
        return work.bound[symbol]
    if definition := work.premises.definition(symbol):
        return _defined(work, definition)
    if not work.names.knows(symbol) and (function := work.premises.function(node)):
        return expand(work, function, {})  # `f` alone, for the `f(x)` that the text defines
    if symbol in work.survey.units and symbol not in work.indices:
        return constant(nodes.ImaginaryUnit(symbol))
    may_be_builtin = not work.names.knows(symbol) or letters.is_builtin(symbol)
    if may_be_builtin and (found := builtin(work, symbol)):
        return found
    return variable(work, node, symbol)


def builtin(work: Workspace, symbol: str, sizes: Sequence[Size] = ()) -> Term | None:
    plain, shapes = letters.unbold(symbol).replace(r"\mathbb{", "").rstrip("}"), work.shapes
    if symbol == r"\pi" and not work.usage.shows("alone", symbol):
        return constant(nodes.Constant("pi"))
    if symbol == "e" and not (work.usage.shows("array", "e") or work.usage.shows("alone", "e")):
        return constant(nodes.Constant("e"))
    if (
        plain not in ("I", "1", "0")
        or symbol in work.names.defined
        or work.usage.is_a_variable(symbol)
    ):
        return None
    declared = work.names.declarations.get(symbol)
    if declared and not sizes:
        if declared.kind in ("scalar", "size", "index", "function"):
            return None
        sizes = [size(work, each) for each in declared.sizes]
    rows = sizes[0] if sizes else shapes.fresh(may_be_one=True)
    if plain == "I":

        def identity() -> nodes.Expr:
            if shapes.is_one(rows) and not sizes:
                work.doubt("`I` stands for a number here, and may be no identity")
            return nodes.Identity(shapes.resolve(rows))

        return Term(rows, rows, identity)
    columns = sizes[1] if len(sizes) > 1 else ONE
    if plain == "0" and len(sizes) < 2:
        columns = shapes.fresh(may_be_one=True)
    shapes.ones += [rows] * (plain == "1")
    filled = nodes.Ones if plain == "1" else nodes.Zero
    term: Term = Term(rows, columns, lambda: filled(shapes.of(term)))
    return term


def variable(work: Workspace, node: Syntax, symbol: str) -> Term:
    if work.names.kind(symbol) == "function" and work.names.declarations[symbol].sizes:
        work.stems[symbol] = trees.stems(node)
        return _leaf(work, node, symbol, value_shape(work, node, f"{symbol}()", False), ())
    return _leaf(work, node, symbol, shape_of(work, node, symbol), ())


def member(work: Workspace, node: Syntax, indices: Sequence[Syntax], key: str) -> Term:
    positions = [index(work, each) for each in indices]
    if definition := work.premises.definition(key):
        # At its own letter it is read as written, so `P_{k|k-1}` is the same inside it and outside.
        given = zip(definition.indices, indices, positions, strict=True)
        return expand(work, definition, {name: at for name, own, at in given if own.text != name})
    for at, position in enumerate(positions):
        note_member(work, position, (key, at))
    shaped = shape_of(work, node, key)
    work.stems[node.head] = work.stems[key]
    if key in work.undeclared:
        work.undeclared.add(node.head)
    return _leaf(work, node, key, shaped, positions)


def _leaf(work: Workspace, node: Syntax, key: str, shaped: Term, positions: Sequence[Term]) -> Term:
    title = work.titled(node.head if positions else key, node)
    is_count = key in work.sizes or key in work.indices
    outcome = () if is_count else work.outcome(node)
    is_function = work.names.kind(key) == "function"  # written without its arguments
    arguments = [] if is_count else hidden_arguments(work, node, always=is_function)
    arguments += _arguments_of_a_macro(work, node)
    domain = Domain.REAL if is_count else _sort(work, node, key)
    declared = work.names.declarations.get(key)
    opacity = Opacity.ARBITRARY if declared and declared.arbitrary else Opacity.UNKNOWN
    if arguments and (opacity is Opacity.UNKNOWN or domain is not Domain.REAL):
        work.unknown.append(node)
    if arguments and domain is Domain.COMPLEX:
        raise Unsupported("a complex function is not understood")

    def build() -> Expr:
        shape, indices = work.shapes.of(shaped), (*(each.build() for each in positions), *outcome)
        if arguments:
            chance = [nodes.Var(r"\omega", SCALAR, domain)] * domain.is_random
            values = (*indices, *(each.build() for each in arguments), *chance)
            return nodes.Apply(title, values, shape, Opacity.UNKNOWN if chance else opacity)
        own = domain
        if work.shapes.is_scalar(shaped) and (key in work.sizes or key in work.indices):
            own = Domain.SIZE if key in work.sizes else Domain.INDEX
        if indices:
            return nodes.Member(title if positions else f"{{{title}}}", indices, shape, own)
        return nodes.Var(title, shape, own)

    return Term(shaped.rows, shaped.columns, build, shaped.guesses)


def _sort(work: Workspace, node: Syntax, key: str) -> Domain:
    if work.survey.is_complex(node, key):
        if work.is_random(node):
            raise Unsupported("a complex random value is not understood")
        return Domain.COMPLEX
    return Domain.RANDOM if work.is_random(node) else Domain.REAL


def _arguments_of_a_macro(work: Workspace, node: Syntax) -> list[Term]:
    """`\\foo{i}` varies with a bound `i`."""
    if not letters.hidden_in(node.head):
        return []
    varying = {*work.bound, *(each.symbol for each in work.survey.variables)}
    inside = letters.hidden_in(node.head) & varying
    return [work.term(trees.name(each)) for each in sorted(inside)]


def hidden_arguments(work: Workspace, node: Syntax, *, always: bool = False) -> list[Term]:
    """The variables that a symbol or a function depends on, though they are not written."""
    survey, own = work.survey, letters.stem(node.head)
    if not (survey.differentiates or survey.integrated):
        return []
    variables = survey.variables if survey.differentiates else {}
    on = [each for each in variables if always or _depends(work, node, each)]
    integrated = (each for each in survey.integrated if each.symbol and each not in on)
    on += dict.fromkeys(e for e in integrated if work.usage.shows("varies", varies_key(node, e)))
    on = [each for each in on if letters.stem(each.head) != own]
    if on and any(letters.stem(each.head) == own for each in work.survey.variables):
        if any(each in work.by for each in on):
            raise Unsupported(f"`{node.symbol}` is a variable, and depends on another")
        return []
    if any(node is each for each in work.expanding):
        return []
    work.expanding.append(node)
    try:
        return [work.term(each) for each in on]
    finally:
        work.expanding.pop()


def _depends(work: Workspace, node: Syntax, variable: Syntax) -> bool:
    if work.usage.shows("varies", varies_key(node, variable)):
        return True
    if node.args[1:] == (variable,) and node.kind == "sub" and variable.text in _PARAMETERS:
        return True  # `x_t` and `Z_\theta`, unlike the `k_x` of a spring
    if variable.kind == "sub" and node.symbol == rf"\bar{{{variable.head}}}":
        return True  # a mean moves with each member
    remarks = work.scope.said(trees.stems(node), About.DEPENDS)
    return any(not each.on or each.on & trees.stems(variable) for each in remarks)


def index(work: Workspace, node: Syntax) -> Term:
    """A letter with a value that is no count is another thing when it is a subscript."""
    reused = {}
    for each in node.walk():
        if each.kind == "name" and each.text not in work.bound:
            work.indices[each.text] = None
            definition = work.premises.definition(each.text)
            if (definition and work.names.values(definition.body)) or work.names.is_array(
                each.text
            ):
                reused[each.text] = constant(nodes.index(f"{{{each.text}}}"))
    if not reused:
        return work.shapes.need_scalar(work.term(node), "an index")
    with work.binding(reused):
        return work.shapes.need_scalar(work.term(node), "an index")


def own_variable(work: Workspace, symbol: Syntax, copy: int = 1) -> Term:
    """A variable with the shape of a symbol, and nothing else that is known of it."""
    like = shape_of(work, symbol, symbol.symbol or "")
    name = f"{{{symbol.symbol}}}" + "'" * (copy - 1)
    return like.built_by(lambda: nodes.Var(name, work.shapes.of(like)))


# Definitions


def _once(build: Callable[[], Expr]) -> Callable[[], Expr]:
    """`functools.cache` takes longer to set up than most terms take to build."""
    built: list[Expr] = []

    def remembered() -> Expr:
        if not built:
            built.append(build())
        return built[0]

    return remembered


def _defined(work: Workspace, definition: Definition) -> Term:
    if work.bound or work.laws or work.by or work.varied:
        return expand(work, definition, {})
    if definition.key not in work.defined:
        work.defined[definition.key] = expand(work, definition, {})
    return work.defined[definition.key]


def expand(work: Workspace, definition: Definition, values: Mapping[str, Term]) -> Term:
    """A definition's body. It sees the bindings at its use, so `f(z)` reaches the `x` in a name
    that the body of `f(x)` uses."""
    key = definition.key
    if key in work.expanding:
        raise Unsupported(f"`{trees.shown(key)}` is defined through itself")
    if len(work.expanding) > MAX_DEFINITION_DEPTH:
        raise PastLimit(f"definitions nest more than {MAX_DEFINITION_DEPTH} deep")
    work.used.append(work.premises.definitions[key])
    work.expanding.append(key)
    try:
        with work.binding(values):
            term = work.fitting(definition.body)
    finally:
        work.expanding.pop()
    declared = work.names.declarations.get(key)
    if declared and declared.kind != "function":
        try:
            work.shapes.need_alike(shape_of(work, trees.name(key), key), term, "the two sides")
        except Clash as clash:
            if clash.guesses:  # else the definition has had its own alarm, or is a special case
                raise
    return term.built_by(_once(term.build))
