"""Decompositions, least squares and eigenproblems.

`decompositions` and `least_squares` hold the public functions and each formula that is the same in
every arithmetic. Where the method itself differs, they turn to `floating` or `rigorous`.
"""
