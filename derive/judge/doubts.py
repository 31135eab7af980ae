"""The reasons why a counterexample to a reading need not be one to what the author meant."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derive.expr.nodes import (
    Apply,
    Derivative,
    Domain,
    Entry,
    Member,
    Mul,
    Rank,
    Series,
    Slope,
    Var,
)
from derive.expr.statements import Draws, ForAll, Independent, Moments, Relation, Sign
from derive.expr.walk import free_vars, symbol_names, walk
from derive.judge import looks
from derive.judge.changes import parts
from derive.meaning.claims import Claim, Stance, Tone
from derive.meaning.errors import Doubt, Gap
from derive.meaning.scope import complexes, letters, trees
from derive.meaning.scope.facts import About, Fact, Standing
from derive.meaning.shapes.hypotheses import bounds_in, counted_sizes
from derive.meaning.shapes.readings import Reading, Symbol
from derive.read.formula.syntax import Syntax

MAY_BE_IMPOSED = "it does not hold in general, and may be a condition that the text imposes"
_OF_TONES = {
    Tone.DENIED: Doubt(Gap.NOT_ASSERTED, "the text does not assert it"),
    Tone.INEXACT: Doubt(Gap.APPROXIMATE, "the text may mean it only approximately"),
    Tone.CONFINED: Doubt(Gap.SPECIAL_CASE, "it is stated for a case that is put in words"),
    Tone.FOR_SOME: Doubt(Gap.SPECIAL_CASE, "the text may mean it only for some values"),
    Tone.NOTED: Doubt(Gap.MAY_FOLLOW, "it may rest on the note beside it, which is not read"),
    Tone.HELD_FIXED: Doubt(Gap.UNDETERMINED, "the text holds something fixed"),
}


def of_the_text(claim: Claim) -> Iterator[Doubt]:
    """Those that hold of every reading."""
    goal, scope, tones = claim.goal, claim.scope, claim.tones
    yield from not_real(claim)
    near = (each for each in scope.facts if each.standing < Standing.DISTANT)
    behind = not_real(claim, scope.behind(*goal.sides, among=near))
    yield from (_undetermined(each.why) for each in behind)
    yield from filter(None, [imaginary_unit(claim)])
    if claim.stance is Stance.DEMANDED:
        return
    if claim.stance is Stance.CONTINUED and Tone.DISPLAYED in tones:
        tones -= {Tone.DENIED, Tone.FOR_SOME}  # whatever is said of its ends, a chain is worked out
    if trees.has_order(goal.right) or goal.right.kind in ("modulo", "optimum"):
        tones -= {Tone.INEXACT}  # it says itself what it leaves out
    if not any(map(trees.free_letters, goal.sides)):
        tones -= {Tone.CONFINED}  # no case makes a sum of numbers come out otherwise
    yield from (doubt for tone, doubt in _OF_TONES.items() if tone in tones)
    if goal.sign == r"\neq":
        yield Doubt(Gap.NOT_ASSERTED, r"`\neq` may only mean that the sides can differ")
    if looks.may_be_a_condition(claim):
        why = MAY_BE_IMPOSED
        if goal.definition:
            why = "it does not follow from what is known of that name, and may be a new definition"
        yield Doubt(Gap.MAY_BE_IMPOSED, why)
    elif Tone.UNHEARD in tones and not looks.keeps_to_its_symbols(claim):
        yield Doubt(Gap.UNDETERMINED, "the words around it may say why it holds, and are not read")
    elif Tone.FROM_WORDS in tones and claim.stance < Stance.CONTINUED:
        yield Doubt(Gap.UNDETERMINED, "it is said to follow from words that are not read")
    if any(map(_may_be_rounded, (n for s in goal.sides for n in trees.of_kinds(s, "group")))):
        yield Doubt(Gap.UNSUPPORTED, "brackets around one number may take its whole or its rest")
    if any(map(_is_in_percent, (goal.sides, goal.sides[::-1]))):
        yield Doubt(Gap.AMBIGUOUS, "its percent sign may only name a unit")
    if run := _run_beside_its_members(goal):
        yield _undetermined(f"what `{run.symbol}` says of its members is not used")
    if _inverts_an_angle(claim):
        yield Doubt(Gap.SPECIAL_CASE, "its angle may be meant on the principal branch")
    if scope.is_cut_short:
        yield Doubt(Gap.LIMIT, "more hypotheses or definitions bear on it than a step can hold")
    if "einstein" in scope.conventions:
        yield Doubt(Gap.UNSUPPORTED, "a repeated index may be summed over")


def _run_beside_its_members(goal: Fact) -> Syntax | None:
    """A condition `y_{1:n}`, where the step also has `y_n` or `y_{1:m}`."""
    means = (each for side in goal.sides for each in trees.of_kinds(side, "mean", "covariance"))
    runs = [given for each in means for given in each.args[1:] if ":" in given.text]
    written = [each for side in goal.sides if runs for each in side.symbols()]
    return next((run for run in runs for e in written if e.head == run.head and e != run), None)


def _is_in_percent(sides: tuple[Syntax, ...]) -> bool:
    """`100 \\cdot 0.2 = 20\\%`"""
    return sides[1].text == r"\%" and any(each.text == "100" for each in trees.factors(sides[0]))


def _inverts_an_angle(claim: Claim) -> bool:
    """As `\\arctan x` does after `x = \\tan \\theta`."""
    written = (each for side in claim.goal.sides for each in trees.of_kinds(side, "opaque"))
    return any(
        f"arc{node.text}_" == inverse.text and trees.stems(node)
        for inverse in written
        for fact in claim.scope.behind(inverse)
        for node in trees.of_kinds(fact.right, "function")
    )


def _may_be_rounded(group: Syntax) -> bool:
    """As in `[1.5]` and `\\{x\\}`, where brackets that only grouped would do nothing."""
    inner = group.args[0]
    is_lone = "." in inner.text if inner.kind == "number" else inner.symbol in ("x", "y", "t")
    return group.text in ("[", r"\{") and is_lone


def not_real(claim: Claim, facts: Iterable[Fact] = ()) -> Iterator[Doubt]:
    """Of its own symbols, and those of some facts."""
    scope = claim.scope
    stems = claim.goal.stems.union(*(each.stems for each in facts))
    for remark in scope.said(stems, About.NOT_REAL):
        if not scope.usage.shows("bound", remark.stem):
            why = f"`{remark.stem}` may not be real, and only real entries are understood"
            yield Doubt(Gap.NOT_REAL, why)
    if "not_real" in scope.conventions or Tone.OTHER_NUMBERS in claim.tones:
        yield Doubt(Gap.NOT_REAL, "the text does not work with real numbers here")
    written = [each for side in claim.goal.sides for each in side.symbols()]
    if written and all(scope.names.kind(scope.names.key(each)) == "event" for each in written):
        yield Doubt(Gap.NOT_REAL, "it relates events, and no numbers")


def imaginary_unit(claim: Claim) -> Doubt | None:
    """An `i` or a `j` that counts nothing."""
    scope = claim.scope
    near = (each for each in scope.facts if each.standing is Standing.STATED)
    behind = (side for each in scope.behind(*claim.goal.sides, among=near) for side in each.sides)
    roots = (*claim.goal.sides, *claim.goal.ranges, *behind)
    for name in sorted(complexes.idle_letters(roots, scope) - complexes.units_in(roots, scope)):
        return Doubt(Gap.NOT_REAL, f"`{name}` may be the imaginary unit")
    if complexes.has_two_kinds_of_i(roots, scope):
        return Doubt(Gap.NOT_REAL, "`i` may be both an index and the imaginary unit")
    return None


def of_the_reading(claim: Claim, reading: Reading) -> Iterator[Doubt]:
    work, problem, scope = reading.work, reading.problem, claim.scope
    yield from work.doubts
    if reading.has_odd_shapes and any(not each.is_scalar for each in reading.undeclared):
        yield _undetermined("its shapes agree only if its symbols are not what they look like")
    yield from _one_sided(claim, reading)
    stems = frozenset().union(*map(reading.stems, reading.symbols))
    stems |= trees.stems_of(
        each for each in work.survey.functions if trees.function_key(each) not in scope.defined
    )
    for remark in scope.said(stems, About.UNKNOWN):
        why = f'`{remark.stem}` is described in terms that are not understood ("{remark.words}")'
        yield Doubt(Gap.UNDETERMINED, why)
    for macro in sorted(filter(letters.is_macro, reading.goal.stems)):
        if not work.names.knows(macro):
            yield _undetermined(f"the macro `{macro}` is defined nowhere")
    names = symbol_names(problem.goal)
    for part, whole in work.related:
        if whole in names and part in symbol_names(problem.goal, *problem.hypotheses):
            yield _undetermined(f"the text does not say how `{part}` and `{whole}` are related")
    for symbol in (each for each in reading.undeclared if each.name in names):
        kin = (
            n
            for n in names
            if n != symbol.name and letters.letter(n) == letters.letter(symbol.name)
        )
        if letters.is_decorated(symbol.name) and (other := next(kin, None)):
            yield _undetermined(
                f"the text does not say how `{symbol.name}` and `{other}` are related"
            )
    called = (e.args[0] for side in reading.goal.sides for e in trees.of_kinds(side, "call"))
    densities = [each for each in called if letters.letter(each.head) in letters.DENSITIES]
    densities *= any(each.kind == "name" for each in densities)  # `p` may be short for `p_\theta`
    functions = {each.symbol for each in work.survey.functions if letters.is_statistic(each.head)}
    functions |= {each.symbol for each in densities if not work.premises.function(each)}
    if len({letters.letter(each or "") for each in functions}) < len(functions):
        yield _undetermined("the text does not say how its densities are related")
    if reading.made_up and (counted := counted_sizes(problem.goal)):
        yield _undetermined(f"the text does not say of what `{counted[0]}` is the size")
    if len(work.sets) > 1 and _is_lopsided(problem.goal, {f"|{title}|" for title in work.sets}):
        yield _undetermined("the text does not say how the sets that it sums over are related")
    for symbol in (each for each in reading.undeclared if each.domain is Domain.COMPLEX):
        yield _undetermined(f"the text does not say whether `{symbol.name}` is real")
    yield from _of_indices(reading)
    yield from _of_dependence(reading)


def open_arrays(claim: Claim, reading: Reading) -> list[Symbol]:
    """The undeclared ones in what changed, which words that are not read may describe."""
    if (
        Tone.UNHEARD not in claim.tones
        or claim.stance is Stance.DEMANDED
        or looks.is_general(claim)
    ):
        return []
    changed = claim.scope.reach(*parts(claim.goal)[-1].goal.sides)
    laws = (f.right for f in claim.scope.facts if f.sign in ("mean", "variance"))
    changed -= trees.stems_of(laws)  # they are brought in as the parameters of a law
    arrays = (s for s in reading.undeclared if not s.is_scalar or isinstance(s, Member))
    return [each for each in arrays if not changed.isdisjoint(reading.stems(each))]


def _undetermined(why: str) -> Doubt:
    return Doubt(Gap.UNDETERMINED, why)


def _of_indices(reading: Reading) -> Iterator[Doubt]:
    goal = reading.problem.goal
    free = free_vars(goal)
    for index in (each for each in free if each.domain is Domain.INDEX):
        is_loose = _is_lopsided(goal, {index.name}) and not reading.work.names.knows(index.name)
        if is_loose and isinstance(goal, Relation) and _repeats(goal, index):
            yield Doubt(Gap.AMBIGUOUS, f"the repeated index `{index.name}` may be summed over")
    for hypothesis in reading.problem.hypotheses:
        if any(isinstance(node, Entry | Member) for node in walk(hypothesis)):
            for index in free_vars(hypothesis):
                is_of_a_family = isinstance(hypothesis, Draws | Independent)
                if index.domain is Domain.INDEX and index not in free and not is_of_a_family:
                    yield _undetermined(f"a hypothesis may be meant for every `{index.name}`")


def _of_dependence(reading: Reading) -> Iterator[Doubt]:
    """A symbol that an equation gives may be meant to vary with the variable."""
    variables = trees.stems_of(reading.work.survey.variables)
    written = trees.stems_of(reading.goal.sides)
    varying = {e.name for e in walk(reading.problem.goal) if isinstance(e, Apply) and variables}
    for hypothesis in reading.problem.hypotheses if varying else ():
        is_of_a_rate = any(isinstance(each, Derivative | Slope) for each in walk(hypothesis))
        own = {each.name for each in walk(hypothesis) if isinstance(each, Apply)} & varying
        is_open = hypothesis.has(Rank)  # what is invertible stays so, whichever way it moves
        if own and not (is_of_a_rate or is_open):
            yield _undetermined(f"what is said of `{min(own)}` may bear on its derivative")
    for fact in reading.work.premises.hypotheses if reading.work.survey.differentiates else ():
        for side, other in (fact.sides, fact.sides[::-1]) if fact.sign == "=" else ():
            if not variables & trees.stems(other):
                continue
            for each in [side] if side.symbol else _scalars_of(fact, reading):
                if trees.stems(each) & written and not variables & trees.stems(each):
                    why = f"`{each.symbol}` may vary with the variable of the derivative"
                    yield _undetermined(why)


def _scalars_of(equation: Fact, reading: Reading) -> list[Syntax]:
    """The symbols of an equation of scalars alone, which gives each as a function of the rest."""
    arrays = {stem for e in reading.symbols if not e.is_scalar for stem in reading.stems(e)}
    written = [each for side in equation.sides for each in side.symbols()]
    return [] if arrays & equation.stems else written


def hides_a_dependence(claim: Claim, reading: Reading) -> bool:
    """Whether it takes for a constant, under a binder, a symbol that is said to vary."""
    remarks = [each for each in claim.scope.remarks if each.about is About.DEPENDS and each.on]
    plain = {stem for each in reading.symbols for stem in reading.stems(each)}
    kinds = ("derivative", "integral", "optimum", "limit", "modulo")
    for node in (n for side in claim.goal.sides if remarks for n in trees.of_kinds(side, *kinds)):
        bound = trees.stems_of(e.args[0] if e.kind == "range" else e for e in node.args[1:])
        varying = trees.stems(node.args[0]) if node.text == "d" else bound
        hidden = (plain & trees.stems(node.args[0])) - bound
        if any(each.stem in hidden and each.on & varying for each in remarks):
            return True
    return False


def _repeats(goal: Relation, index: Var) -> bool:
    products = (node for node in walk(goal) if isinstance(node, Mul))
    in_sums = {node for each in walk(goal) if isinstance(each, Series) for node in walk(each.body)}
    return any(
        sum(index in free_vars(each) for each in product.factors if each.is_scalar) > 1
        for product in products
        if product not in in_sums
    )


def _is_lopsided(goal: object, names: set[str]) -> bool:
    if not isinstance(goal, Relation):
        return False
    return bool(names & (set(symbol_names(goal.left)) ^ set(symbol_names(goal.right))))


def one_sided(reading: Reading) -> list[str]:
    """The symbols that occur on one side only, and that no equation ties to others."""
    goal, work = reading.problem.goal, reading.work
    if not isinstance(goal, Relation):
        return []
    left, right = symbol_names(goal.left), symbol_names(goal.right)
    tied: set[str] = set()
    # An equation may hold for every value of a variable, which a derivative would not see.
    differentiates = any(isinstance(node, Derivative) for node in walk(goal))
    for hypothesis in () if differentiates else reading.problem.hypotheses:
        while isinstance(hypothesis, ForAll):
            hypothesis = hypothesis.body
        names = symbol_names(hypothesis)
        is_an_equation = isinstance(hypothesis, Relation) and hypothesis.sign is Sign.EQ
        if (is_an_equation and len(names) > 1) or isinstance(hypothesis, Moments):
            tied.update(names)
    counts = {v.name for v in walk(goal) if isinstance(v, Var) and v.domain.counts}
    counts &= work.scope.sizes | bounds_in(goal) | work.indices.keys()
    return [n for n in (*left, *right) if (n in left) != (n in right) and n not in tied | counts]


def _one_sided(claim: Claim, reading: Reading) -> Iterator[Doubt]:
    work = reading.work
    for name in one_sided(reading):
        is_random = any(claim.scope.said(work.stems.get(name, ()), About.RANDOM))
        is_free = (is_random and looks.is_worked_out(claim)) or looks.is_general(claim)
        if name in work.undeclared and not is_free:
            yield _undetermined(f"`{name}` is not declared or defined, and occurs on one side only")
        elif any(claim.scope.said(work.stems.get(name, ()), About.MENTIONED, About.DEPENDS)):
            yield _undetermined(
                f"`{name}` occurs on one side only, and the text speaks of it in words"
            )


def has_lone_symbols(reading: Reading) -> bool:
    """Whether one side has something unexplained that the other lacks, which no edit would mend."""
    goal = reading.problem.goal
    if not isinstance(goal, Relation):
        return False
    left, right = (
        {n.name for n in walk(side) if isinstance(n, Apply)} for side in (goal.left, goal.right)
    )
    return left != right or len(set(one_sided(reading)) & reading.work.undeclared) > 1
