"""Random formulas of every kind of node, with reused index names and awkward ranges."""

from fractions import Fraction

from derive.expr import nodes as n
from derive.expr.nodes import number, size_expr
from derive.expr.signatures import FUNCTIONS
from derive.expr.sizes import ONE, SCALAR, Shape, Size

N, M, TWO = Size.of("n"), Size.of("m"), Size.of(2)
SIZES = [N, N, N, M, ONE, ONE, TWO, N + 1, N + M, N * M]
HALVES = {TWO: (ONE, ONE), N + 1: (N, ONE), N + M: (N, M)}
INDICES = [n.index(name) for name in "ijk"]
EXPONENTS = [number(Fraction(k)) for k in ("0", "2", "2", "3", "-1", "-2", "1/2", "-1/2", "3/2")]


class Formulas:
    def __init__(self, random):
        self.random = random
        self.pick = random.choice
        self.bound = []
        self.leaves = []

    def integer(self):
        index = self.pick(self.bound * 6 or INDICES[:1])
        shifted = n.Add((index, number(self.pick([-2, -1, 1, 2]))))
        mirrored = n.Add((size_expr(N + 1), n.Neg(index)))
        others = [number(self.random.randint(0, 2)), size_expr(self.pick([N, M])), INDICES[1]]
        return self.pick([index] * 8 + [shifted, shifted, mirrored, *others])

    def leaf(self, shape):
        name = self.pick("aab") + str(shape)
        size = self.pick([N, M])
        choices = [n.Var(name, shape)] * 3 + [n.Member(name, (self.integer(),), shape)] * 2
        self.leaves += choices
        if shape == SCALAR:
            vector = n.Var(f"v{size}", Shape(size, ONE))
            choices += [number(self.pick([-2, -1, 0, 1, 2, 3])), self.integer(), size_expr(size)]
            choices += [n.Delta(self.integer(), self.integer())] * 2
            choices.append(n.Entry(vector, self.integer(), number(1)))
            choices.append(n.Member("c", (self.integer(), self.integer())))
        else:
            choices += [n.Ones(shape)] + [n.Identity(shape.rows)] * shape.is_square
            choices += [n.Basis(self.integer(), shape.rows)] * (shape.columns is ONE)
        return self.pick(choices)

    def binding(self, shape, depth):
        index = self.pick(INDICES)
        self.bound.append(index)
        body = self(shape, depth)
        self.bound.pop()
        return body, index

    def series(self, kind, shape, depth):
        lower = self.pick([number(1)] * 4 + [number(0), number(2), number(-1), self.integer()])
        upper = self.pick([*map(size_expr, (N, N, N, M, N - 1, N + 1, TWO)), self.integer()])
        return kind(*self.binding(shape, depth), lower, upper)

    def derivative(self, shape, depth):
        if shape != SCALAR and self.random.random() < 0.5:
            return n.Derivative(self(SCALAR, depth), n.Var(f"a{shape}", shape))
        start = len(self.leaves)
        body = self(shape, depth)
        variable = self.pick(self.leaves[start:])
        if not variable.is_scalar:
            variable = n.Entry(variable, *map(self.position, variable.shape))
        return n.Derivative(body, variable)

    def position(self, size):
        return number(1) if size is ONE else self.integer()

    def __call__(self, shape, depth):
        if depth <= 0 or self.random.random() < 0.08:
            return self.leaf(shape)
        rows, columns = shape
        inner, other = self.pick(SIZES), self.pick(SIZES[:7])

        def part(rows=ONE, columns=ONE):
            return self(Shape(rows, columns), depth - self.pick([1, 1, 2]))

        makers = [
            lambda: n.Add((part(*shape), n.Neg(part(*shape)))),
            lambda: n.Mul((part(rows, inner), part(inner, columns))),
            lambda: n.Mul((part(), part(*shape))),
            lambda: self.series(n.Sum, shape, depth - 1),
        ] * 3 + [
            lambda: n.Transpose(part(columns, rows)),
            lambda: n.PseudoInverse(part(columns, rows)),
            lambda: n.Div(part(*shape), part()),
            lambda: n.Hadamard(part(*shape), part(*shape)),
            lambda: n.Kronecker(part(rows, ONE), part(ONE, columns)),
            lambda: n.Call(self.pick(tuple(FUNCTIONS)), part(*shape)),
            lambda: n.Stack(*self.binding(Shape(ONE, columns), depth - 1), rows),
            lambda: self.derivative(shape, depth - 1),
        ]
        if shape.is_square:
            makers += [
                lambda: n.Inverse(part(*shape)),
                lambda: n.Power(part(*shape), self.pick([*EXPONENTS, self.integer()])),
                lambda: n.Diag(part(rows)),
                lambda: n.MatrixExp(part(*shape)),
            ]
        if columns is ONE:
            makers.append(lambda: n.Diagonal(part(rows, rows)))
        if rows in HALVES:
            heights, widths = HALVES[rows], HALVES.get(columns, (columns,))
            grid = lambda: tuple(tuple(part(h, w) for w in widths) for h in heights)  # noqa: E731
            makers += [lambda: n.Block(grid())] * 6
        if rows is N * M:
            left, right = (M, N) if columns is rows else (columns, ONE)
            makers += [lambda: n.Kronecker(part(N, left), part(M, right))] * 6
            makers += [lambda: n.Vec(part(*self.pick([(N, M), (M, N)])))] * 6 * (columns is ONE)
        if shape == SCALAR:
            makers += [
                lambda: n.Trace(part(inner, inner)),
                lambda: n.Det(part(inner, inner)),
                lambda: n.Rank(part(inner, other)),
                lambda: n.Norm(part(inner, other), self.pick(["F", "1", "2", "inf", "nuclear"])),
                lambda: n.Entry(part(inner, other), self.position(inner), self.position(other)),
                lambda: n.Extreme(self.pick(["min", "max"]), (part(), part())),
                lambda: n.Power(part(), self.pick([self.integer(), part()])),
                lambda: self.series(n.Product, shape, depth - 1),
            ]
        return self.pick(makers)()
