"""The edits that a step allows, each with the step that it gives and how little it would show."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

from derive.judge import costs, looks
from derive.judge.changes import is_same, parts
from derive.judge.costs import Slip
from derive.judge.edits import Change, Edit, Editor, applied, transpose_mark
from derive.judge.inquiry import Inquiry
from derive.judge.rare_edits import Effects, RareEditor, are_kin
from derive.judge.shadow import Effect, Shadow
from derive.judge.supports import Support
from derive.meaning.claims import Stance
from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import Fact, Standing
from derive.meaning.scope.notation import resolve
from derive.meaning.scope.premises import arrange
from derive.read.formula.parser import parse
from derive.read.formula.syntax import Syntax, Unparsed

MAX_EDITED_TOKENS = 1_200
MAX_POOL = 14  # symbols that an edit may bring in
_RESCALE = (Slip.FACTOR, Slip.SQUARE, Slip.NUMBER)
_KEEP_AN_OPTIMUM = (*_RESCALE, Slip.MULTIPLIER, Slip.FUNCTION)
Which = Literal["left", "right"]


@dataclass(frozen=True)
class Candidate:
    side: Which
    edit: Edit
    effects: dict[int, Effect]
    changed: frozenset[int]  # the nodes that it alters and those above them, by their `id`


class Candidates:
    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry, self.claim, self.goal = inquiry, inquiry.claim, inquiry.claim.goal
        self._edited: dict[tuple[Which, tuple[Change, ...]], Syntax | None] = {}
        wording = self.claim.wording
        self.are_few = 0 < len(wording.left) + len(wording.right) <= MAX_EDITED_TOKENS

    @cached_property
    def usual(self) -> list[Candidate]:
        return list(self.of(Editor.edits))

    @property
    def rows(self) -> list[Syntax]:
        """The step's sides, and those next to them in its chain."""
        return [each for each in (*self.goal.sides, self.claim.before, self.claim.after) if each]

    def of(
        self, edits: Callable[[Editor], Iterable[Edit]], *, whole: bool = False
    ) -> Iterator[Candidate]:
        for which, editor in self._editors(whole=whole):
            yield from (self._candidate(which, edit) for edit in edits(editor))

    def within(self, piece: Syntax) -> Iterator[Candidate]:
        """The usual ones in a piece of the right side, even one that the left side has too."""
        tokens, goal = self.claim.wording.right, self.goal
        roots = piece.args if piece.kind == "mul" else [piece]
        editor = Editor(tokens, roots, goal.left, self.transpose)
        edits = (*editor.signs(), *editor.factors(), *editor.marks())
        return (self._candidate("right", each) for each in edits)

    def rare(
        self, shadow: Shadow, edits: Callable[[RareEditor], Iterable[Edit]]
    ) -> Iterator[Candidate]:
        """Those after which a shadow agrees."""
        defined = [f.left for f in self.claim.scope.facts if f.definition and f.left.symbol][-3:]
        written = [each for row in self.rows for each in row.symbols()]
        called = {each.args[0] for row in self.rows for each in trees.of_kinds(row, "call")}
        values = (s for s in dict.fromkeys([*defined, *written]) if s not in called)
        symbols = [each for each in values if not letters.is_builtin(each.head)]
        pool = [(each, shadow.value(each)) for each in symbols[:MAX_POOL]]

        def mends(effects: Effects) -> bool:
            candidate = self._candidate("right", Edit(Slip.SYMBOL, (), effects))
            return bool(shadow.agrees(candidate.effects, candidate.changed))

        return self.of(lambda editor: edits(RareEditor(editor, pool, mends)))

    @cached_property
    def _above(self) -> dict[int, tuple[int, ...]]:
        return _ancestors(self.goal.left) | _ancestors(self.goal.right)

    def _candidate(self, which: Which, edit: Edit) -> Candidate:
        effects: dict[int, Effect] = {id(node): effect for node, effect in edit.effects}
        changed = frozenset(each for node in effects for each in self._above.get(node, ()))
        return Candidate(which, edit, effects, changed)

    def _editors(self, *, whole: bool) -> Iterator[tuple[Which, Editor]]:
        goal, wording = self.goal, self.claim.wording
        sides = {"left": (wording.left, goal.left), "right": (wording.right, goal.right)}
        pieces = parts(goal)[: 1 if whole else None]
        order: tuple[Which, ...] = ("right", "left")
        for which in order[: 1 if self.claim.left_is_wrong or goal.definition else 2]:
            tokens, root = sides[which]
            at = which == "right"
            # A sign or a factor in what the sides share is the same slip as one in what is left.
            roots = [each for each in pieces[-1].pieces[at] if each.end] or [root]
            if len(roots) > 1 and pieces[-1].goal.sides[at].kind == "mul":
                roots = next(
                    (list(p.pieces[at]) for p in pieces[::-1] if len(p.pieces[at]) == 1), [root]
                )
            # The brackets of a call are no part of its argument.
            called = {id(each.args[1]) for each in root.walk() if each.kind == "call"}
            roots = [each.args[0] if id(each) in called else each for each in roots]
            # But a factor that they share also multiplies the terms that cancelled inside it.
            outer = (each for part in pieces[:-2] for each in part.pieces[at] if each.end)
            products = [each for each in outer if each.kind == "mul" and each not in roots]
            yield which, Editor(tokens, roots, goal.sides[not at], self.transpose, products[:2])

    def goal_after(self, candidate: Candidate) -> Fact | None:
        side = self._side_after(candidate.side, candidate.edit)
        return self.with_side(candidate.side, side) if side else None

    def right_side_after(self, edit: Edit) -> Syntax | None:
        return self._side_after("right", edit)

    def _side_after(self, which: Which, edit: Edit) -> Syntax | None:
        key = which, edit.changes
        if key not in self._edited:
            wording, names = self.claim.wording, self.claim.scope.names
            tokens = applied(edit.changes, getattr(wording, which))
            try:
                self._edited[key] = resolve(parse(tokens, wording.habits), names, wording.company)
            except Unparsed:
                self._edited[key] = None
        return self._edited[key]

    @cached_property
    def transpose(self) -> str:
        goal, wording = self.goal, self.claim.wording
        return transpose_mark((wording.left, goal.left), (wording.right, goal.right))

    def with_side(self, which: Which, side: Syntax) -> Fact:
        goal, old = replace(self.goal, definition=None), getattr(self.goal, which)
        side = replace(old, args=(side, *old.args[1:])) if old.kind == "modulo" else side
        return replace(goal, left=side) if which == "left" else replace(goal, right=side)

    def shadow(self, goal: Fact, support: Support) -> Shadow:
        scope = self.claim.scope
        return Shadow(scope, arrange(support.facts, goal, scope.sizes), goal)

    def agrees(self, goal: Fact, support: Support) -> bool | None:
        return self.shadow(goal, support).agrees()

    def only_copies(self, edited: Fact) -> bool:
        """Any step can be mended by writing one side, or a premise, again."""
        left, right = parts(edited)[-1].goal.sides
        if is_same(left, right):
            return True
        return any(
            is_same(edited.left, a) and is_same(edited.right, b)
            for fact in self.claim.scope.facts
            if fact.sign == edited.sign
            and abs(fact.left.size + fact.right.size - edited.left.size - edited.right.size) < 8
            for a, b in (fact.sides, fact.sides[::-1])
        )

    def weakness(self, candidate: Candidate, support: Support) -> int:
        edit, side = candidate.edit, getattr(self.goal, candidate.side)
        around = [node for node in side.walk() if id(node) in candidate.changed]
        is_a_point = any(each.kind == "optimum" and "arg" in each.text for each in around)
        # Another symbol in an objective may leave nothing to optimise, and then any two agree.
        if is_a_point and edit.slip in (*_KEEP_AN_OPTIMUM, Slip.SYMBOL):
            return costs.MAY_NOT_MATTER
        if _is_within_an_order(around, self.goal):
            return costs.MAY_NOT_MATTER
        # Small numbers often differ by a 2, and a later example gives the same names other values.
        derived = (each for each in support.chosen if each.standing is not Standing.STATED)
        is_of_numbers = not all(map(trees.stems, self.goal.sides))
        if (
            edit.slip in _RESCALE
            and is_of_numbers
            and any(not trees.stems(f.right) for f in derived)
        ):
            return costs.MAY_NOT_MATTER
        if edit.slip is Slip.MULTIPLIER and any(each.kind == "opaque" for each in around):
            return costs.MAY_NOT_MATTER  # an unknown operator may let a factor through
        is_an_index = edit.symbol and self.claim.scope.usage.is_index(edit.symbol.text)
        is_in_a_limit = any(each.kind == "limit" for each in around)
        if edit.slip is Slip.MULTIPLIER and (is_an_index or is_in_a_limit):
            return costs.MAY_NOT_MATTER  # it is 1 in some case, or no part of the limit
        if edit.slip is Slip.SYMBOL and _may_be_an_adjoint(edit, around):
            return costs.MAY_NOT_MATTER
        if edit.slip is Slip.SYMBOL and edit.symbol in [each.bare for each in self.goal.sides]:
            return costs.ONLY_CANCELS  # as in `m = E[m]`
        # A condition may be put in many ways, and a law may be symmetric.
        if edit.slip in (Slip.SIGN, Slip.SQUARE) and any(e.kind == "relation" for e in around):
            return costs.MAY_NOT_MATTER
        if edit.slip is Slip.SYMBOL and _frees_a_sum(edit, around):
            return costs.MAY_NOT_MATTER
        if edit.slip is Slip.MULTIPLIER and self._may_hide_a_multiplier(around):
            return costs.MAY_NOT_MATTER
        if edit.slip is Slip.SYMBOL and _meets_its_like(edit, around):
            return costs.ONLY_CANCELS
        if edit.slip in (Slip.SYMBOL, Slip.MULTIPLIER):
            return costs.MAY_BE_SUBSTITUTED * self._may_be_substituted(candidate)
        if edit.slip is Slip.INVERSE and self._drops_a_dagger(candidate):
            return costs.MAY_NOT_MATTER  # it may be the adjoint of a Hermitian matrix
        if edit.slip is Slip.INVERSE and edit.effects and self._is_unfamiliar(edit.effects[0][0]):
            return costs.MAY_NOT_MATTER
        if edit.slip is Slip.INVERSE and edit.effects and _may_be_orthogonal(edit, around):
            return costs.MAY_NOT_MATTER
        if edit.slip is Slip.SQUARE and self._may_be_a_projection(edit.effects[0][0]):
            return costs.MAY_NOT_MATTER
        if edit.slip is not Slip.SIGN:
            return 0
        shadow, (term, _) = self.inquiry.shadow(support), edit.effects[0]
        defined = {each.definition.key for each in support.facts if each.definition}
        calls = (
            n for n in around if n.kind == "call" and trees.function_key(n.args[0]) not in defined
        )
        if any(each is term for call in calls for each in call.args[1].items):
            return costs.MAY_NOT_MATTER
        roots = (n for n in around if n.kind == "function" and n.text in ("sqrt", "log"))
        if term.kind != "neg" and any(n.args[0].bare is term.bare for n in roots):
            return costs.ONLY_CANCELS  # the edited side exists only at special points
        if shadow.agrees() is None:
            shadow = self.inquiry.shadow(self.inquiry.supports.bare)
        return costs.ONLY_CANCELS * _cancels(term, around, shadow)

    def _drops_a_dagger(self, candidate: Candidate) -> bool:
        tokens = getattr(self.claim.wording, candidate.side)
        edited = applied(candidate.edit.changes, tokens)
        before, after = (sum(e.text == r"\dagger" for e in each) for each in (tokens, edited))
        return after < before

    def undoes_an_inverse(self, candidate: Candidate) -> bool:
        """By dropping the sign in its exponent."""
        nodes = getattr(self.goal, candidate.side).walk()
        return any(trees.is_inverted(n) and id(n.args[1]) in candidate.changed for n in nodes)

    def _may_hide_a_multiplier(self, around: list[Syntax]) -> bool:
        """A periodic function may, and so may a change of variables."""
        left, right = (
            {each.args[0] for each in trees.of_kinds(side, "range")} for side in self.goal.sides
        )
        is_periodic = any(each.text in ("sin", "cos", "tan") for each in around)
        return is_periodic or bool(left - right and right - left)

    def _may_be_substituted(self, candidate: Candidate) -> bool:
        """Whoever puts in a value does so all along the row, and a slip strikes one place."""
        edit, claim = candidate.edit, self.claim
        if edit.slip is Slip.SYMBOL and looks.is_plain(claim):
            return False
        if edit.symbol is None or claim.stance is not Stance.CONTINUED:
            return True
        own, other = self.goal.sides[:: 1 if candidate.side == "left" else -1]
        written = edit.effects[0][0]
        if edit.slip is Slip.MULTIPLIER:
            return not (trees.holds(own, edit.symbol) and trees.holds(other, edit.symbol))
        if not trees.holds(other, edit.symbol):
            return True
        if trees.holds(own, edit.symbol):
            return False
        elsewhere = [*self.rows, *(side for fact in claim.scope.facts for side in fact.sides)]
        is_stray = sum(each == written for row in elsewhere for each in row.symbols()) == 1
        is_stray &= not claim.scope.names.knows(written.symbol or "")
        return not (is_stray and are_kin(written, edit.symbol))

    def _may_be_a_projection(self, node: Syntax) -> bool:
        """An undeclared capital that the step multiplies by itself, though it writes no square."""
        is_open = node.symbol and not self.claim.scope.names.knows(node.symbol)
        squared = trees.made("power", node, trees.TWO)
        if not (
            is_open and letters.is_capital(node.head) and self.claim.scope.usage.shows("matrices")
        ):
            return False
        products = (each for row in self.rows for each in trees.of_kinds(row, "mul"))
        is_repeated = any(sum(trees.holds(f, node) for f in each.args) > 1 for each in products)
        return is_repeated and not any(trees.holds(row, squared) for row in self.rows)

    def _is_unfamiliar(self, node: Syntax) -> bool:
        """An inverse that no row has, of a small letter: it may be a label that equals its own."""
        is_small = node.symbol is not None and not letters.is_capital(node.head)
        return is_small and not any(trees.holds(row, trees.inverted(node)) for row in self.rows)

    def neighbours_agree(self, candidate: Candidate, edited: Fact, support: Support) -> bool:
        """Whether the edit also mends the link on the other side of its row."""
        is_left = candidate.side == "left"
        beyond = self.claim.before if is_left else self.claim.after
        if beyond is None:
            return False
        old, new = (Fact("=", beyond, g.left if is_left else g.right) for g in (self.goal, edited))
        return [self.agrees(each, support) for each in (old, new)] == [False, True]


