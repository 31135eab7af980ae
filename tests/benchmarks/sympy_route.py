"""SymPy's own way to settle a claim, for the benchmark: symbolic matrices, `refine`, `simplify`.

It is handed each claim already parsed, and settles it if the difference simplifies to zero.
"""

import signal

import sympy as sp

from derive.expr.nodes import Transpose
from derive.expr.statements import Relation, Sign
from derive.expr.stock import to_sympy

SECONDS_PER_CLAIM = 10


def _give_up(*_):
    raise TimeoutError


def _predicates(problem):
    for each in problem.hypotheses:
        if not isinstance(each, Relation):
            continue
        if each.sign is Sign.SUCC:
            yield sp.Q.positive_definite(to_sympy(each.left))
        if each.sign is Sign.SUCC or each.left == Transpose(each.right):
            yield sp.Q.symmetric(to_sympy(each.left if each.sign is Sign.SUCC else each.right))


def settles(problem):
    goal = problem.goal
    if not isinstance(goal, Relation) or goal.sign is not Sign.EQ:
        return False
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(SECONDS_PER_CLAIM)
    try:
        known = sp.And(*_predicates(problem))
        difference = (to_sympy(goal.left) - to_sympy(goal.right)).doit()
        difference = sp.simplify(sp.refine(sp.expand(difference), known).doit())
        return difference == 0 or bool(getattr(difference, "is_ZeroMatrix", False))
    except Exception:  # SymPy has many ways to refuse
        return False
    finally:
        signal.alarm(0)
