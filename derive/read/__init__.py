"""From a file to formulas and prose, and from a formula to a syntax tree with positions."""