def _ancestors(root: Syntax) -> dict[int, tuple[int, ...]]:
    """For each node, by its `id`: its own and those of the nodes above it."""
    found: dict[int, tuple[int, ...]] = {}
    pending: list[tuple[Syntax, tuple[int, ...]]] = [(root, ())]
    while pending:
        node, above = pending.pop()
        found[id(node)] = own = (*above, id(node))
        pending += [(each, own) for each in node.args]
    return found


def _is_within_an_order(around: list[Syntax], goal: Fact) -> bool:
    """Nothing but the rate matters in `O(h)`, and any faster one would do."""
    is_bounded = any(trees.is_an_order(side.bare) for side in goal.sides)
    return is_bounded or any(map(trees.is_an_order, around))


def _may_be_orthogonal(edit: Edit, around: list[Syntax]) -> bool:
    """It inverts one half of `Q^T Q`."""
    node = edit.effects[0][0]
    twin = node.args[0] if trees.is_transposed(node) else trees.transposed(node)
    pairs = (pair for each in around if each.kind == "mul" for pair in pairwise(each.args))
    return any(twin in pair and any(each is node for each in pair) for pair in pairs)


def _may_be_an_adjoint(edit: Edit, around: list[Syntax]) -> bool:
    """It replaces the `y^*` of `y^* x`."""
    node = edit.effects[0][0] if edit.effects else None
    first = (f for each in around if each.kind == "mul" for f in each.args[:-1])
    return any(each is node and each.head.endswith("^*") for each in first)


