"""Construct values of the symbols that meet the hypotheses."""
