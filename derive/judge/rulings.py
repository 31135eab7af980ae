"""What the judge concludes of a claim, put into words. A ruling knows nothing of its place."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from derive.expr.base import Node
from derive.expr.latex import latex
from derive.expr.statements import Statement
from derive.judge import doubts, looks, tacit
from derive.judge.changes import parts
from derive.judge.clues import Clue, Mends
from derive.judge.edits import Change
from derive.judge.evidence import Evidence
from derive.judge.inquiry import Held
from derive.judge.repairs import Repair
from derive.judge.solutions import Unsolved
from derive.judge.verdict import Proof, Value, Verdict
from derive.meaning.claims import Stance, Tone
from derive.meaning.errors import Gap
from derive.meaning.scope import trees
from derive.meaning.scope.facts import CUSTOM, Fact, Standing
from derive.meaning.scope.usage import PATH
from derive.meaning.shapes.readings import Reading
from derive.read.formula.syntax import Syntax

# In a message, these stand for the lines of the facts that it uses, and the term that it quotes.
LINES, TERM = "\0", "\1"
Slices = tuple[tuple[int, int], ...]  # of the tokens of one side


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    message: str
    code: str = ""
    reading: tuple[str, ...] = ()
    uses: tuple[int, ...] = ()  # facts, by their places in the claim's scope
    counterexample: dict[str, Value] | None = None
    sizes: dict[str, int] = field(default_factory=dict)
    values: tuple[Value, ...] = ()  # of the two sides of `rests_on`, else of the step
    fix_side: str | None = None
    fix: tuple[Change, ...] = ()  # none, if brackets for its braces are the repair
    assumption: str | None = None
    hint: str | None = None
    rests_on: tuple[Slices, ...] = ()
    term: tuple[Slices, ...] = ()
    echo: int | None = None  # by its place among those of the claim
    problem: int | None = None  # likewise, of those that it may be meant to solve
    trials: int = 0
    proof: Proof | None = None
    axioms: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    layouts: tuple[tuple[str, int], ...] = ()
    is_no_law: bool = False  # it looks like one, but fails as usually read: nothing rests on it


def _printed_size(*roots: Node) -> int:
    """A definition that is used twice is one node, but it is printed twice."""

    @cache
    def size(node: Node) -> int:
        return 1 + sum(map(size, node.children))

    return sum(map(size, roots))


def _read_as(reading: Reading | None) -> tuple[str, ...]:
    if reading is None or reading.work.nodes_read > 2_000:
        return ()
    problem = reading.problem
    if _printed_size(problem.goal, *problem.hypotheses) > 5_000:
        return ()
    return (
        latex(problem.goal),
        *map(tacit.declared, reading.symbols),
        *map(latex, problem.hypotheses),
    )


def _places(evidence: Evidence, facts: list[Fact] | tuple[Fact, ...]) -> tuple[int, ...]:
    return tuple(
        at for at, each in enumerate(evidence.scope.facts) if any(each is f for f in facts)
    )


def _slices(nodes: tuple[Syntax, ...]) -> Slices:
    return tuple((each.start, each.end) for each in nodes)


def _with_repair(ruling: Ruling, repair: Repair | Clue | None) -> Ruling:
    return replace(ruling, fix_side=repair.side, fix=repair.changes) if repair else ruling


def _left_to_show(evidence: Evidence) -> tuple[Slices, ...]:
    """The smaller equation, where the sides share most of their text."""
    part = parts(evidence.goal)[-1]
    pieces = [each for side in part.pieces for each in side]
    is_smaller = 4 * sum(each.size for each in pieces) <= 3 * sum(
        each.size for each in evidence.goal.sides
    )
    return tuple(map(_slices, part.pieces)) if is_smaller and all(p.end for p in pieces) else ()


# Steps that hold


def proved(evidence: Evidence, held: Held) -> Ruling:
    finding = held.finding
    follows = any(each.standing > Standing.STATED and not each.definition for each in held.facts)
    customs = [each for each in held.facts if each.number == CUSTOM]
    message = finding.message
    if follows and finding.verdict is Verdict.PROVED:
        message = f"follows from {LINES}, for all sizes"
    return Ruling(
        finding.verdict,
        message,
        reading=_read_as(held.reading),
        uses=_places(evidence, held.facts),
        trials=finding.trials,
        proof=finding.proof,
        axioms=finding.axioms,
        requires=(
            *map(latex, finding.requires),
            *_values(held, customs),
            *held.reading.work.granted,
        ),
        layouts=held.layouts,
        is_no_law=held.is_reread,
    )


def rounded(evidence: Evidence) -> Ruling:
    reading = _read_as(evidence.whole.reading)
    return Ruling(Verdict.TESTED, "is rightly rounded", reading=reading, trials=1)


def repeats(evidence: Evidence, fact: Fact) -> Ruling:
    if evidence.is_given:
        return assumed(evidence)
    return Ruling(Verdict.ASSUMED, f"repeats {LINES}", uses=_places(evidence, [fact]))


def assumed(evidence: Evidence) -> Ruling:
    claim, definition = evidence.claim, evidence.goal.definition
    if (
        Tone.DENIED in claim.tones
        and claim.before is None
        and not (definition and claim.stance is Stance.NEUTRAL)
    ):
        return Ruling(Verdict.UNCHECKED, "the text does not assert it", Gap.NOT_ASSERTED)
    why = "a hypothesis" if claim.stance is Stance.SUPPOSED else "an imposed equation"
    if definition and claim.is_new:
        name = re.split(r"(?<!\{)\(", trees.shown(definition.key))[0]  # less its arguments
        why = f"defines `{name or definition.key}`"
    elif claim.is_new:
        why = f"defines `{evidence.goal.left.symbol}`"
    elif claim.differentiates and any(map(trees.is_zero, evidence.goal.sides)):
        why = "a derivative is set to zero"
    return Ruling(Verdict.ASSUMED, why)


# Steps that hold under a condition


def conditional(evidence: Evidence, assumption: str) -> Ruling:
    why = "fails as written, but holds under an assumption that the text does not state"
    reading = _read_as(evidence.whole.reading)
    hint = f"assume {assumption}"
    return Ruling(
        Verdict.CONDITIONAL, why, "missing-hypothesis", reading, assumption=assumption, hint=hint
    )


def rests_on_doubtful(evidence: Evidence, held: Held) -> Ruling:
    fact, reading = held.weakest, _read_as(held.reading)
    assert fact is not None
    uses = _places(evidence, [fact])
    if fact.standing is Standing.WRONG:
        return Ruling(
            Verdict.UNCHECKED,
            f"it follows from {LINES}, which is wrong",
            Gap.MAY_FOLLOW,
            reading,
            uses,
        )
    if fact.standing is Standing.DOUBTED:
        why = f"it follows from {LINES}, which is not established"
        return Ruling(Verdict.UNCHECKED, why, Gap.MAY_FOLLOW, reading, uses)
    stated = [latex(each) for each, source in held.reading.sources.items() if source is fact]
    assumption = ", ".join(stated or _values(held, [fact])) or None
    why = f"holds only by {LINES}, which may no longer be in force"
    hint = assumption and f"assume {assumption}"
    return Ruling(
        Verdict.CONDITIONAL,
        why,
        "ended-hypothesis",
        reading,
        uses,
        assumption=assumption,
        hint=hint,
    )


def _values(held: Held, facts: Sequence[Fact]) -> list[str]:
    keys = {each.definition.key for each in facts if each.definition}
    definitions = held.reading.problem.definitions
    return [f"{name.name} = {latex(value)}" for name, value in definitions if name.name in keys]


def exists_only_if(evidence: Evidence, held: Held, condition: Statement) -> Ruling:
    why, assumption = "its two sides do not exist for the same values", latex(condition)
    return replace(conditional(evidence, assumption), message=why, reading=_read_as(held.reading))


def changes_layout(evidence: Evidence, held: Held) -> Ruling:
    why = "holds only in another layout of derivatives than an earlier step has used"
    layout = r"\text{the other layout}"
    return Ruling(
        Verdict.CONDITIONAL, why, "two-layouts", _read_as(held.reading), assumption=layout
    )


def fails_backwards(evidence: Evidence, backward: Ruling) -> Ruling:
    message = f"it holds forwards; backwards, {backward.message}".replace(LINES, "its other side")
    return replace(
        backward,
        message=message.replace(f"`{TERM}`", "a term"),
        uses=(),
        values=(),
        fix_side=None,
        rests_on=(),
        term=(),
    )


def may_not_exist(evidence: Evidence, condition: Statement) -> Ruling:
    why = f"it is stated for all values, but exists only where `{latex(condition)}`"
    return Ruling(Verdict.UNCHECKED, why, Gap.MAY_NOT_EXIST, _read_as(evidence.whole.reading))


# Alarms


def ill_formed(evidence: Evidence, repair: Repair | None) -> Ruling:
    return _with_repair(
        Ruling(Verdict.ILL_FORMED, str(evidence.misshapen), "shape-mismatch"), repair
    )


def unbound(evidence: Evidence, repair: Repair | None) -> Ruling:
    index = evidence.unbound_index
    why = f"no sum binds the index `{index}` here, and the other side does not have it"
    return _with_repair(Ruling(Verdict.ILL_FORMED, why, "unbound-index"), repair)


def refuted(evidence: Evidence, repair: Repair | None) -> Ruling:
    repair = None if repair and repair.assumption else repair
    found = evidence.plainest_counterexample
    assert found is not None
    reading, witness = found
    is_equation = evidence.goal.sign == "="
    premises = [f for f in reading.facts() if f.standing > Standing.STATED and not f.definition]
    names = [f"`{latex(each)}`" for each in reading.symbols if each.name != PATH.text]
    message = "the two sides differ" if is_equation else "does not hold"
    code = "unequal-sides" if is_equation else "false-inequality"
    if premises and (any(each.leads for each in premises) or not looks.is_law_like(evidence.claim)):
        message, code = f"does not follow from {LINES}", "does-not-follow"
    elif names:
        listed = f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
        allowed = " that the hypotheses allow" if reading.problem.hypotheses else ""
        message = f"does not hold for all {listed if len(names) < 5 else 'values'}{allowed}"
    part = evidence.refutable[0]
    ruling = Ruling(
        Verdict.REFUTED,
        message,
        code,
        _read_as(reading),
        _places(evidence, premises),
        witness.values,
        witness.sizes,
        (witness.left, witness.right) if evidence.goal.sign != "minimises" else (),
        assumption=evidence.help(reading, briefly=repair is not None),
        rests_on=tuple(map(_slices, part.pieces)) if part.goal != evidence.goal else (),
    )
    return _with_repair(ruling, repair)


def suspect(evidence: Evidence, repair: Repair) -> Ruling:
    slip = repair.slip.name.lower()
    changed = {"brackets": "with brackets for its braces"}.get(slip, f"with one {slip} changed")
    holds = "is proved" if repair.held.finding.verdict is Verdict.PROVED else "holds in all trials"
    given = f", given `{repair.assumption}`" if repair.assumption else ""
    why = f"cannot be confirmed as written, but {holds} {changed}{given}"
    ruling = Ruling(
        Verdict.SUSPECT,
        why,
        f"wrong-{slip}",
        _read_as(evidence.whole.reading),
        _places(evidence, repair.held.facts),
        rests_on=_left_to_show(evidence),
    )
    return _with_repair(ruling, repair)


def unsolved(evidence: Evidence, found: Unsolved) -> Ruling:
    is_an_optimum = evidence.claim.to_solve[found.which].is_an_optimum
    why = f"is no stationary point of {LINES}" if is_an_optimum else f"does not satisfy {LINES}"
    ruling = Ruling(Verdict.SUSPECT, why, "not-a-solution", problem=found.which)
    if found.edit:
        slip = found.edit.slip.name.lower()
        why += f", but {'is' if is_an_optimum else 'does'} with one {slip} changed"
        ruling = replace(ruling, message=why, fix_side="right", fix=found.edit.changes)
    if found.witness is None:
        return ruling
    reading, witness = found.witness
    if isinstance(witness.left, str):
        gap = "its derivative is {0}" if is_an_optimum else "its sides are {0} and {1}"
        why += f"; in the counterexample, {gap.format(witness.left, witness.right)}"
    return replace(
        ruling,
        message=why,
        verdict=Verdict.REFUTED,
        reading=_read_as(reading),
        counterexample=witness.values,
        sizes=witness.sizes,
    )


_OF_CLUES = {
    Mends.SCALARS: "its two sides differ even for scalars, but agree for them with one {} changed",
    Mends.STRAND: f"its two sides do not vary alike with `{TERM}`, but do with one {{}} changed",
    Mends.COPY: f"it copies `{TERM}` with one {{}} changed, and nothing in it accounts for that",
    Mends.ECHO: f"`{TERM}` stands nowhere else, but {LINES} has it with one {{}} changed",
    Mends.SHAPES: "its shapes do not agree as they were guessed, but do with one more {}",
}


def suspect_in_part(evidence: Evidence, clue: Clue) -> Ruling:
    slip = clue.slip.name.lower()
    ruling = Ruling(
        Verdict.SUSPECT,
        _OF_CLUES[clue.mends].format(slip),
        f"wrong-{slip}",
        _read_as(evidence.whole.reading),
        term=_place_of(clue.term, evidence) if clue.term else (),
        echo=clue.echo,
    )
    return _with_repair(ruling, clue)


def cancels(term: Syntax, evidence: Evidence) -> Ruling:
    why = "a definition takes a term from itself, so one of the two may be miscopied"
    return Ruling(Verdict.SUSPECT, why, "cancels-itself", term=_place_of(term, evidence))


def _place_of(node: Syntax, evidence: Evidence) -> tuple[Slices, ...]:
    """On the side in which it stands. A run of factors is no node there, but its first one is."""
    own = (node, *node.args[:1]) if node.end else ()
    return tuple(
        _slices((node,)) if any(n is each for n in side.walk() for each in own) else ()
        for side in evidence.goal.sides
    )


# The rest


def unchecked(evidence: Evidence) -> Ruling:
    reading, obstacle = evidence.refutable[1].reading, evidence.obstacle
    ruling = Ruling(
        Verdict.UNCHECKED, "", reading=_read_as(reading), rests_on=_left_to_show(evidence)
    )
    ruling = replace(ruling, is_no_law=evidence.is_no_law)
    if obstacle and obstacle.verdict is Verdict.UNCHECKED and obstacle.code != Gap.UNKNOWN_FUNCTION:
        return replace(ruling, message=obstacle.message, code=obstacle.code)
    if not evidence.doubts:
        if fact := evidence.open_equation:
            why = f"it may follow from {LINES}, which could not be tried"
            return replace(ruling, message=why, code=Gap.MAY_FOLLOW, uses=_places(evidence, [fact]))
        if evidence.other_reading:
            why = f"it depends on the {evidence.other_reading}, which the text leaves open"
            return replace(ruling, message=why, code=Gap.AMBIGUOUS)
        return replace(ruling, message="no sample could be found to try it on", code=Gap.NO_SAMPLE)
    gap, why = evidence.doubts[0]
    if (
        reading
        and gap in (Gap.UNREADABLE, Gap.UNKNOWN_FUNCTION, Gap.UNSUPPORTED)
        and reading.work.unknown
    ):
        return _names_its_term(evidence, replace(ruling, code=gap), why)
    return replace(ruling, message=why, code=gap, hint=_hint(evidence, reading))


def _names_its_term(evidence: Evidence, ruling: Ruling, why: str) -> Ruling:
    node = evidence.atom
    places = _place_of(node, evidence)
    own = next(node.symbols(), None)
    term = f"`{TERM}`" if any(places) else f"a term in `{own.symbol}`" if own else "a term"
    if ruling.code == Gap.UNREADABLE:
        why = f"{term} cannot be read"
    elif why:
        why = f"{term} is not understood: {why}"
    else:
        why = f"it depends on {term}, and nothing that the text says of that settles it"
    return replace(ruling, message=why, term=places)


def _hint(evidence: Evidence, reading: Reading | None) -> str | None:
    """The symbols that only a definition or an equation could settle."""
    loose = (
        [n for n in doubts.one_sided(reading) if n in reading.work.undeclared] if reading else []
    )
    return f"assume {loose[0]} = ..." if loose else None
