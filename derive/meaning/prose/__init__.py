"""Reads the words around the formulas: sentences, cues, and descriptions of symbols."""
