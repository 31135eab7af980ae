"""The verdict on one problem. The two engines must agree before anything is called proved."""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.expr.latex import latex
from derive.expr.nodes import Apply, Opacity
from derive.expr.statements import Problem, Statement
from derive.expr.walk import walk
from derive.judge.narration import Narration
from derive.judge.verdict import Proof, Value, Verdict
from derive.kernel.certificate import RuleError
from derive.kernel.replay import replay
from derive.prover.search import MAX_STEPS, Stuck, find_proof
from derive.trial.outcome import Agreement, Counterexample, Effort, Inconclusive, Outcome
from derive.trial.search import try_out


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    message: str
    code: str = ""
    witness: Counterexample | None = None
    trials: int = 0
    proof: Proof | None = None
    axioms: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    final: bool = True  # else more trials could still change it

    @property
    def counterexample(self) -> dict[str, Value] | None:
        return self.witness.values if self.witness else None


def decide(problem: Problem) -> Finding:
    finding = try_to_prove(problem)
    return finding if finding.final else try_harder(problem, finding)


def try_to_prove(problem: Problem, *, briefly: bool = False) -> Finding:
    """`briefly` is for a proof that would only be a convenience."""
    outcome = try_out(problem, Effort.QUICK)
    if fails(outcome):
        return from_trials(outcome, problem)
    certificate = find_proof(problem, MAX_STEPS // 8 if briefly else MAX_STEPS)
    if isinstance(certificate, Stuck):
        if _opaque_terms(problem.goal):  # no number of trials could make it `tested`
            return _unknown(problem)
        return Finding(Verdict.UNCHECKED, certificate.reason, "no-proof", final=False)
    try:
        theorem = replay(problem, certificate)
    except RuleError as error:
        return Finding(Verdict.UNCHECKED, f"the kernel rejected a proof: {error}", final=False)
    if isinstance(outcome, Inconclusive) and len(theorem.used) < len(problem.hypotheses):
        # Hypotheses that cannot be sampled do not matter if the proof does without them.
        outcome = try_out(replace(problem, hypotheses=theorem.used), Effort.QUICK)
    if isinstance(outcome, Inconclusive):
        outcome = try_out(replace(problem, hypotheses=theorem.used), Effort.THOROUGH)
    if isinstance(outcome, Counterexample):
        return Finding(Verdict.UNCHECKED, "a proof and a trial disagree", "engines-disagree")
    if isinstance(outcome, Inconclusive):
        why = f"it follows from its hypotheses, but no trial confirms that: {outcome.reason}"
        return Finding(Verdict.UNCHECKED, why, "no-sample")
    return Finding(
        Verdict.PROVED,
        "holds for all sizes",
        trials=outcome.trials,
        proof=Proof(tuple(map(latex, theorem.used)), Narration(problem, certificate)),
        axioms=theorem.axioms,
        requires=tuple(map(latex, theorem.requires)),
    )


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


def _opaque_terms(*roots: Statement) -> list[Apply]:
    terms = (node for node in walk(*roots) if isinstance(node, Apply))
    return [term for term in terms if term.opacity is not Opacity.ARBITRARY]


def _unknown(problem: Problem) -> Finding:
    name = _opaque_terms(problem.goal, *problem.hypotheses)[0].name
    what = (
        "a term"
        if name.startswith((r"\square", r"\partial", r"\nabla")) or len(name) > 60
        else f"`{name}`"
    )
    why = f"it depends on {what}, which the text does not define or we cannot read"
    return Finding(Verdict.UNCHECKED, why, "unknown-function")


def from_trials(outcome: Outcome, problem: Problem) -> Finding:
    if _opaque_terms(problem.goal, *problem.hypotheses):
        return _unknown(problem)
    match outcome:
        case Counterexample():
            return Finding(Verdict.REFUTED, "does not hold", "unequal-sides", outcome)
        case Agreement(degenerate=True):
            why = "no proof was found, and only trivial values were found to meet its hypotheses"
            return Finding(Verdict.UNCHECKED, why, "no-sample")
        case Agreement(trials):
            return Finding(Verdict.TESTED, f"held in all {trials} trials", trials=trials)
    return Finding(Verdict.UNCHECKED, outcome.reason, "no-sample")
