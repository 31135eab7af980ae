"""Formulas as written: inert, shaped SymPy trees, and the statements made with them."""
