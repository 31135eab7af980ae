"""The scripts of a solution and of a simplification."""

from __future__ import annotations

from collections.abc import Sequence

from derive.expr.latex import latex
from derive.expr.nodes import Expr
from derive.generate.equations import Point, Solved
from derive.generate.request.opening import Request
from derive.generate.scripts.script import Script, equation_of
from derive.generate.symbolic.build import sub
from derive.generate.symbolic.degree import degree


def solution_script(request: Request, solved: Solved, points: Sequence[Point]) -> str:
    page, unknowns, script = request.page, request.variables, Script(request.page.title)
    gaps = [page.unfold(sub(each.left, each.right)) for each in request.asked.subjects]
    values = [page.unfold(point[each]) for point in points for each in unknowns]
    if solved.stacked is not None:
        values = [page.unfold(solved.stacked.right)]
    script.declare(page, [*gaps, *values], unknowns, free=True)
    order = [each.left for each in [solved.stacked] if each is not None] or unknowns
    script.add(
        f"unknowns = entries({script.speller.listed(order)})",
        "data = {key: value for key, value in example.items() if key not in unknowns}",
        f"equations = entries({script.speller.listed(gaps)})",
        comment="SymPy solves it.",
    )
    call = script.function("formula", *values) if values else "[]"
    if values and all(degree(gap, unknowns) == 1 for gap in gaps):
        script.add("derived = solve_linear(equations, unknowns, data)")
        script.add(
            f"assert agree(at(example, derived), {call})", comment="It agrees with our formula."
        )
    else:
        script.add(
            "points = sp.solve(at(data, equations), unknowns, dict=True)",
            "derived = [at(point, unknowns) for point in points]",
        )
        if values:
            script.add(
                f"ours = sp.Matrix(entries({call})).reshape({len(points)}, len(unknowns)).tolist()",
                "assert all(any(agree(point, value) for point in derived) for value in ours)",
                comment="Each of our solutions is among them.",
            )
        else:
            script.add(
                f"margins = at(data, {script.margins(page, unknowns)})",
                "assert not any(all(value > 0 for value in at(p, margins)) for p in points)",
                comment="None is allowed.",
            )
    if solved.stacked is not None:
        return script.source(latex(request.as_asked(solved.stacked)))
    found = (
        equation_of(request.as_asked(u), request.as_asked(p[u])) for p in points for u in unknowns
    )
    return script.source(", ".join(found) or "no solution")


def simplification_script(request: Request, result: Expr) -> str:
    page, script = request.page, Script(request.page.title)
    start, end = page.unfold(request.asked.subjects[0]), page.unfold(result)
    script.declare(page, [start, end], ())
    script.add(f"derived = {script.function('objective', start)}", comment="Both forms agree.")
    script.add(f"assert agree(derived, {script.function('formula', end)})")
    return script.source(latex(end))
