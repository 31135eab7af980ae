"""Decides what each relation is: a hypothesis, a definition, an imposed equation or a claim."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.meaning import letters
from derive.meaning.claims import Judge, Outcome, Site
from derive.meaning.context import Context, Declaration, Fact, family_key
from derive.meaning.history import Ending, Equation, History
from derive.meaning.knowledge import Knowledge, listed_symbols, target_of
from derive.meaning.prose.sentences import HYPOTHESIS_CUES, Mention, Sentence
from derive.meaning.routes import Position, Router, has_derivative
from derive.meaning.series import interval
from derive.meaning.sets import read_set
from derive.read.document import Span
from derive.read.formula import vocabulary as words
from derive.read.formula.clauses import Chain, Clause, Link, Side
from derive.read.formula.parser import Habits
from derive.read.formula.syntax import ZERO, BrokenOff, Syntax

_NOISE = (r"\epsilon", r"\varepsilon")


def index_range(chain: Chain) -> list[Syntax]:
    """The `range`s of `i, j = 1, \\dots, n`, `i \\in \\{1, \\dots, n\\}` or `1 \\le i \\le n`."""
    sides = [chain.first.syntax, *(link.side.syntax for link in chain.links)]
    signs = [link.sign.text for link in chain.links]
    if not signs or any(side is None for side in sides):
        return []
    first, second, *rest = (side for side in sides if side is not None)
    if (
        signs == [r"\le", r"\le"]
        and first.text == "1"
        and letters.letter(second.items[0].text) in letters.INDEX_LETTERS
    ):
        indices, bounds = second.items, (first, rest[0])
    elif signs in (["="], [r"\in"]) and (found := interval(second)):
        bracketed = second.kind == "group" and (signs == ["="] or second.text == "(")
        if bracketed or found[0].kind != "number":
            return []
        indices, bounds = first.items, found
    else:
        return []
    return [Syntax("range", "=", (index, *bounds)) for index in indices if index.kind == "name"]


def is_zero(node: Syntax) -> bool:
    return (
        node.kind in ("number", "name", "sub")
        and letters.letter(node.head or node.args[0].text) == "0"
    )


class Roles:
    def __init__(self, knowledge: Knowledge, judge: Judge, habits: Habits) -> None:
        self.knowledge = knowledge
        self.judge = judge
        self.habits = habits
        self.history = History()
        self.labelled: dict[str, list[Equation]] = {}
        self.in_statement = False
        self.sections_with_claims: set[int] = set()
        self.group = 0
        self.sentence = Sentence()
        self.supplied = False
        self.zeroing = False  # the text has just set a derivative to zero
        self.forced = False  # every relation outside a hypothesis is a claim
        self.conditional_definitions: dict[str, Syntax] = {}
        self._conclusions: dict[str, Syntax] = {}  # names that a theorem gives a formula for
        self._ranges: list[Syntax] = []
        self._last: Position | None = None  # of the latest relation
        self._last_side: Side | None = None
        self._last_facts: tuple[Fact, ...] = ()
        self._last_latex = ""
        self._formula: object = None

    @property
    def context(self) -> Context:
        return self.knowledge.context

    def begin_sentence(self, sentence: Sentence, supplied: bool) -> None:
        had_formulas = any(each.chain.links for each in self.sentence.mentions)
        self.zeroing = "zeroes" in sentence.flags or (self.zeroing and not had_formulas)
        self.sentence, self.supplied, self._formula = sentence, supplied, None
        self.conditional_definitions = {}
        self._ranges = [
            each for m in sentence.mentions if self._quantifies(m) for each in index_range(m.chain)
        ]
        if "general" in sentence.flags:
            self.history.equations = [each for each in self.history.equations if not each.temporary]

    def _quantifies(self, mention: Mention) -> bool:
        fixed = mention.under in ("assumes", "defines") and mention.chain.links[:1]
        return not fixed or mention.chain.links[0].sign.text == "=" or "for" in mention.before

    def introduces(self, cue: str) -> bool:
        return cue in ("assumes", "local") and not self.supplied

    def drop_redeclared(self) -> None:
        if self.knowledge.dropped:
            self.history.drop(self.knowledge.dropped, self.context)
            self.knowledge.dropped.clear()

    def withdraw_conclusions(self) -> None:
        """A proof may not use the statement that it proves."""
        history = self.history
        history.equations = [replace(each, usable=not each.derived) for each in history.equations]
        history.endings.clear()
        for key, name in self._conclusions.items():
            definition = self.context.definitions.pop(key, None)
            history.seen.discard(name.symbol or "")
            if definition and definition.parameters is None:
                history.add(Equation(Fact("=", name, definition.forms[0]), -1, usable=False))
        self._conclusions.clear()

    def skipped(self, clauses: Sequence[Clause]) -> None:
        for chain in clauses:
            if isinstance(chain, Chain):
                sides = [chain.first, *(link.side for link in chain.links)]
                for left, link in zip(sides, chain.links, strict=False):
                    if link.sign.text not in words.DESCRIBING_SIGNS:
                        self.judge.assumed(
                            _site(left, link), "passed over by a `derive: skip` comment"
                        )

    # Declarations, which hold for their whole sentence

    def declarations(self, sentence: Sentence) -> None:
        for mention in sentence.mentions:
            chain, anew = mention.chain, self.introduces(mention.under)
            if chain.first.syntax is None or index_range(chain):
                continue
            first = self.knowledge.without_shape_subscripts(chain.first.syntax, anew=anew)
            line = _line(chain.formula.span)
            for link in chain.links:
                right = link.side.syntax
                if link.sign.text == r"\in" and right and (space := read_set(right)):
                    subjects = first.args if first.kind == "list" else (first,)
                    self.knowledge.declare_member(subjects, space, line, anew=anew)
                elif link.sign.text == r"\sim" and right:
                    before = chain.links[0].side.syntax if link is not chain.links[0] else None
                    self.knowledge.distributed((before or first).items, right, line)
                elif link.sign.text == r"\to" and chain.links[0].sign.text == ":" and right:
                    self.knowledge.maps(first, right)
                elif link.sign.text in words.DESCRIBING_SIGNS - {":", r"\mapsto"}:
                    self._unread(chain, f"line {line} says something of it that is not understood")
        self.drop_redeclared()

    def _unread(self, chain: Chain, why: str) -> None:
        sides = [chain.first, *(link.side for link in chain.links)]
        if chain.links[-1].sign.text in (r"\in", r"\to") and chain.first.syntax:
            sides = sides[:1]
        keys = self.context.keys(*(side.syntax for side in sides if side.syntax))
        keys.update(t.text for side in sides if side.syntax is None for t in side.tokens)
        self.context.mark_unread(keys - self.context.definitions.keys(), why)

    # Relations

    def chains(self, mentions: Sequence[Mention]) -> None:
        for mention in mentions:
            self._chain(mention)
            self.drop_redeclared()

    def _chain(self, mention: Mention) -> None:
        chain = mention.chain
        if chain.formula is not self._formula and (chain.formula.display or self._formula is None):
            self.group += 1
        self._formula = chain.formula
        if not chain.links:
            if chain.first.syntax is None and isinstance(chain.first.fault, BrokenOff):
                self._broken_expression(chain)
            if chain.formula.display:
                self._last, self._last_side = None, chain.first
            return
        if ranges := index_range(chain):
            self._range(mention, ranges)
            return
        left, position = chain.first, Position(mention, chain.first, self.group)
        follows_on = chain.formula.display or not mention.before.strip()
        if not left.tokens and self._last_side is not None and follows_on:
            left = self._last_side
            position = replace(
                self._last or replace(position, first=left), mention=mention, group=self.group
            )
            position = replace(position, link=max(position.link, 1))
        premises, facts = self._last_facts, []
        for link in chain.links:
            if link.sign.text in words.DESCRIBING_SIGNS:
                if link.sign.text == ":":
                    left, position = link.side, replace(position, first=link.side)
                continue
            site = _site(left, link)
            if mention.arrow and position.link == 0:
                span = Span(
                    link.span.source, min(mention.arrow.sign.start, link.span.start), link.span.end
                )
                site = replace(
                    site, span=span, premise=f"{self._last_latex} {mention.arrow.sign.text}".strip()
                )
                position = replace(position, arrow_from=premises)
            fact = self._fact(site, link, mention)
            position = (
                self._link(site, link, fact, position) if fact else replace(position, defines=None)
            )
            facts += [fact] if fact else []
            left, position = link.side, replace(position, link=position.link + 1, arrow_from=None)
            self._last_latex = f"{site.left.latex} {site.sign} {site.right.latex}"
        self._finish(position, left, facts)

    def _finish(self, position: Position, last: Side, facts: list[Fact]) -> None:
        if not position.link:
            return
        self._last, self._last_side = position, last
        self._last_facts = tuple(facts[-1:] if has_derivative(position.first.syntax) else facts)
        first, history = position.first.syntax, self.history
        all_equal = (
            bool(facts)
            and all(fact.sign == "=" for fact in facts)
            and len(facts) == len(position.mention.chain.links)
        )
        if first is not None and last.syntax is not None:
            history.endings.pop(first, None)
            if all_equal and not is_zero(first) and not is_zero(last.syntax):
                history.endings[first] = Ending(last, self.group, position.wrong)
                if has_derivative(first):
                    zero = Fact("=", last.syntax, ZERO, facts[-1].ranges, facts[-1].line)
                    history.gradients = [g for g in history.gradients if g.group == self.group][-3:]
                    history.gradients.append(Equation(zero, self.group, wrong=position.wrong))
        history.seen |= self.context.keys(*(side for fact in facts for side in fact.sides))

    def _broken_expression(self, chain: Chain) -> None:
        if chain.formula.display and chain.first.tokens[-1].text not in words.OPERATORS:
            nothing = Side((), chain.first.source, None)
            self.judge.broken(
                Site(chain.formula.span, nothing, "", chain.first), str(chain.first.fault)
            )

    def _range(self, mention: Mention, ranges: list[Syntax]) -> None:
        chain = mention.chain
        if chain.links[0].sign.text != r"\in":
            self.judge.assumed(_site(chain.first, chain.links[-1]), "the range of an index")
        if not self._quantifies(mention):
            for limits in ranges:
                index, lower, upper = limits.args
                self.knowledge.declare(index, Declaration("index"), anew=True)
                self.context.sizes.update(each.symbol for each in upper.walk() if each.symbol)
                self.knowledge.suppose(Fact(r"\le", lower, index, line=_line(chain.formula.span)))
                self.knowledge.suppose(Fact(r"\le", index, upper, line=_line(chain.formula.span)))

    def _fact(self, site: Site, link: Link, mention: Mention) -> Fact | None:
        """The relation, or None once the judge has been told why there is none to check."""
        left, right, sign = site.left.syntax, site.right.syntax, link.sign.text
        if left is None or right is None:
            fault = site.right.fault or site.left.fault
            if isinstance(site.right.fault, BrokenOff):
                self.judge.broken(site, str(fault))
            else:
                self.judge.unchecked(site, f"cannot be read: {fault}", "unreadable")
            if mention.under in HYPOTHESIS_CUES | {"imposes"} or (left and left.symbol):
                self._unread(mention.chain, f"line {_line(site.span)} could not be read")
            if left and (target := target_of(left, self.context)):
                self._forget_definition(*target)
            return None
        if sign == r"\gets":
            self._update(site, left)
            return None
        if sign in words.INEXACT_SIGNS:
            self.judge.unchecked(site, f"`{sign}` states no exact relation", "approximate")
            if left.symbol and left.symbol not in self.context.definitions:
                self.context.mark_unread(
                    self.context.keys(left), f"line {_line(site.span)} gives it only roughly"
                )
            return None
        left, right = (
            self.knowledge.without_shape_subscripts(each, anew=False) for each in (left, right)
        )
        written = {each.text for side in (left, right) for each in side.walk()}
        bound = {
            each.args[0].text
            for side in (left, right)
            for each in side.walk()
            if each.kind == "range"
        }
        ranges = tuple(
            each
            for each in self._ranges
            if each.args[0].text in written and _is_free(each.args[0], bound, left, right)
        )
        if sign == "=:":
            left, right = right, left
        return Fact(
            "=" if sign in words.DEFINING_SIGNS else sign, left, right, ranges, _line(site.span)
        )

    def _forget_definition(self, name: Syntax, parameters: tuple[Syntax, ...] | None) -> None:
        key = f"{name.symbol}()" if parameters is not None else name.symbol or ""
        if key in self.context.definitions:
            self.context.mark_unread([key], "it may have been given a new value")

    def _update(self, site: Site, left: Syntax) -> None:
        self.judge.assumed(site, "an update rule")
        for key in self.context.keys(left) & self.context.definitions.keys():
            self.knowledge.forget(key)
        self.context.mark_unread(
            self.context.keys(left) - self.context.declarations.keys(), "it is updated"
        )

    def _link(self, site: Site, link: Link, fact: Fact, position: Position) -> Position:
        mention, flags = position.mention, self.sentence.flags
        if "denies" in flags and not self.forced:
            self.judge.unchecked(site, "the text does not assert it", "not-asserted")
            return position
        explicit = link.sign.text in words.DEFINING_SIGNS
        hypothesis = mention.cue in HYPOTHESIS_CUES or (
            mention.cue == "either"
            and mention.under in HYPOTHESIS_CUES
            and "so that" not in mention.before
        )
        hypothesis = hypothesis and position.arrow_from is None
        if fact.left.kind == "list" or (
            fact.left.kind == "group"
            and fact.left.args[0].kind == "list"
            and fact.right.kind == "optimum"
        ):
            return self._several(site, fact, position, hypothesis)
        target = target_of(fact.left, self.context) if fact.sign == "=" else None
        # In `y = f(x) = x^2`, the second sign defines `f`.
        passes_on = position.link == 1 and position.defines and target and target[1] is not None
        if passes_on and target and not self._is_current(f"{target[0].symbol}()"):
            return self._define(site, fact, target, position, False)
        if target and not explicit and not position.link:
            is_premise = mention.leads_on and len(mention.chain.links) == 1
            if (is_premise and self._is_known(target[0])) or (
                target[1] is not None and is_zero(fact.right)
            ):
                target = None
        if position.link and not explicit:
            target = None
            fresh = fact.right.symbol and fact.sign == "=" and not self._is_known(fact.right)
            if fresh and not self.forced and target_of(fact.right, self.context) and not hypothesis:
                return self._define(
                    site,
                    replace(fact, left=fact.right, right=fact.left),
                    (fact.right, None),
                    position,
                    False,
                )
        if target and (
            decided := self._named(site, link, fact, target, position, hypothesis, explicit)
        ):
            return decided
        if (
            hypothesis
            and not position.defines
            and not self._may_be_an_identity(fact, position)
            and not (
                mention.chain.new_row and mention.chain.formula.display and self._same_display()
            )
        ):
            return self._suppose(site, fact, position)
        if link.imposed or (
            mention.cue == "imposes"
            and not position.link
            and not self._same_display()
            and not has_derivative(fact.left)
            and position.arrow_from is None
        ):
            self.judge.assumed(site, "an imposed equation")
            self._record(fact, position, Outcome.OPEN, derived=False)
            return position
        return self._claim(site, link, fact, position, hypothesis)

    def _may_be_an_identity(self, fact: Fact, position: Position) -> bool:
        """Words such as "consider" and "for" come before results too."""
        if self.supplied or fact.sign != "=" or is_zero(fact.right):
            return False
        long = position.mention.chain.formula.display and len(list(fact.right.walk())) > 4
        return has_derivative(position.first.syntax) or (long and self._same_symbols(fact))

    def _is_current(self, key: str) -> bool:
        definition = self.context.definitions.get(key)
        return definition is not None and definition.section == self.context.section

    def _same_display(self) -> bool:
        return (
            self._last is not None
            and self._last.group == self.group
            and self._last.mention.chain.formula is self._formula
        )

    def _several(self, site: Site, fact: Fact, position: Position, hypothesis: bool) -> Position:
        """`a, b > 0`."""
        if fact.right.kind == "optimum" or fact.right.kind == "list":
            self.judge.assumed(site, "names the solutions of a problem")
            self.context.mark_unread(
                self.context.keys(fact.left), f"line {fact.line} defines it as a solution"
            )
        elif not all(each.symbol or each.kind == "dots" for each in fact.left.args):
            self.judge.assumed(site, "an imposed equation")
            self._record(
                replace(fact, left=fact.left.args[-1]), position, Outcome.OPEN, derived=False
            )
        elif hypothesis or position.mention.cue in ("", "imposes", "either"):
            self.judge.assumed(site, "a hypothesis")
            for subject in listed_symbols(fact.left.args):
                self._note_hypothesis(replace(fact, left=subject))
        else:
            self.judge.unchecked(site, "a list stands where one value is needed", "unsupported")
        return position

    def _is_known(self, name: Syntax) -> bool:
        keys = self.context.keys(name)
        return any(map(self.context.knows, keys)) or name.symbol in self.history.seen

    def _named(
        self,
        site: Site,
        link: Link,
        fact: Fact,
        target: tuple[Syntax, tuple[Syntax, ...] | None],
        position: Position,
        hypothesis: bool,
        explicit: bool,
    ) -> Position | None:
        """`name = ...`, unless it is to be treated like any other equation."""
        context, (name, parameters), mention = self.context, target, position.mention
        if self.forced and not hypothesis and (parameters is not None or self._is_known(name)):
            return None
        key = self.knowledge.definition_key(name, parameters, fact.right)
        whole = context.whole_of(name) if name.kind == "sub" and not context.knows(key) else None
        is_entry = (
            whole is not None
            and context.knows(whole)
            and not letters.is_bold(name.head)
            and (context.is_family(name) or name.text.isdigit() and name.text != "0")
        )
        own = {key, name.symbol or ""} if parameters is None else {key}
        if key == family_key(name) or (
            name.kind == "sub" and any(context.usage.is_index(e.text) for e in name.walk())
        ):
            own.add(family_key(name))
        inside = context.reach(fact.right) - (
            context.reach(name)
            if key in context.definitions and not own & context.keys(fact.right)
            else set()
        )
        stated = explicit or mention.cue in ("defines", "assumes", "local")
        if (
            own & context.keys(fact.right)
            or (own & inside)
            or (parameters and name.symbol in context.keys(fact.right))
        ):
            recurrence = name.kind == "sub" and name.symbol not in context.keys(fact.right)
            steps_on = fact.right.kind == "add" and fact.right.args[0] == fact.left
            if (
                "updates" in self.sentence.flags
                and not recurrence
                or (steps_on and mention.cue not in ("follows", "states"))
                or (explicit and not recurrence)
            ):
                self._update(site, fact.left)
                return position
            if (
                recurrence
                and not hypothesis
                and mention.cue != "follows"
                and not context.knows(key)
            ):
                self.judge.assumed(site, "a recurrence")
                context.dependent |= own
                self._record(fact, position, Outcome.OPEN, derived=False)
                return position
            return None
        if is_entry or (
            whole in context.definitions and context.is_family(name) and not hypothesis
        ):
            if whole not in context.definitions:
                context.dependent.add(whole or "")
                if not hypothesis and not self._constrained(name):
                    return self._suppose(site, fact, position)
            return None
        if self._is_model(fact) and key not in context.definitions and not explicit:
            context.dependent |= context.keys(fact.right) & (context.random | set(_NOISE))
            for earlier in [each for each in context.hypotheses if each.left == fact.left]:
                del context.hypotheses[earlier]
            self.knowledge.suppose(fact)
            self.judge.assumed(site, "a model equation")
            return position
        if key in context.definitions or (family_key(name) in context.definitions and not stated):
            old = context.definitions.get(key)
            if (
                old
                and old.sentence == self.knowledge.sentence
                and hypothesis
                and not self._same_display()
            ):
                return None
            stated |= old is not None and len(old.parameters or ()) != len(parameters or ())
            stated |= hypothesis and old is not None and old.section != context.section
            if stated and (old is None or old.forms[0] != fact.right) and not self._same_display():
                return self._define(site, fact, target, position, True)
            result = self._claim(
                site,
                link,
                fact,
                replace(position, defines=key if old else None),
                hypothesis,
                restates=True,
            )
            if result.outcome is Outcome.DIFFERS:
                self.knowledge.define(name, parameters, fact.right, explicit=False)
            return result
        if (
            mention.cue == "imposes"
            and not explicit
            and self._is_known(name)
            and "model" not in self.sentence.text
        ):
            context.dependent.add(key)
            return None
        if (
            not hypothesis
            and not explicit
            and (
                position.arrow_from is not None
                or (self._constrained(name) and not _is_literal(fact.right))
                or (mention.leads_on and self._is_known(name))
            )
        ):
            return None
        if fact.right.kind == "optimum":
            return self._optimum(site, fact, name, position, hypothesis)
        if not hypothesis and not explicit and self._router(position, link).renames(fact):
            result = self._claim(site, link, fact, position, hypothesis)
            if result.outcome is not Outcome.WRONG:
                self.knowledge.define(name, parameters, fact.right, explicit=False)
            return result
        return self._define(site, fact, target, position, stated or hypothesis)

    def _optimum(
        self, site: Site, fact: Fact, name: Syntax, position: Position, hypothesis: bool
    ) -> Position:
        self.judge.assumed(site, f"defines `{name.symbol}` by a problem")
        self.context.mark_unread(
            self.context.keys(name), f"line {fact.line} defines it as a solution"
        )
        return position

    def _is_model(self, fact: Fact) -> bool:
        """`y = X \\beta + \\varepsilon`: the noise, not y, is what changes with the parameters."""
        terms = fact.right.args if fact.right.kind == "add" else ()
        last = terms[-1] if terms else None
        if last is None or not last.symbol or fact.left.kind == "mul":
            return False
        noise = (
            letters.letter(last.head) in _NOISE
            and not self.context.keys(last) & self.context.definitions.keys()
        )
        return (noise and "model" in self.sentence.text) or bool(
            self.context.keys(last) & self.context.random
        )

    def _constrained(self, name: Syntax) -> bool:
        """Whether an equation already speaks of a name, so that `name = ...` solves for it."""
        own, context = self.context.keys(name), self.context
        if name.kind == "sub" and not context.is_family(name):
            own = {name.symbol or ""}
        facts = [each.fact for each in self.history.equations if each.usable]
        facts += [each.fact for each in self.history.gradients] if self.zeroing else []
        facts += [
            fact
            for fact in context.hypotheses
            if fact.sign == "=" and not self._is_model(fact) and fact.left.kind != "function"
        ]
        return any(own & context.reach(*fact.sides) for fact in facts)

    def _define(
        self,
        site: Site,
        fact: Fact,
        target: tuple[Syntax, tuple[Syntax, ...] | None],
        position: Position,
        explicit: bool,
    ) -> Position:
        name, parameters = target
        if fact.right.kind == "optimum":
            return self._optimum(site, fact, name, position, explicit)
        key = self.knowledge.define(name, parameters, fact.right, explicit=explicit)
        mention = position.mention
        if self.in_statement and not explicit and mention.under not in HYPOTHESIS_CUES:
            self._conclusions[key] = name
        if mention.under == "local":
            self.conditional_definitions[key] = name
        claim = self._router(position, None).definition(site, fact, f"defines `{name.symbol}`")
        if self.judge.check(claim) is Outcome.WRONG:
            del self.context.definitions[key]
            self.context.mark_unread([key], f"its definition, on line {fact.line}, is ill-formed")
            return position
        return replace(position, defines=key)

    def _suppose(self, site: Site, fact: Fact, position: Position) -> Position:
        mention = position.mention
        if (
            mention.cue == "defines"
            or has_derivative(fact.left)
            or "equation" in self.sentence.flags
            and not self.in_statement
            and not self.supplied
            and mention.under != "local"
            and "assum" not in self.sentence.text
        ):
            self.judge.assumed(site, "an imposed equation")
            if fact.sign == "=":
                self._record(fact, position, Outcome.OPEN, derived=False)
                return position
        else:
            self.judge.assumed(site, "a hypothesis")
        self._note_hypothesis(fact)
        return position

    def _note_hypothesis(self, fact: Fact) -> None:
        self.knowledge.suppose(fact)
        for subject, other in (fact.sides, fact.sides[::-1]):
            if (
                subject.symbol
                and (other.kind == "number" or is_zero(other))
                and not self._is_declared(subject)
            ):
                if fact.sign in (r"\succ", r"\succeq", r"\prec", r"\preceq") and letters.is_capital(
                    subject.head
                ):
                    self.knowledge.declare(subject, Declaration("square"), anew=False)
                elif (
                    fact.sign not in ("=", r"\neq")
                    and subject.kind == "name"
                    and not (letters.is_capital(subject.head) or letters.is_bold(subject.head))
                ):
                    if (
                        not self.context.usage.vectors[subject.text]
                        and subject.text not in self.context.usage.bounds
                        and not self.context.usage.is_index(subject.text)
                        and subject.text not in self.context.sizes
                    ):
                        self.knowledge.declare(subject, Declaration("scalar"), anew=False)

    def _is_declared(self, symbol: Syntax) -> bool:
        return any(map(self.context.knows, self.context.keys(symbol)))

    def _router(self, position: Position, link: Link | None) -> Router:
        cited = [*(link.cites if link else ()), *self.sentence.citations]
        premises = [each for label in cited for each in self.labelled.get(label, ())]
        return Router(
            self.context,
            self.history,
            self.habits,
            self.sentence,
            position,
            premises,
            self.zeroing,
            self.forced,
        )

    def _claim(
        self,
        site: Site,
        link: Link,
        fact: Fact,
        position: Position,
        hypothesis: bool,
        *,
        restates: bool = False,
    ) -> Position:
        router = self._router(position, link)
        claim = router.claim(site, fact, hypothesis=hypothesis, restates=restates)
        outcome = self.judge.check(claim)
        self.sections_with_claims.add(self.context.section)
        position = replace(
            position, outcome=outcome, wrong=position.wrong or outcome is Outcome.WRONG
        )
        if outcome is Outcome.FOLLOWS and not position.link:
            position = replace(position, premises=router.premises_used)
        if position.defines and fact.sign == "=":
            if outcome is not Outcome.IDENTITY or not self._same_symbols(fact):
                self._add_form(position.defines, fact.right, position)
        elif fact.sign != "=":
            position = replace(position, defines=None)
        taken = claim.else_assumed and outcome in (Outcome.OPEN, Outcome.DIFFERS)
        if taken and hypothesis and not has_derivative(position.first.syntax) and not self.zeroing:
            self._note_hypothesis(fact)
        elif taken and position.mention.cue == "either" and self.in_statement:
            self._note_hypothesis(fact)
        elif outcome is not Outcome.IDENTITY and not restates:
            if (
                position.link
                and outcome is Outcome.FOLLOWS
                and position.first.syntax
                and not position.defines
                and fact.sign == "="
            ):
                fact = (
                    replace(fact, left=position.first.syntax)
                    if not has_derivative(position.first.syntax)
                    else fact
                )
            self._record(fact, position, outcome, derived=not claim.else_assumed)
        return position

    def _same_symbols(self, fact: Fact) -> bool:
        defined = self.context.definitions.keys()
        return self.context.values(fact.left) - defined == self.context.values(fact.right) - defined

    def _add_form(self, key: str, form: Syntax, position: Position) -> None:
        definition = self.context.definitions.get(key)
        if definition is None or key in self.context.reach(form):
            return
        if position.wrong:
            self.context.definitions[key] = replace(definition, disowned=form)
        elif self.context.is_opaque(definition.forms[0]) or not all(
            self.context.keys(each) & self.context.reach(definition.forms[0])
            for each in definition.parameters or ()
        ):  # only the new form shows how it depends on its symbols
            self.context.definitions[key] = replace(definition, forms=(form, definition.forms[0]))
        else:
            self.context.definitions[key] = replace(definition, forms=(definition.forms[0], form))

    def _record(self, fact: Fact, position: Position, outcome: Outcome, *, derived: bool) -> None:
        wrong = outcome is Outcome.WRONG
        equation = Equation(fact, self.group, derived=derived, wrong=wrong)
        self.history.add(equation)
        if not wrong and not (self.in_statement and derived):
            for label in position.mention.chain.labels:
                self.labelled.setdefault(label, []).append(equation)


def _is_literal(node: Syntax) -> bool:
    return node.kind == "matrix" and not any(each.kind == "name" for each in node.walk())


def _is_free(index: Syntax, bound: set[str], *sides: Syntax) -> bool:
    def occurs(node: Syntax) -> bool:
        if node.kind == "series" and any(limits.args[0] == index for limits in node.args[1:]):
            return False
        return node == index or any(map(occurs, node.args))

    return index.text not in bound or any(map(occurs, sides))


def _site(left: Side, link: Link) -> Site:
    return Site(link.span, left, link.sign.text, link.side)


def _line(span: Span) -> int:
    return span.source.locate(span.start)[0]
