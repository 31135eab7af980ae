"""Derivatives, written a rule at a time."""
