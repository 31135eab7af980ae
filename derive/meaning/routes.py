"""What a claim may rest on, what could excuse it, and how sure we are that it is a claim."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from derive.meaning import letters
from derive.meaning.claims import Claim, Confidence, Outcome, Site
from derive.meaning.context import Context, Fact
from derive.meaning.elaborate import Variant
from derive.meaning.history import Equation, History
from derive.meaning.prose.sentences import Mention, Sentence
from derive.meaning.readings import Obligation
from derive.read.formula.clauses import Side
from derive.read.formula.parser import Habits
from derive.read.formula.syntax import ZERO, Syntax

MAX_SHIELDS = 5


@dataclass(frozen=True)
class Position:
    """Where a relation stands in its chain, and what the links before it established."""

    mention: Mention
    first: Side
    group: int
    link: int = 0
    defines: str | None = None  # the key of the name that the chain gives a value
    arrow_from: tuple[Fact, ...] | None = None
    premises: tuple[Fact, ...] = ()  # from which its first link followed
    outcome: Outcome | None = None  # of the latest link
    wrong: bool = False


def has_derivative(node: Syntax | None) -> bool:
    return node is not None and any(each.kind == "derivative" for each in node.walk())


@dataclass
class Router:
    context: Context
    history: History
    habits: Habits
    sentence: Sentence
    position: Position
    cited: Sequence[Equation]
    zeroing: bool
    forced: bool
    premises_used: tuple[Fact, ...] = field(default=(), init=False)

    def definition(self, site: Site, fact: Fact, why: str) -> Claim:
        """Nothing to prove, but its shapes must agree."""
        trivial = Obligation(replace(fact, right=fact.left))
        return Claim(site, self.context, self.habits, (), ((trivial, ""),), else_assumed=why)

    def claim(self, site: Site, fact: Fact, *, hypothesis: bool, restates: bool) -> Claim:
        position = self.position
        ending = (
            self.history.endings.get(fact.left) if not position.link and fact.sign == "=" else None
        )
        routes = [Obligation(fact)]
        shields: list[tuple[Obligation, str]] = []
        neighbours = unsure = False
        if (
            ending
            and ending.side.syntax
            and ending.side.syntax != fact.right
            and position.arrow_from is None
        ):
            # A repeated left side continues the chain before it.
            onward = replace(fact, left=ending.side.syntax)
            neighbours = ending.group == position.group
            if neighbours:
                routes.insert(0, Obligation(onward))
                site = replace(site, left=ending.side)
            elif self.context.is_opaque(fact.left) and not ending.wrong:
                routes, unsure = [Obligation(onward)], True
            elif ending.wrong:
                shields.append((Obligation(onward), "it continues from a step that is refuted"))
            else:
                routes.append(Obligation(onward))
        goals = [route.goal for route in routes]
        for premises in self._premise_sets(fact):
            self.premises_used = self.premises_used or premises
            for goal in goals[: 1 + (not neighbours)]:
                routes.append(
                    Obligation(goal, premises, Variant(renamed=self._renamed(goal, premises)))
                )
        shields += self._shields(routes[0].goal, routes[-1])
        if any(len(each.forms) > 1 for each in self._definitions(fact)):
            routes += [
                replace(route, variant=replace(route.variant, form="last"))
                for route in routes
                if route.goal == fact
            ]
        # What holds whatever the defined names stand for is quicker to check, and to read.
        abstract = [
            replace(route, variant=replace(route.variant, abstract=True))
            for route in routes
            if route.variant.form == "first" and self._can_abstract(route)
        ]
        confidence, why = self._confidence(
            routes[0].goal, restates and not neighbours, neighbours, bool(self.premises_used)
        )
        if unsure:
            confidence, why = (
                Confidence.UNSURE,
                "it differs from the earlier formula for its left side",
            )
        claim = Claim(
            site,
            self.context,
            self.habits,
            tuple(dict.fromkeys(routes)),
            tuple(shields),
            confidence,
            why,
        )
        claim = replace(
            claim,
            shortcuts=tuple(abstract),
            after_wrong=position.wrong or bool(neighbours and ending and ending.wrong),
        )
        if reason := self._else_assumed(fact, hypothesis, confidence):
            claim = replace(claim, confidence=Confidence.UNSURE, else_assumed=reason)
        return self._with_arrow(claim, fact)

    def _can_abstract(self, route: Obligation) -> bool:
        sides = [side for fact in (route.goal, *route.premises) for side in fact.sides]
        named = self.context.keys(*sides) & self.context.definitions.keys()
        plain = [key for key in named if not key.endswith(("*", ")"))]
        forms = [
            form for key in named.difference(plain) for form in self.context.definitions[key].forms
        ]
        return bool(plain) and not self.forced and not any(map(has_derivative, (*sides, *forms)))

    def _with_arrow(self, claim: Claim, fact: Fact) -> Claim:
        arrow, before = self.position.mention.arrow, self.position.arrow_from
        if arrow is None or not before or arrow.sign.text == r"\Rightarrow":
            return claim
        backward = Obligation(before[-1], (fact,))
        converse = replace(
            claim,
            routes=(backward,),
            shortcuts=(),
            shields=tuple(self._shields(before[-1], backward)),
        )
        return converse if arrow.sign.text == r"\Leftarrow" else replace(claim, converse=converse)

    def _definitions(self, fact: Fact) -> list:  # type: ignore[type-arg]
        keys = sorted(self.context.reach(*fact.sides) & self.context.definitions.keys())
        return [self.context.definitions[key] for key in keys]

    # Premises

    def _row_above(self) -> Equation | None:
        last = self.history.equations[-1] if self.history.equations else None
        return last if last and last.group == self.position.group and last.usable else None

    def _premise_sets(self, fact: Fact) -> Iterator[tuple[Fact, ...]]:
        position, history = self.position, self.history
        above = self._row_above() if not position.link else None
        base: tuple[Fact, ...] = position.premises
        if position.arrow_from:
            base = position.arrow_from
        elif above and not above.wrong:
            base = (above.fact,)
        candidates = [base]
        if self.zeroing and history.gradients and not position.link:
            gradients = [each.fact for each in history.gradients if not each.wrong]
            candidates += [(*base, each) for each in gradients[::-1] if not base]
            candidates.append((*base, *gradients))
        elif self.zeroing and not base and not position.link:
            candidates += self._stationary_points()
        candidates += [(*base, each.fact) for each in self.cited[-4:]]
        if (
            position.mention.under in ("follows", "either")
            or position.mention.cue == "either"
            or above
            or position.mention.arrow
        ):
            earlier = [each for each in history.latest_group(position.group) if not each.wrong]
            candidates += [(*base, *(each.fact for each in earlier[-1:]))]
            imposed = [
                each.fact
                for each in history.equations
                if each.usable and not each.wrong and each.group == position.group
            ]
            candidates += [(*base, *(each.fact for each in earlier[-3:]), *imposed[-3:])]
        if not position.link and position.mention.chain.formula.display:
            # A row that repeats an earlier equation takes it up again.
            candidates += [
                (each.fact,)
                for each in history.equations
                if each.usable and not each.wrong and each.fact == fact
            ]
        given: set[tuple[Fact, ...]] = set()
        for candidate in candidates:
            candidate = tuple(
                each
                for each in candidate
                if each in base or not any(map(self.context.is_opaque, each.sides))
            )
            renamed = [node for _, node in self._renamed(fact, candidate)]
            plain = [Syntax("name", name) for name, _ in self._renamed(fact, candidate)]
            relevant = self.context.bearing_on(
                [*fact.sides, *renamed, *plain], dict.fromkeys(candidate)
            )
            if position.arrow_from and candidate == base:
                relevant = list(base)
            if relevant and tuple(relevant) not in given:
                given.add(tuple(relevant))
                yield tuple(relevant)

    def _stationary_points(self) -> list[tuple[Fact, ...]]:
        """ "Setting the gradient to zero", where no gradient has been written out."""
        functions = [(k, each) for k, each in self.context.definitions.items() if each.parameters]
        return [
            (Fact("=", Syntax("derivative", r"\nabla", (each.forms[0], each.parameters[0])), ZERO),)
            for _, each in functions[-1:]
            if each.parameters and len(each.parameters) == 1
        ]

    def renames(self, fact: Fact) -> bool:
        """Whether a new name, such as `\\hat x`, stands for the `x` of a premise."""
        return any(
            node == fact.left
            for premises in self._premise_sets(fact)
            for _, node in self._renamed(fact, premises)
        )

    def _renamed(self, goal: Fact, premises: Sequence[Fact]) -> tuple[tuple[str, Syntax], ...]:
        if not premises:
            return ()
        in_goal = self.context.keys(*goal.sides)
        in_premises = self.context.reach(*(side for each in premises for side in each.sides))
        found = {}
        for node in (each for side in goal.sides for each in side.walk()):
            symbol = node.symbol
            plain = letters.undecorated(symbol or "")
            if (
                symbol
                and plain != symbol
                and plain in in_premises - in_goal
                and symbol not in in_premises
            ):
                found[plain] = node
        return tuple(found.items())

    # Excuses

    def _shields(self, goal: Fact, strongest: Obligation) -> Iterator[tuple[Obligation, str]]:
        definitions = self._definitions(goal)
        if any(each.disowned for each in definitions):
            yield (
                replace(strongest, variant=Variant("disowned")),
                "it follows from a step that is refuted",
            )
        equations = [*self.history.equations, *(self.history.gradients if self.zeroing else ())]
        by_fact = {each.fact: each for each in equations if each.fact not in strongest.premises}
        by_fact = {
            fact: each for fact, each in by_fact.items() if not (each.wrong and fact == goal)
        }
        plain = [
            Syntax("name", letters.undecorated(each.symbol))
            for side in goal.sides
            for each in side.walk()
            if each.symbol
        ]
        bearing = self.context.bearing_on([*goal.sides, *plain], by_fact)[-MAX_SHIELDS:]
        for fact in reversed(bearing):
            if by_fact[fact].wrong:
                why = f"it follows from line {fact.line}, which is refuted"
            else:
                where = f"line {fact.line}" if fact.line else "an earlier formula"
                why = f"it holds only given {where}, and the text does not say that it follows from that"
            premises = (fact,) if by_fact[fact].wrong else (*strongest.premises, fact)
            yield Obligation(goal, premises, Variant(renamed=self._renamed(goal, premises))), why
        sound = tuple(
            fact for fact in bearing if not by_fact[fact].wrong and not by_fact[fact].derived
        )
        if len(sound) > 1:
            why = "it holds only given earlier equations, and the text does not say that it follows from them"
            yield Obligation(goal, (*strongest.premises, *sound)), why
        keys = self.context.reach(*goal.sides)
        implicit = frozenset(
            k
            for k, each in self.context.definitions.items()
            if k in keys and not each.explicit and each.parameters is None
        )
        if has_derivative(goal.left):
            for key in sorted(implicit):
                why = f"it holds if `{key}` is held fixed, and not if the derivative passes through its formula"
                yield replace(strongest, variant=Variant(frozen=frozenset([key]))), why

    # Confidence

    def _symbols(self, side: Syntax) -> set[str]:
        """The undefined symbols that a side comes down to."""
        defined = self.context.definitions
        keys = {
            key
            for key in self.context.values(side)
            if key not in defined and f"{key}()" not in defined
        }
        return {
            letters.letter(key).lower()
            for key in keys
            if letters.letter(key) not in ("I", "0", "1")
        }

    def _confidence(
        self, goal: Fact, restates: bool, neighbours: bool, has_premises: bool
    ) -> tuple[Confidence, str]:
        position, flags = self.position, self.sentence.flags
        mention = position.mention
        if self.forced:
            return Confidence.SURE, ""
        if "inexact" in flags:
            return Confidence.UNSURE, "the text may mean it only approximately"
        if goal.sign == r"\neq":
            return Confidence.UNSURE, r"`\neq` may only mean that the sides can differ"
        if (
            goal.sign != "="
            and (goal.left.symbol or goal.right.symbol)
            and not self._definitions(goal)
            and mention.cue != "follows"
        ):
            return Confidence.UNSURE, "it may be a condition on its symbols"
        if (
            goal.sign == "="
            and goal.left.symbol in self.context.sizes
            and goal.right.kind == "number"
        ):
            return Confidence.UNSURE, "it may fix a size for a special case"
        left, right = self._symbols(goal.left), self._symbols(goal.right)
        asserted = mention.cue in ("follows", "states") or mention.arrow is not None
        if restates:
            stale = any(
                each.section != self.context.section
                for each in self._definitions(replace(goal, right=ZERO))[:1]
            )
            related = self.context.bearing_on([goal.left], self.context.hypotheses)
            left |= {
                name for fact in related for side in fact.sides for name in self._symbols(side)
            }
            if "updates" in flags or not right <= left:
                return (
                    Confidence.UNSURE,
                    "it differs from the earlier formula for that name, and may be a new definition",
                )
            why = "it differs from the earlier formula for that name, and may be a new definition"
            if not asserted:
                return Confidence.UNSURE, why
            sure = not stale and (left == right or not self._undeclared(goal))
            return (Confidence.SURE if sure else Confidence.LIKELY), why
        condition = "it does not hold in general, and may be a condition that the text imposes"
        if position.link or neighbours:
            trivial = not right and goal.right.kind in ("number", "name")
            open_ended = left != right and has_premises and self._undeclared(goal)
            likely = (trivial and not asserted) or open_ended
            return (Confidence.LIKELY if likely else Confidence.SURE), condition
        if has_derivative(goal.left) and right:
            return Confidence.SURE, ""
        if has_premises or self.zeroing:
            sure = (
                (asserted or self._row_above() is not None and self._row_above().derived)
                and has_premises
                and not self._undeclared(goal)
            )  # type: ignore[union-attr]
            return (
                Confidence.SURE
                if sure
                else Confidence.LIKELY
                if has_premises
                else Confidence.UNSURE
            ), "it does not follow from what comes before it, and may be a new equation"
        if "equation" in flags and not self.context.bearing_on(goal.sides, self.context.hypotheses):
            return Confidence.UNSURE, condition
        if asserted and "equation" not in flags:
            return Confidence.SURE, ""
        alone = mention.chain.formula.display or not self.sentence.text.replace(
            mention.mark, ""
        ).strip(" ,.")
        if left == right and (alone or not left) and "equation" not in flags:
            return (Confidence.LIKELY if self._undeclared(goal) else Confidence.SURE), condition
        if left == right or self._definitions(goal) or asserted:
            return Confidence.LIKELY, condition
        return Confidence.UNSURE, condition

    def _undeclared(self, goal: Fact) -> bool:
        context = self.context
        for node in (each for side in goal.sides for each in _symbols_in(side)):
            plain = letters.letter(node.head) in ("I", "0", "1") or node.text in context.sizes
            keys = context.keys(node) | {letters.undecorated(node.symbol or "")}
            if (
                not plain
                and not context.usage.is_index(node.text)
                and not any(map(context.knows, keys))
            ):
                return True
        return False

    def _else_assumed(self, fact: Fact, hypothesis: bool, confidence: Confidence) -> str:
        position = self.position
        mention = position.mention
        if position.arrow_from is not None:
            return ""
        if (
            mention.leads_on
            and position.link == len(mention.chain.links) - 1
            and not (self._row_above() or position.link)
        ):
            return "the premise of an implication"
        if self.forced:
            return ""
        zero = [letters.letter(side.text) == "0" for side in fact.sides]
        if fact.sign == "=" and any(zero):
            other = fact.sides[zero[0]]
            repeats = any(each.fact.left == other for each in self.history.gradients)
            if (
                repeats
                or has_derivative(position.first.syntax)
                and (position.link or self.zeroing or mention.cue not in ("follows", "states"))
            ):
                return "a derivative is set to zero"
        if hypothesis and (
            not position.link
            or fact.sign != "="
            or not self._symbols(fact.left) >= self._symbols(fact.right)
            or not self._symbols(fact.right)
        ):
            return "a hypothesis"
        if not position.link and mention.cue == "imposes" and not has_derivative(fact.left):
            return "an imposed equation"
        if not position.link and mention.cue == "either" and not has_derivative(fact.left):
            if "so that" not in mention.before or not self._definitions(fact):
                return "the text takes it as given"
        if self.zeroing and confidence is Confidence.UNSURE and not position.link:
            return "a derivative is set to zero"
        return ""


def _symbols_in(node: Syntax) -> Iterator[Syntax]:
    if node.symbol:
        yield node
    else:
        for child in node.args:
            yield from _symbols_in(child)
