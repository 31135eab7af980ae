"""The LaTeX that the parser knows, as tables."""

from derive.expr import signatures


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


GREEK = _commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi
    pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega ell hbar infty
    Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega
    varGamma varDelta varTheta varLambda varXi varPi varSigma varPhi varPsi varOmega varUpsilon
    varkappa omicron digamma aleph imath jmath wp emptyset"""
)
BOLD_FONTS = _commands("mathbf boldsymbol vec")
FONTS = BOLD_FONTS | _commands("mathcal mathbb mathfrak mathscr mathsf mathtt")
TEXTS = _commands("text mathrm operatorname mathit")
ACCENTS = _commands(
    """hat tilde bar dot ddot dddot check breve underline acute grave mathring vec overleftarrow
    undertilde"""
)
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
        r"\approx": r"\simeq \cong \approxeq \doteq \thickapprox \fallingdotseq \eqsim",
        r"\gets": r"\leftarrow \longleftarrow",
        r"\to": r"\rightarrow \longrightarrow \rarr",
        r"\leftrightarrow": r"\longleftrightarrow",
        r"\mapsto": r"\longmapsto",
        r"\emptyset": r"\varnothing \empty",
        r"\infty": r"\infin",
        r"\exists": r"\exist",
        r"\subset": r"\sub",
        r"\triangle": r"\bigtriangleup",
        r"\partial": r"\part",
        r"\nabla": r"\triangledown \bigtriangledown",
        r"\setminus": r"\backslash \smallsetminus",
        r"\cdot": r"\cdotp \centerdot \sdot",
        r"\perp": r"\bot",
        r"\int": r"\intop \smallint",
        r"\bmod": r"\mod",
        "(": r"\lparen \lgroup",
        ")": r"\rparen \rgroup",
        "{": r"\bgroup",
        "}": r"\egroup",
        "^": r"\sp",
        "_": r"\sb",
        "'": r"\'",
        r"\langle": r"\lang",
        r"\rangle": r"\rang",
        r"\Rightarrow": r"\implies \Longrightarrow \therefore \rArr \Rarr",
        r"\Leftarrow": r"\impliedby \Longleftarrow",
        r"\iff": r"\Leftrightarrow \Longleftrightarrow",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac",
        r"\binom": r"\dbinom \tbinom",
        r"\boldsymbol": r"\bm \pmb \mathbfit \symbf \symbfit \mathbold",
        r"\mathbf": r"\bold",
        r"\mathbb": r"\mathbbm \mathds \Bbb",
        r"\text": r"\textrm \textit \textnormal \mbox \hbox \textsf \texttt \textup \textsc \emph",
        r"\intertext": r"\shortintertext",
        r"\hat": r"\widehat",
        r"\tilde": r"\widetilde",
        r"\bar": r"\overline",
        r"\vec": r"\overrightarrow",
        r"\top": r"\intercal",
        r"\operatorname": r"\operatornamewithlimits",
        r"\mathit": r"\mathnormal",
        r"\mathrm": r"\mathup \symup",
        r"\circ": r"\odot",
        r"\dagger": r"\dag",
        "*": r"\ast \star",
        DOTS: r"\ldots \cdots \vdots \ddots \dotsc \dotsb \dotsm \dotsi \dotso \hdots \iddots",
        "|": r"\vert \arrowvert \textbar",
        r"\|": r"\Vert \parallel \Arrowvert",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "[": r"\lbrack",
        "]": r"\rbrack",
        ":": r"\colon",
        r"\quad": r"\qquad \hfill",
        r"\\": r"\cr \newline",
    }.items()
    for spelling in others.split()
}

# Commands that change only the look: alone, with arguments to drop, and with a last one to keep.
INVISIBLE = _commands(
    """displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag
    allowbreak displaybreak nobreak linebreak pagebreak qedhere middle big Big bigg Bigg bigm Bigm
    biggm Biggm hline hdashline toprule midrule bottomrule tiny scriptsize small footnotesize large
    Large LARGE huge Huge normalsize mathstrut strut relax protect qed boldmath unboldmath it mit
    centering noindent smallskip medskip bigskip IEEEnonumber IEEEyesnumber MoveEqLeft
    negthinspace negmedspace negthickspace ! / -"""
)
TAKES_OPTION = _commands("displaybreak linebreak pagebreak MoveEqLeft smash color textcolor bbox")
# The widths of spaces, in em.
SPACES = {r"\,": 0.17, r"\:": 0.22, r"\>": 0.22, r"\;": 0.28, "\\ ": 0.28, "~": 0.28}
SPACES |= {r"\thinspace": 0.17, r"\medspace": 0.22, r"\thickspace": 0.28, r"\space": 0.28}
SPACES |= {r"\enspace": 0.5, r"\enskip": 0.5}
SKIPS = _commands("hspace mspace kern mkern hskip mskip")
DROPS_ARGUMENTS = dict.fromkeys(
    _commands(
        """vspace phantom hphantom vphantom color textcolor colorbox cline footnote require noalign
        index cite class cssId style href raisebox scalebox tikzmark marginnote htmlClass
        vdotswithin shortvdotswithin"""
    ),
    1,
) | dict.fromkeys(_commands("fcolorbox setlength resizebox"), 2)
KEEPS_ARGUMENT = _commands(
    """boxed fbox bbox smash lefteqn mathclap mathllap mathrlap clap llap rlap ensuremath mathop
    mathopen mathclose mathrel mathbin mathord mathinner mathpunct cancel bcancel xcancel sout
    shoveleft shoveright vcenter mathlarger mathsmaller smashoperator"""
)
REGISTERS = _commands("setbox box copy ht dp wd")
END_MARKS = _commands("blacksquare square Box checkmark")
OPENING_SIZES = _commands("left bigl Bigl biggl Biggl mleft")
CLOSING_SIZES = _commands("right bigr Bigr biggr Biggr mright")
OLD_FONTS = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\cal": r"\mathcal", r"\sf": r"\mathsf"}
OLD_FONTS |= {r"\tt": r"\mathtt", r"\frak": r"\mathfrak", r"\scr": r"\mathscr"}

ALIGNMENTS = frozenset(
    """align aligned alignat alignedat split gather gathered multline multlined eqnarray equation
    flalign subequations IEEEeqnarray dmath""".split()
)
MATRICES = frozenset("matrix pmatrix bmatrix Bmatrix vmatrix Vmatrix smallmatrix array".split())
CASES = frozenset({"cases", "dcases", "rcases", "numcases"})
# Braces that do not print, where the author may have meant them as brackets.
UNSEEN = (r"\bgroup", r"\egroup")
BRACKETS = {
    "(": ")",
    "[": "]",
    "{": "}",
    r"\{": r"\}",
    r"\langle": r"\rangle",
    UNSEEN[0]: UNSEEN[1],
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
}
CLOSERS = frozenset(BRACKETS.values())
# Each spelling of a bar, and what it prints.
BARS = dict.fromkeys(("|", r"\mid", r"\lvert", r"\rvert"), "|")
BARS |= dict.fromkeys((r"\|", r"\lVert", r"\rVert"), "‖")

ARROWS = _commands("Rightarrow Leftarrow iff")
COMPARISONS = _commands("le ge neq prec preceq succ succeq") | {"=", "<", ">"}
DEFINING_SIGNS = frozenset({":=", "=:", r"\equiv"})
INEXACT_SIGNS = _commands(
    "approx propto ll gg lesssim gtrsim asymp lessapprox gtrapprox gtrless lessgtr nleq ngeq nequiv"
)
DESCRIBING_SIGNS = _commands(
    """in notin ni sim nsim to mapsto subset subseteq subsetneq nsubseteq supset supseteq supsetneq
    perp nmid models vdash leftrightarrow uparrow downarrow searrow nearrow rightsquigarrow leadsto
    hookrightarrow rightharpoonup nrightarrow"""
) | {":", "+=", "-="}
SIGNS = COMPARISONS | DEFINING_SIGNS | INEXACT_SIGNS | DESCRIBING_SIGNS | {r"\gets"}
PRODUCT_SIGNS = _commands("cdot times circ otimes") | {"*"}
# Infix operators whose meaning, and so whose reach, is not known.
UNKNOWN_INFIXES = _commands(
    """pm mp cup cap setminus oplus ominus oslash wedge vee land lor bullet diamond boxplus boxminus
    boxtimes boxdot uplus sqcup sqcap circledast ltimes rtimes bmod pmod triangleleft bowtie"""
)
OPERATORS = PRODUCT_SIGNS | UNKNOWN_INFIXES | {"+", "-", "/", r"\div"}
GENERALISED_FRACTIONS = _commands("over choose atop")
SERIES = _commands("sum prod")
INTEGRALS = {r"\int": 1, r"\oint": 1, r"\iint": 2, r"\iiint": 3}  # how many variables each has
LIMITS = _commands("lim limsup liminf")
BIG_OPERATORS = _commands(
    "bigcup bigcap bigoplus bigotimes bigodot bigvee bigwedge bigsqcup coprod"
)
PREFIXES = SERIES | LIMITS | BIG_OPERATORS | {*INTEGRALS, r"\nabla", r"\partial"}
BRACES = _commands("underbrace overbrace")
KETS = _commands("ket bra")
# How many arguments TeX gives each command that the cleaner leaves.
ARITY = dict.fromkeys(FONTS | TEXTS | ACCENTS | BRACES | {"^", "_", r"\sqrt", r"\intertext"}, 1)
ARITY |= dict.fromkeys(KETS, 1)
ARITY |= dict.fromkeys(_commands("frac binom cancelto overset"), 2)
DIFFERENTIAL = r"\mathrm{d}"
DIFFERENTIALS = ("d", DIFFERENTIAL, r"\partial")

# Operators by each of their spellings. The rest of `\operatorname` is unknown functions. The
# special ones may be any function of the author's, so `meaning` decides.
_SPECIAL = "sqrt abs step arcsin arccos arctan erf gamma digamma".split()
FUNCTIONS = {"logdet": "logdet"} | {
    spelling: name
    for name, signature in signatures.NAMED.items()
    if name not in _SPECIAL
    for spelling in signature.spellings.split()
}
# `\vec` is an accent, whatever `vec` is.
FUNCTION_COMMANDS = frozenset(f"\\{name}" for name in FUNCTIONS) - ACCENTS
OPTIMA = frozenset({"min", "max", "argmin", "argmax", "sup", "inf"})
UNKNOWN_OPERATORS = _commands(
    "arcsin arccos arctan cot sec csc coth dim ker deg gcd lg Re Im arg hom"
)
# Names that are also typed without a backslash, or in bold, and are then no product of letters.
NAMED = frozenset(
    """Var var Cov cov Corr corr Cor KL Pr MSE RSS SSE ReLU relu erf Bin Ber Dir Gam Exp Cat std
    dom span prox sgn mod""".split()
)
# Superscripts that label a symbol, though they are too short to be told from a product.
LABELS = frozenset("new old opt max min est ref obs out MAP MLE ML LS OLS".split())
# Words that join clauses even when they are written alone in `\text`.
CONNECTIVES = frozenset(
    """and or where with for if when then so thus hence since otherwise else while iff gives
    because given s.t. s.t i.e. e.g.""".split()
)

_OTHERS = _commands(
    "top dagger prime quad forall exists because Pr neg lnot not angle triangle rule enspace dots"
)
_KNOWN = frozenset[str]().union(
    *(GREEK, ARITY, BRACKETS, CLOSERS, BARS, ARROWS, SIGNS, OPERATORS, PREFIXES, OLD_FONTS),
    *(UNKNOWN_OPERATORS, GENERALISED_FRACTIONS, END_MARKS, _OTHERS),
    (f"\\{name}" for name in (*FUNCTIONS, *OPTIMA)),
)


def is_letter(text: str) -> bool:
    return (len(text) == 1 and text.isalpha()) or text in GREEK


def is_unknown_macro(text: str) -> bool:
    """Of a token that has been through the cleaner."""
    return text[:1] == "\\" and text not in _KNOWN and text[1:].replace("@", "a").isalpha()
