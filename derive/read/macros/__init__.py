"""Macros: their definitions, their expansion, and those of common packages."""
