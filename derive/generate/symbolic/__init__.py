"""Calculus and algebra that aim at the form a book would print."""
