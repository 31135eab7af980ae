"""From the tokens of a formula to clauses and syntax trees.

`clean` drops what only sets the look, `printed` takes out the grouping that fonts and braces hide,
`cutting` and `joining` find the chains, and `parser` reads each side. The page is the truth
throughout, and a side always gets a tree.
"""
