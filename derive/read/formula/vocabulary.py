"""The LaTeX that the parser knows, as tables."""


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


GREEK = _commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi
    pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega ell hbar infty
    Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega
    varGamma varDelta varTheta varLambda varXi varPi varSigma varPhi varPsi varOmega"""
)
BOLD_FONTS = _commands("mathbf boldsymbol vec")
FONTS = BOLD_FONTS | _commands("mathcal mathbb mathfrak mathscr mathsf mathtt")
TEXTS = _commands("text mathrm operatorname mathit")
ACCENTS = _commands("hat tilde bar dot ddot check breve underline acute grave mathring")
DOTS = r"\dots"

# Other spellings of one thing.
SYNONYMS = {
    spelling: usual
    for usual, others in {
        r"\le": r"\leq \leqslant \leqq",
        r"\ge": r"\geq \geqslant \geqq",
        r"\neq": r"\ne",
        "<": r"\lt",
        ">": r"\gt",
        r"\succeq": r"\succcurlyeq",
        r"\preceq": r"\preccurlyeq",
        ":=": r"\coloneqq \triangleq \defeq \coloneq \eqdef",
        "=:": r"\eqqcolon",
        r"\approx": r"\simeq \cong \approxeq \doteq",
        r"\gets": r"\leftarrow \longleftarrow",
        r"\to": r"\rightarrow \longrightarrow",
        r"\Rightarrow": r"\implies \Longrightarrow \therefore",
        r"\Leftarrow": r"\impliedby \Longleftarrow",
        r"\iff": r"\Leftrightarrow \Longleftrightarrow",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac",
        r"\binom": r"\dbinom \tbinom",
        r"\boldsymbol": r"\bm \pmb \mathbfit \symbf \symbfit",
        r"\mathbf": r"\textbf \bold",
        r"\mathbb": r"\mathbbm \mathds \Bbb",
        r"\text": r"\textrm \textit \textnormal \mbox \hbox \textsf \texttt \textup \textsc \emph",
        r"\intertext": r"\shortintertext",
        r"\hat": r"\widehat",
        r"\tilde": r"\widetilde",
        r"\bar": r"\overline",
        r"\vec": r"\overrightarrow",
        r"\top": r"\intercal",
        r"\circ": r"\odot",
        r"\dagger": r"\dag",
        "*": r"\ast \star",
        DOTS: r"\ldots \cdots \vdots \ddots \dotsc \dotsb \dotsm \hdots",
        "|": r"\vert",
        r"\|": r"\Vert \parallel",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "[": r"\lbrack",
        "]": r"\rbrack",
        ":": r"\colon",
        r"\quad": r"\qquad",
        r"\\": r"\cr \newline",
    }.items()
    for spelling in others.split()
}

# Commands that change only the look: alone, with an argument to drop, and with one to keep.
INVISIBLE = _commands(
    """displaystyle textstyle scriptstyle limits nolimits nonumber notag allowbreak displaybreak
    qedhere middle big Big bigg Bigg bigm Bigm biggm Biggm thinspace enspace medspace thickspace
    negthinspace hfill hline small footnotesize large Large normalsize mathstrut strut relax
    protect qed blacksquare square Box"""
) | {r"\,", r"\;", r"\:", r"\!", "\\ ", "\\\n", "~", r"\>"}
DROPS_ARGUMENT = _commands(
    "tag hspace vspace phantom hphantom vphantom color textcolor colorbox cline footnote"
)
KEEPS_ARGUMENT = _commands(
    """boxed smash lefteqn mathclap mathllap mathrlap ensuremath mathop mathopen mathclose mathrel
    mathbin mathord mathinner"""
)
OPENING_SIZES = _commands("left bigl Bigl biggl Biggl mleft")
CLOSING_SIZES = _commands("right bigr Bigr biggr Biggr mright")
OLD_FONTS = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\cal": r"\mathcal", r"\sf": r"\mathsf"}

ALIGNMENTS = frozenset(
    """align aligned alignat alignedat split gather gathered multline multlined eqnarray equation
    flalign subequations IEEEeqnarray dmath""".split()
)
MATRICES = frozenset("matrix pmatrix bmatrix Bmatrix vmatrix smallmatrix array".split())
BRACKETS = {
    "(": ")",
    "[": "]",
    "{": "}",
    r"\{": r"\}",
    r"\langle": r"\rangle",
    r"\lvert": r"\rvert",
    r"\lVert": r"\rVert",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
}
CLOSERS = frozenset(BRACKETS.values())

ARROWS = _commands("Rightarrow Leftarrow iff")
COMPARISONS = _commands("le ge neq prec preceq succ succeq") | {"=", "<", ">"}
DEFINING_SIGNS = frozenset({":=", "=:", r"\equiv"})
INEXACT_SIGNS = _commands("approx propto ll gg lesssim gtrsim asymp")
DESCRIBING_SIGNS = _commands("in notin sim to mapsto subset subseteq supset supseteq perp") | {":"}
SIGNS = COMPARISONS | DEFINING_SIGNS | INEXACT_SIGNS | DESCRIBING_SIGNS | {r"\gets"}
PRODUCT_SIGNS = _commands("cdot times circ otimes") | {"*"}
OPERATORS = PRODUCT_SIGNS | {"+", "-", "/", r"\pm", r"\mp", r"\div"}

# Operators by each of their spellings. The rest of `\operatorname` is unknown functions.
FUNCTIONS = {
    spelling: name
    for name, spellings in {
        "trace": "tr Tr trace Trace",
        "det": "det Det",
        "logdet": "logdet",
        "rank": "rank Rank rk",
        "diag": "diag Diag",
        "vec": "vec Vec",
        "log": "log ln",
        "sign": "sign sgn",
        "exp": "exp",
        "sin": "sin",
        "cos": "cos",
        "tan": "tan",
        "sinh": "sinh",
        "cosh": "cosh",
        "tanh": "tanh",
    }.items()
    for spelling in spellings.split()
}
OPTIMA = frozenset({"min", "max", "argmin", "argmax", "sup", "inf"})
UNKNOWN_OPERATORS = _commands("arcsin arccos arctan cot sec csc coth dim ker deg gcd lg Pr Re Im")
# Operators that plain text writes without a backslash, longest first.
BARE_WORDS = ("trace", "rank", "diag", "det", "exp", "log", "vec", "min", "max", "tr", "Tr", "ln")
# Words that join clauses even when they are written alone in `\text`.
CONNECTIVES = frozenset(
    """and or where with for if when then so thus hence since otherwise else while iff gives
    s.t. s.t i.e. e.g.""".split()
)


def is_letter(text: str) -> bool:
    return (len(text) == 1 and text.isalpha()) or text in GREEK
