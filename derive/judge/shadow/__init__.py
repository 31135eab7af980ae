"""A formula's value when every size is 1, every unknown is a made-up number, and every expectation
is taken at two outcomes.

What holds in general holds here too, and this takes microseconds. So it sifts premises and edits
before the engines see them. It never proves or refutes, but it can give a clue to a suspect step.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain

from derive.expr.signatures import NAMED
from derive.judge.shadow.calculus import Calculus
from derive.judge.shadow.core import FAILURES, Bound, Effect, NoShadow, made_up
from derive.meaning.scope import complexes, letters, trees
from derive.meaning.scope.chance import as_moment
from derive.meaning.scope.facts import Definition, Fact, Standing
from derive.meaning.scope.notation import CROSS
from derive.meaning.scope.premises import Premises
from derive.meaning.scope.scope import Scope
from derive.meaning.scope.unfolding import UNFOLDED_KINDS
from derive.meaning.scope.usage import varies_key
from derive.read.formula.syntax import Syntax

__all__ = ["Effect", "Shadow"]

_MAX_TERMS = 12
_MAX_WORK = 4_000  # nodes, for one value
_MAX_SPENT = 25_000  # and for all that one shadow is asked
_FORCES = dict.fromkeys(("orthogonal", "orthonormal_columns", "orthonormal_rows", "unit"), 1.0)
_FORCES |= {"unitary": 1.0}
_FORCES |= {"idempotent": 1.0, "skew": 0.0, "singular": 0.0}
_ORDERS = dict.fromkeys((">", r"\ge", r"\succ", r"\succeq"), 1)
_ORDERS |= dict.fromkeys(("<", r"\le", r"\prec", r"\preceq"), -1)
_OF_ANY_POSITIVE = """symmetric definite semidefinite invertible column_rank row_rank full_rank
    diagonal upper lower positive nonnegative nonzero""".split()
_POINTS = 5
_LARGER_COUNTS = {"N": 5.0, "n": 4.0, "T": 4.0, "M": 3.0, "m": 3.0, "K": 3.0}
_OF_A_REAL = {r"\bar": 1, "^*": 1, "Re_": 1, "Im_": 0}
_FUNCTIONS = {name: each.of_number for name, each in NAMED.items() if each.of_number}
_FUNCTIONS["logdet"] = _FUNCTIONS["log"]


class Shadow(Calculus):
    def __init__(self, scope: Scope, premises: Premises, goal: Fact) -> None:
        super().__init__(scope, premises, goal)
        roots = (*goal.sides, *premises.bodies)
        self._has_arrays = any(
            not trees.kinds(r).isdisjoint(("postfix", "norm", "inner")) for r in roots
        )
        self._has_arrays |= any(each.sizes for _, each in scope.declarations)
        # Complex symbols take real values here, but no real value will do for the unit.
        self._has_complex = complexes.has_complex(roots, scope)
        self.is_rough = bool(complexes.units_in(roots, scope))
        self.is_rough |= len({trees.has_open_dots(side) for side in goal.sides}) > 1
        self.is_rough |= any(
            self._is_a_cross(n) for r in roots for n in trees.of_kinds(r, "binary")
        )
        self._counts_are_one = True
        self._is_cast = goal.sign in ("=", *_ORDERS) and self._impose_all()
        if self._is_cast and not self._has_arrays and self._divides_by_zero():
            self._counts_are_one, self._slots, self.is_rough = False, {}, True
            self._is_cast = self._impose_all()

    def _is_a_cross(self, product: Syntax) -> bool:
        """Of vectors, which changes its sign with its order."""
        names = self._names
        return product.text == r"\times" and all(
            any(letters.is_bold(e.head) or names.kind(e.head) == "vector" for e in side.symbols())
            for side in product.args
        )

    def _divides_by_zero(self) -> bool:
        """As `1 / (n - 1)` does. Its counts then take other values than 1."""
        try:
            for side in self._goal.sides:
                self._value(side, ())
        except FAILURES as failure:
            return isinstance(failure, ZeroDivisionError)
        return False

    def agrees(
        self, effects: Mapping[int, Effect] | None = None, changed: frozenset[int] = frozenset()
    ) -> bool | None:
        """None if it cannot tell. `effects` alter the values of some nodes, by their `id`, and
        `changed` holds those nodes and the ones above them."""
        if not self._is_cast:
            return None
        if self._goal.sign != "=":
            return False if self._breaks_its_order else None
        self._effects, self._changed, self._work = effects or {}, changed, 0
        try:
            left, right = (self._value(side, ()) for side in self._goal.sides)
            # Where terms cancel to zero, their own sizes tell how much of a gap is rounding.
            cancel = any(map(trees.is_zero, self._goal.sides)) and abs(left - right) < 1e-2
            terms = (e for side in self._goal.sides if cancel for e in trees.terms(side))
            size = max((abs(self._value(each, ())) for each in terms), default=0.0)
        except FAILURES:
            return None
        finally:
            self._effects, self._changed = {}, frozenset()
        is_optional = any(f.standing is not Standing.STATED for f in self._premises.hypotheses)
        if (
            is_optional
            and abs(left) + abs(right) < 1e-12
            and all(map(trees.stems, self._goal.sides))
        ):
            return None  # the premises leave only zeros here
        return abs(left - right) <= self._tolerance * max(abs(left), abs(right), size, 1e-2)

    @cached_property
    def _breaks_its_order(self) -> bool:
        """At one of a few points that meet every hypothesis."""
        stated = [each for each in self._premises.hypotheses if each.sign != "="]
        if any(each.sign not in (*_ORDERS, *_OF_ANY_POSITIVE, *_FORCES) for each in stated):
            return False
        for turn in range(_POINTS):
            with suppress(*FAILURES):
                self._slots, self._salt = {}, turn
                is_met = self._impose_all() and all(map(self._is_in_order, stated))
                if is_met and not self._is_in_order(self._goal) and not self.is_rough:
                    return True
        return False

    def _is_in_order(self, fact: Fact) -> bool:
        return fact.sign not in _ORDERS or _ORDERS[fact.sign] * self._gap(fact) > -1e-6

    @cached_property
    def loners(self) -> set[Hashable]:
        """The symbols and functions that it uses just once. No sign or factor cancels one."""
        self._uses, self._work = Counter(), 0
        stated = (f.sides for f in self._premises.hypotheses if f.sign in ("=", *_FORCES))
        try:
            for side in chain(self._goal.sides, *stated):
                self._value(side, ())
            return {key for key, count in self._uses.items() if count == 1}
        except FAILURES:
            return set()
        finally:
            self._uses = None

    def is_a_loner(self, symbol: Syntax) -> bool:
        with suppress(*FAILURES):
            return self._key(symbol, ()) in self.loners
        return False

    @property
    def values(self) -> tuple[float | None, ...]:
        return tuple(map(self.value, self._goal.sides))

    def value(self, node: Syntax) -> float | None:
        try:
            self._work = 0
            return self._value(node, ()) if self._is_cast else None
        except FAILURES:
            return None

    # Hypotheses

    def _impose_all(self) -> bool:
        """False if a premise cannot be met. A hypothesis that cannot is only passed over."""
        frozen: set[Hashable] = set()
        for fact in self._premises.hypotheses:
            try:
                is_built_in = fact.sign not in ("=", *_FORCES) or as_moment(fact) is not None
                is_met = is_built_in or self._impose(fact, frozen)
            except FAILURES:
                is_met = False
            if fact.sign == "minimises" or not (is_met or fact.standing is Standing.STATED):
                return False
            self.is_rough |= not is_met and trees.has_unknown(fact.left)
            # Every index is 1 here.
            self.is_rough |= fact.sign == r"\neq" and all(
                self._scope.usage.is_index(side.text) for side in fact.sides
            )
        self._known.clear()
        return True

    def _gap(self, fact: Fact) -> float:
        self._known.clear()
        self._work = 0
        right = _FORCES[fact.sign] if fact.sign in _FORCES else self._value(fact.right, ())
        return self._value(fact.left, ()) - right

    def _impose(self, fact: Fact, frozen: set[Hashable]) -> bool:
        """Solve it for one number that no earlier equation has read."""
        self._read = {}
        is_met = abs(self._gap(fact)) < 1e-12
        free = [key for key in self._read if key not in frozen]
        frozen.update(self._read)
        return is_met or any(self._solve(fact, key) for key in [*free[:-4:-1], *free[:1]])

    def _solve(self, fact: Fact, key: Hashable) -> bool:
        self._moving = key
        try:
            return self._by_secants(fact, key)
        finally:
            self._moving = None
            self._steady.clear()
            self._known.clear()

    def _by_secants(self, fact: Fact, key: Hashable) -> bool:
        start = self._slots[key]
        x, gap = start, self._gap(fact)
        step = 0.05
        try:
            for _ in range(14):
                self._slots[key] = x + step
                new = self._gap(fact)
                if abs(new) < 1e-13 * max(1, abs(x)) or (abs(step) < 1e-9 and abs(new) < 1e-8):
                    return True
                x, gap, step = x + step, new, -new * step / (new - gap)
        except FAILURES:
            pass
        self._slots[key] = start
        return False

    # Values

    def _computed(self, node: Syntax, bound: Bound) -> float:
        if self._has_variants and node.symbol is None and self._is_varied(node, bound):
            return self._by_kind(node, bound) * 0.9
        return self._by_kind(node, bound)

    def _by_kind(self, node: Syntax, bound: Bound) -> float:
        self._work += 1
        self._spent += 1
        if self._work > _MAX_WORK or self._spent > _MAX_SPENT:
            raise NoShadow
        kind, args, rewrites = node.kind, node.args, self._premises.rewrites
        if rewrites and node in rewrites:
            return self._nested(rewrites[node][0], bound)
        may_unfold = kind in UNFOLDED_KINDS and (kind != "sub" or letters.is_builtin(node.head))
        if may_unfold and (plain := self._unfolded(node)):
            return self._through(plain, node, bound)
        if node.symbol is not None:
            return self._symbol(node, bound)
        if kind == "number":
            return float(node.text)
        if kind == "add":
            return sum([self._value(each, bound) for each in args])
        if kind in ("mul", "binary", "inner"):
            return math.prod([self._value(each, bound) for each in args])
        if kind in ("group", "loose", "sub", "provided", "spread"):
            return self._value(args[0], bound)
        method = getattr(self, f"_{kind}", None)
        if method is None:
            return self._unknown(node.outline, [self._value(s, bound) for s in node.symbols()])
        value: float = method(node, bound)
        return value

    def _symbol(self, node: Syntax, bound: Bound) -> float:
        key = self._key(node, bound)
        for name, value in reversed(bound):
            if name == key:
                return value
        if id(node) not in self._plain:
            if (meant := self._meant(node, key, bound)) is not None:
                return meant
            if (trees.keys(node) | trees.wholes(node)).isdisjoint(self._premises.definitions):
                self._plain[id(node)] = node
        if self._uses is not None:
            self._uses[key] += 1
        if not bound:
            return self._slot(key)
        value = self._drawn(node, key, bound) if self._has_outcomes else self._slot(key)
        return value * self._varied(node, bound) + self._drift(node, bound)

    def _meant(self, node: Syntax, key: tuple[Hashable, ...], bound: Bound) -> float | None:
        """The value of a symbol that is defined, that counts, or that is a constant."""
        symbol = node.symbol or ""
        if self._premises.definitions and (defined := self._defined(node, key, bound)) is not None:
            return defined
        head = node.head
        is_taken = self._names.kind(head).startswith("s") or self._scope.usage.is_a_variable(head)
        if letters.is_builtin(head) and not is_taken:
            return float(letters.letter(head) != "0")
        if head == r"\delta" and len(node.args) == 3:
            return float(
                self._counts_are_one or len(set(self._arguments(node.args[1:], bound))) < 2
            )
        if self._names.counts(symbol):
            return 1.0 if self._counts_are_one else _LARGER_COUNTS.get(letters.letter(head), 2.0)
        if symbol in ("e", r"\pi") and not self._names.knows(symbol):
            return math.e if symbol == "e" else math.pi
        return None

    def _defined(self, node: Syntax, key: tuple[Hashable, ...], bound: Bound) -> float | None:
        premises = self._premises
        found = premises.definition(node.symbol or "")
        if found is None and not self._names.knows(node.symbol or ""):
            found = premises.function(node)
        if found is None and node.kind == "sub":
            found = premises.definition(trees.family_key(node))
            if found:
                return self._nested(found.body, self._with_indices(found, node, bound))
            wholes = filter(None, map(premises.definition, trees.wholes(node)))
            found = next((each for each in wholes if len(key) == 1 and not self._depth > 3), None)
            if found and trees.stems(node) & trees.stems(found.body):
                found = None
        return self._nested(found.body, bound) if found else None

    def _with_indices(self, definition: Definition, node: Syntax, bound: Bound) -> Bound:
        pairs = zip(definition.indices, node.args[1:], strict=False)
        values = (((letter,), self._value(index, bound)) for letter, index in pairs)
        return (*bound, *(each for each in values if bound or each[1] != 1))

    def _drift(self, node: Syntax, bound: Bound, *, always: bool = False) -> float:
        """How far it has moved with the variables of the derivatives around it."""
        if not self._has_steps:
            return 0.0
        moved = ((key, by) for key, by in bound if isinstance(key, Syntax))
        usage, scope = self._scope.usage, self._scope
        return sum(
            by * made_up((node.head, variable.head))
            for variable, by in moved
            if always
            or usage.shows("varies", varies_key(node, variable))
            or (scope.remarks and any(r.on for r in scope.remarks if r.stem == node.head))
        )

    def _neg(self, node: Syntax, bound: Bound) -> float:
        return -self._value(node.args[0], bound)

    def _frac(self, node: Syntax, bound: Bound) -> float:
        return self._value(node.args[0], bound) / self._value(node.args[1], bound)

    def _power(self, node: Syntax, bound: Bound) -> float:
        if self._has_complex and node.args[1].text == "H":
            return self._value(node.args[0], bound)
        base, exponent = self._value(node.args[0], bound), self._value(node.args[1], bound)
        return float((base if exponent == round(exponent) else abs(base)) ** exponent)

    def _postfix(self, node: Syntax, bound: Bound) -> float:
        value = self._value(node.args[0], bound)
        return 1 / value if node.text == "+" and not self._has_complex else value

    def _bars(self, node: Syntax, bound: Bound) -> float:
        inner = node.args[0]
        if r"\mathcal" in inner.head or (
            "series" in trees.kinds(self._goal.left) | trees.kinds(self._goal.right)
            and inner.symbol
            and letters.is_capital(inner.head)
            and not self._has_arrays
        ):
            return 1.0
        return abs(self._value(inner, bound))

    def _norm(self, node: Syntax, bound: Bound) -> float:
        if letters.is_capital(node.text) and node.text != "F":
            raise NoShadow
        return abs(self._value(node.args[0], bound))

    def _function(self, node: Syntax, bound: Bound) -> float:
        items = node.args[0].items
        if node.text in ("min", "max") and len(items) > 1:
            return (min if node.text == "min" else max)(self._value(each, bound) for each in items)
        if node.text not in _FUNCTIONS:
            return self._opaque(node, bound)
        self.is_rough |= node.text == "step"
        return _FUNCTIONS[node.text](self._value(node.args[0], bound))

    def _list(self, node: Syntax, bound: Bound) -> float:
        """Blocks need real sizes, unless the step only carries them along."""
        if not (self._in_arguments or all(trees.holds(side, node) for side in self._goal.sides)):
            raise NoShadow
        cells = (
            cell for each in node.args for cell in (each.args if each.kind == "list" else (each,))
        )
        return self._unknown(node.text, [self._value(each, bound) for each in cells])

    _matrix = _list

    def _dots(self, node: Syntax, bound: Bound) -> float:
        return 0.0

    def _opaque(self, node: Syntax, bound: Bound) -> float:
        if self._has_complex and node.text in _OF_A_REAL:
            return _OF_A_REAL[node.text] * self._value(node.args[0], bound)
        if node.text in ("|_", "|_^") and (found := self._survey.evaluation(node)):
            return self._between(node.args[0], *found, bound)
        self.is_rough |= node.text in ("|_", "|_^", CROSS)
        parts = (item for each in node.args for item in each.items)
        return self._unknown(node.text, self._arguments(parts, bound))

    _relation = _opaque

    def _series(self, node: Syntax, bound: Bound) -> float:
        settings = [bound]
        for limits in node.args[1:]:
            key = (letters.stem(limits.args[0].head),)
            if self._premises.evaluates and self._unfolded.joints.is_of_values(limits):
                own = self._key(limits.args[0], bound)
                settings = [(*b, (own, made_up((key, at)))) for b in settings for at in (0, 1)]
            elif limits.text == "=":
                settings = [
                    (*b, (key, float(at))) for b in settings for at in self._range(limits, b)
                ]
            elif (limits.text, limits.args[-1].text, node.text) == ("if", r"\neq", r"\sum"):
                return 0.0
            self.is_rough |= limits.text == "if"
        values = [self._value(node.args[0], each) for each in settings]
        return float(sum(values) if node.text == r"\sum" else math.prod(values))

    def _range(self, limits: Syntax, bound: Bound) -> range:
        if r"\infty" in trees.stems(limits):
            self._leave_to_the_engines()
        lower, upper = (
            1.0 if r"\infty" in trees.stems(each) else self._value(each, bound)
            for each in limits.args[1:]
        )
        is_whole = lower == round(lower) and upper == round(upper) and upper - lower < _MAX_TERMS
        if not is_whole or upper < lower or ((lower, upper) != (1, 1) and self._has_arrays):
            raise NoShadow
        return range(round(lower), round(upper) + 1)

    def _call(self, node: Syntax, bound: Bound) -> float:
        function, group = node.args
        if definition := self._premises.function(function, group):
            inner = self._with_indices(definition, function, bound)
            for parameter, item in zip(definition.parameters or (), group.items, strict=True):
                if parameter != item or id(item) in self._changed:
                    value = self._value(item, bound)
                    is_squared = parameter.kind == "power"
                    key = self._key(trees.unmarked(parameter), ())
                    inner = (*inner, (key, math.sqrt(abs(value)) if is_squared else value))
            return self._nested(definition.body, inner)
        primed = function.text.rstrip("'")
        if (
            primed != function.text
            and len(group.items) == 1
            and not self._names.knows(function.text)
        ):
            order = len(function.text) - len(primed)
            return self._of_its_argument(trees.name(primed), group, order, bound)
        if self._premises.evaluates and trees.is_an_order(node):
            raise NoShadow
        if node.text:
            return self._applied(node, trees.function_key(function, group), bound)
        moved = trees.stems_of(key for key, _ in bound if isinstance(key, Syntax))
        if function.kind == "sub" and moved & trees.stems_of(function.args[1:]):
            bound_in_name: Bound = ()  # the `\theta` of `h_\theta` picks no other function
        else:
            bound_in_name = bound
        title = repr(self._key(function, bound_in_name)) if function.symbol else function.outline
        return self._applied(node, title, bound)

    def _applied(self, call: Syntax, title: str, bound: Bound) -> float:
        function, group = call.args
        outcome = [at + 0.5 for _, at in self._outcome(call, bound)]
        if outcome and not self._survey.chance.is_random_itself(call):
            outcome = [] if self._has_one_law else outcome
        value = self._unknown(title, [*self._arguments(group.items, bound), *outcome])
        value *= self._varied(function, bound) if bound else 1.0
        if not self._has_steps:
            return value
        always = letters.is_statistic(function.head) or function.kind == "sub"
        moved = [key for key, _ in bound if isinstance(key, Syntax)]
        is_shown = trees.stems_of(moved) <= trees.stems(group)
        return value + (0.0 if is_shown else self._drift(function, bound, always=always))
