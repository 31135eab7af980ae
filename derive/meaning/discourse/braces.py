"""What is written under a brace is an equation too: a name for the term, or a claim about it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from derive.meaning.claims import Claim, Posed, Site, Stance, Tone, Wording
from derive.meaning.discourse import customs, targets
from derive.meaning.discourse.events import Say
from derive.meaning.discourse.lifetimes import Lifetimes
from derive.meaning.discourse.slicing import scope_of
from derive.meaning.scope import trees
from derive.meaning.scope.facts import Fact, Standing
from derive.meaning.scope.notation import company_of, resolve
from derive.read.document import Span
from derive.read.formula.clauses import Side
from derive.read.formula.parser import Habits
from derive.read.formula.syntax import Syntax


def posed(
    said: Say, lifetimes: Lifetimes, habits: Habits, is_known: Callable[[Syntax], bool]
) -> Iterator[Posed]:
    """Each is recorded for the step around it, and judged first."""
    ledger, company = lifetimes.ledger, company_of(said.sides)
    for side in (said.site.right, *[said.site.left] * (not said.at)):
        for node in trees.of_kinds(side.syntax, "noted"):
            part, value = (resolve(each, ledger.names) for each in node.args)
            named = value.args[0] if trees.is_inverted(value) else value
            is_a_name = named.symbol and not is_known(named)
            definition = targets.definition_by(value, part, ledger.names) if is_a_name else None
            goal = Fact("=", *((value, part) if definition else (part, value)), line=said.site.line)
            scope = scope_of(ledger, goal.sides)
            number = lifetimes.add(replace(goal, standing=Standing.EARLIER, definition=definition))
            pieces = [side.tokens[each.start : each.end] for each in node.args]
            # A name may be given anew. That a term is 0 or I is a reason for the step, and no law.
            if named.symbol or named.kind == "call" or not (all(pieces) and trees.stems(value)):
                continue
            left, right = (Side.read(each, side.source, habits) for each in pieces)
            sides = (resolve(each.syntax, ledger.names, company) for each in (left, right))
            goal = replace(goal, left=next(sides), right=next(sides))
            scope = replace(scope, facts=(*scope.facts, *customs.assumed_of(goal, scope)))
            wording = Wording(left.placeless, right.placeless, habits, company)
            claim = Claim(
                goal, scope, Stance.CONTINUED, said.tones - {Tone.NOTED}, said.hints, wording
            )
            span = Span(side.source, min(t.start for t in pieces[1]), max(t.end for t in pieces[1]))
            yield Posed(Site(span, left, "=", right), claim, -number, (number,), is_a_brace=True)