def _cancels(node: Syntax, around: list[Syntax], shadow: Shadow) -> bool:
    """Whether the term that it is, or is a factor of, equals another term of its sum."""
    for parent in (each for each in reversed(around) if any(a is node for a in each.args)):
        if parent.kind == "add":
            own = shadow.value(node)
            others = (shadow.value(each) for each in trees.terms(parent) if each is not node.bare)
            return own is not None and any(v is not None and abs(v - own) < 1e-9 for v in others)
        if parent.kind in ("group", "mul", "neg"):
            return _cancels(parent, around, shadow)
    return False


def _meets_its_like(edit: Edit, around: list[Syntax]) -> bool:
    """The new symbol is a term of the sum that the old one stands in, as in `(m - m)^2`."""
    old = [node for node, _ in edit.effects]
    sums = (each.args for each in around if each.kind == "add")
    unsigned = ([t.args[0] if t.kind == "neg" else t for t in each] for each in sums)
    return any(edit.symbol in own and any(t is e for t in own for e in old) for own in unsigned)


def _frees_a_sum(edit: Edit, around: list[Syntax]) -> bool:
    """It takes the index out of a term. In a mean, some one value may do for all."""
    indices = {r.args[0].text for each in around if each.kind == "series" for r in each.args[1:]}
    old = frozenset().union(*(trees.mentions(node) for node, _ in edit.effects))
    return bool(edit.symbol and indices & (old - trees.mentions(edit.symbol)))
