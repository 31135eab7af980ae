"""The verdict on one problem. The two engines must agree before anything is called proved."""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.expr import nodes
from derive.expr.base import Node
from derive.expr.latex import latex
from derive.expr.signatures import is_smooth
from derive.expr.statements import Problem, Relation, Sign, Statement
from derive.expr.walk import symbol_names, walk
from derive.judge.narration import Narration
from derive.judge.verdict import Proof, Verdict
from derive.kernel.certificate import RuleError
from derive.kernel.replay import replay
from derive.meaning.errors import Gap
from derive.prover.search import MAX_STEPS, Stuck, find_proof
from derive.trial.outcome import Agreement, Counterexample, Effort, Inconclusive, Outcome
from derive.trial.search import try_out

MIN_TRIALS = 6  # for evidence about a step with atoms


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    message: str
    code: str = ""
    witness: Counterexample | None = None
    trials: int = 0
    proof: Proof | None = None
    axioms: tuple[str, ...] = ()
    used: tuple[Statement, ...] | None = None  # the hypotheses that a proof needed
    requires: tuple[Statement, ...] = ()
    final: bool = True  # else more trials could still change it

    @property
    def holds(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.TESTED)


UNKNOWN_TERM = Finding(
    Verdict.UNCHECKED,
    "it depends on a term that the text does not define or we cannot read",
    Gap.UNKNOWN_FUNCTION,
)


def decide(problem: Problem, *, briefly: bool = False) -> Finding:
    finding = try_to_prove(problem, briefly=briefly)
    return finding if finding.final else try_harder(problem, finding)


