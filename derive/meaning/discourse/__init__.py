"""Follows the argument of a document: what each relation is for, and what it may rest on."""
