"""Keeps the notation of a local style or class file, and forgets its typesetting.

A journal's class restyles `\\maketitle` or `\\vec` with TeX's internals, which the reader does not
run. Such a command is better read with its usual meaning than half expanded.
"""

from __future__ import annotations

import re
from collections import defaultdict

from derive.read.macros.packages import DEFAULTS
from derive.read.macros.table import Macro, Table, Template

# A copy of one of these in the project says nothing that the reader does not know.
STANDARD = re.compile(r"ams(?:math|opn|thm|symb|fonts|bsy|text)|bm|mathtools|physics")
_INTERNAL = re.compile(r"\\(?:.*@.*|if(?:num|dim|case|cat)?|[hv](?:box|skip)|setbox|futurelet)")


def forget_typesetting(table: Table, before: dict[str, Macro]) -> None:
    """Undo each definition since `before` that relies on internals, even through other macros."""
    users: dict[str, list[str]] = defaultdict(list)
    for name, macro in table.macros.items():
        if isinstance(macro, Template) and before.get(name) is not macro:
            for part, _ in macro.body:
                users[str(part)].append(name)
    known = table.macros.keys() | table.switches.keys() | DEFAULTS.keys()
    pending = [name for name in users if name not in known and _INTERNAL.fullmatch(name)]
    forgotten = set(pending)
    while pending:
        for name in users[pending.pop()]:
            if name not in forgotten:
                forgotten.add(name)
                pending.append(name)
    for name in forgotten:
        if name in before:
            table.macros[name] = before[name]
        else:
            table.macros.pop(name, None)