def try_to_prove(problem: Problem, *, briefly: bool = False) -> Finding:
    """`briefly` is for a proof that would only be a convenience."""
    outcome = try_out(problem, Effort.QUICK)
    if fails(outcome):
        return from_trials(outcome, problem)
    certificate = find_proof(problem, MAX_STEPS // 8 if briefly else MAX_STEPS)
    if isinstance(certificate, Stuck):
        return Finding(Verdict.UNCHECKED, certificate.reason, Gap.NO_PROOF, final=False)
    try:
        theorem = replay(problem, certificate)
    except RuleError as error:
        why = f"the kernel rejected a proof: {error}"
        return Finding(Verdict.UNCHECKED, why, Gap.NO_PROOF, final=False)
    outcome = _confirmation(problem, theorem.used, outcome)
    if fails(outcome):
        return Finding(Verdict.UNCHECKED, "a proof and a trial disagree", "engines-disagree")
    if not isinstance(outcome, Agreement) or (outcome.only_scalars and may_not_exist(problem.goal)):
        opening = "it follows from its hypotheses, but no trial confirms that: "
        return replace(_unconfirmed(outcome, opening), used=theorem.used)
    return Finding(
        Verdict.PROVED,
        "holds for all sizes",
        trials=outcome.trials,
        proof=Proof(tuple(map(latex, theorem.used)), Narration(problem, certificate)),
        axioms=theorem.axioms,
        used=theorem.used,
        requires=theorem.requires,
    )


def _confirmation(problem: Problem, used: tuple[Statement, ...], outcome: Outcome) -> Outcome:
    """Trials must find values at which all that is written exists. A hypothesis that the proof
    does without can be left out of them only if it cannot be what rules such values out."""
    is_partial = may_not_exist(problem.goal)
    if isinstance(outcome, Agreement) and not (is_partial and outcome.only_scalars):
        return outcome
    kept = (h for h in problem.hypotheses if h in used or (is_partial and not has_atoms(h)))
    fewer = replace(problem, hypotheses=tuple(kept))
    if fewer != problem and isinstance(outcome := try_out(fewer, Effort.QUICK), Agreement):
        return outcome
    return try_out(fewer, Effort.THOROUGH)


def may_not_exist(root: Node) -> bool:
    for node in walk(root):
        match node:
            case nodes.Div(_, nodes.Number()) | nodes.Power(_, nodes.Number(value=2)):
                continue
            case nodes.Inverse() | nodes.Div() | nodes.Power() | nodes.Call("log" | "sqrt" | "tan"):
                return True
    return False


def try_harder(problem: Problem, unproved: Finding) -> Finding:
    finding = from_trials(try_out(problem, Effort.THOROUGH), problem)
    if finding.verdict is Verdict.TESTED:
        return replace(finding, message=f"{finding.message}; no proof: {unproved.message}")
    return finding


def fails(outcome: Outcome) -> bool:
    """Whether the sides differed somewhere, so that no proof can exist."""
    return isinstance(outcome, Counterexample) or (
        isinstance(outcome, Inconclusive) and outcome.disagreed
    )


def counterexample(problem: Problem) -> Counterexample | None:
    if has_atoms(problem.goal, *problem.hypotheses):
        return None
    outcome = try_out(problem, Effort.QUICK)
    if not isinstance(outcome, Counterexample):
        outcome = try_out(problem, Effort.THOROUGH)
    return outcome if isinstance(outcome, Counterexample) else None


def has_atoms(*roots: Node) -> bool:
    applied = (node for node in walk(*roots) if isinstance(node, nodes.Apply))
    return any(each.opacity is not nodes.Opacity.ARBITRARY for each in applied)


def _is_analytic(goal: Statement) -> bool:
    """Such an equation holds everywhere if it holds near a few generic points, so it does not
    matter that the values made up for its atoms are positive."""
    for node in walk(goal):
        match node:
            case nodes.Extreme() | nodes.Delta() | nodes.Norm(_, "1" | "2" | "inf" | "nuclear"):
                return False
            case nodes.Power(_, nodes.Div() | nodes.Neg(nodes.Div())) if has_atoms(node):
                return False
        if not is_smooth(node) or (isinstance(node, nodes.Series) and _may_be_short(node)):
            return False
    return isinstance(goal, Relation) and goal.sign is Sign.EQ


def _may_be_short(series: nodes.Series) -> bool:
    """At the small sizes of trials, a sum up to `n - 5` has no terms. One up to `n - 1` has."""
    parts = list(walk(series.upper))
    is_plain = all(isinstance(e, nodes.Var | nodes.Number | nodes.Add | nodes.Neg) for e in parts)
    numbers = [abs(each.value) for each in parts if isinstance(each, nodes.Number)]
    return bool(series.upper.children) and not (is_plain and numbers == [1] and len(parts) <= 4)


def from_trials(outcome: Outcome, problem: Problem) -> Finding:
    is_opaque = has_atoms(problem.goal, *problem.hypotheses)
    if is_opaque and (fails(outcome) or problem.hypotheses or not _is_analytic(problem.goal)):
        return UNKNOWN_TERM
    match outcome:
        case Counterexample():
            return Finding(Verdict.REFUTED, "does not hold", "unequal-sides", outcome)
        case Agreement(diverged=True) if _bounds_each_symbol(problem):
            why = "it diverges for some values that its hypotheses allow"
            return Finding(Verdict.UNCHECKED, why, Gap.MAY_NOT_EXIST)
        case Agreement(trials, degenerate=False) if trials >= MIN_TRIALS or not is_opaque:
            return Finding(Verdict.TESTED, f"held in all {trials} trials", trials=trials)
    return _unconfirmed(outcome, "")


def _bounds_each_symbol(problem: Problem) -> bool:
    """Then the text has said for which values it is meant, and convergence is not left unsaid."""
    own = set(symbol_names(problem.goal))
    return bool(own) and own <= set(symbol_names(*problem.hypotheses))


def _unconfirmed(outcome: Outcome, opening: str) -> Finding:
    if not isinstance(outcome, Inconclusive):
        why = "only a few or trivial values meet its hypotheses and let it exist"
        return Finding(Verdict.UNCHECKED, opening + why, Gap.NO_SAMPLE)
    if outcome.undefined:
        why = f"what is written may not exist under its hypotheses: {outcome.reason}"
        return Finding(Verdict.UNCHECKED, why, Gap.MAY_NOT_EXIST)
    return Finding(Verdict.UNCHECKED, opening + outcome.reason, Gap.NO_SAMPLE)
