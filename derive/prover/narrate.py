"""Tells a certificate as a proof that a person can follow."""

from __future__ import annotations

from derive.expr.statements import Problem
from derive.kernel.certificate import Certificate


def narrate(problem: Problem, certificate: Certificate) -> list[tuple[str, str]]:
    return []
