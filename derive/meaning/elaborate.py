"""Turns syntax into shaped expressions, under one set of guesses about what the text leaves open."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TypeVar

from derive.expr import nodes
from derive.expr.nodes import Domain, Expr, Opacity, Var
from derive.expr.sizes import ONE, SCALAR, Size
from derive.expr.walk import free_vars
from derive.meaning import calculus, ellipses, letters, operators, series
from derive.meaning.context import Context, Definition, family_key
from derive.meaning.errors import Clash, Misfit, Unsupported
from derive.meaning.symbols import Symbols
from derive.meaning.terms import Shapes, Term, apply, constant, scalar
from derive.meaning.usage import role_key, shows_matrices
from derive.read.formula.syntax import Syntax

MAX_NODES = 20_000
T = TypeVar("T")


@dataclass(frozen=True)
class Variant:
    """Which side of its chain stands for each defined name, and which names stay as they are."""

    form: str = "first"  # or "last", or "disowned"
    frozen: frozenset[str] = frozenset()
    abstract: bool = False  # defined names keep their shapes, but not their values
    renamed: tuple[tuple[str, Syntax], ...] = ()  # in the premises only


@dataclass
class Survey:
    """What all the formulas of one problem show at a glance, definitions included."""

    keys: set[str]
    summed: set[str] = field(default_factory=set)  # families with a bound index, by `role_key`
    subscripts: set[str] = field(default_factory=set)
    sets: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # written without a subscript
    shows_matrices: bool = False

    @staticmethod
    def of(claimed: Sequence[Syntax], stated: Sequence[Syntax], context: Context) -> Survey:
        roots = [*claimed, *stated]
        survey = Survey(context.reach(*roots))
        definitions = [context.definitions[k] for k in survey.keys if k in context.definitions]
        forms = [form for definition in definitions for form in definition.forms]
        everything = [node for root in (*roots, *forms) for node in root.walk()]
        bound = {node.args[0].text for node in everything if node.kind == "range"}
        bound.update(index for definition in definitions for index in definition.indices)
        dotted = any(node.kind == "dots" for node in everything)
        bases = {id(node.args[0]) for node in everything if node.kind == "sub"}
        for node in everything:
            survey.shows_matrices |= shows_matrices(node)
            if node.kind == "range" and node.text == "in":
                survey.sets.add(node.args[1].head)
            elif node.kind == "name" and id(node) not in bases:
                survey.names.add(node.text)
            elif node.kind == "sub":
                written = {each.text for index in node.args[1:] for each in index.walk()}
                survey.subscripts |= written
                if dotted or written & bound:
                    survey.summed.add(role_key(node))
        # A hypothesis on `x_i` speaks of `x_1` too.
        general = {node for root in stated for node in root.walk() if context.is_family(node)}
        for node in everything:
            if node.kind == "sub" and any(
                role_key(g) == role_key(node) and g != node for g in general
            ):
                survey.summed.add(role_key(node))
        declared = (context.declarations.get(key) for key in survey.keys)
        survey.shows_matrices |= any(each and each.sizes for each in declared)
        return survey


class Elaborator:
    def __init__(
        self,
        context: Context,
        survey: Survey,
        variant: Variant,
        choices: Mapping[str, int],
    ) -> None:
        self.context = context
        self.survey = survey
        self.variant = variant
        self.choices = choices
        self.scalars_only = "scalars only" in choices
        self.options: dict[str, Sequence[object]] = {}  # each guess that was made
        self.doubts: list[str] = []  # reasons why a counterexample would not be conclusive
        self.ties: list[tuple[Term, Term]] = []  # equations that hold by construction
        self.shapes = Shapes()
        self.symbols = Symbols(self)
        self.keys = survey.names
        self.summed = survey.summed
        self.summed_sets = survey.sets
        self.shows_matrices = survey.shows_matrices
        self.sets: dict[
            str, str
        ] = {}  # for each set that is summed over, the family of its members
        self.blamed: frozenset[str] = frozenset()
        self.equalities_only = False
        self.last_was_jacobian = False
        self.related: list[tuple[str, str]] = []
        self.usually_square: list[Term] = []
        self._held: list[Var] = []
        self._opaque: dict[str, Term] = {}
        self._implicit: dict[str, Size] = {}
        self._axes: dict[int, Size] = {}
        self._differentiating: set[str] | None = None
        self._nodes = 0

    # Guesses and doubts

    def guess(self, about: str, options: Sequence[T]) -> tuple[T, frozenset[str]]:
        """The option chosen for now, and the guesses that a term resting on it depends on."""
        if len(options) == 1:
            return options[0], frozenset()
        self.options[about] = options
        return options[min(self.choices.get(about, 0), len(options) - 1)], frozenset([about])

    @contextmanager
    def blaming(self, guesses: frozenset[str]) -> Iterator[None]:
        saved, self.blamed = self.blamed, guesses
        try:
            yield
        except Clash as clash:
            clash.guesses |= guesses
            raise
        finally:
            self.blamed = saved

    @contextmanager
    def counting_options(self) -> Iterator[None]:
        """Lets a clash tell the search how else each guess could go."""
        try:
            yield
        except Clash as clash:
            if self.shapes.may_be_related:
                clash = Misfit(f"{clash}, and the text does not relate these sizes", clash.guesses)
            clash.options = {about: len(options) for about, options in self.options.items()}
            raise clash from None

    def doubt(self, why: str) -> None:
        if why not in self.doubts:
            self.doubts.append(why)

    def relate(self, part: str, whole: str) -> None:
        self.related.append((part, whole))

    def is_vague(self, name: str) -> bool:
        keys = self.symbols.keys.get(name, {name})
        unclear = self.context.vague | self.context.unread.keys() | self.context.dependent
        return name in self.symbols.undeclared or bool(keys & unclear)

    def note_use(self, key: str) -> None:
        if self._differentiating is not None and key not in self._differentiating:
            if key in self.context.dependent:
                self.doubt(f"`{key}` may depend on the variable of the derivative")

    @contextmanager
    def differentiating(self, variables: set[str]) -> Iterator[None]:
        saved, self._differentiating = self._differentiating, variables
        try:
            yield
        finally:
            self._differentiating = saved

    # Definitions

    def expands(self, key: str) -> bool:
        return key not in self.variant.frozen

    def form(self, definition: Definition) -> Syntax:
        if self.variant.form == "disowned" and definition.disowned:
            return definition.disowned
        return definition.forms[0 if self.variant.form == "first" else -1]

    def stand_in(self, name: str, value: Term) -> Term:
        """A free variable that a hypothesis ties to a value."""
        if self._held or self._differentiating is not None:
            raise Unsupported("a derivative is taken at a point that varies with an outer index")
        title = name if name in self.context.definitions else name + "'" * (len(self.ties) + 1)
        for variable, _ in self.ties:
            if title == name and variable.guesses == {f"stand-in {name}"}:
                return variable
        variable = replace(
            value,
            build=lambda: Var(title, self.shapes.of(value)),
            guesses=frozenset([f"stand-in {name}"]),
        )
        self.ties.append((variable, value))
        return variable

    # Sizes and indices

    def size(self, node: Syntax) -> Size:
        node = node.bare
        definition = self.context.definitions.get(node.symbol or "")
        if definition and all(each.kind in _SIZE_SYNTAX for each in definition.forms[0].walk()):
            return self.size(definition.forms[0])
        if node.symbol:
            if definition or any(each.text in self.symbols.bound for each in node.walk()):
                raise Unsupported(f"the size `{node.symbol}` is not a fixed number")
            self.symbols.sizes.add(node.symbol)
            return Size.of(node.symbol)
        if node.kind == "number" and node.text.isdigit():
            return Size.of(int(node.text))
        if node.kind == "power" and node.args[1].text in ("2", "3"):
            node = Syntax("mul", "", (node.args[0],) * int(node.args[1].text))
        if node.kind not in ("add", "neg", "mul") and node.text != r"\cdot":
            raise Unsupported("cannot read a size")
        sizes = [self.size(each) for each in node.args]
        total = sizes[0] * (-1 if node.kind == "neg" else 1)
        for each in sizes[1:]:
            total = total + each if node.kind == "add" else total * each
        return total

    def mark_sizes(self, node: Syntax) -> None:
        """The undeclared symbols in a bound or in a matrix's exponent are positive integers."""
        if node.symbol is None:
            for each in node.args:
                self.mark_sizes(each)
        elif node.symbol not in self.symbols.bound and not self.context.knows(node.symbol):
            self.symbols.sizes.add(node.symbol)
            if node.kind == "sub":
                self.symbols.sizes.add(family_key(node))

    def fresh_index(self, name: str) -> Var:
        taken = {each.name for each in self._held} | self.symbols.indices.keys()
        taken |= self.symbols.sizes
        while name in taken:
            name += "'"
        return nodes.index(name)

    @contextmanager
    def holding(self, index: Var) -> Iterator[None]:
        self._held.append(index)
        try:
            yield
        finally:
            self._held.pop()

    def is_subscript(self, name: str) -> bool:
        return name in self.survey.subscripts

    def is_summed(self, node: Syntax) -> bool:
        return role_key(node) in self.summed

    def implicit_bound(self, name: str, index: Term) -> Term:
        """For `\\sum_i`: the length of an axis that `i` indexes, else one size for each letter."""
        size = self._axes[id(index)] = self.shapes.fresh()
        self._implicit[f"{name} {len(self._implicit)}"] = size
        return scalar(
            lambda: nodes.size_expr(self.shapes.resolve(size)) if index else nodes.number(0)
        )

    def note_axis(self, index: Term, axis: Size) -> None:
        if id(index) in self._axes and not self.shapes.unify(self._axes[id(index)], axis):
            self.doubt("a sum without bounds runs along axes of different lengths")

    def note_extent(self, axis: Size, upper: Syntax, from_zero: bool) -> None:
        if not any(each.text in self.symbols.bound for each in upper.walk()):
            with self._quietly():
                self.symbols.extents.append((axis, self.size(upper) + from_zero))

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        try:
            yield
        except Unsupported:
            return

    def set_size(self, members: Syntax) -> Term:
        if members.kind == "sub" and self.is_summed(members):
            labels = [self.symbols.index(each) for each in members.args[1:]]
            return scalar(
                lambda: nodes.Member(
                    f"|{members.head}|", tuple(t.build() for t in labels), SCALAR, Domain.SIZE
                )
            )
        return constant(Var(f"|{members.symbol}|", SCALAR, Domain.SIZE))

    def settle(self) -> list[str]:
        """Fix every size that is still open, and give the letters made up for them."""
        shapes = self.shapes
        for axis, length in self.symbols.extents:
            if shapes.is_unknown(axis):
                shapes.unify(axis, length)
                if any(shapes.resolve(a) is length is not n for a, n in self.symbols.extents):
                    self.doubt("sums of different lengths run over a vector of unstated size")
        for term in self.usually_square:
            shapes.unify(term.rows, term.columns)
        for size in shapes.zeros:
            if shapes.is_loose(size):
                shapes.unify(size, ONE)
        by_letter: dict[str, Size] = {}
        for key, size in self._implicit.items():
            letter = key.split()[0]
            if shapes.is_unknown(size) or shapes.is_unknown(by_letter.get(letter, ONE)):
                shapes.unify(by_letter.setdefault(letter, size), size)
            by_letter.setdefault(letter, size)
        for letter, size in by_letter.items():
            explicit = self.context.usage.upper_bounds.get(letter)
            if shapes.is_unknown(size) and explicit is not None:
                with self._quietly():
                    shapes.unify(size, self.size(explicit))
        if len(by_letter) > 1 and any(map(shapes.is_unknown, by_letter.values())):
            self.doubt("the sums do not say what they run over")
        return shapes.name_the_rest(self.survey.keys | self.symbols.sizes | self.survey.subscripts)

    # Opaque terms

    def opaque(
        self, name: str, parts: Sequence[Syntax], opacity: Opacity, *, scalar_valued: bool = False
    ) -> Term:
        arguments = [self._argument(part) for part in parts]
        if name not in self._opaque:
            declared = self.context.declarations.get(name)
            rows = columns = ONE
            guesses: frozenset[str] = frozenset()
            if declared and declared.sizes:
                rows, columns = (*map(self.size, declared.sizes), ONE)[:2]
            elif not self.scalars_only:
                likely = scalar_valued or not self.shows_matrices
                kinds = ("scalar", "any") if likely else ("any", "scalar")
                kind, guesses = self.guess(f"value of {name}", kinds)
                if kind == "any":
                    rows, columns = (self.shapes.fresh(may_be_one=True) for _ in range(2))
            shaped = Term(rows, columns, constant(nodes.number(0)).build, guesses)
            if opacity is not Opacity.HIDDEN:  # an expectation has the shape of its argument
                self._opaque[name] = shaped
        else:
            shaped = self._opaque[name]

        def build() -> Expr:
            built = tuple(argument.build() for argument in arguments)
            return nodes.Apply(name, built, self.shapes.of(shaped), opacity)

        return replace(shaped, build=build)

    def _argument(self, node: Syntax) -> Term:
        try:
            return self.term(node)
        except Unsupported:
            bound = list(self.symbols.bound.values())
            name = " ".join(f"{each.kind} {each.text}" for each in node.walk())
            return scalar(lambda: nodes.Apply(name, tuple(term.build() for term in bound)))

    def like(self, term: Term, name: str) -> Term:
        """An unknown function that keeps the shape."""
        return apply(lambda of: nodes.Apply(name, (of,), of.shape, Opacity.UNKNOWN), term)

    def _unreadable(self, node: Syntax) -> Term:
        names = [part for part in node.args if part.kind == "name" and part.start == part.end]
        whole = self.opaque(node.text, [p for p in node.args if p not in names], Opacity.HIDDEN)
        bound = list(self.symbols.bound.values()) if names else []

        def with_bound(expr: Expr) -> Expr:
            assert isinstance(expr, nodes.Apply)
            arguments = (*expr.arguments, *(term.build() for term in bound))
            return nodes.Apply(expr.name, arguments, expr.declared)

        return apply(with_bound, whole)

    def _optimum(self, node: Syntax) -> Term:
        """Opaque, and with variables of its own, to which no hypothesis applies."""
        names = {each.symbol or "" for v in node.args[1:] for each in (v, *v.walk()) if each.symbol}
        values = {}
        for name in sorted(names):
            symbol = next(e for v in node.args[1:] for e in v.walk() if e.symbol == name)
            if not self.context.usage.is_index(name) and name not in self.symbols.sizes:
                values[name] = apply(_renamed, self.symbols.variable(symbol, name))
        with self.symbols.binding(values):
            title = f"{node.text}_{{{', '.join(v.symbol or v.text for v in node.args[1:])}}}"
            scalar_valued = not node.text.startswith("arg")
            return self.opaque(title, node.args[:1], Opacity.HIDDEN, scalar_valued=scalar_valued)

    # Syntax

    def term(self, node: Syntax) -> Term:
        self._nodes += 1
        if self._nodes > MAX_NODES:
            raise Unsupported(f"with its definitions written out, it has over {MAX_NODES:,} parts")
        match node.kind:
            case "number":
                return self._number(node.text)
            case "name":
                return self._function_by_name(node) or self.symbols.name(node, node.text)
            case "sub":
                return self._function_by_name(node) or self.symbols.subscripted(node)
            case "add":
                if any(map(ellipses.is_dots, node.args)):
                    return self.shapes.add(series.dotted(self, node, r"\sum"))
                return self.shapes.add([self.block_entry(each) for each in node.args])
            case "neg":
                return apply(nodes.Neg, self.block_entry(node.args[0]))
            case "mul":
                return self._product(node)
            case "group" if node.args[0].kind == "list":
                return self.tuple(node, ("column", "row"))
            case "group" | "loose":
                if node.kind == "loose":
                    self.doubt(node.text)
                return self.term(node.args[0])
            case "matrix":
                return self._matrix(node)
            case "inner":
                return operators.inner_product(self, *map(self.term, node.args))
            case "series":
                return series.series(self, node.text, node.args[0], node.args[1:])
            case "derivative":
                return calculus.derivative(self, node)
            case "optimum":
                return self._optimum(node)
            case "opaque":
                return self._unreadable(node)
            case "dots":
                raise Unsupported("cannot tell what the dots stand for")
            case "list" | "range":
                raise Unsupported("a list stands where one value is needed")
        return _OPERATORS[node.kind](self, node)

    def _number(self, digits: str) -> Term:
        return constant(nodes.Number(Fraction(digits)))

    def block_entry(self, node: Syntax) -> Term:
        """A term in a place where `0` takes the shape that fits."""
        if node.kind != "number" or node.text != "0":
            return self.term(node)
        rows, columns = (self.shapes.fresh(may_be_one=True) for _ in range(2))
        self.shapes.zeros += [rows, columns]

        def build() -> Expr:
            shape = self.shapes.of(zero)
            return nodes.number(0) if shape == SCALAR else nodes.Zero(shape)

        zero = Term(rows, columns, build)
        return zero

    def _function_by_name(self, node: Syntax) -> Term | None:
        """`f` alone, for the `f(x)` that the text defines."""
        key, symbol = calculus.function_key(node), node.symbol or ""
        definition = self.context.definitions.get(key)
        if definition is None or self.context.knows(symbol) or symbol in self.symbols.bound:
            return None
        return self.symbols.expand(key, definition, {})

    def is_euler(self, exponent: Syntax) -> bool:
        known = self.context.knows("e") or "e" in self.symbols.bound
        return not known and not self.context.usage.vectors["e"] and exponent.text != "2"

    def _product(self, node: Syntax) -> Term:
        factors, terms, at = node.args, [], 0
        if any(map(ellipses.is_dots, factors)):
            return self.shapes.multiply(series.dotted(self, node, r"\prod"))
        while at < len(factors):
            factor, at = factors[at], at + 1
            if at < len(factors) and (called := self._called(factor, factors[at])) is not None:
                terms.append(called)
                at += 1
            else:
                terms.append(self.term(factor))
        return self.shapes.multiply(terms)

    def _called(self, name: Syntax, after: Syntax) -> Term | None:
        """`f(x)`, `f(x)^T`, `f^2(x)` or `dx`, if that is what two factors are."""
        if name.kind == "name" and self._is_increment(name.text):
            return self.opaque(name.text, [after], Opacity.HIDDEN)
        if name.kind == "power" and name.args[0].symbol and after.kind == "group":
            function = name.args[0]
            if function.symbol not in self.context.usage.values or _simple_call(
                self, function, after
            ):
                if calculus.is_call(self, function, after):
                    return self.opaque(f"{name!r}", after.items, Opacity.HIDDEN)
        core = after
        while core.kind in ("power", "postfix", "sub") and not core.symbol:
            core = core.args[0]
        if not name.symbol or not calculus.is_call(self, name, core):
            return None
        if core is after:
            return calculus.call(self, name, core)
        return self.term(
            _with_core(after, core, Syntax("group", "(", (Syntax("mul", "", (name, core)),)))
        )

    def _is_increment(self, name: str) -> bool:
        if name in (r"\partial", r"\mathrm{d}"):
            return True
        if self.context.knows(name) or name in self.symbols.sizes or name in self.symbols.bound:
            return False
        return name in (r"\Delta", "d", r"\delta") and name not in self.context.usage.last_factors

    def tuple(self, node: Syntax, ways: Sequence[str]) -> Term:
        """`(a, b)`, which some write for a row and some for a column."""
        inner = node.args[0]
        if node.text == r"\{" or set(inner.text) not in ({","}, {";"}):
            raise Unsupported("a set or a list stands where one value is needed")
        if ";" in inner.text:
            return series.line_up(self, inner.args, vertical=True)
        if node.text == "[" or any(letters.is_capital(each.head) for each in inner.args):
            ways = sorted(ways, reverse=True)
        way, guesses = self.guess(f"direction of {hash_free(node)}", ways)
        with self.blaming(guesses):
            term = series.line_up(self, inner.args, vertical=way == "column")
        return replace(term, guesses=term.guesses | guesses)

    def _matrix(self, node: Syntax) -> Term:
        grid = [row.args for row in node.args]
        if len(grid) == 1:
            cells = grid[0][0].args if grid[0][0].kind == "list" else grid[0]
            return series.line_up(self, cells, vertical=False)
        if all(len(row) == 1 for row in grid):
            return series.line_up(self, [row[0] for row in grid], vertical=True)
        return self.shapes.block([[self.block_entry(cell) for cell in row] for row in grid])


def hash_free(node: Syntax) -> str:
    return " ".join(each.text for each in node.walk())


def _simple_call(owner: Elaborator, function: Syntax, group: Syntax) -> bool:
    return function.symbol in owner.context.usage.functions or group.args[0].symbol is not None


def _with_core(node: Syntax, core: Syntax, new: Syntax) -> Syntax:
    if node is core:
        return new
    return replace(node, args=(_with_core(node.args[0], core, new), *node.args[1:]))


def _renamed(expr: Expr) -> Expr:
    (variable,) = free_vars(expr)
    return Var(f"{{{variable.name}}}", variable.declared)


_SIZE_SYNTAX = ("name", "number", "add", "neg", "mul", "sub", "group")
_OPERATORS = {
    "binary": operators.binary,
    "frac": operators.fraction,
    "power": operators.power,
    "postfix": operators.postfix,
    "norm": operators.norm,
    "bars": operators.bars,
    "function": operators.function,
}
