"""What the commands and environments of running text do, as far as the reader cares."""

from __future__ import annotations


def _commands(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


SECTIONS = _commands("part chapter section subsection subsubsection paragraph subparagraph")
# Classes for exams and problem sheets have these, with or without a title.
EXERCISES = set(_commands("question problem exercise"))
# What they hold is code or drawing, in which `$` opens no formula of the author's.
VERBATIM = {"verbatim", "Verbatim", "lstlisting", "minted", "comment", "alltt", "filecontents"}
VERBATIM |= {
    "Highlighting",
    "BVerbatim",
    "LVerbatim",
    "Sinput",
    "Soutput",
}  # from Pandoc and Sweave
VERBATIM |= {"tikzpicture", "tikzcd", "pspicture", "picture", "asy", "thebibliography"}
INLINE_CODE = set(_commands("verb lstinline url href path Sexpr"))
INPUTS = set(_commands("input include subfile InputIfFileExists"))
INPUTS |= {
    rf"\{sub}{name}" for sub in ("", "sub") for name in ("import", "inputfrom", "includefrom")
}
DRAWINGS = (".pgf", ".tikz", ".pdf_tex", ".pdf_t", ".pstex_t", ".eps_tex", ".bbl", ".ind")
PACKAGES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls"}
REFERENCES = {r"\eqref": r"\eqref", **dict.fromkeys(_commands("ref cref Cref autoref"), r"\ref")}
BREAKS = set(_commands("par item caption"))
# What these say is no part of the argument around them, so their names lead their text.
ASIDES = {r"\footnote": "Footnote: ", r"\caption": "Caption: "}
SPACES = set(_commands("quad qquad footnote newline"))
ONLY_IN_FORMULAS = set(_commands("frac dfrac sum prod int partial nabla"))
CLOSERS = {"$": "$", r"\(": r"\)", r"\[": r"\]", r"\begin{math}": r"\end{math}"}
WORDS = {"~": " ", r"\dots": "…", r"\ldots": "…", r"\LaTeX": "LaTeX", r"\TeX": "TeX"}
WORDS |= {f"\\{c}": c for c in "%$&#_{}"} | {f"\\{accent}": "" for accent in "'`^\"~=.-/@"}
# How many of a command's arguments, after any optional ones, are not part of the text.
UNPRINTED = {
    name: count
    for count, names in enumerate(
        (
            "hyperref",
            """label index cite citep citet nocite includegraphics vspace hspace color textcolor
            pagestyle thispagestyle bibliography bibliographystyle pageref lstinputlisting
            theoremstyle newcounter stepcounter includeonly author date begin{tabular}
            begin{longtable} begin{minipage} begin{multicols}""",
            """setcounter addtocounter setlength addtolength rule multicolumn numberwithin markboth
            begin{tabularx}""",
            "addcontentsline",
        )
    )
    for name in _commands(names)
}
