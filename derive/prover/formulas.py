"""Normal forms back as formulas, for a person to read."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain, count
from typing import Any, cast

from derive.algebra.claims import Claim, Kind
from derive.algebra.normalise import Reading
from derive.algebra.points import ends
from derive.algebra.poly import (
    Atom,
    Exponent,
    Monomial,
    Poly,
    Rational,
    Word,
    evident_sign,
    identity,
)
from derive.algebra.registry import OPERATORS
from derive.algebra.structure import parts
from derive.algebra.unknown import positions
from derive.expr import nodes as n
from derive.expr import statements as s
from derive.expr.base import Node
from derive.expr.latex import latex
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE, Shape, Size
from derive.expr.walk import N, symbol_names
from derive.prover.factors import positive_part

_SIGNS = {Kind.SEMIDEFINITE: (s.Sign.GE, s.Sign.SUCCEQ), Kind.DEFINITE: (s.Sign.GT, s.Sign.SUCC)}


class Writer:
    def __init__(self, problem: s.Problem, readings: Iterable[Reading]) -> None:
        # An atom that the author wrote, or named, is shown as the author did.
        self._names = {value: name for name, value in problem.definitions if value.children}
        self._written: dict[Atom, Expr] = {}
        for expr, poly, scope in chain.from_iterable(each.written for each in readings):
            if not scope.values and (atom := poly.atom) and atom.args and atom.kind != "abs":
                self._written.setdefault(atom, self.named(expr))
        taken = set(symbol_names(problem.goal, *problem.hypotheses))
        spare = chain("ijklrst", (f"i_{{{k}}}" for k in count(1)))
        self._spare = (name for name in spare if name not in taken)
        reals = chain("uvwz", (f"u_{{{k}}}" for k in count(1)))
        self._spare_reals = (name for name in reals if name not in taken)
        self._points: dict[int, str] = {}
        self._indices: dict[int, n.Var] = {}
        self.notes: dict[str, None] = {}  # on the notation that it has had to make up

    def named(self, node: N) -> N:
        """With the names that the author defined in place of their values."""
        done: dict[Node, Any] = dict(self._names.items())

        def visit(part: Node) -> Any:
            if part not in done:
                done[part] = part.map(visit)
            return done[part]

        return cast(N, visit(node)) if self._names else node

    def square(self, kind: Kind, middle: Poly, side: Poly) -> s.Statement:
        """The claim that `side^T middle side` has a sign, unexpanded."""
        inner = self.formula(side)
        weight = [self.formula(middle)] if middle != identity(middle.shape.rows) else []
        value = _product([inner if side.is_scalar else n.Transpose(inner), *weight, inner])
        return s.Relation(_SIGNS[kind][not value.is_scalar], value, s.zero_like(value))

    def statement(self, claim: Claim) -> s.Statement:
        kind, poly = claim
        if kind == Kind.INJECTIVE:
            value = self.formula(poly)
            nonzero = s.Relation(s.Sign.NE, value, s.zero_like(value))
            return nonzero if poly.shape.columns is ONE else s.full_column_rank(value)
        if kind == Kind.ZERO and not positive_part(poly):
            poly = -poly
        greater = positive_part(poly)
        sign = s.Sign.EQ if kind == Kind.ZERO else _SIGNS[kind][not poly.is_scalar]
        return s.Relation(sign, self.formula(greater), self.formula(greater - poly))

    def formula(self, poly: Poly) -> Expr:
        ordered = sorted(poly, key=lambda term: term[0] < 0)
        terms = tuple(self._term(poly.shape, *term) for term in ordered)
        if not terms:
            return n.number(0) if poly.is_scalar else n.Zero(poly.shape)
        return n.Add(terms) if len(terms) > 1 else terms[0]

    def _term(self, shape: Shape, c: Rational, monomial: Monomial, word: Word) -> Expr:
        above: list[Expr] = [n.number(int(abs(c.numerator)))] if abs(c.numerator) != 1 else []
        below: list[Expr] = [n.number(int(c.denominator))] if c.denominator != 1 else []
        for atom, power in sorted(monomial, key=lambda factor: factor[0].weight):
            if atom.kind == "inverse":
                below.append(_raised(self.formula(atom.args[0]), power))
            else:
                side, size = (above, power) if power > 0 else (below, -power)
                side.append(_raised(self._atom(atom), size))
        factors: list[Expr] = [n.Div(_product(above), _product(below))] if below else above
        factors += map(self._atom, word)
        if not word and shape.rows is not ONE:
            factors.append(n.Identity(shape.rows))
        return n.Neg(_product(factors)) if c < 0 else _product(factors)

    def _index(self, atom: Atom) -> n.Var:
        if atom.data[0] not in self._indices:
            self._indices[atom.data[0]] = n.index(next(self._spare))
        return self._indices[atom.data[0]]

    def _point(self, atom: Atom) -> n.Var:
        if atom.integer:
            return self._index(atom)
        if atom.data[0] not in self._points:
            self._points[atom.data[0]] = next(self._spare_reals)
        return n.Var(self._points[atom.data[0]], atom.shape)

    def _integral(self, body: Expr, x: Atom) -> Expr:
        if x.integer:
            return n.Sum(body, self._point(x), n.number(1), n.Infinity())
        lower, upper = (None if end is None else self.formula(end) for end in ends(x))
        return n.Integral(body, self._point(x), lower or n.Neg(n.Infinity()), upper or n.Infinity())

    def _atom(self, atom: Atom) -> Expr:
        if atom in self._written:
            return self._written[atom]
        if atom.flipped and (atom.T in self._written or atom.kind not in _COMMUTING):
            plain = self._atom(atom.T)
            return plain.operand if isinstance(plain, n.Transpose) else n.Transpose(plain)
        args = tuple(map(self.formula, parts(atom)))
        match atom.kind:
            case "symbol" | "size":
                return n.Var(
                    atom.data[0].partition(" ")[0] if atom.integer else atom.data[0], atom.shape
                )
            case "index":
                return self._index(atom)
            case "point":
                return self._point(atom)
            case "mean":
                return n.Expectation(args[0], tuple(map(self.formula, atom.args[1:])))
            case "integral":
                return self._integral(args[0], atom.bound[0])
            case "member":
                return n.Member(atom.data[0], args, atom.shape)
            case "apply":
                return _applied(atom, args)
            case "trace":
                return self._trace(atom.word)
            case "sum" | "product":
                body = args[0]
                for i in reversed(atom.bound):
                    series = n.Sum if atom.kind == "sum" else n.Product
                    body = series(body, self._index(i), n.number(1), self.formula(i.args[0]))
                return body
            case "family":
                member, k = latex(args[0]), self._index(atom.bound[0]).name
                self.notes[f"$[{member}]$ is the matrix whose column ${k}$ is ${member}$"] = None
                return n.Var(f"[{member}]", atom.shape)
            case "window":
                return _window(*atom.data)
            case "inverse":
                return (n.Inverse if atom.shape.is_square else n.PseudoInverse)(args[0])
        return _plain(atom, args)

    def _trace(self, word: Word) -> Expr:
        if word[0].shape.rows is not ONE:
            return n.Trace(_product(list(map(self._atom, word))))
        if word[0].kind == "basis" != word[-1].kind:
            word = tuple(letter.T for letter in reversed(word))
        if word[-1].kind != "basis":
            return _product(list(map(self._atom, word)))
        column = self.formula(word[-1].args[0])
        if word[0].kind == "basis" and len(word) > 2:
            inner = _product(list(map(self._atom, word[1:-1])))
            return n.Entry(inner, self.formula(word[0].args[0]), column)
        inner = _product([self._atom(letter.T) for letter in reversed(word[:-1])])
        return n.Entry(inner, column, n.number(1))


_COMMUTING = ("inverse", "kronecker", "sum", "power")  # with transposition


def _plain(atom: Atom, args: tuple[Expr, ...]) -> Expr:
    match atom.kind:
        case "pi":
            return n.Constant("pi")
        case "surd":
            return n.number(atom.data[0])
        case "ones":
            return n.Ones(atom.shape)
        case "basis":
            return n.Basis(args[0], atom.shape.rows)
        case "exp" | "sin" | "cos" | "abs" | "arcsin" | "arctan" | "erf" | "gamma" as function:
            return n.Call(function, args[0])
        case "above":
            return n.Call("step", args[0])
        case "polygamma":
            return n.Apply(r"\psi" + "'" * atom.data[0], args)
        case "log":
            signed = not evident_sign(atom.args[0])
            return n.Call("log", n.Call("abs", args[0]) if signed else args[0])
        case "power":
            return n.Power(*args)
        case "root":
            return n.Power(args[0], n.number(Fraction(1, atom.data[0])))
        case "norm":
            return n.Norm(args[0], atom.data[0])
        case "kronecker":
            return n.Kronecker(*args)
        case "delta":
            return n.Delta(args[0], n.number(0))
        case "step":
            return n.Apply(r"\mathbf{1}_{\ge 0}", args)
    return OPERATORS[atom.kind].node(args[0])


def _applied(atom: Atom, args: tuple[Expr, ...]) -> Expr:
    name, by = atom.data[0], positions(atom)
    if len(args) == 1 and args[0].is_scalar:
        return n.Apply(name + "'" * len(by), args, atom.shape)
    marks = (r"\nabla" if len(args) == 1 else rf"\partial_{{{k + 1}}}" for k in by)
    return n.Apply(" ".join([*marks, name]), args, atom.shape)


def _window(offset: Size, width: Size, size: Size) -> Expr:
    above, below = (
        [(n.Zero(Shape(height, width)),)] if height.literal != 0 else []
        for height in (offset, size - offset - width)
    )
    return n.Block((*above, (n.Identity(width),), *below))


def _product(factors: list[Expr]) -> Expr:
    return n.Mul(tuple(factors)) if len(factors) > 1 else factors[0] if factors else n.number(1)


def _raised(base: Expr, power: Exponent) -> Expr:
    if power == Fraction(1, 2):
        return n.Call("sqrt", base)
    return base if power == 1 else n.Power(base, n.number(power))
