"""Derivations that we write ourselves. Nothing here is trusted: the judge checks every step."""
