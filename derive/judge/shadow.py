"""A formula's value when every size is 1, every unknown is a made-up number, and every integral is
taken at one point and every expectation at two.

What holds in general holds here too, and this takes microseconds. So it sifts premises and edits
before the engines see them. It never decides a verdict.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property, lru_cache
from zlib import crc32

from derive.meaning.scope import factorials, letters, trees
from derive.meaning.scope.facts import Definition, Fact, Standing
from derive.meaning.scope.premises import Premises
from derive.meaning.scope.probability import as_joints, is_probability
from derive.meaning.scope.scope import Scope
from derive.meaning.scope.usage import varies_key
from derive.meaning.shapes.survey import Survey, unmarked
from derive.read.formula.syntax import Syntax

Effect = Callable[[float], float]
Bound = tuple[tuple[Hashable, float], ...]

_ARGUMENT = trees.name(r"\square")
_STEP = 1e-3
_MAX_TERMS = 12
_MAX_WORK = 4_000
_MAX_DEPTH = 12
_FORCES = dict.fromkeys(("orthogonal", "orthonormal_columns", "orthonormal_rows", "unit"), 1.0)
_FORCES |= {"idempotent": 1.0, "skew": 0.0, "singular": 0.0}
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    **dict.fromkeys(("trace", "det", "diag", "vec"), lambda x: x),
    **dict.fromkeys(("log", "logdet"), lambda x: math.log(abs(x))),
    **{name: getattr(math, name) for name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "sqrt": lambda x: math.sqrt(abs(x)),
    "rank": lambda x: float(x != 0),
    "sign": lambda x: math.copysign(1, x),
}


class _NoShadow(Exception):
    """The formula needs sizes above 1."""


_FAILURES = (_NoShadow, ArithmeticError, ValueError, RecursionError)


@lru_cache(1 << 14)
def _made_up(key: Hashable) -> float:
    return 0.3 + 0.6 * (crc32(repr(key).encode()) * 2654435761 % 2**32) / 2**32


class Shadow:
    def __init__(self, scope: Scope, premises: Premises, goal: Fact) -> None:
        self._scope, self._names, self._premises = scope, scope.names, premises
        self._slots: dict[Hashable, float] = {}
        self._read: dict[Hashable, None] = {}
        self._known: dict[tuple[int, Bound], float] = {}
        self._kept: list[Syntax] = []  # made nodes, whose `id`s must not be used again
        self._effects: Mapping[int, Effect] = {}
        self._changed: frozenset[int] = frozenset()
        self._work = self._depth = 0
        self._tolerance = 1e-9
        self._in_arguments = 0
        roots = (*goal.sides, *premises.bodies)
        self._has_arrays = any(
            not trees.kinds(r).isdisjoint(("postfix", "norm", "inner")) for r in roots
        )
        self._has_arrays |= any(each.sizes for _, each in scope.declarations)
        self._goal = goal
        self._is_cast = goal.sign == "=" and self._impose_all()

    def agrees(
        self, effects: Mapping[int, Effect] | None = None, changed: frozenset[int] = frozenset()
    ) -> bool | None:
        """None if it cannot tell. `effects` alter the values of some nodes, by their `id`, and
        `changed` holds those nodes and the ones above them."""
        if not self._is_cast:
            return None
        self._effects, self._changed, self._work = effects or {}, changed, 0
        try:
            left, right = (self._value(side, ()) for side in self._goal.sides)
        except _FAILURES:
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
        return abs(left - right) <= self._tolerance * max(abs(left), abs(right), 1e-2)

    def value(self, node: Syntax) -> float | None:
        try:
            self._work = 0
            return self._value(node, ()) if self._is_cast else None
        except _FAILURES:
            return None

    # Hypotheses

    def _impose_all(self) -> bool:
        """False if a premise cannot be met. A hypothesis that cannot is only passed over."""
        frozen: set[Hashable] = set()
        for fact in self._premises.hypotheses:
            try:
                is_met = (fact.sign != "=" and fact.sign not in _FORCES) or self._impose(
                    fact, frozen
                )
            except _FAILURES:
                is_met = False
            if fact.sign == "minimises" or not (is_met or fact.standing is Standing.STATED):
                return False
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
        except _FAILURES:
            pass
        self._slots[key] = start
        return False

    # Values

    def _slot(self, key: Hashable, default: float | None = None) -> float:
        self._read[key] = None
        if key not in self._slots:
            self._slots[key] = _made_up(key) if default is None else default
        return self._slots[key]

    def _value(self, node: Syntax, bound: Bound) -> float:
        identity = id(node)
        if identity in self._changed:
            value = self._computed(node, bound)
            return self._effects[identity](value) if identity in self._effects else value
        value_or_none = self._known.get((identity, bound))
        if value_or_none is None:
            value_or_none = self._known[identity, bound] = self._computed(node, bound)
        return value_or_none

    def _computed(self, node: Syntax, bound: Bound) -> float:
        self._work += 1
        if self._work > _MAX_WORK:
            raise _NoShadow
        kind, args, rewrites = node.kind, node.args, self._premises.rewrites
        if rewrites and node in rewrites:
            return self._nested(rewrites[node][0], bound)
        if node.symbol is not None:
            return self._symbol(node, bound)
        if kind == "number":
            return float(node.text)
        if kind == "add":
            return sum([self._value(each, bound) for each in args])
        if kind in ("mul", "binary", "inner"):
            return math.prod([self._value(each, bound) for each in args])
        if kind in ("group", "loose", "integral", "sub"):
            return self._value(args[0], bound)
        if kind in ("opaque", "call") and (plain := factorials.unfolded(node)):
            return self._through(plain, bound)
        method = getattr(self, f"_{kind}", None)
        if method is None:
            return self._unknown(node.outline, [self._value(s, bound) for s in node.symbols()])
        value: float = method(node, bound)
        return value

    def _through(self, made: Syntax, bound: Bound) -> float:
        """The value of a tree that was made from the step's own nodes, which an edit may change."""
        self._kept.append(made)
        saved = self._changed
        self._changed = saved | {id(each) for each in made.walk() if not each.end}
        try:
            return self._value(made, bound)
        finally:
            self._changed = saved

    def _nested(self, body: Syntax, bound: Bound) -> float:
        self._depth += 1
        try:
            if self._depth > _MAX_DEPTH:
                raise _NoShadow
            return self._value(body, bound)
        finally:
            self._depth -= 1

    def _unknown(self, title: str, arguments: list[float]) -> float:
        """A smooth function, whose value at each point an equation can move."""
        phase = sum(x * _made_up((title, at)) for at, x in enumerate(arguments))
        shift = self._slot((title, *(round(x, 9) for x in arguments)), 0.0)
        return _made_up(title) * (0.8 + 0.25 * math.sin(2 * phase)) + shift

    def _key(self, node: Syntax, bound: Bound) -> tuple[Hashable, ...]:
        """An entry or a member at index 1 is the whole."""
        if node.kind == "name":
            return (letters.stem(node.text),)
        base, *indices = node.args
        are_counts = indices and all(
            self._names.counts(each.text) or any(key == (each.text,) for key, _ in bound)
            for index in indices
            for each in index.walk()
            if each.kind == "name"
        )
        if not are_counts or self._names.knows(node.symbol or ""):
            return (letters.stem(node.symbol or ""),)
        if any(each.kind == "dots" for each in indices):
            return self._key(base, bound)
        positions = [round(self._value(each, bound), 6) for each in indices]
        while positions and positions[-1] == 1:
            positions.pop()
        whole = self._names.whole_of(node) if len(indices) == 2 else None
        return (*((letters.stem(whole),) if whole else self._key(base, bound)), *positions)

    def _symbol(self, node: Syntax, bound: Bound) -> float:
        key, symbol, premises = self._key(node, bound), node.symbol or "", self._premises
        for name, value in reversed(bound):
            if name == key:
                return value
        if premises.definitions and (defined := self._defined(node, key, bound)) is not None:
            return defined
        head = node.head
        is_taken = self._names.kind(head).startswith("s") or self._scope.usage.shows("random", head)
        if letters.is_builtin(head) and not is_taken:
            return float(letters.letter(head) != "0")
        if self._names.counts(symbol) or (head == r"\delta" and len(node.args) == 3):
            return 1.0
        if symbol in ("e", r"\pi") and not self._names.knows(symbol):
            return math.e if symbol == "e" else math.pi
        if not bound:
            return self._slot(key)
        return self._slot((*key, *self._outcome(node, bound))) + self._drift(node, bound)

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
        moved = ((key, by) for key, by in bound if isinstance(key, Syntax))
        usage, scope = self._scope.usage, self._scope
        return sum(
            by * _made_up((node.head, variable.head))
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
        base, exponent = (self._value(each, bound) for each in node.args)
        return float((base if exponent == round(exponent) else abs(base)) ** exponent)

    def _postfix(self, node: Syntax, bound: Bound) -> float:
        value = self._value(node.args[0], bound)
        return 1 / value if node.text == "+" else value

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
            raise _NoShadow
        return abs(self._value(node.args[0], bound))

    def _function(self, node: Syntax, bound: Bound) -> float:
        items = node.args[0].items
        if node.text in ("min", "max") and len(items) > 1:
            return (min if node.text == "min" else max)(self._value(each, bound) for each in items)
        if node.text not in _FUNCTIONS:
            return self._opaque(node, bound)
        return _FUNCTIONS[node.text](self._value(node.args[0], bound))

    def _list(self, node: Syntax, bound: Bound) -> float:
        """Blocks need real sizes, unless the step only carries them along."""
        if not (self._in_arguments or all(trees.holds(side, node) for side in self._goal.sides)):
            raise _NoShadow
        cells = (
            cell for each in node.args for cell in (each.args if each.kind == "list" else (each,))
        )
        return self._unknown(node.text, [self._value(each, bound) for each in cells])

    def _arguments(self, items: Iterable[Syntax], bound: Bound) -> list[float]:
        self._in_arguments += 1
        try:
            return [self._value(each, bound) for each in items]
        finally:
            self._in_arguments -= 1

    _matrix = _list

    def _dots(self, node: Syntax, bound: Bound) -> float:
        return 0.0

    def _mean(self, node: Syntax, bound: Bound) -> float:
        return sum(p * self._value(node.args[0], at) for p, at in self._outcomes(node, bound))

    def _covariance(self, node: Syntax, bound: Bound) -> float:
        pair = node.args[0].args if node.args[0].kind == "list" else node.args[:1] * 2
        (p, one), (q, other) = self._outcomes(node, bound)
        return p * q * math.prod(self._value(x, one) - self._value(x, other) for x in pair)

    def _outcomes(self, node: Syntax, bound: Bound) -> list[tuple[float, Bound]]:
        """Two, with their weights."""
        weight = _made_up(node.text)
        return [(p, (*bound, (node.text, at))) for at, p in enumerate((weight, 1 - weight))]

    def _outcome(self, node: Syntax, bound: Bound) -> tuple[float, ...]:
        laws = ((law, at) for law, at in reversed(bound) if isinstance(law, str))
        return next(
            ((at + 0.5,) for law, at in laws if not self._survey.is_constant(node, law)), ()
        )

    @cached_property
    def _survey(self) -> Survey:
        return Survey(self._goal.sides, (), self._premises, self._scope)

    def _opaque(self, node: Syntax, bound: Bound) -> float:
        parts = (item for each in node.args for item in each.items)
        return self._unknown(node.text, self._arguments(parts, bound))

    _relation = _opaque

    def _optimum(self, node: Syntax, bound: Bound) -> float:
        variables = (each.args[0] if each.kind == "range" else each for each in node.args[1:])
        keys = [self._key(each, bound) for each in variables if each.symbol]
        at, base = (
            self._value(node.args[0], (*bound, *((k, x) for k in keys))) for x in (0.77, 0.41)
        )
        sign = -1 if node.text.endswith(("max", "sup")) else 1
        if node.text.startswith("arg"):
            return self._unknown("argmin", [sign * (at - base)])
        return base + sign * self._unknown("inf", [sign * (at - base)])

    def _limit(self, node: Syntax, bound: Bound) -> float:
        return self._unknown("lim", [self._value(node.args[0], bound)])

    def _series(self, node: Syntax, bound: Bound) -> float:
        settings = [bound]
        for limits in node.args[1:]:
            key = (letters.stem(limits.args[0].head),)
            if limits.text == "=":
                settings = [
                    (*b, (key, float(at))) for b in settings for at in self._range(limits, b)
                ]
            elif (limits.text, limits.args[-1].text, node.text) == ("if", r"\neq", r"\sum"):
                return 0.0
        values = [self._value(node.args[0], each) for each in settings]
        return float(sum(values) if node.text == r"\sum" else math.prod(values))

    def _range(self, limits: Syntax, bound: Bound) -> range:
        lower, upper = (
            1.0 if r"\infty" in trees.stems(each) else self._value(each, bound)
            for each in limits.args[1:]
        )
        is_whole = lower == round(lower) and upper == round(upper) and upper - lower < _MAX_TERMS
        if not is_whole or upper < lower or ((lower, upper) != (1, 1) and self._has_arrays):
            raise _NoShadow
        return range(round(lower), round(upper) + 1)

    def _call(self, node: Syntax, bound: Bound) -> float:
        function, group = node.args
        if definition := self._premises.function(function, group):
            inner = self._with_indices(definition, function, bound)
            for parameter, item in zip(definition.parameters or (), group.items, strict=True):
                if parameter != item or id(item) in self._changed:
                    value = self._value(item, bound)
                    is_squared = parameter.kind == "power"
                    key = self._key(unmarked(parameter), ())
                    inner = (*inner, (key, math.sqrt(abs(value)) if is_squared else value))
            return self._nested(definition.body, inner)
        is_primed = function.text.endswith("'") and len(group.items) == 1
        if is_primed and not self._names.knows(function.text):
            return self._of_its_argument(trees.name(function.text[:-1]), group, 1, bound)
        if not is_probability(node, self._scope.usage):
            title = repr(self._key(function, bound)) if function.symbol else function.outline
            return self._applied(node, title, bound)
        joints = filter(None, as_joints(node))
        top, *given = (self._applied(j, trees.function_key(*j.args), bound) for j in joints)
        return top / given[0] if given else top

    def _applied(self, call: Syntax, title: str, bound: Bound) -> float:
        function, group = call.args
        value = self._unknown(
            title, [*self._arguments(group.items, bound), *self._outcome(call, bound)]
        )
        always = letters.is_statistic(function.head) or function.kind == "sub"
        moved = [key for key, _ in bound if isinstance(key, Syntax)]
        is_shown = trees.stems_of(moved) <= trees.stems(group)
        return value + (0.0 if is_shown else self._drift(function, bound, always=always))

    def _derivative(self, node: Syntax, bound: Bound) -> float:
        body, *marks = node.args
        self._tolerance = 1e-4
        if marks[0].kind != "opaque":
            return self._slope(body, marks, bound)
        body = body.bare
        function = body.args[0] if body.kind == "call" else body
        definition = self._premises.function(function) if function.symbol else None
        if body.kind == "call" and len(body.args[1].items) == 1 and function.symbol:
            return self._of_its_argument(function, body.args[1], len(marks), bound)
        if definition is None or len(definition.parameters or ()) != 1 or body.kind == "call":
            return self._unknown(node.outline, [])
        return self._slope(definition.body, list(definition.parameters or ()) * len(marks), bound)

    def _of_its_argument(self, function: Syntax, group: Syntax, order: int, bound: Bound) -> float:
        self._tolerance = 1e-4
        call = trees.made("call", function, trees.made("group", _ARGUMENT, text="("))
        self._kept.append(call)
        point = (self._key(_ARGUMENT, ()), self._value(group, bound))
        return self._slope(call, [_ARGUMENT] * order, (*bound, point))

    def _slope(self, body: Syntax, marks: list[Syntax], bound: Bound) -> float:
        if not marks:
            return self._value(body, bound)
        variable = unmarked(marks[0])
        if variable.symbol is None:
            raise _NoShadow
        key, at = self._key(variable, bound), self._value(variable, bound)
        ahead, behind = (
            self._slope(body, marks[1:], (*bound, (key, at + step), (variable, step)))
            for step in (_STEP, -_STEP)
        )
        return (ahead - behind) / (2 * _STEP) / (2 * at if marks[0].kind == "power" else 1)
