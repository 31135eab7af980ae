"""Notation that has a standard meaning, written out in plainer notation.

The shadow and the elaborator both read the result, so each piece of notation is defined once. It
keeps the author's own nodes as its parts, in which a repair can still be made.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.meaning.errors import PastLimit
from derive.meaning.scope import transforms, trees
from derive.meaning.scope.facts import Fact
from derive.meaning.scope.premises import Premises
from derive.meaning.scope.scope import Scope
from derive.meaning.scope.unfolding import (
    domains,
    events,
    functions,
    information,
    integrals,
    laws,
    objectives,
    signals,
    slopes,
    spectra,
    sums,
    variates,
)
from derive.meaning.scope.unfolding.joints import JOINT, Joints
from derive.read.formula.syntax import Syntax

MAX_NODES = 20_000
UNFOLDED_KINDS = frozenset(
    "call opaque mean cases sub derivative optimum integral series modulo binary".split()
)


def may_unfold(call: Syntax) -> bool:
    """Into sums, means or probabilities that are not on the page."""
    return information.may_unfold(call) or variates.is_labelled(call)


class Unfolder:
    """For one problem, since what a probability means depends on what stands beside it."""

    def __init__(self, roots: Sequence[Syntax], premises: Premises, scope: Scope) -> None:
        self._premises, self._scope = premises, scope
        self.joints = Joints(roots, premises, scope)
        self._found: dict[int, tuple[Syntax, Syntax | None]] = {}
        for node in self.joints.nodes:  # these come first, as they bring sums of their own
            if node.kind == "mean" or (node.kind == "call" and may_unfold(node)):
                self(node)

    def __call__(self, node: Syntax) -> Syntax | None:
        if node.kind not in UNFOLDED_KINDS:
            return None
        # By `id`, since an edit changes one of two equal nodes. The node is kept so that it holds.
        if (found := self._found.get(id(node))) is None:
            found = self._found[id(node)] = node, self._unfolded(node)
        return found[1]

    def behind(self, node: Syntax) -> list[Fact]:
        """The facts on which the unfolding of a node rests."""
        if node.kind == "call" and spectra.is_extreme(node.args[0]):
            return spectra.symmetry(node.args[1], self._premises) or []
        independence = self.joints.independence(node) if node.text == JOINT else None
        return [independence] if independence else []

    def walk(self, root: Syntax) -> Iterator[Syntax]:
        """The nodes of a tree as it is read."""
        pending, count = [root], 0
        while pending:
            if (count := count + 1) > MAX_NODES:
                raise PastLimit(f"written out, it has over {MAX_NODES:,} parts")
            node = pending.pop()
            if node.kind in UNFOLDED_KINDS and (plain := self(node)):
                pending.append(plain)
            else:
                yield node
                pending.extend(reversed(node.args))

    def _unfolded(self, node: Syntax) -> Syntax | None:
        scope, joints = self._scope, self.joints
        if node.kind == "mean":
            return information.as_integral(node, joints)
        if node.kind == "integral":
            is_of_chance = scope.usage.shows("probability")
            if inside := domains.clipped(node, self._premises, is_of_chance=is_of_chance):
                return inside
        if node.kind in ("integral", "series"):
            sifted = integrals.sifted(node, scope) if self._premises.evaluates else None
            moved = sifted or signals.recentred(node, joints.roots, scope)
            return moved or sums.unfolded(node, joints.roots, scope.usage)
        if node.kind == "binary":
            is_one = node.text == "*" and "convolution" in scope.conventions
            return signals.convolution(node) if is_one else None
        if (node.kind, node.text) == ("modulo", transforms.LAPLACE):
            return transforms.transformed(node.args[0])
        if node.kind == "modulo":
            return integrals.slope(*node.args) if node.text == "d" else None
        if functions.has_two_signs(node):
            return self._with_one_sign(node)
        if node.kind == "optimum":
            return objectives.unfolded(node, joints.roots)
        if node.kind == "derivative":
            is_named = node.args[0].bare.kind == "call" and self(node.args[0].bare)
            return None if is_named else slopes.unfolded(node, self._premises, scope, joints.nodes)
        if node.kind != "call":
            return events.indicator(node, scope.names) or functions.unfolded(
                node, scope.conventions
            )
        return joints.expanded(node) if node.text else self._call(node)

    def _call(self, node: Syntax) -> Syntax | None:
        scope, joints, symbol = self._scope, self.joints, node.args[0].symbol or ""
        if self._premises.function(*node.args):
            return domains.outside(node, self._premises)
        is_defined = trees.function_key(*node.args) in scope.names.defined
        is_guessed = self._premises.evaluates and not is_defined
        if is_guessed and scope.usage.shows("probability") and variates.is_labelled(node):
            named = variates.unfolded(node)
            return joints.note(named) if named else joints.quotient(node)
        if scope.names.kind(symbol) == "function":
            is_free = is_guessed and not scope.names.declarations[symbol].arbitrary
            return joints.quotient(node) or (functions.normal(node, scope) if is_free else None)
        found = (
            laws.density(node)
            or events.indicator(node, scope.names)
            or (events.probability(node) if joints.is_of_events else None)
            or (None if is_defined else information.unfolded(node, joints))
            or joints.quotient(node)
        )
        if found or is_defined or scope.names.knows(symbol):
            return found
        return (
            functions.unfolded(node, scope.conventions)
            or functions.beta(node, joints.nodes)
            or spectra.unfolded(node, self._premises, scope.names)
            or (functions.normal(node, scope) if is_guessed else None)
        )

    def _with_one_sign(self, node: Syntax) -> Syntax | None:
        """The upper signs of one step go together, but not with those of an earlier formula."""
        stated = (side for each in self._premises.hypotheses for side in each.sides)
        earlier = (n for root in (*stated, *self._premises.bodies) for n in root.walk())
        return None if any(map(functions.has_two_signs, earlier)) else functions.signed(node)
