"""Measure how implementations lose digits as their problems get harder."""

import copy
import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from os import PathLike
from typing import Any

import numpy as np

from numeric.arithmetic import read_array
from numeric.errors import Incomparable, InvalidInput
from numeric.testing.digits import UpTo, compare
from numeric.testing.problems import Problem, least_squares_problem

_CONDITIONS = tuple(10.0**power for power in range(1, 13))
# With fewer digits left there is little more to lose, and the curve flattens.
_FEWEST_FITTED = 1.0


@dataclass(frozen=True)
class Sweep:
    """The median correct digits of each implementation at each condition number."""

    conditions: list[float]
    digits: dict[str, list[float]]
    errors: dict[str, dict[float, str]]  # what an implementation raised, by condition number

    @property
    def slopes(self) -> dict[str, float]:
        """Digits lost for each tenfold rise in condition; NaN if under two points have a digit."""
        decades, slopes = np.log10(self.conditions), {}
        for name, row in self.digits.items():
            digits = np.array(row)
            fitted = (digits >= _FEWEST_FITTED) & np.isfinite(digits)
            if fitted.sum() >= 2:
                slopes[name] = -float(np.polyfit(decades[fitted], digits[fitted], 1)[0])
            else:
                slopes[name] = 0.0 if np.isinf(digits).all() else math.nan
        return slopes

    def table(self) -> str:
        """A Markdown table. A star marks where an implementation raised, which counts as 0."""
        rows = [["condition", *self.digits]]
        for i, condition in enumerate(self.conditions):
            cells = (
                f"{digits[i]:.1f}{'*' * (condition in self.errors[name])}"
                for name, digits in self.digits.items()
            )
            rows.append([f"{condition:.3g}" if condition < 10 else f"{condition:.1e}", *cells])
        rows.append(["lost per decade", *(f"{round(s, 2) + 0:.2f}" for s in self.slopes.values())])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * (width - 1) + ":" for width in widths])
        lines = ["| " + " | ".join(map(str.rjust, row, widths)) + " |" for row in rows]
        notes = [
            f"\n\\* {name} raised {next(iter(raised.values()))}"
            for name, raised in self.errors.items()
            if raised
        ]
        return "\n".join(lines + notes)

    def __str__(self) -> str:
        return self.table()

    def _repr_markdown_(self) -> str:
        return self.table()

    def plot(self, path: str | PathLike[str] | None = None) -> Any:
        """A matplotlib figure of digits against condition number, also saved to `path` if given."""
        try:
            from matplotlib.figure import Figure
        except ImportError as error:
            raise ImportError("plotting needs matplotlib: install the plot extra") from error
        figure = Figure(figsize=(6.4, 4), layout="constrained")
        axes = figure.subplots()
        lines = [axes.semilogx(self.conditions, row, "o-")[0] for row in self.digits.values()]
        labels = [f"{name}: {round(s, 1) + 0} lost per decade" for name, s in self.slopes.items()]
        for text in axes.legend(lines, labels).get_texts():
            text.set_parse_math(False)  # a name is text, whatever dollar signs it holds
        axes.set(xlabel="condition number", ylabel="correct digits", ylim=(0, None))
        axes.grid(alpha=0.3)
        if path is not None:
            figure.savefig(path)
        return figure


def _least_squares(condition: float, seed: int) -> Problem:
    return least_squares_problem(60, 8, condition=condition, seed=seed)


def sweep(
    implementations: Mapping[str, Callable[..., object]] | Iterable[Callable[..., object]],
    conditions: Iterable[float] = _CONDITIONS,
    *,
    problem: Callable[[float, int], Sequence[Any]] = _least_squares,
    reference: Callable[..., object] = lambda A, b: Problem(A, b).solution,
    trials: int = 5,
    normwise: bool = True,
    up_to: UpTo = None,
    progress: bool | None = None,
) -> Sweep:
    """Run implementations, by name, on `trials` problems at each condition number.

    `problem(condition, seed)` gives the arguments for `reference` and for each implementation; by
    default they are the A and b of a 60 by 8 least-squares problem with no residual. A progress bar
    goes to stderr, by default only if that is a terminal.
    """
    from rich.console import Console
    from rich.progress import track

    named = _by_name(implementations)
    given = list(conditions) if isinstance(conditions, Iterable) else conditions
    levels = np.unique(read_array(given, "conditions", exact=False, ndim=1)).tolist()
    if levels[0] < 1:
        raise InvalidInput(f"a condition number is at least 1, not {levels[0]}")
    if not (isinstance(trials, int) and trials >= 1):
        raise InvalidInput(f"trials must be a positive integer, not {trials!r}")
    counts = np.zeros((len(named), len(levels), trials))
    errors: dict[str, dict[float, str]] = {name: {} for name in named}
    console = Console(stderr=True)
    shown = console.is_terminal or console.is_jupyter if progress is None else progress
    runs = list(product(range(len(levels)), range(trials)))
    for level, seed in track(runs, "Sweeping", console=console) if shown else runs:
        arguments = problem(levels[level], seed)
        arguments = (arguments,) if isinstance(arguments, np.ndarray) else arguments
        expected = reference(*copy.deepcopy(arguments))
        for row, (name, implementation) in enumerate(named.items()):
            try:
                with warnings.catch_warnings(action="ignore"):  # ill-conditioning is the point
                    actual = implementation(*copy.deepcopy(arguments))
            except (ArithmeticError, ValueError) as error:  # NumPy's LinAlgError is a ValueError
                errors[name][levels[level]] = f"{type(error).__name__}: {error}"
                continue
            try:
                found = compare(actual, expected, normwise=normwise, up_to=up_to)
            except (Incomparable, InvalidInput) as error:
                raise Incomparable(f"{name}: {error}") from None
            counts[row, level, seed] = found.earned
    return Sweep(levels, dict(zip(named, np.median(counts, axis=2).tolist(), strict=True)), errors)


def _by_name(implementations: Any) -> dict[str, Callable[..., object]]:
    if not isinstance(implementations, Mapping):
        functions = [implementations] if callable(implementations) else list(implementations)
        implementations = {getattr(f, "__name__", repr(f)): f for f in functions}
        if len(implementations) < len(functions):
            raise InvalidInput(
                "two implementations share a name; pass a dict from name to function"
            )
    if not implementations or not all(map(callable, implementations.values())):
        raise InvalidInput("implementations must be one or more functions")
    return {str(name): function for name, function in implementations.items()}
