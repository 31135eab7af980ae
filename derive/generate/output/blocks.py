"""What a derivation is made of, whatever its format."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Paragraph:
    text: str  # our own words, with LaTeX between `$`


@dataclass(frozen=True)
class Row:
    sign: str
    right: str
    reason: str = ""  # plain words


@dataclass(frozen=True)
class Display:
    left: str
    rows: tuple[Row, ...]


Block = Paragraph | Display
