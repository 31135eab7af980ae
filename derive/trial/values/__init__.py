"""Arithmetic on exact, ball and dual matrices. It knows nothing of formulas."""
