"""The normal form: a sum of terms, each a rational, a monomial in scalars and a word in matrices.

Every atom has a value everywhere (the inverse of 0 is 0, and an entry out of range is 0), so each
simplification here holds unconditionally and any well-shaped `Poly` means something.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from math import floor
from typing import Any, NamedTuple

from flint import fmpq

from derive.expr.nodes import Domain, Opacity
from derive.expr.sizes import ONE, SCALAR, Shape, ShapeError, Size

MAX_TERMS = 6_000  # in one product, before like terms are collected
MAX_WORD = 256  # letters in one word
MAX_BITS = 100_000  # in a power of a number
CACHE = 1 << 12

Rational = Any  # an `fmpq`, which is ten times as fast as a `Fraction`
Exponent = int | Fraction
Monomial = tuple[tuple["Atom", Exponent], ...]
Word = tuple["Atom", ...]
Term = tuple[Monomial, Word]
UNIT = fmpq(1)
_ONE: dict[Term, Rational] = {((), ()): UNIT}
ANYTHING = " "  # among an atom's names, it means that the atom may depend on any symbol


class Unsupported(ValueError):
    """A formula that has no normal form here."""


class TooLarge(Unsupported):
    """A formula whose normal form is past a limit."""


class Known(IntEnum):
    """What a scalar's form alone shows of its sign. It decides which exponents an atom may have:
    a nonnegative one takes fractions, and a positive one negative exponents too."""

    NOTHING = 0
    NONNEGATIVE = 1
    POSITIVE = 2


class Source(NamedTuple):
    """A random symbol, or a member of a random family."""

    name: str
    place: tuple[Poly, ...] | None  # a member's indices; None for any member, and () for a symbol


class Atom(str):
    """A scalar factor or a matrix letter. As a string it is a digest of its content, so atoms
    hash and compare at the speed of strings, in an order that is the same in every run."""

    kind: str
    shape: Shape
    args: tuple[Poly, ...]
    data: tuple[Any, ...]
    word: Word  # of a trace
    bound: tuple[Atom, ...]  # the indices that it binds in `args`
    sign: Known
    integer: bool
    flipped: bool  # it is the transpose of what the other fields describe
    T: Atom
    poly: Poly
    binary: bool  # it is 0 or 1, and so is its own square
    free: frozenset[Atom]  # the indices and points in it that nothing binds
    sources: frozenset[Source]  # all that makes it differ from one outcome to another
    names: frozenset[str]  # of the symbols in it
    weight: int  # more than that of any part
    bulk: int  # the terms in it at every depth, by which the cost of rebuilding it goes

    def __new__(
        cls,
        kind: str,
        shape: Shape = SCALAR,
        args: tuple[Poly, ...] = (),
        data: tuple[Any, ...] = (),
        *,
        word: Word = (),
        bound: tuple[Atom, ...] = (),
        sign: Known = Known.NOTHING,
        integer: bool = False,
        symmetric: bool = False,
        name: str | None = None,
    ) -> Atom:
        return cls._made(
            kind, shape, args, data, repr(data), word, bound, sign, integer, symmetric, name
        )

    @classmethod
    @lru_cache(CACHE)
    def _made(
        cls,
        kind: str,
        shape: Shape,
        args: tuple[Poly, ...],
        data: tuple[Any, ...],
        _spelling: str,  # of the data, since 1 and True are equal but have other digests
        word: Word,
        bound: tuple[Atom, ...],
        sign: Known,
        integer: bool,
        symmetric: bool,
        name: str | None,
    ) -> Atom:
        content = (kind, name, data, [size.terms for size in shape], [arg.key for arg in args])
        traits = (word, bound, int(sign), integer, symmetric)
        digest = blake2b(repr((content, traits)).encode(), digest_size=16).hexdigest()
        atom = str.__new__(cls, f"{name or kind}:{digest}")
        parts = [*word, *bound, *(part for arg in args for part in arg.atoms)]
        free = _NO_ATOMS.union(*(part.free for part in parts)).difference(bound)
        atom.__dict__.update(
            kind=kind, shape=shape, args=args, data=data, word=word, bound=bound, sign=sign,
            integer=integer, flipped=False, T=atom,
            free=free | {atom} if kind in ("index", "point") else free,
            binary=kind in ("delta", "step", "above") or (bool(data) and data[-1] is Domain.EVENT),
            names=frozenset([name] if name else []).union(*(part.names for part in parts)),
            bulk=sum(map(len, args)) + sum(part.bulk for part in parts),
            weight=1 + sum(part.weight for part in word) + sum(arg.weight for arg in args),
        )  # fmt: skip
        atom.sources = _sources(atom, parts)
        if kind == "mean":  # so that a moment is rewritten in terms of lower ones
            degrees = (sum(abs(floor(k)) for _, k in m) + len(w) for _, m, w in args[0])
            atom.weight += 4 * max(degrees, default=0) ** 2
        if kind == "apply" and data[1] == Opacity.HIDDEN:
            atom.names |= {ANYTHING}
        if kind in ("basis", "index", "point") or (name and kind != "apply"):
            atom.weight = 1
        if shape != SCALAR and not symmetric:
            twin = str.__new__(cls, atom + "~")
            twin.__dict__.update(atom.__dict__, shape=shape.transposed, flipped=True)
            twin.poly = Poly(twin.shape, {((), (twin,)): UNIT})
            atom.T = twin
        atom.poly = Poly(shape, {(((atom, 1),), ()) if shape == SCALAR else ((), (atom,)): UNIT})
        return atom


_CERTAIN = frozenset[Source]()
_NO_ATOMS = frozenset[Atom]()


def _sources(atom: Atom, parts: list[Atom]) -> frozenset[Source]:
    if atom.kind == "mean":
        parts = [part for given in atom.args[1:] for part in given.atoms]
    found = _CERTAIN
    for part in parts:
        if part.sources:
            found |= part.sources
    if found and atom.bound:
        found = frozenset(
            each if all(k.free.isdisjoint(atom.bound) for k in each.place or ()) else
            Source(each.name, None)
            for each in found
        )  # fmt: skip
    if not (atom.data and isinstance(atom.data[-1], Domain)):
        return found
    if atom.kind == "apply":
        return found | {Source(ANYTHING, None)}
    return found | {Source(atom.data[0], None if found else atom.args)}


class Poly:
    """The empty word is the identity. A word passes through size 1 at most once, as in `u v^T`,
    because every scalar inside it is moved to the monomial."""

    __slots__ = ("_atoms", "_content", "_free", "_hash", "_key", "shape", "terms")

    def __init__(self, shape: Shape, terms: dict[Term, Rational]) -> None:
        self.shape = shape
        self.terms = terms
        self._key: str | None = None
        self._content: tuple[Rational, Monomial, Poly] | None = None
        self._atoms: tuple[Atom, ...] | None = None
        self._free: frozenset[Atom] | None = None
        self._hash: int | None = None

    @property
    def key(self) -> str:
        if self._key is None:
            self._key = repr(([size.terms for size in self.shape], sorted(self.terms.items())))
        return self._key

    @property
    def atoms(self) -> tuple[Atom, ...]:
        """The scalar factors and letters of its terms."""
        if self._atoms is None:
            found: set[Atom] = set()
            for monomial, word in self.terms:
                found.update(dict(monomial), word)
            self._atoms = tuple(sorted(found))
        return self._atoms

    @property
    def free(self) -> frozenset[Atom]:
        if self._free is None:
            self._free = _NO_ATOMS.union(*[atom.free for atom in self.atoms])
        return self._free

    @property
    def sources(self) -> frozenset[Source]:
        return _CERTAIN.union(*(atom.sources for atom in self.atoms))

    @property
    def weight(self) -> int:
        return max(
            (sum(a.weight for a, _ in m) + sum(a.weight for a in w) for m, w in self.terms),
            default=0,
        )

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR

    @property
    def value(self) -> Rational | None:
        """The number that it is, if it is one."""
        if self.shape != SCALAR or len(self.terms) > 1:
            return None
        return self.terms.get(((), ())) if self.terms else fmpq(0)

    @property
    def atom(self) -> Atom | None:
        """The atom that it is, if it is one."""
        if len(self.terms) == 1 and len(self.atoms) == 1 and self == self.atoms[0].poly:
            return self.atoms[0]
        return None

    def __iter__(self) -> Iterator[tuple[Rational, Monomial, Word]]:
        return iter([(c, monomial, word) for (monomial, word), c in self.terms.items()])

    def __len__(self) -> int:
        return len(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.shape == other.shape and self.terms == other.terms

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms))
        return self._hash

    def __repr__(self) -> str:
        return f"Poly({self.shape}, {self.terms})"

    def __add__(self, other: Poly | int) -> Poly:
        return add(self.shape, (self, constant(other) if isinstance(other, int) else other))

    def __sub__(self, other: Poly | int) -> Poly:
        return self + -other

    def __neg__(self) -> Poly:
        return Poly(self.shape, {term: -c for term, c in self.terms.items()})

    def scaled(self, factor: Rational) -> Poly:
        terms = {term: c * factor for term, c in self.terms.items()} if factor else {}
        return Poly(self.shape, terms)

    def __mul__(self, other: Poly) -> Poly:
        left, right = self.shape, other.shape
        if right == SCALAR and other.terms == _ONE:
            return self
        if left == SCALAR and self.terms == _ONE:
            return other
        if left == SCALAR or right == SCALAR:
            shape = right if left == SCALAR else left
        elif left.columns is right.rows:
            shape = Shape(left.rows, right.columns)
        else:
            raise ShapeError(f"cannot multiply {left} by {right}")
        if len(self.terms) * len(other.terms) > MAX_TERMS:
            raise TooLarge(f"a product expands to more than {MAX_TERMS:,} terms")
        terms: dict[Term, Rational] = {}
        for (m, u), a in self.terms.items():
            for (n, v), b in other.terms.items():
                c, monomial = a * b, m or n
                if m and n:
                    carry, monomial = _merge(m, n)
                    c *= carry
                if not (u and v):
                    key = monomial, u or v
                    terms[key] = terms[key] + c if key in terms else c
                    continue
                for (extra, word), d in _join(u, v).terms.items():
                    carry, merged = _merge(monomial, extra) if extra else (1, monomial)
                    key, d = (merged, word), c * d * carry
                    terms[key] = terms[key] + d if key in terms else d
        return _without_zeros(shape, terms)

    def __pow__(self, count: int) -> Poly:
        if count < 2:
            return self if count else identity(self.shape.rows)
        if any(c.height_bits() * count > MAX_BITS for c in self.terms.values() if abs(c) != 1):
            raise TooLarge(f"a power has more than {MAX_BITS:,} bits")
        if count.bit_length() > MAX_WORD:
            raise TooLarge(f"an exponent has more than {MAX_WORD} bits")
        half = self ** (count // 2)
        return half * half * self if count % 2 else half * half

    @property
    def T(self) -> Poly:
        if self.shape == SCALAR:
            return self
        terms = {(monomial, flip(word)): c for (monomial, word), c in self.terms.items()}
        return Poly(self.shape.transposed, terms)


def constant(value: Rational | Exponent) -> Poly:
    value = fmpq(value.numerator, value.denominator)
    return Poly(SCALAR, {((), ()): value} if value else {})


def zero(shape: Shape) -> Poly:
    return Poly(shape, {})


def identity(size: Size) -> Poly:
    return Poly(Shape(size, size), {((), ()): UNIT})


def add(shape: Shape, polys: Iterable[Poly]) -> Poly:
    terms: dict[Term, Rational] = {}
    for poly in polys:
        if poly.shape != shape:
            raise ShapeError(f"cannot add {poly.shape} to {shape}")
        if not terms:
            terms = poly.terms.copy()
            continue
        for term, c in poly.terms.items():
            terms[term] = terms[term] + c if term in terms else c
    return _without_zeros(shape, terms)


def _without_zeros(shape: Shape, terms: dict[Term, Rational]) -> Poly:
    return Poly(shape, terms if all(terms.values()) else {t: c for t, c in terms.items() if c})


def product(polys: Iterable[Poly]) -> Poly:
    result = None
    for poly in polys:
        result = poly if result is None else result * poly
    return constant(1) if result is None else result


def of_term(monomial: Monomial = (), word: Word = (), c: Rational = UNIT) -> Poly:
    """Part of a term in normal form. With no word it is a scalar, which scales any shape."""
    shape = Shape(word[0].shape.rows, word[-1].shape.columns) if word else SCALAR
    return Poly(shape, {(monomial, word): c})


def of_parts(shape: Shape, monomial: Monomial, word: Word, c: Rational = UNIT) -> Poly:
    return Poly(shape, {(monomial, word): c})


def flip(word: Word) -> Word:
    return tuple([letter.T for letter in reversed(word)])


def junction(word: Word) -> int:
    """How many letters come before the word passes through size 1; zero if it never does."""
    for position, letter in enumerate(word, 1):
        if letter.shape.columns is ONE:
            return position
    return 0


def exponent(value: Rational | Exponent) -> Exponent:
    top, bottom = int(value.numerator), int(value.denominator)
    return top if bottom == 1 else Fraction(top, bottom)


def monomial_of(powers: Iterable[tuple[Atom, Exponent]]) -> tuple[Rational, Monomial]:
    """Collect powers. The number is what surds shed, as in `2^(3/2) = 2 * 2^(1/2)`."""
    totals: dict[Atom, Exponent] = {}
    for atom, power in powers:
        totals[atom] = totals.get(atom, 0) + power
    carry, factors = UNIT, []
    for atom, power in sorted(totals.items()):
        if atom.kind == "surd":
            if abs(power) * atom.data[0].bit_length() > MAX_BITS:
                raise TooLarge(f"a power has more than {MAX_BITS:,} bits")
            carry *= fmpq(atom.data[0]) ** floor(power)
            power -= floor(power)
        if power:
            factors.append((atom, 1 if atom.binary else exponent(power)))
    return carry, tuple(factors)


@lru_cache(CACHE)
def _merge(left: Monomial, right: Monomial) -> tuple[Rational, Monomial]:
    return monomial_of(left + right)


@lru_cache(CACHE)
def _join(left: Word, right: Word) -> Poly:
    # Letters with structure act on each other through the whole algebra, which is built on this.
    from derive.algebra.structure import contact

    if len(left) + len(right) > MAX_WORD:
        raise TooLarge(f"a product has more than {MAX_WORD} factors")
    if left[-1].shape.columns is ONE:
        return of_term((), left + right)
    met = contact(left[-1], right[0])
    if met is not None:
        return of_term((), left[:-1]) * met * of_term((), right[1:])
    start, end = junction(left), junction(right)
    if not (end and (start or left[0].shape.rows is ONE)):
        return of_term((), left + right)
    scalar = closed(left[start:] + right[:end])
    return of_term(((scalar, 1),), left[:start] + right[end:])


def turns(word: Word) -> list[Word]:
    """The words with the same trace: its rotations, unless it is a scalar, and their flips."""
    count = 1 if word[0].shape.rows is ONE else len(word)
    return [each[k:] + each[:k] for each in (word, flip(word)) for k in range(count)]


@lru_cache(CACHE)
def closed(word: Word) -> Atom:
    """The trace of a word in normal form, which for `x^T A y` is its value."""
    words = turns(word)
    is_gram = len(word) % 2 == 0 and any(
        each[0] == each[-1].T and each == flip(each) for each in words
    )
    return Atom("trace", word=min(words), sign=Known(is_gram))


def content(poly: Poly) -> tuple[Rational, Monomial, Poly]:
    """A number, a monomial and a primitive part whose product is `poly`, which is not zero."""
    if poly._content is None:
        poly._content = _content(poly)
    return poly._content


def _content(poly: Poly) -> tuple[Rational, Monomial, Poly]:
    powers = [dict(monomial) for monomial, _ in poly.terms]
    least = {a: min(each.get(a, 0) for each in powers) for a in poly.atoms if a.shape == SCALAR}
    common = tuple((atom, power) for atom, power in least.items() if power)
    terms = poly.terms
    if common:
        undo = tuple((atom, -power) for atom, power in common)
        terms = {(monomial_of(m + undo)[1], word): c for (m, word), c in terms.items()}
    number = fmpq(0)
    for c in terms.values():
        number = number.gcd(c)
    if terms[min(terms)] < 0:
        number = -number
    return number, common, Poly(poly.shape, {term: c / number for term, c in terms.items()})


def monomial_sign(monomial: Monomial) -> Known:
    signs = (atom.sign or Known(power % 2 == 0) for atom, power in monomial)
    return min(signs, default=Known.POSITIVE)


def evident_sign(poly: Poly) -> Known:
    """What the terms, one by one, show of a scalar or of a multiple of the identity."""
    signs = [monomial_sign(m) if c > 0 and not word else Known.NOTHING for c, m, word in poly]
    return max(signs, default=Known.NONNEGATIVE) if all(signs) else Known.NOTHING


def atoms_within(*polys: Poly) -> list[Atom]:
    """Their atoms at every depth, none of them transposed."""
    found: dict[Atom, None] = {}
    pending = [atom for poly in polys for atom in poly.atoms]
    while pending:
        atom = pending.pop()
        if (atom := atom.T if atom.flipped else atom) not in found:
            found[atom] = None
            pending += [*atom.word, *atom.bound, *(a for arg in atom.args for a in arg.atoms)]
    return list(found)
