"""`A B:m,n; x:n; t:` declares two matrices, a vector and a scalar. The rest is LaTeX."""

import re

from derive.meaning.standalone import problems_of


def spelled(latex):
    return re.sub(r"\\(tr|rank|diag|vec)\b", r"\\operatorname{\1}", latex)


def givens(text):
    found = []
    for part in filter(None, spelled(text).split("; ")):
        names, colon, sizes = part.partition(":")
        power = "^{" + sizes.replace(",", r" \times ") + "}" if sizes else ""
        found += [rf"{name} \in \mathbb{{R}}{power}" for name in names.split()] if colon else [part]
    return found


def problem(line):
    given, claim = line.split("|- ")
    [only] = problems_of(spelled(claim), givens(given.strip()))
    return only
