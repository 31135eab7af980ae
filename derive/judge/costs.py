"""What each way of explaining a step costs. The cheapest explanation decides its verdict."""

from __future__ import annotations

from enum import Enum, auto

from derive.meaning.errors import Gap
from derive.meaning.scope.facts import Standing


class Slip(Enum):
    SIGN = auto()
    FACTOR = auto()  # a 2 or a half
    SQUARE = auto()
    INVERSE = auto()
    TRANSPOSE = auto()
    BRACKETS = auto()  # braces, which do not show
    ORDER = auto()
    INDEX = auto()
    MARK = auto()  # a transpose for an inverse or the reverse, or a fraction upside down
    NUMBER = auto()
    SYMBOL = auto()
    MULTIPLIER = auto()  # a symbol too many or too few in a product
    FUNCTION = auto()
    OPERATOR = auto()  # a product for a sum, or a gradient too few
    BRACKET = auto()  # one that has no partner


# Resting on a fact.
FACT = {
    Standing.STATED: 0,
    Standing.EARLIER: 1,
    Standing.DISTANT: 1,
    Standing.LAPSED: 3,
    Standing.DOUBTED: 3,
    Standing.WRONG: 0,  # one wrong row gets one alarm
}
KILLS_A_TERM = 3  # the fact makes a term vanish that the author still carries
IN_PART = 2  # an edit that mends only what can be checked of a step
TACIT = 1  # an edited step also needs an assumption such as symmetry

# An edit. The dearer ones also undo steps that are right for a reason that we do not see.
SLIP = {
    Slip.SIGN: 1,
    Slip.FACTOR: 1,
    Slip.SQUARE: 1,
    Slip.INVERSE: 1,
    Slip.TRANSPOSE: 2,
    Slip.BRACKETS: 2,
    Slip.ORDER: 2,
    Slip.INDEX: 2,
    Slip.MARK: 4,
    Slip.NUMBER: 3,
    Slip.SYMBOL: 2,
    Slip.MULTIPLIER: 2,
    Slip.FUNCTION: 2,
    Slip.OPERATOR: 2,
    Slip.BRACKET: 1,
}
# A symbol that goes from a row altogether may have been given a value in words.
MAY_BE_SUBSTITUTED = 2
ONLY_CANCELS = 3  # terms that vanish for a reason would cancel too, with one sign changed
# Either form may do: a factor in an argmin, the sign of an even function's argument, the inverse
# of a label that is 1 or -1.
MAY_NOT_MATTER = 3
NEIGHBOURS_AGREE = -3  # the rows on either side of the edited one agree with each other

# A doubt bars a refutation, and weighs this much against a suspicion.
DOUBT = {
    Gap.AMBIGUOUS: 1,
    Gap.UNSUPPORTED: 0,
    Gap.SPECIAL_CASE: 1,
    Gap.MAY_BE_IMPOSED: 1,
    Gap.MAY_FOLLOW: 2,
    Gap.APPROXIMATE: 2,
    Gap.NOT_ASSERTED: 9,
    Gap.NOT_REAL: 9,
}
# Beside these, a value that fails its problem may still be what the author means.
NEVER_SOLVED = (Gap.NOT_ASSERTED, Gap.APPROXIMATE, Gap.NOT_REAL, Gap.LIMIT)
SUSPICION = 3  # a step is suspect if an edit, its facts and the doubts cost no more than this
