"""The trees of formulas, written as `kind:text(arguments)`, with `<a b>` for a product."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.read.files import read_formula
from derive.read.formula.clauses import Chain, Side, Words, read_clauses
from derive.read.formula.parser import Habits
from derive.read.formula.syntax import BrokenOff, spell


def shown(node):
    parts = [shown(each) for each in node.args]
    match node.kind:
        case "name" | "number":
            return node.text
        case "mul":
            return f"<{' '.join(parts)}>"
        case "sub":
            return f"{parts[0]}_[{' '.join(parts[1:]) or node.text}]"
        case "group":
            return f"{node.text}{parts[0]})"
        case "unread":
            return f"«{node.text}»"
        case "loose":
            return f"loose({' | '.join(parts)})"
    return node.kind + f":{node.text}" * bool(node.text) + f"({', '.join(parts)})" * bool(parts)


def clauses(latex):
    return read_clauses(read_formula(latex, "test"), Habits())


def side(latex):
    (chain,) = clauses(latex)
    return chain.sides[-1]


def cut(latex):
    """The clauses, with ‖ between them."""

    def text(clause):
        if isinstance(clause, Chain):
            tokens = [*clause.first.tokens]
            tokens += (token for link in clause.links for token in (link.sign, *link.side.tokens))
            return spell(tokens, spaces=False).replace(" ", "")
        return clause.text.strip() if isinstance(clause, Words) else clause.sign.text

    return "‖".join(filter(None, map(text, clauses(latex))))


def table(text):
    return [tuple(part.strip() for part in line.split(" ⟹ ")) for line in text.strip().split("\n")]


PRINT_ALIKE = r"""
\mathbf{UU}^\top ⟹ \mathbf{U}\mathbf{U}^T
\mathbf{X^TX_i} ⟹ \mathbf{X}^T \mathbf X_i
{\bf x}^T \bf y z ⟹ \mathbf{x}^T \mathbf{y} \mathbf{z}
\boldsymbol{\hat\beta} + \mathbf{\theta} ⟹ \hat{\bm\beta} + \theta
\mathbb{R^{m \times n}} ⟹ \mathbb{R}^{m \times n}
{a+b}^2 - {c+d} ⟹ a + b^2 - c + d
{x_i}^2 {x^{(i)}}^T ⟹ x_i^2 x^{(i)T}
\textcolor[rgb]{1,0,0}{a+b} \boxed{c} \cancel{d} ⟹ a + b c d
\underbrace{ab}_{\text{the rest}} c \underbrace{d}_{n \times n} ⟹ abcd
-\underbrace{a + b}_{=0} ⟹ -a + b
a \displaybreak[0] \smash[t]{b} \hspace{1pt} c ⟹ abc
A^{\mkern-1.5mu\mathsf{T}} ⟹ A^T
\Arrowvert x \Arrowvert + ||y|| + \left\| z \right\| ⟹ \|x\| + \|y\| + \|z\|
\lvert x \rvert + \mid y \mid ⟹ |x| + |y|
Var(X) + \text{Var}(X) + \mathbf{Var}(X) ⟹ \mathrm{Var}(X) + \operatorname{Var}(X) + {\rm Var}(X)
ln\ x + sin x + xlogx + \text{Det}(A) ⟹ \log x + \sin x + x \log x + \det(A)
{a \over b} {n \choose k} \sqrt\frac12 ⟹ \frac{a}{b} \binom{n}{k} \sqrt{\frac{1}{2}}
<x, y> + 2<y, z> ⟹ \langle x, y \rangle + 2\langle y, z \rangle
\Sigma_{i=1}^n a_i ⟹ \sum_{1 \le i \le n} a_i
\underset{w}{\text{arg min}} f + 1 ⟹ \mathop{\arg\min}\limits_{w \in \mathbb{R}^d} f + 1
\int dx\, f + \int \frac{dx}{x} ⟹ \int f \,\mathrm{d}x + \int \frac{1}{x} dx
\begin{pmatrix} a \\ & b \end{pmatrix} ⟹ \left[\begin{array}{cc} a & 0 \\ 0 & b \end{array}\right]
f = \left\{\begin{array}{ll} 1, & \text{if $x > 0$} \\ 0 \quad else \end{array}\right. ⟹ \begin{cases} 1 & x > 0 \\ 0 & \text{otherwise.} \end{cases}
\setbox0=\hbox{$a$}\setbox1=\null\ht1=\ht0 (\box0\box1 + b) ⟹ (a + b)
\Pr(a) Pr(b) a.b ⟹ \text{Pr}(a) \mathrm{Pr}(b) a \cdot b
a \overset{(2)}{-} b ⟹ a - b
1{,}000 + 2\,000 ⟹ 1000 + 2000
"""  # noqa: E501

TREES = r"""
a + \red{b + c} \bb{X} \inv ⟹ add(a, <opaque:\red(add(b, c)) \bb{X} macro:\inv>)
a \pm b + c ⟹ opaque:\pm +(a, b, c)
n! \lfloor x \rfloor t^\wedge ⟹ <opaque:!(n) opaque:\lfloor(x) opaque:^\wedge(t)>
a - b @ c + d ⟹ add(a, neg(«b@c»), d)
a + 2(b + c ⟹ add(a, «2(b+c»)
a + b) c - d ⟹ add(«a+b)c», neg(d))
\frac{1}{f(x))} + a ⟹ add(frac(1, «f(x))»), a)
p(y = 1 | x) ⟹ <p (list:|(relation:=(y, 1), x))>
KL(q(z|x) || p) ⟹ <\mathrm{KL} (list:‖(<q (list:|(z, x))>, p))>
E\{x[k]\} ⟹ <E \{<x [k)>)>
||a| - |b|| ⟹ bars(add(bars(a), neg(bars(b))))
P_{k|k-1} ⟹ P_[list:|(k, add(k, neg(1)))]
\mathbb{R}^H (AB)^* x^* ⟹ <power(\mathbb{R}, H) opaque:^*((<A B>)) x^*>
W^{[l]} \theta^{old} p^{(1-y)} ⟹ <W^{[\cdot]}_[l] \theta^{\mathrm{old}} power(p, (add(1, neg(y))))>
\mathbb{R}_+ \lambda_{\max} ⟹ <\mathbb{R}_[+] \lambda_[\max]>
\int_0^1 a + b \, dx \, c ⟹ <integral(add(a, b), range:=(x, 0, 1)) c>
\int_S \int f dx dy ⟹ integral(integral(f, range(x)), range:in(y, S))
\int f + g ⟹ add(integral(f, range(opaque)), g)
\lim_{n \to \infty} a_n ⟹ limit(a_[n], n, \infty)
\sum_{i \ne j} a ⟹ series:\sum(a, range:if(i, relation:\neq(i, j)))
\sum_{i: y_i = 1} a ⟹ series:\sum(a, range:if(i, relation:=(y_[i], 1)))
\lim_{\to} a ⟹ opaque:\lim(a, «\to»)
1.5e-3 x + 2e - 1 ⟹ add(<«1.5e-3» x>, <2 e>, neg(1))
\sum ab ⟹ series:\sum(<a b>, range(opaque))
\prod_i a_i \prod_j b_j ⟹ <series:\prod(a_[i], range(i)) series:\prod(b_[j], range(j))>
\max_{\|x\| = 1} f ⟹ optimum:max(f, range:if(x, relation:=(norm(x), 1)))
-\min_x x + c ⟹ add(neg(optimum:min(x, x)), c)
a + \underbrace{b - c}_{=0} + \cancelto{1}{d} ⟹ add(a, noted(add(b, neg(c)), 0), noted(d, 1))
\left. \frac{df}{dx} \right|_{0} h ⟹ <opaque:|_(derivative:\partial(f, x), 0) h>
[x]_a^b ⟹ opaque:|_^([x), a, b)
\frac{\partial^3 f}{\partial x^2 \partial y} ⟹ derivative:\partial(f, x, x, y)
\frac{d(x, y)}{d(y, z)} ⟹ frac(<d (list:,(x, y))>, <d (list:,(y, z))>)
x_{0t} x^{\text{(new)}} ⟹ <x_[0 t] x^{\mathrm{(new)}}>
a/2b ⟹ loose(frac(a, <2 b>) | <frac(a, 2) b>)
\log xy ⟹ loose(function:log(<x y>) | <function:log(x) y>)
\log p(x) + \log 2\pi ⟹ add(function:log(<p (x)>), function:log(<2 \pi>))
A \circ BC ⟹ loose(binary:\circ(A, <B C>) | <binary:\circ(A, B) C>)
\begin{bmatrix} a & \cdots \\ \vdots & \ddots \end{bmatrix} ⟹ matrix(list:&(a, dots), list:&(dots, dots))
"""  # noqa: E501

CUTS = r"""
a = b \hspace{2em} c = d ⟹ a=b‖c=d
a = b \;\;\; c = d \;\;\; e ⟹ a=b‖c=de
a = b \rightarrow c = d, x \to 0 ⟹ a=b‖\Rightarrow‖c=d‖x\to0
a_i = b \quad (i = 1, \dots, n) ⟹ a_i=b‖for‖i=1,\dots,n
a = f(x) \ (x > 0) ⟹ a=f(x)‖for‖x>0
a = P (x > 0) ⟹ a=P(x>0)
a &= \vec{b} \\ c &= d ⟹ a=\vec{b}‖c=d
a &= b && \text{since } x = y \\ &= c ⟹ a=b=c‖since‖x=y
a_i &= b, \quad i > 0 \\ &= c ⟹ a_i=b=c‖i>0
a &= b \\ & \quad \text{(since } x = y) \\ &= c ⟹ a=b=c‖(since‖x=y)
a &= b \\ & x \text{ is a row of } X \\ &= c ⟹ a=b=c‖x‖is a row of‖X
a &= b \quad \text{(first part)} \\ &+ c ⟹ a=b+c‖(first part)
a = b \Rightarrow c = d \\ = e ⟹ a=b‖\Rightarrow‖c=d=e
a = b \\ \text{and } c &= d \\ &= e ⟹ a=b‖and‖c=d=e
a = b, \quad c &= d \\ &= e ⟹ a=b‖c=d=e
a = b, \quad c = dx \\ + e ⟹ a=b‖c=dx+e
& a = b \\ & -c = d ⟹ a=b‖-c=d
a &= b \\ & -c = d ⟹ a=b-c=d
a &= b & x = y \\ &= c \\ &= d ⟹ a=b=c=d‖x=y
a &= b \\ & x > 0 \\ &= c ⟹ a=b=c‖x>0
& a = b \\ &= c \\ & d = e \\ &= f ⟹ a=b=c‖d=e=f
a &= b && \text{as } x = y \implies y = x \\ &= c ⟹ a=b=c‖as‖x=y‖\Rightarrow‖y=x
a &= b \\ & \text{for small } t \\ &< c ⟹ a=b<c‖for small‖t
a &= b \\ & y = Qx \\ &= c ⟹ a=b=c‖y=Qx
a &= b \\ -c &= d ⟹ a=b‖-c=d
a &= b \\ \max_x & f ⟹ a=b‖\max_xf
a = b \qquad (3) ⟹ a=b‖(3)
a = b \ where\ b = c ⟹ a=b‖where‖b=c
a &= (b + c \\ &= d ⟹ a=(b+c=d
a &= \left( b \right. \\ & \left. + c \right) ⟹ a=(b+c)
a &= (b) \\ & \quad (c) \\ &= d ⟹ a=(b)(c)=d
& a \\ &= b \\ & c \\ &= d ⟹ a=b‖c=d
\begin{multline} a = b \\ c \end{multline} ⟹ a=bc
\begin{cases} a = b \\ c = d \end{cases} ⟹ a=b‖c=d
\left\{ \begin{array}{l} a = b \\ c = d \end{array} \right. ⟹ a=b‖c=d
\mathbf{Ax = b} ⟹ \mathbf{A}\mathbf{x}=\mathbf{b}
x > 0 \wedge y = a \wedge b ⟹ x>0‖and‖y=a\wedgeb
"""


@pytest.mark.parametrize(("typed", "plain"), table(PRINT_ALIKE))
def test_what_prints_alike_reads_alike(typed, plain):
    assert shown(side(typed).syntax) == shown(side(plain).syntax)
    assert "«" not in shown(side(plain).syntax)


@pytest.mark.parametrize(("latex", "tree"), table(TREES))
def test_tree(latex, tree):
    assert shown(side(latex).syntax) == tree


@pytest.mark.parametrize(("latex", "expected"), table(CUTS))
def test_clauses(latex, expected):
    assert cut(latex) == expected


@pytest.mark.parametrize(
    ("latex", "meant"),
    [
        ("{a+b}^2", "(a+b)^2"),
        ("{AB}^T", "(AB)^T"),
        (r"\exp{a+b}", r"\exp(a+b)"),
        ("a + {b + c}", ""),
    ],
)
def test_unseen_braces_are_offered_as_brackets(latex, meant):
    read = side(latex)
    assert read.meant_latex == meant
    groups = [each.text for each in read.meant.walk() if each.kind == "group"] if meant else []
    assert groups == ["{"] * bool(meant)


def test_a_reason_goes_to_its_link():
    rows = r"""a &\overset{\text{linearity}}{=} b \\ &= c. \tag{Jensen} \\
        &= d && \text{by \eqref{one}} \\ &= e_i, \quad \text{for } i > 0"""
    links = [link for clause in clauses(rows) if isinstance(clause, Chain) for link in clause.links]
    assert [link.reason for link in links] == [
        r"\text{linearity}",
        "Jensen",
        r"\text{by \eqref{one}}",
        "",
        "",
    ]
    assert links[2].cites == ("one",)


def test_only_a_side_that_stops_short_has_a_fault():
    assert isinstance(side("a = b +").fault, BrokenOff)
    assert side("a = b +").syntax.kind == "unread"
    assert side(r"a = t^\wedge (b +) \mathbb{R}^n_+").fault is None


def test_what_is_unread_holds_its_symbols():
    assert {each.symbol for each in side(r"(\mathbf{x}_i @ y").syntax.args} == {
        r"\mathbf{x}_i",
        r"\mathbf{x}",
        "i",
        "y",
    }


@pytest.mark.parametrize("latex", [row[0] for row in table(PRINT_ALIKE) + table(TREES)])
def test_each_term_and_factor_is_the_slice_that_it_names(latex):
    read = side(latex)
    for parent in read.syntax.walk():
        for node in parent.args if parent.kind in ("add", "mul", "neg", "group") else ():
            again = Side.read(read.tokens[node.start : node.end], read.source, Habits()).syntax
            assert again == node or node.text.startswith(
                r"\mathrm"
            )  # a bare word needs its bracket


PIECES = r"""a b d x 1 2 ( ) [ ] { } { } ^ _ ' | \| , . = < > + - / & \\ \frac \sqrt \mathbf \text
\sum \prod \int \lim \min \log \nabla \partial \hat \left \right \underbrace \overset \cancelto \foo
\pm \circ \over \quad \begin{cases} \end{cases} \begin{array} \end{array} \bf \rm \dots \to \tag"""


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=14))
def test_every_side_has_a_tree(pieces):
    for chain in (each for each in clauses(" ".join(pieces)) if isinstance(each, Chain)):
        for each in chain.sides:
            for node in each.syntax.walk():
                assert 0 <= node.start <= node.end <= len(each.tokens)
                assert node.text or node.kind != "unread"


def test_a_long_word_stops_before_the_capitals_after_it():
    assert shown(side("e" * 28 + "AB").syntax) == rf"<\mathrm{{{'e' * 28}}} A B>"
