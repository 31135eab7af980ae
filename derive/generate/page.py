"""The page on which a derivation is written. Nothing reaches it without a verdict."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from derive.expr import nodes as n
from derive.expr.base import Node
from derive.expr.latex import latex, space
from derive.expr.nodes import Domain, Expr
from derive.expr.statements import ForAll, Problem, Relation, Sign, Statement, equal, zero_like
from derive.expr.walk import N, free_vars, substitute, symbol_names
from derive.generate.errors import GenerationError
from derive.generate.output.blocks import Block, Display, Paragraph, Row
from derive.generate.symbolic.build import mul
from derive.generate.symbolic.simplify import Simplifier
from derive.generate.wording import in_words, listed, math
from derive.judge.decide import try_to_prove
from derive.judge.steps import judge_problem
from derive.judge.verdict import Place, Step, Verdict

# The next side of a chain, and why; the sign is `=` unless it is given first.
Link = tuple[Expr, str] | tuple[Sign, Expr, str]


class Page:
    """Text may hold `@`s, which stand for the formulas in `about`, in order."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.blocks: list[Block] = []
        self.steps: list[Step] = []
        self.hypotheses: list[Statement] = []
        self.definitions: dict[Expr, Expr] = {}
        self._sentences: list[str] = []

    def say(self, text: str, *about: Expr) -> None:
        first, *rest = text.split("@")
        filled = (math(formula) + after for formula, after in zip(about, rest, strict=True))
        self._sentences.append(first + "".join(filled))

    def end_paragraph(self) -> None:
        if self._sentences:
            self.blocks.append(Paragraph(" ".join(self._sentences)))
            self._sentences = []

    def let(self, *symbols: Expr, be: str = "") -> None:
        """Declare the shapes of some symbols. One that was defined is so no longer."""
        for symbol in symbols:
            self.definitions.pop(symbol, None)
        spaces = [f"${latex(symbol)} \\in {space(symbol)}$" for symbol in symbols]
        if spaces:
            self._sentences.append(f"Let {listed(spaces)}{' be ' + be if be else ''}.")

    def suppose(self, *facts: Statement, lead: str = "Suppose that") -> None:
        self._state(lead, {fact: in_words(fact) for fact in facts}, "hypothesis")

    def cite(self, theorem: str, *facts: Statement) -> None:
        """Assume what a classical theorem provides."""
        lead = f"By {theorem}, which is cited here and not proved, we may assume that"
        stated = {fact: in_words(fact) for fact in facts}
        if all(text != math(fact) for fact, text in stated.items()):  # it should show as a step
            stated |= {fact: math(fact) for fact in facts if isinstance(fact, Relation)}
        self._state(lead, stated, f"cited: {theorem}")

    def define(self, head: Expr | str, body: Expr, lead: str = "Define") -> Any:
        """Name `body`. The head may be a family's member or a function of some symbols."""
        name = n.Var(head, body.shape) if isinstance(head, str) else head
        definition = Relation(Sign.EQ, name, body)
        self._assume(definition, "definition")
        self._display(lead, name, [Row(Sign.EQ, latex(body))])
        self.definitions[name] = body
        return name

    def function(self, name: str, variable: n.Var, body: Expr, lead: str = "Define") -> n.Apply:
        head: n.Apply = self.define(n.Apply(name, (variable,), body.shape), body, lead)
        return head

    def impose(self, lead: str, left: Expr, right: Expr) -> Relation:
        """An equation to be solved. It serves only the steps that name it in `using`."""
        equation = Relation(Sign.EQ, left, right)
        self._assume(equation, "imposed condition")
        self._display(lead, left, [Row(Sign.EQ, latex(right))])
        return equation

    def set_to_zero(self, function: Expr, variable: Expr, gradient: Expr) -> Relation:
        """The equation of a stationary point, given the gradient that was found."""
        nothing = zero_like(gradient)
        vanishes = equal(n.Derivative(function, variable), nothing)
        return self.claim("Setting the gradient to zero gives", equal(gradient, nothing), vanishes)

    def chain(self, lead: str, first: Expr, *links: Link, using: Sequence[Statement] = ()) -> Expr:
        """Judge and print a chain of relations, and give its last side. Idle links are dropped."""
        rows, left = [], first
        for link in links:
            sign, right, reason = link if len(link) == 3 else (Sign.EQ, *link)
            if latex(right) != latex(left):
                step = self._judge(Relation(sign, left, right), using)
                doubt = "" if step.verdict is Verdict.PROVED else f"{step.verdict}, not proved"
                rows.append(Row(sign, latex(right), "; ".join(filter(None, (reason, doubt)))))
            left = right
        if rows:
            self._display(lead, first, rows)
        return left

    def claim(self, lead: str, relation: Relation, *using: Statement, reason: str = "") -> Relation:
        """One relation, which may follow from imposed equations."""
        if relation not in using:
            self.chain(lead, relation.left, (relation.sign, relation.right, reason), using=using)
        return relation

    def proves(self, goal: Statement, using: Sequence[Statement] = ()) -> bool:
        """Whether a step would be proved, without writing it."""
        return try_to_prove(self._problem(goal, using)).verdict is Verdict.PROVED

    def algebra(self, *rules: Relation) -> Simplifier:
        """A simplifier that knows what is symmetric on this page."""
        return Simplifier(self.hypotheses, self.definitions, rules)

    def unfold(self, root: N, *only: Expr) -> N:
        """Write out the definitions of `only`, or else all of them, to any depth."""
        heads = {_key(head): head for head in only or self.definitions}
        done: dict[Node, Any] = {}

        def visit(node: Node) -> Any:
            if node not in done:
                inner = node.map(visit)
                is_product = isinstance(inner, n.Mul) and inner is not node
                done[node] = mul(*inner.children) if is_product else inner
                if (head := heads.get(_key(node))) is not None:
                    values = dict(zip(head.children, inner.children, strict=True))
                    done[node] = substitute(visit(self.definitions[head]), values)
            return done[node]

        result: N = visit(root)
        return result

    def _problem(self, goal: Statement, using: Sequence[Statement]) -> Problem:
        goal, premises = self.unfold(goal), [self.unfold(each) for each in using]
        facts = _bearing_on([goal, *premises], map(self.unfold, self.hypotheses))
        return Problem(goal, (*facts, *premises))

    def _judge(self, relation: Relation, using: Sequence[Statement]) -> Step:
        step = judge_problem(self._problem(relation, using))
        if step.verdict.is_alarm:
            raise GenerationError(f"the step `{latex(relation)}` failed its check: {step.message}")
        self.steps.append(replace(step, latex=latex(relation), place=self._place()))
        return step

    def _state(self, lead: str, facts: Mapping[Statement, str], why: str) -> None:
        """As when a document is checked, a hypothesis is a step only if it is a formula."""
        if facts:
            self._sentences.append(f"{lead} {listed(list(facts.values()))}.")
        for fact, text in facts.items():
            self.hypotheses.append(fact)
            if text.startswith(math(fact.body if isinstance(fact, ForAll) else fact)):
                self._assume(fact, why)

    def _assume(self, fact: Statement, why: str) -> None:
        self.steps.append(Step(Verdict.ASSUMED, latex(fact), why, self._place()))

    def _place(self) -> Place:
        """A derivation has no file, so a step's number serves as its line."""
        number = len(self.steps) + 1
        return Place("<derivation>", number, 1, number, 1)

    def _display(self, lead: str, first: Expr, rows: Sequence[Row]) -> None:
        self._sentences.append(lead)
        self.end_paragraph()
        self.blocks.append(Display(latex(first), tuple(rows)))


def _key(node: Node) -> tuple[type, str] | None:
    return (type(node), node.name) if isinstance(node, n.Var | n.Member | n.Apply) else None


def _bearing_on(roots: Sequence[Statement], facts: Iterable[Statement]) -> list[Statement]:
    """The facts that are linked to the roots by shared symbols, in their own order."""

    def symbols(statement: Statement) -> set[str]:
        sizes = {var.name for var in free_vars(statement) if var.domain is Domain.SIZE}
        return set(symbol_names(statement)) - sizes

    about = {fact: symbols(fact) for fact in facts}
    reached = set().union(*map(symbols, roots))
    while more := [names for names in about.values() if names & reached and names - reached]:
        reached.update(*more)
    return [fact for fact, names in about.items() if names <= reached]
