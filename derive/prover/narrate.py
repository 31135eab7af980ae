"""Tells a certificate as a proof that a person can follow.

Lemmas come first, each with the earlier lines that it rests on. An equation then ends as a chain,
in which the difference of its sides is rewritten by one lemma at a time until nothing is left.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from derive.algebra.claims import Kind
from derive.algebra.poly import Poly, add
from derive.expr import nodes
from derive.expr.latex import latex
from derive.expr.statements import ForAll, Problem, Relation, Sign, Statement
from derive.expr.walk import walk
from derive.kernel.axioms import AXIOMS
from derive.kernel.certificate import Certificate
from derive.kernel.replay import conclusions
from derive.kernel.setting import Setting
from derive.prover.facts import UNITY
from derive.prover.formulas import Writer

MAX_TERMS = 24  # in a formula that is worth showing
MAX_CHAIN = 8  # rewritings of the goal that are shown one by one
Line = tuple[str, str]

# Steps that any reader takes unprompted. They get no line, and what they rest on is cited instead.
_SILENT = frozenset({
    "reflexivity", "evident-order", "evident-strict-order", "definiteness", "semidefinite-product",
    "definite-product", "equal-determinants", "transpose", "take_trace", "exponentiate",
    "instantiate",
})  # fmt: skip
_REASONS = {
    "combine": "multiplying and adding {}",
    "transport": "rewriting with {}",
    "congruence": "substituting {}",
    "sum_over": "summing {} over its index",
    "merge_sums": "merging sums and renaming their indices",
}
_EXPANSIONS: dict[type | tuple[type, ...], str] = {
    nodes.Derivative: "differentiate",
    nodes.Block: "multiply out the blocks",
    (nodes.Sum, nodes.Entry, nodes.Stack): "write the sums as matrix products",
}


def narrate(problem: Problem, certificate: Certificate) -> list[Line]:
    """Lines of a formula in LaTeX, or none, and a reason that cites earlier lines by number."""
    return _Narrator(problem, certificate).tell()


class _Narrator:
    def __init__(self, problem: Problem, certificate: Certificate) -> None:
        self.goal = problem.goal
        self.steps = certificate.inferences
        self.setting = Setting(problem, traits=certificate.traits, explicit=certificate.explicit)
        self.claims = list(conclusions(self.setting, self.steps))
        stated = [step.terms[0] for step in self.steps if step.rule in ("hypothesis", "condition")]
        self.writer = Writer(problem, (self.setting[k].reading for k in sorted({0, *stated})))
        self.lines: list[Line] = []
        self.numbers: dict[int, frozenset[int]] = {}  # the lines that stand for each inference
        self.shown: dict[str, int] = {}

    def tell(self) -> list[Line]:
        main, *obligations = self.steps[-1].premises
        for position in obligations:
            self._cite(position)
        if self.claims[main].kind == Kind.ZERO:
            reason = self._equation(main)
        elif cited := _listed(self._cite(main)):
            reason = f"this is {cited}, once both are expanded"
        else:
            reason = "its terms show the sign"
        goal = latex(self.writer.named(self.goal))
        if self.lines and self.lines[-1][0] == goal:  # it has just been shown
            reason = re.sub(r"^line \d+, ", "", self.lines.pop()[1])
        return [*self.lines, (goal, reason), *(("", note) for note in self.writer.notes)]

    def _equation(self, main: int) -> str:
        """Tell how the sides come to agree, and give the reason for the last line."""
        rewrites = [(self._cite(each[1]), each) for each in self._rewrites(main)]
        self._expand_sides()
        rest = self.claims[main].poly
        if not rest:
            return "both sides expand to the same"
        groups = [(why, [r for _, r in run]) for why, run in groupby(rewrites, lambda r: r[0])]
        if not 1 < len(groups) <= MAX_CHAIN or len(rest) > MAX_TERMS:
            cited = frozenset[int]().union(*(why for why, _ in groups))
            return f"by {_listed(cited) or 'expanding'}"
        self.lines.append((self._formula(rest), "the difference of the two sides"))
        for why, group in groups:
            rest -= add(
                rest.shape, (left * self.claims[k].poly * right for left, k, right in group)
            )
            self.lines.append((f"= {self._formula(rest)}", f"by {_listed(why) or 'expanding'}"))
        return "since the difference is zero"

    def _formula(self, poly: Poly) -> str:
        return latex(self.writer.formula(poly)) if len(poly) <= MAX_TERMS else r"\dots"

    def _expand_sides(self) -> None:
        goal: Statement = self.goal
        while isinstance(goal, ForAll):
            goal = goal.body
        if not isinstance(goal, Relation) or goal.sign != Sign.EQ:
            return
        written = {expr: poly for expr, poly, _ in self.setting[0].reading.written}
        for side in (goal.left, goal.right):
            before, after = latex(self.writer.named(side)), self._formula(written[side])
            if before != after and len(written[side]) <= MAX_TERMS:
                inside = list(walk(side))
                verbs = [
                    v for kind, v in _EXPANSIONS.items() if any(isinstance(n, kind) for n in inside)
                ]
                self.lines.append((f"{before} = {after}", " and ".join(verbs) or "expand"))

    def _rewrites(self, position: int) -> Iterator[tuple[Poly, int, Poly]]:
        """An equation as multiples of others, in the order in which they were applied."""
        step = self.steps[position]
        if step.rule != "combine":
            yield UNITY, position, UNITY
            return
        for left, premise, right in zip(
            step.terms[::2], step.premises, step.terms[1::2], strict=True
        ):
            if left == UNITY == right and len(self.steps[premise].premises) > 1:
                yield from self._rewrites(premise)
            else:
                yield left, premise, right

    def _cite(self, position: int, in_passing: bool = False) -> frozenset[int]:
        """The numbers of the lines that establish an inference, which are told if they are new."""
        if position in self.numbers:
            return self.numbers[position]
        step, claim = self.steps[position], self.claims[position]
        plumbing = step.rule in ("combine", "transport")
        numbers = frozenset[int]().union(*(self._cite(k, plumbing) for k in step.premises))
        trivial = not claim.poly.atoms or len(claim.poly) > MAX_TERMS
        rescaled = (
            step.rule == "combine"
            and not any(term.atoms for term in step.terms[1::2])
            and len(step.premises) == 1
        )
        if not (step.rule in _SILENT or trivial or rescaled or (plumbing and in_passing)):
            formula = latex(self.writer.named(self._statement(position)))
            if formula not in self.shown:
                self.shown[formula] = len(self.shown) + 1
                reason = self._reason(position, numbers)
                self.lines.append((formula, f"line {len(self.shown)}, {reason}"))
            numbers = frozenset([self.shown[formula]])
        self.numbers[position] = numbers
        return numbers

    def _statement(self, position: int) -> Statement:
        step = self.steps[position]
        if step.rule == "hypothesis":
            return self.setting.statements[int(step.terms[0])]
        if step.rule in ("congruent", "strictly-congruent"):
            return self.writer.square(self.claims[position].kind, *step.terms)
        return self.writer.statement(self.claims[position])

    def _reason(self, position: int, premises: frozenset[int]) -> str:
        rule, cited = self.steps[position].rule, _listed(premises)
        if rule == "hypothesis":
            return "by hypothesis"
        if rule == "condition":
            return "since what is written exists"
        if rule in AXIOMS:
            return f"by the axiom {rule}" + (f", from {cited}" if cited else "")
        return _REASONS[rule].format(cited or "identities")


def _listed(numbers: frozenset[int]) -> str:
    *others, last = [str(number) for number in sorted(numbers)] or [""]
    return f"lines {', '.join(others)} and {last}" if others else last and f"line {last}"
