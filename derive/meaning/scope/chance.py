"""Which symbols of a problem are random.

One is unless the text or its use shows otherwise, since a proof for random values holds of
constant ones too. A symbol that also stands outside the expectations is constant.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from derive.meaning.scope import letters, trees
from derive.meaning.scope.degrees import degree
from derive.meaning.scope.facts import LAW_SIGNS, About, Fact
from derive.meaning.scope.premises import Premises
from derive.meaning.scope.scope import Scope
from derive.meaning.scope.unfolding import Unfolder
from derive.meaning.scope.usage import role_key
from derive.read.formula.syntax import Syntax
from derive.read.formula.vocabulary import GREEK

MEANS = ("mean", "covariance")
MAX_DEPTH = 8
_CONSTANTS = frozenset([*"abcd", r"\alpha", r"\beta", r"\mu"])
_DRAWN = frozenset([*"ijxyzDSXYZ", r"\xi", r"\zeta", r"\omega", r"\epsilon"])
Leaf = Syntax | str


def leaf_of(node: Syntax) -> Leaf:
    """What is random or constant as a whole: a symbol with all its kin, or one unknown term."""
    return role_key(node) if node.symbol else node


def label_of(mean: Syntax) -> str:
    """What tells its law from another."""
    return mean.text.partition("|")[0] if len(mean.args) > 1 else mean.text


def subjects_of(law: Fact) -> list[Syntax]:
    """The symbols that a fact on a law says are random."""
    return [*law.left.symbols(), *(law.right.symbols() if law.sign == "independent" else ())]


def as_moment(fact: Fact) -> tuple[str, Syntax, Syntax] | None:
    """Which moment it gives, of which symbol, and its value. Such facts are met by construction."""
    left = fact.left
    if fact.sign in ("mean", "variance"):
        return fact.sign, left, fact.right
    if fact.sign != "=" or left.kind not in MEANS or left.text or trees.has_unknown(fact.right):
        return None
    subject = left.args[0].bare
    which = "mean" if left.kind == "mean" else "variance"
    return (which, subject, fact.right) if subject.symbol else None


def variates(mean: Syntax, scope: Scope) -> list[Syntax]:
    """What custom makes random in an expectation, though it also stands outside: an estimator,
    both factors of `E[XY]`, and a noise that has no other company."""
    body, is_of_numbers = mean.args[0], not scope.usage.shows("matrices")
    written = list(body.symbols())
    found = [each for each in trees.factors(body) if each.symbol in letters.VARIATES]
    found = found if len(set(found)) > 1 and is_of_numbers else []
    if not mean.text:  # under a named law or a condition, anything may be known
        found += filter(_is_an_estimator, written)
        found += (
            written if all(letters.letter(each.head) in letters.NOISE for each in written) else ()
        )
    return found


def _is_an_estimator(symbol: Syntax) -> bool:
    """`\\hat\\theta` or `\\bar X`. An `\\hat x` is as often a conditional mean."""
    head, letter = symbol.head, letters.letter(symbol.head)
    is_a_mean = head.startswith(r"\bar{") and letter in letters.VARIATES
    return is_a_mean or (head.startswith(r"\hat{") and letter in GREEK)


class Chance:
    def __init__(
        self,
        claimed: Sequence[Syntax],
        premises: Premises,
        scope: Scope,
        unfolded: Unfolder,
        variables: Collection[Syntax],
        has_means: bool,
    ) -> None:
        """`variables` are those of the derivatives."""
        self._premises, self._scope, self._unfolded = premises, scope, unfolded
        self._variables, self.has_means = variables, has_means
        self._outside: dict[str | None, set[Leaf]] = defaultdict(set)
        self._inside: set[Leaf] = set()
        self._said_random: set[Leaf] = set()
        self._means: list[tuple[Syntax, frozenset[str]]] = []  # with the letters bound around each
        self.laws = [each for each in premises.hypotheses if each.sign in LAW_SIGNS]
        if has_means:
            stated = (f for f in premises.hypotheses if any(map(_has_mean, f.sides)))
            self._said_random.update(leaf_of(s) for law in self.laws for s in subjects_of(law))
            parameters = (f.right for f in self.laws if f.sign in ("mean", "variance"))
            for root in (*claimed, *(side for fact in stated for side in fact.sides), *parameters):
                self._note(root, (), frozenset(), 0)

    @cached_property
    def is_native(self) -> bool:
        """Whether all its expectations are over one law, which is how the engines know them."""
        labels = {label_of(mean) for mean, _ in self._means}
        if len(labels) != 1 or (labels != {""} and self._variables):
            return False
        for mean, bound in self._means:
            given = mean.args[1:]
            if not bound.isdisjoint(letters.written_in(label_of(mean))):
                return False
            if not all(e.symbol and e.symbol not in bound and not self._is_fixed(e) for e in given):
                return False
        return True

    @property
    def is_conditional(self) -> bool:
        return any(len(mean.args) > 1 for mean, _ in self._means)

    @cached_property
    def is_of_second_order(self) -> bool:
        """Whether means, variances and covariances settle all its expectations."""
        bodies = [(self._written_out(mean.args[0]), mean.kind) for mean, _ in self._means]
        random = [each for body, _ in bodies for each in body.symbols() if self.is_random(each)]
        return not self.is_conditional and all(
            degree(body, random) <= (2 if kind == "mean" else 1) for body, kind in bodies
        )

    def _written_out(self, node: Syntax, depth: int = 0) -> Syntax:
        if node.symbol is None:
            return trees.mapped(node, lambda each: self._written_out(each, depth))
        found = next(filter(None, map(self._premises.definition, sorted(trees.keys(node)))), None)
        return self._written_out(found.body, depth + 1) if found and depth < MAX_DEPTH else node

    def is_constant(self, node: Syntax, law: str) -> bool:
        """Under one of several laws."""
        leaf = leaf_of(node)
        if leaf in self._outside[f"given {law}"] or self._is_fixed(node):
            return True
        if not all(self.is_constant(each, law) for each in self._averaged_in(node)):
            return False
        if _is_drawn(node, law.partition("|")[0]):
            return False
        if self.is_said_random(node):
            return leaf in self._outside[law] and not law.startswith("|") and law != ""
        return leaf in self._outside[None] or leaf in self._outside[law]

    def is_random(self, node: Syntax) -> bool:
        if self._is_fixed(node):
            return False
        leaf = leaf_of(node)
        is_given = any(leaf == leaf_of(each) for mean, _ in self._means for each in mean.args[1:])
        if self._scope.names.counts(node.symbol or ""):  # in `E[\theta | k]` it is an observation
            is_a_parameter = any(node.symbol in each.mentions for each in self.laws)
            return is_given and not (is_a_parameter or self._scope.usage.shows("bound", node.text))
        is_only_inside = leaf in self._inside and leaf not in self._outside[None]
        is_drawn = any(_is_drawn(node, label_of(mean)) for mean, _ in self._means)
        is_drawn |= any(map(self.is_random, self._averaged_in(node)))
        return is_only_inside or is_given or is_drawn or self.is_said_random(node)

    def _averaged_in(self, node: Syntax) -> list[Syntax]:
        """The `x_i` that an expectation holds, if this is `\\bar x`, which is as random."""
        if not node.head.startswith(r"\bar{") or node.text not in (node.head, "n", "N"):
            return []
        inside = (each for mean, _ in self._means for each in trees.subscripted(mean.args[0]))
        return [e for e in inside if node.head == rf"\bar{{{e.head}}}" and e.text in ("i", "j")]

    def may_have_a_variance(self, node: Syntax) -> bool:
        """Nobody takes the variance of what is constant, unless they say that it is."""
        behind = self._scope.behind(node, among=self._premises.definitions.values())
        roots = (node, *(each.right for each in behind))
        symbols = [each for root in roots for each in root.symbols()]
        is_plain = not any(map(trees.has_unknown, roots))
        # What is said of the `X_i` is kept under `X`, which may be what they are drawn from.
        is_fixed = all(map(self._is_fixed, symbols)) and node.bare.symbol not in letters.VARIATES
        return not is_plain or any(map(self.is_random, symbols)) or is_fixed

    def is_random_itself(self, term: Syntax) -> bool:
        """As an estimate `\\hat f(x)` and a signal `x[k]` are, and unlike the `g` of `g(X)`."""
        if term.kind != "call":
            return True
        function, group = term.args
        is_declared = self._scope.names.kind(function.symbol or "") == "function"
        has_random = any(map(self.is_random, group.symbols()))
        return letters.is_decorated(function.head) or not (is_declared or has_random)

    @property
    def random_symbols(self) -> list[str]:
        inside = (each for each in self._inside - self._outside[None] if isinstance(each, str))
        return sorted(inside)

    def _is_fixed(self, node: Syntax) -> bool:
        if node.symbol is None or leaf_of(node) in self._said_random:
            return False
        said = [r.about for r in self._scope.said(trees.stems(node), About.FIXED, About.RANDOM)]
        names = self._scope.names
        is_set_apart = self._has_capitals or (self.laws and names.knows(node.symbol))
        is_by_custom = node.symbol in _CONSTANTS and is_set_apart and not self.is_said_random(node)
        is_a_number = node.symbol == r"\pi" or (node.symbol == "e" and "e" in self._bases)
        return (
            node in self._variables
            or said[-1:] == [About.FIXED]
            or bool(is_by_custom or is_a_number)
        )

    @cached_property
    def _bases(self) -> set[str]:
        """Of powers such as `e^{tX}`, unlike the square of an error `e`."""
        roots = (*(mean for mean, _ in self._means), *self._premises.bodies)
        powers = (each for root in roots for each in trees.of_kinds(root, "power"))
        return {each.args[0].text for each in powers if trees.stems(each.args[1])}

    @cached_property
    def _has_capitals(self) -> bool:
        """Whoever writes random numbers as capitals writes constants small."""
        inside = (each for mean, _ in self._means for each in mean.args[0].symbols())
        is_of_numbers = not self._scope.usage.shows("matrices")
        return is_of_numbers and any(each.head in letters.VARIATES for each in inside)

    def has_a_law(self, node: Syntax) -> bool:
        """One that the text gives, or of which it takes a moment."""
        is_shown = self._scope.usage.shows("random", node.symbol or "")
        return self.has_means and (is_shown or any(node == each.left for each in self.laws))

    def is_said_random(self, node: Syntax) -> bool:
        usage, scope = self._scope.usage, self._scope
        if node.symbol is None:
            return False
        is_shown = usage.shows("random", node.symbol) or leaf_of(node) in self._said_random
        return is_shown or any(scope.said(trees.stems(node), About.RANDOM))

    def _note(
        self, node: Syntax, around: tuple[Syntax, ...], bound: frozenset[str], depth: int
    ) -> None:
        premises = self._premises
        if depth > MAX_DEPTH or node.kind == "range":
            return
        if node in premises.rewrites:
            return self._note(premises.rewrites[node][0], around, bound, depth + 1)
        if plain := self._unfolded(node):
            return self._note(plain, around, bound, depth)
        if node.kind in MEANS:
            self._means.append((node, bound))
            found = (each for each in variates(node, self._scope) if not self._is_fixed(each))
            self._said_random.update(map(leaf_of, found))
            self._outside[f"given {node.text}"].update(map(leaf_of, node.args[1:]))
            return self._note(node.args[0], (*around, node), bound, depth)
        if node.kind in ("series", "integral"):
            bound |= {limits.args[0].symbol or "" for limits in node.args[1:]}
        if (node.kind, node.text) == ("function", "step"):
            self._note_thresholds(node)
        is_leaf = node.symbol or node.kind in ("call", "opaque", "unread", "derivative")
        if is_leaf and around and node.symbol not in bound:
            self._inside.add(leaf_of(node))
        if is_leaf and not any(each.symbol in bound for each in node.symbols()):
            # Within one expectation, it is constant only for another that this one holds.
            inner = (e for mean in around[-1:] for e in trees.of_kinds(mean.args[0], *MEANS))
            laws = {each.text for each in inner} - {m.text for m in around}
            for law in laws if around else (None,):
                self._outside[law].add(leaf_of(node))
        definition = premises.definition(node.symbol or "")
        if node.symbol and not definition and node.kind == "sub":
            definition = premises.definition(trees.family_key(node))
        if node.kind == "call" and (definition := premises.function(*node.args)):
            bound |= {each.symbol or "" for each in definition.parameters or ()} - {
                each.symbol for each in node.args[1].items
            }
        if definition:
            self._note(definition.body, around, bound, depth + 1)
        for child in () if node.symbol else node.args[node.kind == "call" :]:
            self._note(child, around, bound, depth)
        return None

    def _note_thresholds(self, step: Syntax) -> None:
        """In `P(X > t)`, the capital is what is random."""
        symbols = list(step.symbols())
        if any(letters.is_capital(each.head) for each in symbols):
            small = (each for each in symbols if not letters.is_capital(each.head))
            self._outside[None].update(map(leaf_of, small))


def _is_drawn(node: Syntax, label: str) -> bool:
    """It has the letter that an expectation is over, as `f_i` has in `E_i`. The `t` of `E_t` and
    the `\\theta` of `E_\\theta` are rather what is known."""
    before, is_said, _ = label.partition(r"\sim")
    own = set(filter(letters.is_a_letter, letters.written_in(before)))
    is_lone = len(own) == 1 and own <= _DRAWN
    drawn = own if is_lone or (is_said and "_" not in before and "^" not in before) else set()
    texts = (each.text for each in node.walk() if each.kind in ("name", "sub") and drawn)
    plain = (text for text in texts if not letters.is_decorated(text))
    return any(not drawn.isdisjoint(letters.written_in(text)) for text in plain)


def _has_mean(node: Syntax) -> bool:
    return not trees.kinds(node).isdisjoint(MEANS)
