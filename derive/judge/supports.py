"""The sets of facts on which a step may rest, cheapest first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

from derive.judge import costs
from derive.judge.changes import parts
from derive.meaning.claims import Claim, Stance, Tone
from derive.meaning.scope import letters, trees
from derive.meaning.scope.chance import MEANS
from derive.meaning.scope.facts import (
    CURVATURE_SIGNS,
    CUSTOM,
    EVALUATED,
    INSTANCE,
    LAW_SIGNS,
    RENAMING,
    About,
    Fact,
    Standing,
)
from derive.meaning.scope.unfolding import may_unfold
from derive.meaning.scope.unfolding.information import density_of
from derive.meaning.scope.unfolding.joints import is_whole_range
from derive.meaning.shapes.survey import is_analytic, is_of_a_name
from derive.read.formula.syntax import Syntax

MAX_EXTRAS = 8
MAX_GROUPS = 4
MAX_EVALUATED = 3


@dataclass(frozen=True)
class Support:
    """Of two values for one name, the first is substituted."""

    chosen: tuple[Fact, ...]
    given: tuple[Fact, ...]  # that no reading may leave out

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        return tuple(dict.fromkeys((*self.chosen, *self.given)))

    @property
    def lean(self) -> Support:
        """Without the hypotheses that are hard to sample."""
        return Support(self.chosen, tuple(each for each in self.given if not _is_hard(each)))

    @property
    def cost(self) -> int:
        return sum(map(cost_of, self.chosen))


def _is_hard(fact: Fact) -> bool:
    is_on_a_function = any(map(trees.has_unknown, fact.sides)) and not fact.definition
    return is_on_a_function or fact.sign in LAW_SIGNS | CURVATURE_SIGNS


def cost_of(fact: Fact) -> int:
    if fact.number == CUSTOM:
        return 0
    is_free = fact.leads or (fact.definition and not fact.is_special_value)
    return 0 if is_free and fact.standing <= Standing.DISTANT else costs.FACT[fact.standing]


class Supports:
    def __init__(self, claim: Claim) -> None:
        self.claim, self.scope, self.goal = claim, claim.scope, claim.goal
        self.changed = parts(self.goal)[-1].goal
        self._roots = (*self.goal.sides, *(f.right for f in self.scope.behind(*self.goal.sides)))
        is_of_chance = any(
            trees.of_kinds(root, "mean", "covariance", "call") for root in self._roots
        )
        self._facts = [f for f in self.scope.facts if is_of_chance or f.sign not in LAW_SIGNS]
        self._stated = [
            f for f in self._facts if f.standing is Standing.STATED and not f.definition
        ]
        self._reached: dict[tuple[Syntax, ...], frozenset[str]] = {}
        self._known: dict[tuple[int, ...], tuple[Support, tuple[Fact, ...]]] = {}
        nodes = [node for side in self.goal.sides for node in side.walk()]
        derivatives = [node for node in nodes if node.kind == "derivative"]
        self._variables = trees.stems_of(
            trees.unmarked(v) for node in derivatives for v in node.args[1:]
        )
        self._bound = {node.args[0].text for node in nodes if node.kind == "range"}
        self._bound |= {
            n.args[1].head for n in nodes if n.kind in ("optimum", "limit") and n.args[1:]
        }
        self._bound |= {each.head for n in nodes if n.kind == "modulo" for each in n.args[1:]}
        self._differentiates = bool(derivatives)
        # `\nabla f(x)` can stay a name, but nothing is hidden from a derivative that is worked out.
        self._works_out = not all(map(is_of_a_name, derivatives))

    # Definitions

    @cached_property
    def first_values(self) -> tuple[Fact, ...]:
        """One value for each name: its first in this part of the text."""
        best: dict[str, Fact] = {}
        for key, fact in self._values():
            if key not in best or best[key].standing is Standing.DISTANT != fact.standing:
                best[key] = fact
        return tuple(best.values())

    @cached_property
    def near_values(self) -> tuple[Fact, ...]:
        """A name from a part that is over has often been reused, and a function seldom."""
        return tuple(
            each
            for each in self.first_values
            if each.standing < Standing.DISTANT
            or (self._differentiates and self._is_differentiated(each))
        )

    @cached_property
    def _latest_values(self) -> tuple[Fact, ...]:
        return tuple(dict(self._values()).values())

    def _is_differentiated(self, fact: Fact) -> bool:
        return not self._variables.isdisjoint(fact.stems) or not self._variables

    def _values(self) -> Iterator[tuple[str, Fact]]:
        for fact in self.scope.facts:
            if (
                fact.definition
                and fact.standing <= Standing.DISTANT
                and not self._is_optional(fact)
            ):
                yield fact.definition.key, fact

    def _is_optional(self, fact: Fact) -> bool:
        """A value that was found for a variable, or named in passing, is no definition."""
        if fact.left.symbol in self._bound and fact.left.symbol not in self.goal.stems:
            return True
        variables = self._variables | self._bound
        is_a_variable = fact.left.symbol and not variables.isdisjoint(trees.stems(fact.left))
        is_found = (
            fact.is_special_value or bool(is_a_variable) or fact.number in (RENAMING, INSTANCE)
        )
        return fact.standing is not Standing.STATED and is_found

    @cached_property
    def _needed(self) -> tuple[Fact, ...]:
        """Each definition through which a bound variable acts."""
        if not (self._bound or self._differentiates):
            return ()
        behind = self.scope.behind(*self.goal.sides, among=self.near_values)
        if not self._works_out:
            return tuple(filter(self._passes_a_bound_variable, behind))
        return tuple(each for each in behind if not self._only_lists_entries(each))

    def _only_lists_entries(self, fact: Fact) -> bool:
        """Of a matrix of data, with dots. It hides no variable, and is often past reading."""
        is_listed = fact.right.kind == "matrix" and "dots" in trees.kinds(fact.right)
        is_plain = not self.scope.behind(fact.right, among=self.near_values)
        letters_in = trees.mentions(fact.right) | fact.stems
        varied = {letters.letter(each).lower() for each in self._variables}
        is_fixed = varied.isdisjoint(letters.letter(each).lower() for each in letters_in)
        is_said = any(self.scope.said(letters_in, About.DEPENDS))
        return is_listed and is_plain and bool(varied) and is_fixed and not is_said

    def _passes_a_bound_variable(self, fact: Fact) -> bool:
        if fact.definition and (fact.definition.indices or fact.definition.parameters):
            return False
        through = (fact, *self.scope.behind(fact.right, among=self.near_values))
        unshown = self._bound - trees.mentions(fact.left)  # `x_{t+1}` varies with t as it stands
        return any(not unshown.isdisjoint(trees.free_letters(each.right)) for each in through)

    # Supports

    def of(self, chosen: Sequence[Fact], values: Sequence[Fact] = ()) -> Support:
        """Some facts, with the `values` that they or the step use, and the hypotheses on all."""
        # By `id`, since equal facts may stand on different lines. The entry keeps them alive.
        key = (*map(id, chosen), 0, *map(id, values))
        if key not in self._known:
            self._known[key] = self._closed(chosen, values), tuple(values)
        return self._known[key][0]

    def _closed(self, chosen: Sequence[Fact], values: Sequence[Fact]) -> Support:
        facts = list(chosen)
        hypotheses: list[Fact] = []
        while True:
            roots = [
                *self.goal.sides,
                *(s for f in (*facts, *self._needed, *hypotheses) for s in f.sides),
            ]
            sizes = self._sizes_of(roots)
            facts += [f for f in self.scope.behind(*roots, *sizes, among=values) if f not in facts]
            roots += [side for fact in facts for side in fact.sides]
            found = self._hypotheses_on([*roots, *sizes])
            if len(found) == len(hypotheses):
                return Support(tuple(facts), (*hypotheses, *self._needed))
            hypotheses = found

    def _sizes_of(self, roots: Sequence[Syntax]) -> list[Syntax]:
        if not (sized := [(key, each) for key, each in self.scope.declarations if each.sizes]):
            return []
        keys = frozenset().union(*map(trees.keys, roots), *map(trees.wholes, roots))
        return [size for key, each in sized if key in keys for size in each.sizes]

    def _hypotheses_on(self, roots: Sequence[Syntax]) -> list[Fact]:
        if not self._stated:
            return []
        keys, wholes = (frozenset().union(*map(find, roots)) for find in (trees.keys, trees.wholes))
        keys |= self._counted
        return [
            fact
            for fact, own, own_wholes in self._stated_of
            if not (own.isdisjoint(keys) and own.isdisjoint(wholes) and own_wholes.isdisjoint(keys))
        ]

    @cached_property
    def _counted(self) -> set[str]:
        """The keys of the arrays whose sizes the step writes."""
        counted = self.scope.sizes & trees.stems_of(self.goal.sides)
        return {
            key for key, each in self.scope.declarations if counted & trees.stems_of(each.sizes)
        }

    @cached_property
    def _stated_of(self) -> list[tuple[Fact, frozenset[str], frozenset[str]]]:
        keys, wholes = trees.keys, trees.wholes
        return [
            (f, keys(f.left) | keys(f.right), wholes(f.left) | wholes(f.right))
            for f in self._stated
        ]

    @cached_property
    def bare(self) -> Support:
        """With no hypothesis at all."""
        return Support((), self._needed)

    @cached_property
    def full(self) -> Support:
        """All that a counterexample must meet."""
        leading = [f for f in self.extras if f.leads and f.standing <= Standing.DISTANT]
        return self.of([*leading, *[EVALUATED] * self._has_a_value], self.near_values)

    @cached_property
    def _has_a_value(self) -> bool:
        """Whether `EVALUATED` reads anything otherwise."""
        calls = (each for root in self._roots for each in trees.of_kinds(root, "call"))
        return self._has_analysis or any(letters.is_statistic(e.args[0].head) for e in calls)

    @cached_property
    def _has_analysis(self) -> bool:
        """Whether it can make a step hold that fails without it."""
        kinds = ("integral", "limit", "series", "optimum", *MEANS, "call", "opaque", "modulo")
        nodes = [each for root in self._roots for each in trees.of_kinds(root, *kinds)]
        is_named = any(each.sign == "distributed" for each in self._stated)
        has_calls = any(each.kind == "call" for each in nodes)
        return any(
            is_analytic(each)
            or each.kind == "optimum"
            or (each.kind in MEANS and is_named)
            or (each.kind == "mean" and density_of(each) is not None)
            or (each.kind == "series" and has_calls and any(map(is_whole_range, each.args[1:])))
            or (each.kind == "call" and (trees.is_an_order(each) or may_unfold(each)))
            or (each.kind == "call" and each.args[0].text == r"\Phi")
            for each in nodes
        )

    @cached_property
    def extras(self) -> list[Fact]:
        """The other facts that speak of what changed, nearest first."""
        taken = {*self.first_values, *self._stated}
        near = self._unknowns(*self.changed.sides) | {s.lower() for s in self.changed.stems}
        near |= set(map(letters.undecorated, near))
        found = [
            fact
            for fact in reversed(self._facts)
            if fact not in taken and self._may_serve(fact)
            if fact.leads or not near or not near.isdisjoint(self._unknowns(*fact.sides))
        ]
        own = self.changed.stems
        found.sort(key=lambda f: (not f.leads, -len(own & f.stems) / (1 + len(f.stems - own))))
        return found[:MAX_EXTRAS]

    @cached_property
    def customs(self) -> list[Fact]:
        return [each for each in self.scope.facts if each.number == CUSTOM]

    @cached_property
    def quotable(self) -> list[Fact]:
        """The equations that it may rest on, nearest first."""
        trusted = (f for f in reversed(self._facts) if f.standing <= Standing.DISTANT)
        return [each for each in trusted if each.sign == "=" and self._may_serve(each)]

    def _may_serve(self, fact: Fact) -> bool:
        is_an_order = fact.sign != "=" and fact.sign != "minimises" and not fact.sign[0].isalpha()
        if self.goal.sign == "=" and is_an_order:
            return fact.standing >= Standing.LAPSED or fact.leads
        # A formula for a derivative must hold at every point: at a solution, any sign would do.
        is_everywhere = self.claim.differentiates and not any(map(trees.is_zero, self.goal.sides))
        if is_everywhere and fact.sign == "=" and fact.standing < Standing.LAPSED:
            is_an_identity = trees.has_unknown(fact.left) and not fact.is_special_value
            return is_an_identity or (fact.definition is not None and not self._is_optional(fact))
        return True

    def ranked(self) -> Iterator[Support]:
        seen: set[frozenset[Fact]] = set()
        for candidate in self._candidates():
            is_early = self._has_analysis and len(seen) < 2 * MAX_EVALUATED
            formal = tuple(each for each in candidate.chosen if each is not EVALUATED)
            for chosen in (formal, (*formal, EVALUATED))[: 1 + is_early]:
                support = Support(chosen, candidate.given)
                if (key := frozenset(support.facts)) not in seen:
                    seen.add(key)
                    yield support

    def _candidates(self) -> Iterator[Support]:
        yield self.of(())
        yield self.of((), self.near_values)
        yield self.full
        if customs := self.customs:
            yield from (self.of(customs), self.of(customs, self.near_values))
        if quoted := self._quoted():
            yield from (self.of(quoted), self.of(quoted, self.near_values))
        yield self.of((), self._latest_values)
        yield self.of((), self.first_values)
        if Tone.HELD_FIXED in self.claim.tones:
            given = self.of(()).given
            yield from (
                Support((), tuple(f for f in given if f is not each)) for each in self._needed
            )
        own = frozenset().union(*map(trees.keys, self.changed.sides))
        direct = [f for f in self.first_values if f.definition and f.definition.key in own]
        yield from (self.of([each]) for each in direct[:3])
        renamings = [each for each in self.extras if each.number == RENAMING]
        extras = [each for each in self.extras if each.number != RENAMING]
        trusted = [each for each in extras if each.standing <= Standing.DISTANT]
        doubtful = [each for each in extras if each.standing > Standing.DISTANT]
        mixed = (g for g in combinations([*doubtful[:3], *trusted[:3]], 2) if g[0] in doubtful)
        for groups, most in (
            (combinations(trusted, 1), MAX_EXTRAS),
            (combinations(trusted[:6], 2), MAX_GROUPS),
            (combinations(trusted[:5], 3), MAX_GROUPS // 2),
            (combinations(doubtful, 1), MAX_EXTRAS),
            (mixed, MAX_GROUPS // 2),
        ):
            for group in islice(filter(self.are_tight, groups), most):
                yield from self._each_way((*group, *renamings))

    def _quoted(self) -> list[Fact]:
        """For each term that only one side has, the latest equation that gives it a value."""
        found: dict[Syntax, Fact] = {}
        for fact in self._facts:
            term = fact.left.bare
            is_trusted = fact.sign == "=" and fact.standing <= Standing.DISTANT
            is_given = is_trusted and (trees.has_unknown(term) or fact.number == INSTANCE)
            if is_given and sum(trees.holds(side, term) for side in self.changed.sides) == 1:
                found[term] = fact
        return [each for each in found.values() if self._may_serve(each)]

    def _each_way(self, facts: Sequence[Fact]) -> Iterator[Support]:
        """A second value for a name may replace the first, or be equated with it."""
        yield self.of(facts, self.near_values)
        if self.claim.stance is Stance.ASSERTED and len(facts) == 1:
            near = (each for each in self._latest_values if each.standing < Standing.DISTANT)
            yield self.of(facts, tuple(near))
        key = facts[0].definition.key if facts[0].definition else None
        for first in (f for f in self.near_values if f.definition and f.definition.key == key):
            yield self.of((first, *facts), self.near_values)

    def are_tight(self, facts: Sequence[Fact]) -> bool:
        """An equation with a symbol of its own only fixes that symbol, and says nothing more."""
        own = [self._unknowns(*each.sides) for each in facts]
        return all(
            fact.sign != "=" or own[at] <= self._near.union(*own[:at], *own[at + 1 :])
            for at, fact in enumerate(facts)
        )

    @cached_property
    def _near(self) -> frozenset[str]:
        equations = (side for each in self.full.given if each.sign == "=" for side in each.sides)
        found = self._unknowns(*self.goal.sides, *equations)
        return found.union(map(letters.undecorated, found))

    def _unknowns(self, *roots: Syntax) -> frozenset[str]:
        """The letters that some formulas come down to."""
        if roots not in self._reached:
            behind = self.scope.behind(*roots, among=self.near_values)
            named = trees.stems_of(
                f.left.args[0] if f.left.kind == "call" else f.left for f in behind
            )
            stems = self.scope.names.values(*roots, *(each.right for each in behind))
            self._reached[roots] = frozenset(map(str.lower, stems - named - {"e", r"\pi"}))
        return self._reached[roots]
