"""The page shows the mathematics of the source, and no other."""

import re

import pytest
from markupsafe import Markup

from derive.read.files import read_formula, read_text
from derive.report.html import mathml
from derive.report.html.notation import Notation


def printed(markup):
    assert "<code>" not in markup
    assert "merror" not in markup
    return re.sub(r"[\s\u2061]", "", Markup(markup).striptags())


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"a \not= b", "a≠b"),
        (r"a := 10.5", "a≔10.5"),
        (r"f''(x)", "f″(x)"),
        (r"\arg\min_x \operatorname*{arg\,max}_y \operatorname{\mathbb{E}}", "argminxargmaxy𝔼"),
        (r"\mathop{\lim}\limits_{n} a", "limna"),
        (r"\text{if $x > 0$, \textbf{or \(y\)}}", "ifx>0,ory"),
        (r"\mbox{a_b} \raisebox{1pt}[0pt]{$c$} \fbox{d}", "a_bcd"),
        (r"\setbox0=\hbox{$a$}\setbox1=\null\ht1=\ht0 (\box0\box1 b)", "(ab)"),
        (r"\sum_{\substack{i \\ j}} a \buildrel \Delta \over = b", "∑ija=Δb"),
        (r"\begin{array}[t]{*{9}{c}@{}} a & b \end{array}", "ab"),
        (r"a &= b \label{x} \nonumber \\[2pt] [c] &= d \tag{1} \\", "a=b[c]=d(1)"),
        (r"a &=& b \\ &<& c", "a=b<c"),
        (r"\begin{split} a &= b \intertext{so $c$} &= d \end{split}", "a=bsoc=d"),
        (r"a \hspace{200cm} \text{by \eqref{eq_1}}", "aby(eq_1)"),
    ],
)
def test_what_is_printed(latex, expected):
    assert printed(mathml.inline(latex)) == expected


@pytest.mark.parametrize(
    ("command", "look"),
    [("overline", "overline"), ("underline", "underline"), ("cancel", "strike"), ("boxed", "box")],
)
def test_a_rule_covers_its_whole_argument(command, look):
    written = mathml.inline(rf"\{command}{{a + b}}")
    assert re.search(f'{look}"><mrow><mi>a</mi><mo>[+]</mo><mi>b</mi>', written)


def test_what_cannot_be_typeset_is_shown_as_it_was_typed():
    assert mathml.inline(r"\frac{a <") == r"<code>\frac{a &lt;</code>"
    assert r"<mtext>\frob</mtext>" in mathml.inline(r"\frob{a}")


def test_a_mark_is_never_lost():
    for latex in (r"a \left( = b", r"a \not= b", r"\text{a = b}", r"a^= b"):
        formula = read_formula(latex, "")
        assert mathml.typeset(formula, {latex.index("="): Markup("MARK")}).count("MARK") == 1


def test_evidence_is_expanded_as_its_formula_was():
    first, second = read_text(
        r"$\def\t#1{{#1}^T} \def\twice#1{#1#1} \def\same#1{#1} \t{A} \twice{b} \same{\t c}$"
        r"$\def\t#1{#1'} \t{A}$",
        "a.md",
    )[:2]
    notation = Notation()
    notation.learn(first)
    cases = {r"\t{A+B}": "{A+B}^T", r"\twice{b}": "bb", r"\same{\t{x}}": "{x}^T", r"\t c": "{c}^T"}
    assert {latex: notation.expand(latex).replace(" ", "") for latex in cases} == cases
    assert notation.expand(r"\twice{c}") in ("cc", r"\twice{c}")
    notation.learn(second)
    assert notation.expand(r"\t{B}") == "B'"


def test_deep_nesting_does_not_crash_the_library():
    assert not mathml.is_known(read_formula(r"\sqrt" * 19_000 + " a", "").tokens)


def test_a_long_formula_can_wrap_even_inside_brackets():
    terms = "+".join(f"a_{k}" for k in range(10))
    written = mathml.inline(rf"2 \left( {terms} \right)")
    assert "<wbr>" in written
    assert printed(written) == f"2({terms})".replace("_", "")
