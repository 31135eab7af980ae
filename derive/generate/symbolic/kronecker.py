"""The identities that rid a formula of Kronecker products and stacked columns."""

from __future__ import annotations

from typing import Any

from derive.expr import nodes as n
from derive.expr.nodes import Expr
from derive.generate.symbolic.build import T, add, mul, neg, rewritten


def without_kronecker(expr: Expr) -> Expr:
    changed = rewritten(expr, _identity)
    return expr if changed == expr else without_kronecker(changed)


def _identity(node: Any) -> Any:
    match node:
        case n.Trace(n.Kronecker(a, b)) if a.shape.is_square:
            return mul(n.Trace(a), n.Trace(b))
        case n.Call("log", n.Mul((n.Power(n.Det() as a, p), n.Power(n.Det() as b, q)))):
            return add(mul(p, n.Call("log", a)), mul(q, n.Call("log", b)))
        case n.Det(n.Kronecker(a, b)) if a.shape.is_square:
            sizes = (n.size_expr(side.shape.rows) for side in (b, a))
            return n.Mul(tuple(map(n.Power, (n.Det(a), n.Det(b)), sizes)))
        case n.Norm(n.Kronecker(a, b), "F"):
            return mul(n.Norm(a), n.Norm(b))
        case n.Norm(n.Vec(a), "F" | "2"):
            return n.Norm(a)
        case n.Transpose(n.Kronecker(a, b)):
            return n.Kronecker(T(a), T(b))
        case n.Neg(n.Vec(a)):
            return n.Vec(neg(a))
        case n.Add(terms) if all(isinstance(term, n.Vec) for term in terms):
            matrices = [term.children[0] for term in terms]
            return n.Vec(add(*matrices)) if len({m.shape for m in matrices}) == 1 else node
        case n.Mul(factors):
            for k in reversed(range(len(factors) - 1)):
                if (joined := _product(*factors[k : k + 2])) is not None:
                    return mul(*factors[:k], joined, *factors[k + 2 :])
    return node


def _product(left: Expr, right: Expr) -> Expr | None:
    match left, right:
        case n.Kronecker(a, b), n.Kronecker(c, d) if a.shape.columns is c.shape.rows:
            return n.Kronecker(mul(a, c), mul(b, d))
        case n.Kronecker(a, b), n.Vec(x) if x.shape == (b.shape.columns, a.shape.columns):
            return n.Vec(mul(b, x, T(a)))
        case n.Transpose(n.Vec(a)), n.Vec(b) if a.shape == b.shape:
            return n.Trace(mul(T(a), b))
    return None
