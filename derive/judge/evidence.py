"""Gathers what there is to know about a claim. Each piece is worked out when the policy asks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from derive.expr.sizes import ONE
from derive.expr.statements import Problem, Relation, Sign, Statement
from derive.judge import costs, decimals, doubts, looks, misshapes, reaches, tacit
from derive.judge.candidates import Candidates
from derive.judge.changes import Part, is_same, parts
from derive.judge.clues import Clue, Clues
from derive.judge.costs import Slip
from derive.judge.decide import Finding, counterexample, has_atoms
from derive.judge.indices import captured_index, idle_sum, unbound_index
from derive.judge.inquiry import Held, Inquiry, Look, can_be_met, holds_at_a_glance
from derive.judge.repairs import Repair, Repairer
from derive.judge.solutions import Solutions
from derive.judge.supports import Support
from derive.meaning.claims import Claim, Stance, Tone
from derive.meaning.errors import Clash, Doubt, Gap
from derive.meaning.scope import complexes, letters, trees
from derive.meaning.scope.facts import INDEPENDENT, About, Fact, Standing
from derive.meaning.shapes.readings import Reading
from derive.meaning.shapes.survey import is_of_a_name
from derive.read.formula.syntax import Syntax
from derive.trial.outcome import Counterexample, Effort
from derive.trial.search import try_out

ANY_COST = 9
_OPPOSITES = {r"\le": r"\ge", r"\ge": r"\le"}
_OF_WORDS = (Gap.UNDETERMINED, Gap.SPECIAL_CASE, Gap.MAY_FOLLOW, Gap.MAY_BE_IMPOSED)


class Evidence:
    def __init__(self, claim: Claim) -> None:
        self.claim, self.goal, self.scope = claim, claim.goal, claim.scope
        self.inquiry = Inquiry(claim)
        self.supports = self.inquiry.supports
        self.is_given = looks.is_given(claim)
        self.other_reading = ""  # a guess that, made otherwise, makes it hold
        self._edits = Candidates(self.inquiry)
        self.solutions = Solutions(self._edits)
        self._repairs: dict[int, Repair | None] = {}

    # For it

    @cached_property
    def repeated(self) -> Fact | None:
        """An earlier formula that it only says again."""
        goal, swaps = self.goal, self.goal.sign in ("=", r"\neq")
        same = (
            fact
            for fact in self.scope.facts
            if fact.sign == goal.sign and fact.stems == goal.stems and fact.number >= 0
            if not fact.is_unwritten
            if any(
                is_same(goal.left, a) and is_same(goal.right, b)
                for a, b in (fact.sides, fact.sides[::-1])[: 1 + swaps]
            )
        )
        return min(same, key=lambda each: each.standing, default=None)

    @cached_property
    def held(self) -> Held | None:
        claim, left = self.claim, self.goal.left
        if self.not_real or (
            claim.is_new
            and (left.kind != "call" or claim.stance is Stance.SUPPOSED or claim.before)
        ):
            return None
        if claim.stance is Stance.SUPPOSED and not looks.may_be_wrong(claim):
            return None
        held = self.inquiry.cheapest_that_holds(briefly=self.is_given)
        if held and doubts.imaginary_unit(claim):
            # A polynomial identity holds of complex numbers too.
            is_ordered = self.goal.sign != "=" or any(
                {"bars", "norm"} & trees.kinds(s) for s in self.goal.sides
            )
            held = None if is_ordered else held
        return held or self._with_imaginary_unit() or self._with_another_reach()

    def _with_another_reach(self) -> Held | None:
        """The author means the reading under which the sides agree."""
        for goal in reaches.settled(self.goal) if not self.is_given else ():
            if held := self._held_as(goal):
                return held
        for goal, words in reaches.by_custom(self.claim):
            if held := self._held_as(goal):
                held.reading.work.granted[rf"\text{{{words}}}"] = None
                return replace(held, is_reread=True)
        return None

    def _held_as(self, goal: Fact) -> Held | None:
        if not self._may_hold_as(goal):
            return None
        return Inquiry(replace(self.claim, goal=goal)).cheapest_that_holds(briefly=False)

    def _may_hold_as(self, goal: Fact) -> bool:
        old, new = (
            sum(len(trees.of_kinds(s, "matrix")) for s in e.sides) for e in (self.goal, goal)
        )
        if new > old:  # the shadow has no arrays
            reading = self.inquiry.look(goal, self.supports.full.facts).reading
            return reading is not None and holds_at_a_glance(reading)
        return any(self._edits.agrees(goal, e) for e in (self.supports.of(()), self.supports.full))

    @cached_property
    def _unit(self) -> str | None:
        """A letter that may be the imaginary unit, though the text does not say so."""
        units = complexes.idle_letters(self.goal.sides, self.scope)
        is_complex = complexes.has_complex(self.goal.sides, self.scope)
        return None if len(units) != 1 or self.is_given or is_complex else min(units)

    @cached_property
    def as_complex(self) -> Evidence | None:
        if self._unit is None:
            return None
        taken = {complexes.unit_convention(self._unit), complexes.REAL_PARTS}
        scope = replace(self.scope, conventions=self.scope.conventions | taken)
        return Evidence(replace(self.claim, scope=scope))

    @cached_property
    def of_any_function(self) -> Evidence | None:
        """A rule for a derivative is meant of any function of which the text says nothing."""
        goal, scope, look = self.goal, self.scope, self.whole
        is_a_rule = goal.left.kind == "derivative" and not is_of_a_name(goal.left)
        if not (is_a_rule and look.reading and look.reading.work.unknown and look.fails):
            return None
        calls = (e.args[0].bare if e.kind == "derivative" else e for e in look.reading.work.unknown)
        names = {(e.args[0] if e.kind == "call" else e).symbol or "" for e in calls}
        names = {each.rstrip("'") for each in names}
        told = (f for f in scope.facts if f.sign == "=" and f.standing < Standing.DISTANT)
        is_told = any(not names.isdisjoint(trees.spellings(e)) for f in told for e in f.sides)
        declared = dict(scope.declarations)
        if is_told or not all(e in declared and not declared[e].arbitrary for e in names):
            return None
        declared |= {each: replace(declared[each], arbitrary=True) for each in names}
        return Evidence(
            replace(self.claim, scope=replace(scope, declarations=(*declared.items(),)))
        )

    def _with_imaginary_unit(self) -> Held | None:
        """No step holds by chance for an `i` whose square is -1."""
        if self.as_complex is None:
            return None
        inquiry = self.as_complex.inquiry
        held = inquiry.hold(self.goal, inquiry.supports.of(()), briefly=False)
        if held:
            grant = rf"{self._unit}^2 = -1 \text{{, and the other symbols are real}}"
            held.reading.work.granted[grant] = None
        return held

    @cached_property
    def not_real(self) -> Doubt | None:
        return next(doubts.not_real(self.claim), None)

    def narrower_domain(self, held: Held, *, of_signs_only: bool) -> Statement | None:
        """A condition for what it writes to exist, which its hypotheses do not ensure."""
        problem = held.reading.problem
        for condition in held.finding.requires:
            is_generic = isinstance(condition, Relation) and condition.sign in (Sign.EQ, Sign.NE)
            if not (of_signs_only and is_generic):
                outcome = try_out(Problem(condition, problem.hypotheses), Effort.THOROUGH)
                if isinstance(outcome, Counterexample):
                    return condition
        return None

    @cached_property
    def tacit(self) -> str | None:
        """One assumption under which it holds."""
        claim, goal = self.claim, self.goal
        hints = claim.hints | self.scope.conventions
        is_open = claim.hints or any(self.scope.said(goal.stems, About.UNKNOWN, About.SCALED))
        is_open = is_open or not {"Q", "U", "V"}.isdisjoint(map(letters.letter, goal.stems))
        is_open = is_open or self._is_loose
        has_sums = any("series" in trees.kinds(side) for side in goal.sides)
        # Symmetry, a rank and a sign are all true of the shadow's numbers already.
        agrees = self.inquiry.shadow(self.supports.full).agrees()
        if self.not_real or (
            agrees is False and not is_open and not (has_sums and not self.doubts)
        ):
            return None
        look = self.whole
        if look.reading is None or (not agrees and doubts.has_lone_symbols(look.reading)):
            return None
        if not (look.fails or (not self.doubts and self.counterexample)):
            return None
        of_symbols = Tone.FOR_ALL not in claim.tones
        found = tacit.find_tacit(look.reading, hints, of_symbols=of_symbols)
        return found.latex if found else self._by_other_shapes(look)

    @cached_property
    def _holds_if_independent(self) -> bool:
        """Texts often leave that to a figure, or to words far back."""
        full, shadow = self.supports.full, self.inquiry.shadow
        nodes = [
            n
            for side in self.goal.sides
            for n in trees.of_kinds(side, "mean", "covariance", "call")
        ]
        is_of_chance = any(n.kind != "call" or letters.is_statistic(n.args[0].head) for n in nodes)
        is_told = any(each.sign in ("independent", "uncorrelated", "draws") for each in full.given)
        is_a_law = Tone.FOR_ALL in self.claim.tones and looks.is_declared(self.claim)
        # Whoever takes two to be independent does not go on to write their covariance.
        pairs = (e.args[0] for e in trees.of_kinds(self.goal.right, "covariance"))
        is_a_law |= any(each.kind == "list" and len(set(each.args)) > 1 for each in pairs)
        if not is_of_chance or is_told or is_a_law:
            return False
        support = Support((*full.chosen, INDEPENDENT), full.given)
        return shadow(full).agrees() is False and bool(shadow(support).agrees())

    @cached_property
    def _other_custom(self) -> str:
        """One under which it would hold."""
        is_false = self.inquiry.shadow(self.supports.full).agrees() is False
        others = reaches.perhaps(self.claim) if is_false else ()
        return next((words for goal, words in others if self._may_hold_as(goal)), "")

    @property
    def _is_loose(self) -> bool:
        return any(
            n.kind == "loose" and n.args[1:] for side in self.goal.sides for n in side.walk()
        )

    def _by_other_shapes(self, look: Look) -> str | None:
        assert look.reading is not None
        if self.inquiry.shadow(self.supports.full).agrees() is False and not self._is_loose:
            return None
        before = {
            each.name: ONE in each.shape and tuple(s is ONE for s in each.shape)
            for each in look.reading.symbols
        }
        for about, other in look.reader.others(look.reading):
            if holds_at_a_glance(other):
                changed = [
                    s
                    for s in other.symbols
                    if before.get(s.name, 0)
                    not in (0, ONE in s.shape and tuple(n is ONE for n in s.shape))
                    or (before.get(s.name) is False and ONE in s.shape)
                ]
                if changed and about.startswith(("kind", "scalars")):
                    return ", ".join(map(tacit.declared, changed))
                self.other_reading = about.partition(" of the tuple")[0].partition(r" of \square")[
                    0
                ]
        return None

    # Against it

    @cached_property
    def whole(self) -> Look:
        return self.inquiry.look(self.goal, self.supports.full.facts)

    @cached_property
    def misshapen(self) -> Clash | None:
        return None if self.not_real else misshapes.certain_clash(self.inquiry)

    @cached_property
    def unbound_index(self) -> str | None:
        if not any("series" in trees.kinds(side) for side in self.goal.sides):
            return None
        if "einstein" not in self.scope.conventions and (name := captured_index(self.claim)):
            return name
        if not looks.may_be_wrong(self.claim):
            return idle_sum(self.claim)
        return unbound_index(self.claim, is_false=False) or (
            unbound_index(self.claim, is_false=True)
            if self.is_closed and self.counterexample
            else None
        )

    @cached_property
    def refutable(self) -> tuple[Part, Look]:
        """The step, or the same without any atoms that its sides share."""
        for part in (each for each in parts(self.goal) if each.is_equivalent):
            look = self.inquiry.look(part.goal, self.supports.full.facts)
            if look.reading and not look.reading.work.unknown:
                return part, look
        return parts(self.goal)[0], self.whole

    @cached_property
    def strongest(self) -> Look:
        """With every earlier equation that it may be meant to follow from."""
        part, look = self.refutable
        near = [f for f in self.supports.extras if f.standing is not Standing.WRONG and not f.leads]
        near = [
            f
            for f in near
            if f.standing is not Standing.DISTANT or self.claim.stance is Stance.CONTINUED
        ]
        if not near:
            return look
        support = self.supports.of([*self.supports.full.chosen, *near], self.supports.near_values)
        return self.inquiry.look(part.goal, support.facts)

    @cached_property
    def counterexample(self) -> tuple[Reading, Counterexample] | None:
        for look in dict.fromkeys([self.strongest, self.refutable[1]]):
            if look.reading and (found := counterexample(look.reading.problem)):
                return look.reading, found
        return None

    @property
    def plainest_counterexample(self) -> tuple[Reading, Counterexample] | None:
        """A false law is shown without the symbols that only earlier equations bring in."""
        found, plain = self.counterexample, self.refutable[1].reading
        if found and plain and len(plain.symbols) < len(found[0].symbols):
            witness = counterexample(plain.problem) if looks.is_law_like(self.claim) else None
            return (plain, witness) if witness else found
        return found

    @cached_property
    def doubts(self) -> list[Doubt]:
        """Why a counterexample would not be conclusive, the most telling first."""
        found = [*doubts.of_the_text(self.claim), *self._doubts_of_reading()]
        if self._may_name_a_case:
            found.append(Doubt(Gap.MAY_BE_IMPOSED, doubts.MAY_BE_IMPOSED))
        if self._holds_if_independent:
            found.append(Doubt(Gap.MAY_FOLLOW, "it may rest on an independence that is not read"))
        if self._other_custom:
            found.append(Doubt(Gap.AMBIGUOUS, f"it holds only if {self._other_custom}"))
        if Tone.ROUNDED in self.claim.tones and not self._is_far_off:
            found.append(Doubt(Gap.APPROXIMATE, r"`\approx` may allow for that much"))
        if self._gap is not None and decimals.may_explain(self.goal, self._gap):
            found.append(Doubt(Gap.APPROXIMATE, "its sides agree but for the rounding of decimals"))
        is_of_words = found and all(each.gap in _OF_WORDS for each in found)
        if is_of_words and (self._is_a_detour or self._is_backwards):
            return []
        order = (
            Gap.NOT_REAL,
            Gap.NOT_ASSERTED,
            Gap.UNREADABLE,
            Gap.UNSUPPORTED,
            Gap.UNKNOWN_FUNCTION,
        )
        return sorted(found, key=lambda each: order.index(each.gap) if each.gap in order else 9)

    @property
    def _may_name_a_case(self) -> bool:
        """Unless it is said to follow from another, or contradicts an equation."""
        claim, is_an_equation = self.claim, self.goal.sign == "="
        is_heard = Tone.UNHEARD not in claim.tones and claim.stance >= Stance.ASSERTED
        if claim.stance is Stance.CONTINUED and Tone.DISPLAYED not in claim.tones:
            is_heard &= is_an_equation  # `0 < x < 1` is one range
        if claim.stance is Stance.DEMANDED or not looks.is_bare(claim):
            return False
        if (is_heard or not is_an_equation) and any(each.leads for each in self.scope.facts):
            return False
        reading = self.strongest.reading
        near = [f for f in reading.facts() if f.standing < Standing.DISTANT] if reading else []
        if not is_an_equation and (is_heard or all(map(looks.compares_letters, near))):
            return not (is_heard and near)
        equations = (f for f in near if f.sign == "=" and (is_heard or not looks.is_a_case(f)))
        if reading is None or not any(equations):
            return True
        return can_be_met([*reading.problem.hypotheses, reading.problem.goal])

    @cached_property
    def _is_a_detour(self) -> bool:
        """The next row follows from the last without this one, so no unread reason is needed."""
        after, reading = self.claim.after, self.refutable[1].reading
        if not (after and reading and looks.is_balanced(self.claim)) or reading.has_other_shapes:
            return False
        if doubts.one_sided(reading):
            return False  # it may be the result that the next rows set out to reach
        around = replace(self.goal, right=after, definition=None)
        if self.goal.sign != "=" or self.claim.stance < Stance.NEUTRAL or is_same(*around.sides):
            return False
        support = self.supports.of(())
        if self._edits.agrees(around, support) is False:
            return False
        return self.inquiry.hold_edited(around, support, reading.choices) is not None

    @cached_property
    def _is_backwards(self) -> bool:
        """The opposite inequality is a law, so no unread condition would leave room for it."""
        claim, goal = self.claim, self.goal
        is_put = claim.stance >= Stance.NEUTRAL and Tone.DISPLAYED in claim.tones
        if goal.sign not in _OPPOSITES or not is_put or looks.is_bare(claim):
            return False
        opposite, support = replace(goal, sign=_OPPOSITES[goal.sign]), self.supports.of(())
        reading = self.inquiry.look(opposite, support.facts).reading
        if not (reading and looks.is_balanced(claim) and holds_at_a_glance(reading)):
            return False
        return self.inquiry.hold_edited(opposite, support, None) is not None

    def _doubts_of_reading(self) -> Iterator[Doubt]:
        look = self.refutable[1]
        if look.reading is None:
            is_a_clash = isinstance(look.fault, Clash)
            why = (
                f"its shapes do not agree as read ({look.fault})" if is_a_clash else str(look.fault)
            )
            yield Doubt(Gap.UNDETERMINED if is_a_clash else Gap.UNSUPPORTED, why)
            return
        reading = look.reading
        if reading.work.unknown and has_atoms(reading.problem.goal, *reading.problem.hypotheses):
            node = self.atom
            gap = (
                Gap.UNREADABLE
                if node.kind == "unread"
                else Gap.UNSUPPORTED
                if node in reading.work.reasons
                else Gap.UNKNOWN_FUNCTION
            )
            yield Doubt(gap, reading.work.reasons.get(node, ""))
        arrays = doubts.open_arrays(self.claim, reading)
        if arrays[1:] or (arrays and self._may_be_special(arrays[0].name)):
            why = f"`{arrays[0].name}` is not declared, and the words near it are not read"
            yield Doubt(Gap.UNDETERMINED, why)
        yield from doubts.of_the_reading(self.claim, reading)
        if any(each.standing is Standing.DISTANT for each in reading.facts()):
            yield Doubt(
                Gap.UNDETERMINED, "it uses a name from an earlier part, which may have been reused"
            )

    def _may_be_special(self, name: str) -> bool:
        """Whether the step could hold of a symmetric, an orthogonal or an idempotent array. The
        number 1 is all of those."""
        written = (s for side in self.goal.sides for s in side.symbols() if s.head == name)
        ones = [Fact("unit", each) for each in dict.fromkeys(written)]
        full = self.supports.full
        is_false = self.inquiry.shadow(Support(full.chosen, (*ones, *full.given))).agrees() is False
        return not (ones and is_false and looks.is_balanced(self.claim))

    @cached_property
    def atom(self) -> Syntax:
        """The unknown term that is most in the way: one in what changed, on one side only."""
        reading = self.refutable[1].reading
        assert reading is not None
        left, right = parts(self.goal)[-1].goal.sides
        return min(
            reading.work.unknown,
            key=lambda n: (
                trees.holds(left, n) == trees.holds(right, n),
                not (trees.holds(left, n) or trees.holds(right, n)),
            ),
        )

    @property
    def is_closed(self) -> bool:
        """Whether all that bears on it is understood, so that a counterexample refutes it."""
        return not self.doubts and not self.other_reading

    @cached_property
    def open_equation(self) -> Fact | None:
        """An earlier equation that no counterexample was found to meet."""
        found = self.counterexample
        if found and (
            found[0] is not self.strongest.reading or found[0].work.doubts or found[0].work.unknown
        ):
            return next((f for f in self.supports.extras if self._may_bear(f)), None)
        return None

    def _may_bear(self, fact: Fact) -> bool:
        """An equation that only gives an integral or a mean its value ties no symbols together."""
        operators = trees.kinds(fact.left) & {"integral", "mean", "covariance", "limit"}
        operators -= trees.kinds(fact.right).union(*map(trees.kinds, self.goal.sides))
        is_a_value = fact.sign == "=" and operators and not self.scope.behind(*self.goal.sides)
        return not (fact.leads or (is_a_value and looks.is_balanced(self.claim)))

    @cached_property
    def _gap(self) -> decimals.Values | None:
        """The two sides' values, where it is a sum with decimals that does not come out."""
        has_decimals = self.goal.sign == "=" and any(map(decimals.written_in, self.goal.sides))
        if not (has_decimals and self.counterexample):
            return None
        reading, witness = self.counterexample
        is_a_sum = not (reading.symbols or reading.work.survey.has_complex)
        return decimals.paired(witness.left, witness.right) if is_a_sum else None

    @property
    def _is_far_off(self) -> bool:
        return self._gap is not None and decimals.is_far_off(self.goal, self._gap)

    @property
    def fails_either_way(self) -> bool:
        """Whether its `i` is real or not."""
        other = self.as_complex
        return bool(other and self.whole.fails and other.whole.fails)

    @property
    def is_rounded(self) -> bool:
        return self._gap is not None and decimals.is_rounded(self.goal, self._gap)

    @property
    def is_no_law(self) -> bool:
        is_put_as_one = self.claim.stance is Stance.ASSERTED or looks.is_law_like(self.claim)
        reading = self.whole.reading
        is_plain = reading is not None and not reading.work.unknown and not self.goal.definition
        is_plain &= not looks.is_a_factorisation(self.goal)
        return is_put_as_one and is_plain and looks.is_balanced(self.claim) and self.whole.fails

    @property
    def weight_of_doubts(self) -> int:
        gaps = {each.gap for each in self.doubts} | (
            {Gap.AMBIGUOUS} if self.other_reading else set()
        )
        holds_otherwise = bool(self.other_reading) or self._holds_if_independent
        holds_otherwise |= bool(self._other_custom)
        return sum(costs.DOUBT.get(gap, 0) for gap in gaps) + ANY_COST * holds_otherwise

    def repair(self, limit: int) -> Repair | None:
        """The cheapest, if it costs no more than `limit`."""
        if Tone.ROUNDED in self.claim.tones or any(map(trees.has_order, self.goal.sides)):
            limit = min(limit, costs.SLIP[Slip.SIGN] if self.goal.stems else -1)
        # Many edits make an inequality true, and few of them are what the author meant.
        if limit < 0 or self.goal.sign not in ("=", "minimises") or self.inquiry.is_half_shown:
            return None
        if limit not in self._repairs:
            repair = Repairer(self._edits).cheapest(limit)
            # What looks like a condition can be wrong only as a consequence of something.
            is_a_condition = self.claim.stance < Stance.ASSERTED and not looks.is_law_like(
                self.claim
            )
            is_a_condition &= not (repair and looks.is_rearranged(self.claim))
            is_idle = repair and is_a_condition and not repair.held.facts and not self.misshapen
            is_idle = is_idle or (repair and self._says_something_else(repair, is_a_condition))
            # Many a hypothesis on a random variable makes two probabilities agree.
            is_assumed = repair is not None and bool(repair.assumption)
            is_idle = is_idle or (is_assumed and looks.has_an_event(self.goal))
            is_idle = is_idle or (is_assumed and is_a_condition)
            self._repairs[limit] = None if is_idle else repair
        return self._repairs[limit]

    def _says_something_else(self, repair: Repair, is_a_condition: bool) -> bool:
        """It is only like an earlier formula, and does not draw on it."""
        claim, own, used = self.claim, self.goal.definition, repair.held.facts
        is_inline = is_a_condition and Tone.DISPLAYED not in claim.tones
        if is_inline and [each.left for each in used] == [self.goal.left] and not used[0].leads:
            return claim.stance <= Stance.NEUTRAL and Tone.RECALLED not in claim.tones
        if repair.slip is Slip.SYMBOL and looks.takes_a_mean(self.goal):
            return True
        distant = [each for each in used if each.standing is Standing.DISTANT and each.definition]
        if own is not None:  # a function from a part that is over comes back with other arguments
            keys = (e.definition.key for e in distant if e.definition and e.left != self.goal.left)
            return own.key in keys
        is_of_a_function = any(e.definition and e.definition.parameters for e in distant)
        return is_of_a_function and claim.stance is not Stance.CONTINUED

    def clue(self, limit: int) -> Clue | None:
        """An edit that mends all that can be checked of it."""
        if self.goal.sign != "=" or self.inquiry.is_half_shown:
            return None
        clues = Clues(self._edits, self.refutable[1])
        found = clues.first() if limit >= costs.IN_PART else None
        # No reason and no approximation accounts for a changed copy.
        is_asserted = not any(each.gap is Gap.NOT_ASSERTED for each in self.doubts)
        return found or (clues.of_echoes() if is_asserted and not self.tacit else None)

    def repair_of_index(self) -> Repair | None:
        return Repairer(self._edits).cheapest(ANY_COST, [Slip.INDEX])

    def help(self, reading: Reading, *, briefly: bool) -> str | None:
        """A hypothesis that would prove it."""
        if self.goal.sign != "=":
            return None
        found = tacit.find_help(reading, briefly=briefly)
        return found.latex if found else None

    @property
    def obstacle(self) -> Finding | None:
        """Why the engines gave no answer to a reading that no trial refuted."""
        return next(
            iter([*self.inquiry.obstacles[::-1], *(f for _, f in self.inquiry.unproved)]), None
        )
