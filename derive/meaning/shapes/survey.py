"""What all the formulas of one problem show at a glance, before any is given a shape."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from derive.meaning.scope import complexes, letters, transforms, trees
from derive.meaning.scope.chance import MEANS, Chance
from derive.meaning.scope.premises import Premises
from derive.meaning.scope.scope import Scope
from derive.meaning.scope.unfolding import Unfolder
from derive.meaning.scope.usage import role_key, shaped_like, shows_matrices
from derive.read.formula.syntax import Syntax


def is_of_a_name(derivative: Syntax) -> bool:
    """Whether what it differentiates is a lone symbol, or a function at its own variables."""
    body = derivative.args[0].bare
    body = body.args[0] if trees.is_transposed(body) else body
    if body.kind == "call":
        return derivative.args[1].kind == "opaque" or all(e.symbol for e in body.args[1].items)
    return bool(body.symbol) and trees.stems(body).isdisjoint(trees.stems_of(derivative.args[1:]))


def is_analytic(node: Syntax) -> bool:
    """An integral, a limit or an infinite sum."""
    if node.kind == "series":
        return any(r"\infty" in trees.stems(limits) for limits in node.args[1:])
    if node.text == "|_^":
        return r"\infty" in trees.stems_of(node.args[1:])
    return node.kind in ("integral", "limit") or node.text == transforms.LAPLACE


def _multiplies_capitals(claimed: Sequence[Syntax]) -> bool:
    """To take those of `AB` for numbers would let them commute."""
    products = (each for root in claimed for each in trees.of_kinds(root, "mul"))
    pairs = (pair for each in products for pair in pairwise(each.args))
    return any(
        a != b and all(e.symbol and letters.is_capital(e.head) for e in (a, b)) for a, b in pairs
    )


class Survey:
    def __init__(
        self, claimed: Sequence[Syntax], beside: Sequence[Syntax], premises: Premises, scope: Scope
    ) -> None:
        """`beside` holds what the claim was cut from, which only tells about shapes."""
        is_computed = scope.usage.shows("computed")
        self._premises, self._scope = premises, scope
        stated = [root for fact in premises.hypotheses for root in (*fact.sides, *fact.ranges)]
        roots = [*claimed, *stated, *premises.bodies]
        self.unfolded = Unfolder(roots, premises, scope)
        everything = [node for root in roots for node in self.unfolded.walk(root)]
        self.letters = {node.text for node in everything if node.kind == "name"}
        self.members = {node for node in everything if node.kind == "sub"}
        called = (node.args[0] for node in everything if node.kind == "call")
        self.functions = list(dict.fromkeys(each for each in called if each.kind == "name"))
        self.summed: set[str] = set()  # families with a bound index, by `role_key`
        self.subscripts: set[str] = set()
        self.offsets: set[str] = set()  # letters that are added to a bound index, as in `x_{t+k}`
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
        self._note_shapes([node for root in (*roots, *beside) for node in root.walk()])
        self._note_derivatives(everything)
        self.multiplies_capitals = _multiplies_capitals(claimed)
        self.units = complexes.units_in(roots, scope)
        self.has_complex = bool(self.units) or complexes.has_complex(roots, scope)
        self._goal = [node for root in (*claimed, *premises.bodies) for node in root.walk()]
        ranges = (
            n.args[1:] for root in (*roots, *beside) for n in trees.of_kinds(root, "integral")
        )
        self.ranges = [limits for each in ranges for limits in each]  # of the integrals
        self.integrated = [limits.args[0] for limits in self.ranges]
        has_means = any(node.kind in MEANS for node in everything)
        self.chance = Chance(claimed, premises, scope, self.unfolded, self.variables, has_means)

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
                sums = ({e.text for e in i.args} for i in node.args[1:] if i.kind == "add")
                self.offsets.update(*(each for each in sums if each & bound))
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
                self.arrays.update(map(role_key, self._matrices_behind(node.args[0].bare)))

    def _matrices_behind(self, transposed: Syntax) -> list[Syntax]:
        """A capital does not turn into a scalar because functions define it."""
        definition = self._premises.definition(transposed.symbol or "")
        if definition is None or not letters.is_capital(transposed.head):
            return []
        factors = definition.body.args if definition.body.kind == "mul" else (definition.body,)
        called = (each.args[0] for each in factors if each.kind == "call")
        return [each for each in called if letters.is_capital(each.head)]

    def _note_derivatives(self, everything: Sequence[Syntax]) -> None:
        for node in everything:
            if node.kind == "derivative" and node not in self._premises.rewrites:
                variables = (trees.unmarked(each) for each in node.args[1:])
                self.variables.update(dict.fromkeys(each for each in variables if each.symbol))
                self.differentiates |= not self.is_only_a_name(node)

    @cached_property
    def is_explicit(self) -> bool:
        """Whether the engines can work out all its integrals, limits and infinite sums."""
        analytic = (each for each in self._goal if is_analytic(each))
        inner = (node for each in analytic for node in self.unfolded.walk(each.args[0]))
        return all(map(self._is_known, inner))

    def _is_known(self, node: Syntax) -> bool:
        if node.kind == "call":
            function = node.args[0]
            declared = self._scope.names.declarations.get((function.symbol or "").rstrip("'"))
            is_arbitrary = declared is not None and declared.arbitrary and not node.text
            # A proof for any function will do, though no sample of it can refute.
            is_plain = function.symbol and not (node.text or letters.is_statistic(function.head))
            is_plain = (
                is_plain and not trees.is_an_order(node) and "|" not in node.args[1].args[0].text
            )
            return is_arbitrary or bool(is_plain) or self._premises.function(*node.args) is not None
        if transforms.has_an_inverse(node):
            return True
        if node.kind == "opaque" and node.text == "|_^":
            return self.evaluation(node) is not None
        return node.kind not in ("opaque", "unread", "dots", "optimum", *MEANS) or not node.text

    def evaluation(self, node: Syntax) -> tuple[Syntax, list[Syntax]] | None:
        """The variable of `[F(x)]_a^b` or `F(x) |_{x = a}`, and its values."""
        body, *ends = node.args
        named = [each.args[0] for each in ends if (each.kind, each.text) == ("relation", "=")]
        around = (each for each in self._goal if each.kind == "integral")
        left = {e.args[0] for own in around if trees.holds(own.args[0], node) for e in own.args[1:]}
        written = [e for e in self.integrated if trees.stands_in(body, e) and e not in left]
        # Else it is the one letter that is gone once the values are put in.
        inner = (e for e in body.symbols() if e.kind == "name" and e.text not in ("e", r"\pi"))
        gone = [
            e for e in inner if not any(_is_free(root, e) for root in self.unfolded.joints.roots)
        ]
        variables = list(dict.fromkeys(named or written or gone))
        is_plain = len(variables) == 1 and variables[0].kind == "name" and (named or ends[1:])
        if not (is_plain and trees.holds(body, variables[0])):
            return None
        return variables[0], [each.args[1] if each.kind == "relation" else each for each in ends]

    def is_complex(self, node: Syntax, key: str) -> bool:
        return self.has_complex and complexes.may_be_complex(node, key, self._scope)

    def is_only_a_name(self, derivative: Syntax) -> bool:
        """Whether it differentiates a lone symbol or function, of which nothing is known."""
        body, premises = derivative.args[0].bare, self._premises
        body = body.args[0] if trees.is_transposed(body) else body
        if body in premises.rewrites or not is_of_a_name(derivative):
            return False
        if body.kind == "call":
            return premises.function(*body.args) is None
        return (trees.keys(body) | trees.wholes(body)).isdisjoint(premises.definitions)


def _point_of_gradient(node: Syntax) -> Iterator[Syntax]:
    """The `x` of `\\nabla f(x)`, which has the gradient's shape."""
    if node.kind == "derivative" and node.args[0].bare.kind == "call" and len(node.args) == 2:
        items = node.args[0].bare.args[1].items
        if node.args[1].kind == "opaque" and len(items) == 1:
            yield from shaped_like(items[0])


def _is_free(root: Syntax, variable: Syntax) -> bool:
    args = root.args[root.text in ("|_", "|_^") or bool(root.symbol) :]
    return root == variable or any(_is_free(each, variable) for each in args)
