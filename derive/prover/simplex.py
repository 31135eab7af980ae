"""Exact linear programming, only as far as deciding whether a vector lies in a cone."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

from flint import fmpq

from derive.algebra.poly import Rational
from derive.prover.budget import Budget

Vector = Mapping[Hashable, Rational]
_VALUE = -1  # the key of a row's right side


def in_cone(
    target: Vector, generators: Sequence[Vector], budget: Budget
) -> dict[int, Rational] | None:
    """Positive weights, by position, with which the generators sum to the target."""
    table: dict[Hashable, dict[int, Rational]] = {key: {_VALUE: c} for key, c in target.items()}
    for column, generator in enumerate(generators):
        for key, c in generator.items():
            table.setdefault(key, {})[column] = c
    rows = [
        {k: -c for k, c in row.items()} if row.get(_VALUE, 0) < 0 else row for row in table.values()
    ]
    # Phase one of the simplex method, with Bland's rule. Each row starts with a slack of its own.
    basis = [len(generators) + r for r in range(len(rows))]
    cost: dict[int, Rational] = {}
    for row in rows:
        _add(cost, row, fmpq(1))
    while cost.get(_VALUE):
        improving = [k for k, c in cost.items() if k != _VALUE and c > 0]
        if not improving:
            return None
        column = min(improving)
        candidates = [r for r, row in enumerate(rows) if row.get(column, 0) > 0]
        chosen = min(candidates, key=lambda r: (rows[r].get(_VALUE, 0) / rows[r][column], basis[r]))
        pivot = rows[chosen] = {k: c / rows[chosen][column] for k, c in rows[chosen].items()}
        basis[chosen] = column
        touched = [row for row in (*rows, cost) if row is not pivot and column in row]
        budget.spend(1 + len(touched) * len(pivot) // 40)
        for row in touched:
            _add(row, pivot, -row[column])
    return {k: row[_VALUE] for k, row in zip(basis, rows, strict=True) if _VALUE in row}


def _add(row: dict[int, Rational], other: dict[int, Rational], factor: Rational) -> None:
    for k, c in other.items():
        if value := row.get(k, 0) + factor * c:
            row[k] = value
        else:
            del row[k]
