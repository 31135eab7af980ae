"""Turns one link into a claim, and into the facts that later claims may rest on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from derive.meaning.claims import Claim, Posed, Settled, Stance, Tone, Wording
from derive.meaning.discourse import braces, constants, customs, targets
from derive.meaning.discourse.events import Say
from derive.meaning.discourse.lifetimes import Lifetimes
from derive.meaning.discourse.slicing import scope_of
from derive.meaning.discourse.solving import Solving
from derive.meaning.errors import Gap
from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import (
    About,
    Declaration,
    Definition,
    Fact,
    Remark,
    Standing,
)
from derive.meaning.scope.notation import Company, company_of, listed_symbols, notation_of, resolve
from derive.meaning.scope.trees import made
from derive.meaning.scope.usage import role_key
from derive.meaning.shapes.statements import SIGNS
from derive.read.formula import vocabulary as words
from derive.read.formula.clauses import Side
from derive.read.formula.parser import Habits
from derive.read.formula.syntax import ZERO, Syntax, kronecker_delta

_PARTIALS = (r"\partial", r"\nabla")
_POINTS = ("a", "b", "c", r"\xi")
_ORDERS = (r"\succ", r"\succeq", r"\prec", r"\preceq")


@dataclass
class _Chain:
    number: int = 0
    group: int = 0
    first: Syntax = ZERO
    last: Syntax = ZERO
    last_side: Side | None = None
    facts: list[int] = field(default_factory=list)
    leading: list[Fact] = field(default_factory=list)  # what it is presented as following from
    is_equal: bool = True  # every sign so far is `=`
    defines: bool = False
    is_passing: bool = False


class Poser:
    def __init__(self, lifetimes: Lifetimes, habits: Habits) -> None:
        self.lifetimes, self.ledger, self.habits = lifetimes, lifetimes.ledger, habits
        self.solving = Solving(lifetimes)
        self._chain = _Chain()
        self._chains: dict[int, _Chain] = {}  # the last few
        self._gradients: list[_Chain] = []  # that the latest display worked out
        self._labelled: dict[str, list[Fact]] = {}

    def say(self, said: Say) -> Iterator[Posed | Settled]:
        site = said.site
        company = company_of(said.sides)
        sides = [self._side(each, company) for each in said.sides]
        left, right = sides[said.at : said.at + 2]
        previous, chain = self._chain, self._chain_of(said, sides[0])
        sign = "=" if site.sign in words.DEFINING_SIGNS or Tone.ROUNDED in said.tones else site.sign
        if site.sign == "=:":
            left, right = right, left
        if site.sign == r"\gets" or _is_an_update(said, left, right):
            yield Settled(site, "assumed", "an update rule")
            self._update(left)
            return
        if sign == r"\propto":
            yield self._proportion(said, Fact("=", left, right, line=site.line), sides, company)
            return
        if sign not in SIGNS:
            yield Settled(site, "unchecked", f"`{sign}` is not understood", Gap.UNSUPPORTED)
            return
        ranges = tuple(r for r in said.ranges if any(map(r.args[0].is_free_in, (left, right))))
        goal = Fact(sign, left, right, ranges, line=site.line)
        if left.kind == "list":
            yield self._listed(said, goal)
            return
        is_again = bool(left.items[1:]) and left == previous.first and previous is not chain
        if is_again and not trees.stems_of((right, previous.last)):
            yield Settled(site, "assumed", "another solution")
            return
        yield from braces.posed(said, self.lifetimes, self.habits, self._is_known)
        if said.stance is Stance.SUPPOSED and (guarded := self._guarded(said, goal)) != goal:
            yield Settled(
                site,
                "assumed",
                "a hypothesis"
                if guarded
                else "it is stated for only some cases, so it is not used",
            )
            if guarded:
                self.lifetimes.add(guarded, passing=said.passing)
            else:
                self._remark(goal.stems, About.UNKNOWN, site.latex)
            return
        if sign == "=" and right.kind == "call" and right.args[0] == left:  # `y = y(x)`
            remark = Remark(letters.stem(left.head), About.DEPENDS, on=trees.stems(right.args[1]))
            self.ledger.remarks[remark.stem][remark] = self.lifetimes.sentence
        if sign == "=":
            goal = _as_optimality(
                said, replace(goal, definition=self._definition(said, goal, chain))
            )
        yield self._posed(said, goal, sides, company, previous, chain)
        chain.last, chain.last_side = right, site.right
        chain.is_equal &= sign == "="
        is_a_gradient = sides[0].bare.kind == "derivative" and not sides[0].bare.args[2:]
        if chain.is_equal and is_a_gradient and not trees.is_zero(right):
            kept = [each for each in self._gradients[-3:] if each.group == chain.group]
            self._gradients = [*(each for each in kept if each is not chain), chain]

    def _proportion(
        self, said: Say, goal: Fact, sides: Sequence[Syntax], company: Company
    ) -> Posed | Settled:
        """It may be checked, but nothing rests on it."""
        site, chain = said.site, self._chain
        chain.is_equal = False
        self.solving.show(goal.right, site.line)
        if sides[0].symbol:
            self._remark(trees.stems(sides[0]), About.UNKNOWN, site.latex)
        is_a_name = goal.left.symbol or (goal.left.kind == "power" and goal.left.size == 3)
        if said.stance is Stance.SUPPOSED or is_a_name:
            return Settled(site, "unchecked", r"`\propto` gives no value", Gap.APPROXIMATE)
        goal = constants.up_to_a_constant(goal, "*", sides[0], said.variables, self.ledger.names)
        wording = Wording(site.left.placeless, site.right.placeless, self.habits, company)
        scope = scope_of(self.ledger, goal.sides)
        claim = Claim(goal, scope, said.stance, said.tones, said.hints, wording)
        return Posed(site, claim, chain.number)

    def _side(self, side: Syntax, company: Company) -> Syntax:
        is_o = side.kind == "name" and letters.unbold(side.text) == "O"
        if (
            is_o
            and not self.ledger.names.knows(side.text)
            and not self.ledger.usage.shows("value", side.text)
        ):
            return replace(side, kind="number", text="0")
        return resolve(side, self.ledger.names, company)

    def _chain_of(self, said: Say, first: Syntax) -> _Chain:
        if said.chain not in self._chains:
            previous = self._chain
            chain = self._chains[said.chain] = _Chain(said.chain, said.group, first)
            if said.arrow or (said.new_row and previous.group == said.group):
                chain.leading = self._alive(previous.facts)[-2:]
            for number in list(self._chains)[:-8]:
                del self._chains[number]
        self._chain = self._chains[said.chain]
        return self._chain

    def _alive(self, numbers: Sequence[int]) -> list[Fact]:
        return [self.ledger.facts[each] for each in numbers if each in self.ledger.facts]

    def _definition(self, said: Say, goal: Fact, chain: _Chain) -> Definition | None:
        names = self.ledger.names
        found = targets.definition_by(goal.left, goal.right, names)
        if said.at and said.site.sign == "=":
            is_new_name = goal.right.symbol and not self._is_known(goal.right)
            if is_new_name and said.stance is Stance.CONTINUED:
                return targets.definition_by(goal.right, goal.left, names)
            is_function = found and found.parameters is not None and found.key.endswith("()")
            opens = is_function and said.at == 1 and chain.defines
            return found if opens and found and found.key not in names.defined else None
        if found and found.parameters:
            is_a_point = Tone.FOR_SOME in said.tones and found.parameters[0].text in _POINTS
            if is_a_point or "at_a_point" in said.flags:
                return None
            domain = (each[1:] for each in said.intervals if each[:1] == found.parameters)
            return replace(found, domain=next(domain, ()))
        noise = targets.noise_in(goal.right, names) if found and goal.left.symbol else None
        if noise and said.site.sign == "=":
            is_random = any(
                r.about is About.RANDOM
                for s in trees.stems(noise)
                for r in self.ledger.remarks.get(s, ())
            )
            is_named = "noise" in said.flags and targets.looks_like_noise(noise)
            if is_random or is_named or targets.is_a_regression(goal.left, goal.right):
                # The noise, and not the observation, is what changes with the parameters.
                self._remark(trees.stems(noise), About.DEPENDS, "")
                return None
        return found

    def _is_known(self, name: Syntax) -> bool:
        names = self.ledger.names
        if any(map(names.knows, trees.keys(name))) or names.counts(name.symbol or ""):
            return True
        return letters.is_builtin(name.head) or bool(self._speaking_of(name, but=self._chain.facts))

    def _speaking_of(self, name: Syntax, but: Sequence[int] = ()) -> list[Fact]:
        """The equations at hand that a value for this name could be a consequence of."""
        spellings = {name.symbol, letters.undecorated(name.symbol or "")}
        if self.ledger.names.is_family(name):
            spellings.add(trees.family_key(name))
        stems = {letters.undecorated(each) for each in trees.stems(name)} | trees.stems(name)
        return [
            fact
            for fact in self.ledger.mentioning(stems, 12)
            if fact.sign in ("=", "minimises") and fact.standing is not Standing.DISTANT
            if fact.number not in but
            if any(not spellings.isdisjoint(trees.keys(side)) for side in fact.sides)
        ]

    def _posed(
        self,
        said: Say,
        goal: Fact,
        sides: Sequence[Syntax],
        company: Company,
        previous: _Chain,
        chain: _Chain,
    ) -> Posed:
        ledger, site, stance, definition = self.ledger, said.site, said.stance, goal.definition
        stated, before = goal, sides[said.at - 1] if said.at and said.signs[-2] == "=" else None
        if (
            stance is Stance.SUPPOSED
            and said.at
            and chain.defines
            and site.sign not in words.DEFINING_SIGNS
        ):
            stance = Stance.CONTINUED
        if self._repeats_a_left_side(said, goal, previous) and previous.last_side:
            goal = replace(goal, left=previous.last, definition=None)
            site, before = replace(site, left=previous.last_side), previous.first
            are_compound = all(side.args and not side.symbol for side in goal.sides)
            stance = Stance.CONTINUED if are_compound else Stance.NEUTRAL
            chain.facts, chain.leading = previous.facts, previous.leading
            chain.number = previous.number
        if (
            any(map(trees.is_zero, goal.sides))
            and goal.sign == "="
            and stance is not Stance.DEMANDED
        ):
            is_set = said.at or stance is not Stance.ASSERTED or "zeroes" in said.flags
            if is_set and trees.has_derivative(sides[0]):
                stance = min(stance, Stance.IMPOSED)
        rivals = ledger.defined.get(definition.key, []) if definition and not said.at else []
        is_new = goal.definition is not None and self._is_new(said, goal, rivals)
        if goal.sign == "minimises" and goal.left.symbol and stance is not Stance.DEMANDED:
            is_new = not self._is_known(goal.left)
        if definition and stance is Stance.SUPPOSED and is_new and not said.passing:
            self._replace_value(stated, definition)
            rivals = []
        rivals = [each for each in rivals if each not in chain.facts]
        if goal.sign == "=" and not is_new:
            goal = constants.by_its_derivatives(goal, sides[0], ledger.names)
            goal = constants.by_its_transform(goal)
        if goal.sign == "=" and not is_new and any(map(constants.has_a_constant, goal.sides)):
            goal = constants.up_to_a_constant(goal, "+", sides[0], said.variables, ledger.names)
        own = [] if trees.is_zero(goal.left) else chain.facts
        also = [replace(each, leads=True) for each in (*chain.leading, *self._cited(said))]
        scope = scope_of(ledger, [*goal.sides, *goal.ranges], also=also, but=own)
        scope = replace(scope, facts=(*scope.facts, *customs.assumed_of(goal, scope)))
        if "differentiates" in said.flags and not said.at:
            scope = replace(scope, facts=(*scope.facts, *customs.differentiated(goal, scope)))
        if not any(token.text in _PARTIALS for token in (*site.left.tokens, *site.right.tokens)):
            scope = replace(scope, remarks=(*scope.remarks, *customs.implicit(goal, scope)))
        after = sides[said.at + 2] if len(sides) > said.at + 2 else None
        wording = Wording(
            site.left.placeless,
            site.right.placeless,
            self.habits,
            company,
            self._meant(site.left, site.right, company),
        )
        if goal.right is sides[said.at]:
            wording = Wording(wording.right, wording.left, self.habits, company, is_swapped=True)
        if said.arrow:  # an implication does not rest on its own conclusion, stated earlier
            others = (
                f for f in scope.facts if f.leads or (f.sign, f.sides) != (goal.sign, goal.sides)
            )
            scope = replace(scope, facts=tuple(others))
        claim = Claim(goal, scope, stance, said.tones, said.hints, wording, before, after, is_new)
        head = sides[0].bare
        arguments = head.args[1].items if head.kind == "call" else ()
        claim = replace(
            claim,
            differentiates=head.kind == "derivative",
            variables=frozenset(each.symbol for each in arguments if each.symbol),
        )
        is_a_result = stance > Stance.SUPPOSED and goal.sign == "=" and goal.sides == stated.sides
        if is_a_result and (not said.at or goal.left.kind == "optimum") and not wording.is_swapped:
            is_inferred = stance is Stance.ASSERTED and "follows" in said.flags
            claim = replace(claim, to_solve=self.solving.problems(goal, is_inferred=is_inferred))
        if said.arrow in (r"\iff", r"\Leftarrow") and chain.leading:
            claim = self._with_converse(claim, said.arrow, chain.leading[-1], previous)
        if stance > Stance.IMPOSED and not is_new:
            self.lifetimes.note_claim()
        chain.defines |= definition is not None and not said.at
        yields = self._record(said, stated, stance, is_new, chain)
        return Posed(site, claim, chain.number, yields, tuple(rivals))

    def _meant(
        self, left: Side, right: Side, company: Company
    ) -> tuple[Syntax | None, Syntax | None]:
        one, other = (self._side(s.meant, company) if s.meant else None for s in (left, right))
        return one, other

    def _repeats_a_left_side(self, said: Say, goal: Fact, previous: _Chain) -> bool:
        """Rows that repeat their left side make one chain."""
        is_next_row = said.new_row and previous.group == said.group and previous.is_equal
        is_same = previous.first == goal.left and not trees.is_zero(goal.left)
        is_plain = goal.sign == "=" and not said.at and not said.guards
        return (
            is_next_row
            and is_same
            and is_plain
            and not trees.is_zero(goal.right)
            and not trees.is_zero(previous.last)
        )

    def _is_new(self, said: Say, goal: Fact, rivals: Sequence[int]) -> bool:
        """Whether nothing that the text has said could bear out the value that it gives."""
        if said.at or said.site.sign in words.DEFINING_SIGNS:
            return True
        name = goal.left.args[0] if not goal.left.symbol else goal.left
        if said.stance is Stance.SUPPOSED:
            # "Suppose x = a and x = b" states two things, and "where x = a" may only recall.
            origins = (self.ledger.origins[each] for each in rivals)
            return all(each.sentence != self.lifetimes.sentence for each in origins)
        if said.stance is Stance.DEMANDED:
            return goal.left.kind != "call" and not self._is_known(name)
        if rivals or said.arrow or self._is_an_entry_of_a_value(name):
            return False
        is_a_size = name.symbol in self.ledger.sizes and self.ledger.hypotheses_on(goal.stems)
        return goal.left.kind == "call" or not (self._speaking_of(name) or is_a_size)

    def _is_an_entry_of_a_value(self, name: Syntax) -> bool:
        """`r_i`, after `r = A x - b`."""
        if name.kind != "sub" or not all(self.ledger.usage.is_index(i.text) for i in name.args[1:]):
            return False
        values = (fact for key in trees.wholes(name) for fact in self.ledger.values_of(key))
        return any(
            fact.standing < Standing.DISTANT
            and trees.stems(name).isdisjoint(trees.stems(fact.right))
            for fact in values
        )

    def _replace_value(self, goal: Fact, definition: Definition) -> None:
        old = self.ledger.values_of(definition.key)
        if old and not any(each.right == goal.right for each in old):
            if goal.left.symbol:
                self.lifetimes.forget(goal.left, keep_hypotheses=True)
            for number in list(self.ledger.defined.get(definition.key, ())):
                self.ledger.remove(number)

    def _with_converse(self, claim: Claim, arrow: str, premise: Fact, previous: _Chain) -> Claim:
        conclusion = replace(claim.goal, standing=Standing.EARLIER, leads=True)
        goal = replace(premise, standing=Standing.STATED, definition=None, number=0)
        scope = scope_of(self.ledger, goal.sides, also=[conclusion], but=previous.facts)
        converse = Claim(goal, scope, claim.stance, claim.tones, claim.hints)
        return converse if arrow == r"\Leftarrow" else replace(claim, converse=converse)

    def _cited(self, said: Say) -> list[Fact]:
        found = [each for label in said.cites for each in self._labelled.get(label, ())][-4:]
        return [
            replace(self.ledger.facts.get(f.number, f), standing=Standing.EARLIER)
            if f.number not in self.ledger.facts
            or self.ledger.facts[f.number].standing is Standing.DISTANT
            else self.ledger.facts[f.number]
            for f in found
        ]

    # What later claims may rest on

    def _record(
        self, said: Say, goal: Fact, stance: Stance, is_new: bool, chain: _Chain
    ) -> tuple[int, ...]:
        is_supposed = stance is Stance.SUPPOSED and not self._is_to_be_solved(said, goal)
        standing = Standing.STATED if is_supposed else Standing.EARLIER
        is_disowned = "negates" in said.flags and Tone.DENIED in said.tones
        if is_disowned and (is_supposed or Tone.DISPLAYED not in said.tones):
            return ()  # "we do not assume that ...", "with equality when ..."
        if Tone.DENIED in said.tones and not said.at:
            standing = Standing.DOUBTED
        elif is_supposed and "negates" in said.flags and not goal.definition:
            standing = Standing.LAPSED
        facts = [goal] if not said.at or is_new or stance < Stance.NEUTRAL else []
        if said.at and stance >= Stance.NEUTRAL and (whole := self._whole_chain(said, goal, chain)):
            for number in chain.facts[1:]:
                self.ledger.remove(number)
            facts.append(whole)
        if is_supposed:
            self._note_supposition(said, goal)
            self.lifetimes.end_opposites(goal)
        is_passing = said.passing and stance is Stance.SUPPOSED
        # "Recall that P implies Q" asserts neither.
        chain.is_passing |= "recalls" in said.flags and not trees.has_derivative(chain.first)
        is_named = Tone.DISPLAYED not in said.tones and goal.is_special_value and not is_supposed
        is_named &= not trees.has_derivative(goal.left)
        derived = stance >= Stance.NEUTRAL and (not is_new or stance is Stance.ASSERTED)
        numbers = [
            self.lifetimes.add(
                replace(f, standing=standing),
                passing=is_passing or chain.is_passing,
                named=is_named,
                derived=derived,
            )
            for f in facts
        ]
        chain.facts = [*chain.facts, *numbers]
        for label in said.labels if not (self.lifetimes.in_statement and derived) else ():
            kept = [f for f in self._labelled.get(label, []) if f.number in self.ledger.facts]
            self._labelled[label] = [*kept, *self._alive(numbers)][-4:]
        if goal.sign == "=" and trees.is_zero(goal.right):
            self._zero_gradients(each for each in self._gradients if each.first == goal.left)
        return tuple(numbers)

    def _whole_chain(self, said: Say, goal: Fact, chain: _Chain) -> Fact | None:
        signs = {"=" if each in words.DEFINING_SIGNS else each for each in said.signs} - {"="}
        if len(signs) > 1 or not signs <= SIGNS.keys() - {r"\neq"} or chain.first == goal.right:
            return None
        definition = (
            None if signs else targets.definition_by(chain.first, goal.right, self.ledger.names)
        )
        return replace(
            goal,
            sign=min(signs, default="="),
            left=chain.first,
            definition=definition if chain.defines else None,
        )

    def _is_to_be_solved(self, said: Say, goal: Fact) -> bool:
        if goal.sign != "=" or goal.definition or self.lifetimes.speech.supplied:
            return False
        is_local = self.lifetimes.in_statement or said.passing
        is_named = "equation" in said.flags and "supposes" not in said.flags and not is_local
        return is_named or trees.has_derivative(goal.left)

    def _note_supposition(self, said: Say, goal: Fact) -> None:
        names = self.ledger.names
        is_universal = Tone.FOR_ALL in said.tones and "supposes" in said.flags
        is_indexed = any(each.kind == "sub" for side in goal.sides for each in side.symbols())
        is_a_range = all(each.symbol or each.kind == "number" for each in goal.sides)
        if is_universal and not (goal.definition or is_indexed or is_a_range):
            self._remark(goal.stems, About.UNKNOWN, f"{said.site.latex}, for every value")
        left = goal.left
        is_a_pattern = left.kind in ("inner", "norm") and all(each.symbol for each in left.args)
        if is_a_pattern and trees.stems(left) < trees.stems(goal.right) and notation_of(left):
            self.ledger.conventions[notation_of(left)] = True
        # `\lambda > 0` makes that a scalar, and `S \succ 0` a square matrix.
        for subject, other in (goal.sides, goal.sides[::-1]):
            if not subject.symbol or not (other.kind == "number" or trees.is_zero(other)):
                continue
            if any(map(names.knows, trees.keys(subject) | trees.wholes(subject))):
                continue
            is_plain = not (letters.is_capital(subject.head) or letters.is_bold(subject.head))
            is_plain &= not names.is_family(subject) and not names.counts(subject.head)
            is_plain &= not self.ledger.usage.shows("array", role_key(subject))
            if letters.is_capital(subject.head) and goal.sign in _ORDERS:
                self.lifetimes.declare(subject, Declaration("square"), anew=False)
            elif is_plain and goal.sign in ("<", ">", r"\le", r"\ge"):
                self.lifetimes.declare(subject, Declaration("scalar"), anew=False)

    def set_to_zero(self, *, optimises: bool) -> None:
        """A gradient set to zero is the one just worked out, else that of the last function."""
        if self._gradients:
            self._zero_gradients(self._gradients)
            return
        recent = self.ledger.since(max(self.ledger.count - 12, 0)) if optimises else []
        for fact in reversed(recent):
            if fact.definition and fact.definition.parameters:
                for variable in fact.definition.parameters:
                    gradient = made("derivative", fact.left, variable, text=r"\nabla")
                    zero = Fact("=", gradient, ZERO, standing=Standing.EARLIER, line=fact.line)
                    self.lifetimes.add(zero)
                return

    def _zero_gradients(self, chains: Iterator[_Chain] | Sequence[_Chain]) -> None:
        for chain in chains:
            for fact in self._alive(chain.facts)[-1:]:
                zero = Fact("=", chain.last, ZERO, fact.ranges, Standing.EARLIER, line=fact.line)
                self.lifetimes.add(replace(zero, source=fact.number, is_unwritten=True))

    def _remark(self, stems: frozenset[str], about: About, words_: str) -> None:
        for stem in stems:
            if not self.ledger.names.counts(stem):
                self.ledger.remarks[stem][Remark(stem, about, words_[:60])] = (
                    self.lifetimes.sentence
                )

    def _update(self, name: Syntax) -> None:
        """After `x \\gets x - g`, x keeps its shape and nothing else."""
        for symbol in name.symbols():
            self.lifetimes.forget(symbol)
        self._remark(trees.stems(name), About.MENTIONED, "")

    def _listed(self, said: Say, goal: Fact) -> Settled:
        """`a, b > 0`, or `\\min f(x), g(x) = 1`."""
        subjects = goal.left.args
        if not all(each.symbol or each.kind == "dots" for each in subjects):
            self.lifetimes.add(replace(goal, left=subjects[-1], standing=Standing.EARLIER))
            return Settled(said.site, "assumed", "an imposed equation")
        if said.stance >= Stance.ASSERTED or goal.right.kind == "list":
            self._remark(trees.stems(goal.left), About.UNKNOWN, said.site.latex)
            return Settled(
                said.site, "unchecked", "a list stands where one value is needed", Gap.UNSUPPORTED
            )
        for subject in listed_symbols(subjects):
            own = replace(goal, left=subject)
            self._note_supposition(said, own)
            self.lifetimes.add(own, passing=said.passing)
        return Settled(said.site, "assumed", "a hypothesis")

    def _guarded(self, said: Say, goal: Fact) -> Fact | None:
        """The hypothesis as far as it is stated, or None if we cannot tell for which indices."""
        subscripts = (i for side in goal.sides for n in side.symbols() for i in n.args[1:])
        indices = {
            i
            for i in subscripts
            if self.ledger.usage.is_index(i.text) and any(map(i.is_free_in, goal.sides))
        }
        if not indices:
            return goal
        for guard in said.guards:
            if guard is None or Tone.FOR_SOME in said.tones:
                return None
            if guard.left in indices and (guard.sign, guard.right) != (r"\ge", ZERO):
                if not (guard.sign == r"\neq" and goal.sign == "=" and guard.right in indices):
                    return None
                factor = trees.minus(trees.ONE, kronecker_delta(*guard.sides))
                goal = replace(
                    goal,
                    left=made("binary", factor, trees.minus(*goal.sides), text=r"\cdot"),
                    right=ZERO,
                )
        return None if Tone.FOR_SOME in said.tones else goal


def _is_an_update(said: Say, left: Syntax, right: Syntax) -> bool:
    """`w = w - \\eta g`, which nobody means as an equation unless they derive it."""
    if said.at or not left.symbol or not trees.holds(right, left):
        return False
    steps_on = right.kind == "add" and right.args[0] == left and said.stance < Stance.ASSERTED
    return said.site.sign == ":=" or (steps_on and said.site.sign == "=")


def _as_optimality(said: Say, goal: Fact) -> Fact:
    """`x = \\arg\\min f` says that x minimises f, if no constraint comes with it."""
    point, problem = sorted(goal.sides, key=lambda side: side.kind == "optimum")
    is_solution = problem.kind == "optimum" != point.kind and problem.text.startswith("arg")
    is_free = len(problem.args) == 2 and problem.args[1].symbol and "constrained" not in said.flags
    if is_solution and is_free and point.bare.kind != "list":
        return replace(goal, sign="minimises", left=point, right=problem, definition=None)
    return goal
