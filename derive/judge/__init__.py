"""Gives each step its verdict: trials first, then proof, then repairs."""
