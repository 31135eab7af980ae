"""What all the formulas of one problem show at a glance, before any is given a shape."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import About
from derive.meaning.scope.premises import Premises
from derive.meaning.scope.probability import as_joints, is_probability
from derive.meaning.scope.scope import Scope
from derive.meaning.scope.usage import role_key, shaped_like, shows_matrices
from derive.read.formula.syntax import Syntax

MEANS = ("mean", "covariance")
_BINDERS = ("series", "integral")


def unmarked(variable: Syntax) -> Syntax:
    """The symbol in the `x^T` and the `\\sigma^2` of a derivative."""
    variable = variable.bare
    squared = variable.kind == "power" and variable.args[1].text == "2"
    return variable.args[0] if trees.is_transposed(variable) or squared else variable


def is_of_a_name(derivative: Syntax) -> bool:
    """Whether what it differentiates is a lone symbol, or a function at its own variables."""
    body = derivative.args[0].bare
    body = body.args[0] if trees.is_transposed(body) else body
    if body.kind == "call":
        return derivative.args[1].kind == "opaque" or all(e.symbol for e in body.args[1].items)
    return bool(body.symbol) and trees.stems(body).isdisjoint(trees.stems_of(derivative.args[1:]))


def leaf_of(node: Syntax) -> Syntax | str:
    """What is random or constant as a whole: a symbol with all its kin, or one unknown term."""
    return role_key(node) if node.symbol else node


class Survey:
    def __init__(
        self, claimed: Sequence[Syntax], beside: Sequence[Syntax], premises: Premises, scope: Scope
    ) -> None:
        """`beside` holds what the claim was cut from, which only tells about shapes."""
        is_computed = scope.usage.shows("computed")
        self._premises, self._scope = premises, scope
        stated = [root for fact in premises.hypotheses for root in (*fact.sides, *fact.ranges)]
        roots = [*claimed, *stated, *premises.bodies]
        everything = [node for root in roots for node in root.walk()]
        self.letters = {node.text for node in everything if node.kind == "name"}
        self.summed: set[str] = set()  # families with a bound index, by `role_key`
        self.subscripts: set[str] = set()
        self.sets: set[str] = set()
        self.wholes: set[str] = set()  # written without a subscript
        self.arrays: set[str] = set()  # by `role_key`: nobody transposes a scalar
        self.shows_matrices = False
        self.has_bold = not is_computed and any(
            letters.is_bold(name) and not letters.is_capital(name) for name in self.letters
        )
        self.variables: dict[Syntax, None] = {}  # of the derivatives
        self.differentiates = is_computed  # else each is only a name, as `\nabla f(x)` is
        self._note_indices(everything, stated)
        self._note_shapes([*everything, *(node for root in beside for node in root.walk())])
        self._note_derivatives(everything)
        self._outside: dict[str | None, set[Syntax | str]] = defaultdict(set)
        if any(node.kind in MEANS for node in everything):
            with_means = (f for f in premises.hypotheses if _has_mean(f.left) or _has_mean(f.right))
            for root in (*claimed, *(side for fact in with_means for side in fact.sides)):
                self._note_constants(root, (), frozenset(), 0)

    def _note_indices(self, everything: Sequence[Syntax], stated: Sequence[Syntax]) -> None:
        bound = {node.args[0].text for node in everything if node.kind == "range"}
        for fact in self._premises.definitions.values():
            bound.update(fact.definition.indices if fact.definition else ())
        dotted = any(node.kind == "dots" for node in everything)
        bases = {id(node.args[0]) for node in everything if node.kind == "sub"}
        # A hypothesis on `x_i` speaks of `x_1` too.
        is_family = self._scope.names.is_family
        general = {role_key(n): n for root in stated for n in root.walk() if is_family(n)}
        for node in everything:
            if node.kind == "range" and node.text == "in":
                self.sets.add(node.args[1].head)
            elif node.kind == "name" and id(node) not in bases:
                self.wholes.add(node.text)
            elif node.kind == "sub":
                written = {each.text for index in node.args[1:] for each in index.walk()}
                self.subscripts |= written
                if dotted or written & bound or general.get(role_key(node), node) != node:
                    self.summed.add(role_key(node))

    def _note_shapes(self, everything: Sequence[Syntax]) -> None:
        names = self._scope.names
        for node in everything:
            self.shows_matrices |= shows_matrices(node) or names.is_array(node.symbol or "")
            is_reduced = node.kind == "function" and node.text in ("trace", "det")
            if (trees.is_transposed(node) or is_reduced) and node.args[0].bare.kind != "mul":
                self.arrays.update(map(role_key, shaped_like(node.args[0])))
            if trees.is_transposed(node):
                self.arrays.update(map(role_key, _point_of_gradient(node.args[0].bare)))

    def _note_derivatives(self, everything: Sequence[Syntax]) -> None:
        for node in everything:
            if node.kind == "derivative" and node not in self._premises.rewrites:
                variables = (unmarked(each) for each in node.args[1:])
                self.variables.update(dict.fromkeys(each for each in variables if each.symbol))
                self.differentiates |= not self.is_only_a_name(node)

    def is_only_a_name(self, derivative: Syntax) -> bool:
        """Whether it differentiates a lone symbol or function, of which nothing is known."""
        body, premises = derivative.args[0].bare, self._premises
        body = body.args[0] if trees.is_transposed(body) else body
        if body in premises.rewrites or not is_of_a_name(derivative):
            return False
        if body.kind == "call":
            return premises.function(*body.args) is None
        return (trees.keys(body) | trees.wholes(body)).isdisjoint(premises.definitions)

    # Expectations

    def is_constant(self, node: Syntax, law: str) -> bool:
        """A symbol is random unless it also stands outside the expectation."""
        leaf = leaf_of(node)
        if leaf in self._outside[f"given {law}"] or unmarked(node) in self.variables:
            return True
        if self._is_random(node):
            return leaf in self._outside[law] and not law.startswith("|") and law != ""
        return leaf in self._outside[None] or leaf in self._outside[law]

    def _is_random(self, node: Syntax) -> bool:
        usage, scope = self._scope.usage, self._scope
        if node.symbol is None:
            return False
        return usage.shows("random", node.symbol) or any(
            scope.said(trees.stems(node), About.RANDOM)
        )

    def _note_constants(
        self, node: Syntax, around: tuple[Syntax, ...], bound: frozenset[str], depth: int
    ) -> None:
        premises = self._premises
        if depth > 8 or node.kind == "range":
            return
        if node in premises.rewrites:
            return self._note_constants(premises.rewrites[node][0], around, bound, depth + 1)
        if node.kind in MEANS:
            self._outside[f"given {node.text}"].update(map(leaf_of, node.args[1:]))
            return self._note_constants(node.args[0], (*around, node), bound, depth)
        if node.kind in _BINDERS:
            bound |= {limits.args[0].symbol or "" for limits in node.args[1:]}
        is_leaf = node.symbol or node.kind in ("call", "opaque", "unread", "derivative")
        if is_leaf and not any(each.symbol in bound for each in node.symbols()):
            # Within one expectation, it is constant only for another that this one holds.
            inner = (each for mean in around[-1:] for each in mean.args[0].walk())
            laws = {each.text for each in inner if each.kind in MEANS} - {m.text for m in around}
            for law in laws if around else (None,):
                self._outside[law].add(leaf_of(node))
            if node.kind == "call" and is_probability(node, self._scope.usage) and not around:
                self._outside[None].update(filter(None, as_joints(node)))
        if node.symbol:
            definition = premises.definition(node.symbol)
            return (
                self._note_constants(definition.body, around, bound, depth + 1)
                if definition
                else None
            )
        for child in node.args[node.kind == "call" :]:
            self._note_constants(child, around, bound, depth)
        return None


def _point_of_gradient(node: Syntax) -> Iterator[Syntax]:
    """The `x` of `\\nabla f(x)`, which has the gradient's shape."""
    if node.kind == "derivative" and node.args[0].bare.kind == "call" and len(node.args) == 2:
        items = node.args[0].bare.args[1].items
        if node.args[1].kind == "opaque" and len(items) == 1:
            yield from shaped_like(items[0])


def _has_mean(node: Syntax) -> bool:
    return not trees.kinds(node).isdisjoint(MEANS)
