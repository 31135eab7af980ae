"""Mathematics typed in Unicode, spelled as LaTeX tokens."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

from derive.read.document import Token
from derive.read.stream import tokenize

_PAIRS = r"""
α \alpha β \beta γ \gamma δ \delta ε \varepsilon ϵ \epsilon ζ \zeta η \eta θ \theta ϑ \vartheta
ι \iota κ \kappa λ \lambda μ \mu µ \mu ν \nu ξ \xi ο o π \pi ϖ \varpi ρ \rho ϱ \varrho σ \sigma
ς \varsigma τ \tau υ \upsilon φ \varphi ϕ \phi χ \chi ψ \psi ω \omega
Γ \Gamma Δ \Delta ∆ \Delta Θ \Theta Λ \Lambda Ξ \Xi Π \Pi Σ \Sigma Υ \Upsilon Φ \Phi Ψ \Psi Ω \Omega
Α A Β B Ε E Ζ Z Η H Ι I Κ K Μ M Ν N Ο O Ρ P Τ T Χ X ℓ \ell ℎ h
− - – - ‐ - ‑ - × \times · \cdot ⋅ \cdot ∙ \cdot • \cdot ∗ * ⋆ \star ÷ \div ∕ / ⁄ / ± \pm ∓ \mp
∘ \circ ⊙ \odot ⊗ \otimes ⊕ \oplus ⊘ \oslash † \dagger ⊤ \top ⊺ \top ⊥ \perp ⟂ \perp
≤ \le ⩽ \le ≦ \le ≥ \ge ⩾ \ge ≧ \ge ≠ \neq ≈ \approx ≃ \simeq ≅ \cong ≡ \equiv ∼ \sim ∝ \propto
≪ \ll ≫ \gg ≻ \succ ≺ \prec ⪰ \succeq ≽ \succeq ⪯ \preceq ≼ \preceq ≔ := ≕ =: ≜ \triangleq ≝ :=
∈ \in ∉ \notin ⊂ \subset ⊆ \subseteq ⊃ \supset ⊇ \supseteq ∪ \cup ∩ \cap ∖ \setminus ∅ \emptyset
→ \to ⟶ \to ← \leftarrow ↦ \mapsto ⇒ \Rightarrow ⟹ \Rightarrow ⇐ \Leftarrow ⟸ \Leftarrow
⇔ \Leftrightarrow ⟺ \Leftrightarrow ↔ \leftrightarrow ∴ \therefore ∵ \because
∀ \forall ∃ \exists ¬ \neg ∧ \wedge ∨ \vee ∑ \sum ∏ \prod ∫ \int ∂ \partial ∇ \nabla ∞ \infty
‖ \| ∥ \| ∣ | ⟨ \langle ⟩ \rangle 〈 \langle 〉 \rangle ⌊ \lfloor ⌋ \rfloor ⌈ \lceil ⌉ \rceil
′ ' ’ ' ‘ ' ″ '' … \dots ⋯ \cdots ⋮ \vdots ⋱ \ddots 。 . 、 , 【 [ 】 ] ｛ \{ ｝ \} ％ \% ° ^\circ
"""
_SYMBOLS = dict(zip(_PAIRS.split()[::2], _PAIRS.split()[1::2], strict=True))
_ACCENTS = {
    "\u0302": r"\hat",
    "\u0303": r"\tilde",
    "\u0304": r"\bar",
    "\u0305": r"\bar",
    "\u0307": r"\dot",
    "\u0308": r"\ddot",
    "\u030c": r"\check",
    "\u20d7": r"\vec",
}
_FONTS = {
    "DOUBLE-STRUCK": r"\mathbb",
    "SCRIPT": r"\mathcal",
    "FRAKTUR": r"\mathfrak",
    "BLACK-LETTER": r"\mathfrak",
    "BOLD": r"\mathbf",
    "SANS-SERIF": r"\mathsf",
    "MONOSPACE": r"\mathtt",
}
_TEXT = {r"\text", r"\textrm", r"\textit", r"\textbf", r"\mbox", r"\intertext", r"\label", r"\tag"}


@cache
def _latex(character: str) -> tuple[str, str]:
    """The script (`^`, `_` or none) that a character stands in, and its LaTeX."""
    if character in _SYMBOLS:
        return "", _SYMBOLS[character]
    kind, _, codes = unicodedata.decomposition(character).partition(" ")
    if not codes and not kind:
        return "", character
    if not kind.startswith("<"):
        base, *marks = list(unicodedata.normalize("NFD", character))
        if not all(mark in _ACCENTS for mark in marks) or not base.isalpha():
            return "", character
        latex = _SYMBOLS.get(base, base)
        for mark in marks:
            latex = f"{_ACCENTS[mark]}{{{latex}}}"
        return "", latex
    plain = "".join(chr(int(code, 16)) for code in codes.split())
    latex = _SYMBOLS.get(plain, plain)
    match kind:
        case "<super>" | "<sub>" if len(plain) == 1:
            return "^" if kind == "<super>" else "_", latex
        case "<wide>":
            return "", latex
        case "<fraction>":
            return "", r"\frac{{{}}}{{{}}}".format(*plain.split("⁄"))
        case "<font>":
            name = unicodedata.name(character)
            font = next((font for word, font in _FONTS.items() if word in name), "")
            if font == r"\mathbf" and not plain.isascii():
                font = r"\boldsymbol"
            return "", f"{font}{{{latex}}}" if font else latex
    return "", character


def _spelled(latex: str, token: Token) -> list[Token]:
    return [
        Token(each.text, token.start, token.end, token.spaced and not count)
        for count, each in enumerate(tokenize(latex))
    ]


def spell_out(tokens: Sequence[Token]) -> list[Token]:
    """Replace each Unicode symbol, outside `\\text`. Words of any language stay as they are."""
    if all(token.text.isascii() for token in tokens):
        return list(tokens)
    result: list[Token] = []
    script = ""  # of the run that the result's last brace closes
    for token, is_text in _marking_text(_with_root_braces(tokens)):
        if is_text or token.text.isascii() or len(token.text) > 1:
            result.append(token)
            script = ""
        elif token.text in _ACCENTS and result and result[-1].text not in "{}":
            base = result.pop()
            opening = _spelled(_ACCENTS[token.text] + "{", base)
            result += [*opening, base._replace(spaced=False), token._replace(text="}")]
        else:
            continued, (script, latex) = script, _latex(token.text)
            if script and script == continued and not token.spaced:
                result[-1:] = _spelled(latex + "}", token)
            else:
                result += _spelled(f"{script}{{{latex}}}" if script else latex, token)
    return result


def _marking_text(tokens: Sequence[Token]) -> Iterator[tuple[Token, bool]]:
    depth, previous = 0, ""
    for token in tokens:
        if depth or previous in _TEXT:
            depth += (token.text == "{") - (token.text == "}" and depth > 0)
        yield token, depth > 0
        previous = token.text


def _with_root_braces(tokens: Sequence[Token]) -> list[Token]:
    """`√` takes the whole number or bracket that follows, where `\\sqrt` would take one token."""
    result: list[Token] = []
    brackets: list[bool] = []  # for each open bracket, whether a root ends with it
    in_number = False
    for token in tokens:
        after_root = bool(result) and result[-1].text == r"\sqrt"
        is_digit = token.text in list("0123456789.")
        if in_number and not is_digit:
            result.append(result[-1]._replace(text="}", spaced=False))
            in_number = False
        if after_root and result[-1].end - result[-1].start == 1:
            if is_digit or token.text == "(":
                result.append(token._replace(text="{"))
            in_number = is_digit
        else:
            after_root = False
        result.append(token._replace(text=r"\sqrt") if token.text == "√" else token)
        if token.text == "(":
            brackets.append(after_root)
        elif token.text == ")" and brackets and brackets.pop():
            result.append(token._replace(text="}", spaced=False))
    if in_number:
        result.append(result[-1]._replace(text="}", spaced=False))
    return result
