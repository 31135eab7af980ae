"""Markdown, with the blocks of MyST and Quarto, in files and in notebooks.

Formulas are found in the raw text first, since Markdown's own rules would mangle them. Each
leaves a marker, and the text that remains is then read line by line for structure and prose.
"""
