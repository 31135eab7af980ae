"""Rebuilding atoms from new parts, and substituting for indices and symbols."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from derive.algebra import elementary, functions, integers, points, structure
from derive.algebra.poly import Atom, Poly, Unsupported, add, identity, of_term, product
from derive.algebra.registry import OPERATORS

# By the kind of atom that each makes. An atom's `data` follows its arguments.
BUILDERS: dict[str, Callable[..., Poly]] = {
    "inverse": functions.inverse,
    **{kind: function.build for kind, function in elementary.FUNCTIONS.items()},
    "power": functions.power,
    **{kind: operator.build for kind, operator in OPERATORS.items()},
    "norm": functions.norm,
    "root": functions.root,
    "delta": integers.delta,
    "step": integers.step,
    "kronecker": structure.kronecker,
}
# The same for those that bind, from the atom, new indices and a new body. Binders rename by
# substitution, so their modules lie above this one and enter themselves here, as `mean` does above.
BINDERS: dict[str, Callable[[Atom, tuple[Atom, ...], Poly], Poly]] = {}
OPAQUE = ("member", "apply")  # functions of their arguments, of which nothing else is known


def rebuild(atom: Atom, args: Sequence[Poly]) -> Poly:
    """The same function of other arguments. The atom binds no index and is no trace."""
    plain = atom.T if atom.flipped else atom
    if atom.kind in OPAQUE:
        built = Atom(
            atom.kind, plain.shape, tuple(args), atom.data, name=atom.data[0], sign=atom.sign,
            integer=atom.integer, symmetric=plain.T is plain and not plain.poly.is_scalar,
        ).poly  # fmt: skip
    elif atom.kind == "basis":
        built = structure.basis(args[0], plain.shape.rows)
    elif atom.kind in BUILDERS:
        built = BUILDERS[atom.kind](*args, *atom.data)
    else:
        raise Unsupported(f"the range of {atom.kind} cannot be rewritten")
    return built.T if atom.flipped else built


def rebind(atom: Atom, indices: tuple[Atom, ...], body: Poly) -> Poly:
    """The same binder over other indices and another body."""
    if atom.kind not in BINDERS:
        raise Unsupported(f"the body of {atom.kind} cannot be rewritten")
    built = BINDERS[atom.kind](atom.T if atom.flipped else atom, indices, body)
    return built.T if atom.flipped else built


def map_atoms(poly: Poly, change: Callable[[Atom], Poly | None]) -> Poly:
    """Replace each scalar factor and letter for which `change` has a value."""
    changed = {atom: new for atom in poly.atoms if (new := change(atom)) is not None}
    if not changed:
        return poly
    terms = []
    for c, monomial, word in poly:
        kept = of_term(tuple(factor for factor in monomial if factor[0] not in changed), (), c)
        scalars = [functions.raised(changed[a], k) for a, k in monomial if a in changed]
        if any(letter in changed for letter in word):
            matrix = product(changed.get(letter, letter.poly) for letter in word)
        else:
            matrix = of_term((), word) if word else identity(poly.shape.rows)
        terms.append(product([kept, *scalars, matrix]))
    return add(poly.shape, terms)


def renamed(
    indices: Sequence[Atom], values: Mapping[Atom, Poly], taken: frozenset[Atom]
) -> tuple[tuple[Atom, ...], dict[Atom, Poly]]:
    """New indices that are not `taken`, and `values` extended to put them for the old ones."""
    new, extended = [], dict(values)
    for old in indices:
        ends = [substitute(end, extended) for end in old.args]
        if old.kind == "point":
            new.append(points.like(old, ends, taken))
        else:
            new.append(integers.fresh(ends[0] if ends else None, taken))
        extended[old] = new[-1].poly
        taken |= {new[-1]}
    return tuple(new), extended


def substitute(poly: Poly, values: Mapping[Atom, Poly]) -> Poly:
    """Put values for indices, points, symbols and members, all at once and without capture."""
    names = {atom.data[0] for atom in values if atom.kind in ("symbol", "member")}
    done = {**{atom.T: value.T for atom, value in values.items()}, **values}

    def change(atom: Atom) -> Poly | None:
        if atom not in done:
            if atom.kind == "symbol" or (atom.free.isdisjoint(values) and not names & atom.names):
                return None
            done[atom] = remake(atom)
        return done[atom]

    def remake(atom: Atom) -> Poly:
        if atom.kind == "trace":
            return structure.trace(product(map_atoms(each.poly, change) for each in atom.word))
        if atom.kind == "mean" and any(value.sources for value in values.values()):
            raise Unsupported("an expectation would capture a random value")
        if not atom.bound:
            return rebuild(atom, [map_atoms(arg, change) for arg in atom.args])
        taken = atom.free.union(*(value.free for value in values.values()))
        indices, inner = renamed(atom.bound, values, taken)
        return rebind(atom, indices, substitute(atom.args[0], inner))

    return map_atoms(poly, change)
