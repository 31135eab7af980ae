"""A derivation as LaTeX, Markdown, plain text and NumPy code."""
