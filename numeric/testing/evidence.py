"""Show where a value parts from its reference."""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import Any

from flint import fmpq

from numeric.arithmetic import to_rational
from numeric.arithmetic.complexes import Gaussian, split


def entry_evidence(found: Any, wanted: Any, floats: Any) -> str:
    """`floats` is the `finfo` of the value, if it is a float."""
    if found == wanted:
        return f"  both are {written(found)}"
    lines = []
    size = max(map(abs, split(wanted)))
    if Gaussian in (type(found), type(wanted)):
        pairs = zip(("real", "imaginary"), split(found), split(wanted), strict=True)
        part, found, wanted = max(pairs, key=lambda pair: abs(pair[1] - pair[2]))
        lines.append(f"  its {part} part differs most")
    lines += _side_by_side(found, wanted)
    if floats is not None and size:
        ulps = _decimal(abs(found - wanted) / _spacing(size, floats), 3)
        shown = f"{ulps:.1e}" if ulps >= 10**6 or ulps < 0.001 else f"{ulps:,f}"
        lines.append(f"  the error is {shown} ulps of {floats.dtype}")
    return "\n".join(lines)


def written(value: Any) -> str:
    real, imag = split(value)
    return f"{_decimal(real, 17)}" + (f"{_decimal(imag, 17):+}j" if imag else "")


def _spacing(size: fmpq, floats: Any) -> fmpq:
    """The gap between floats of that size."""
    exponent = size.p.bit_length() - size.q.bit_length()
    exponent -= size < fmpq(2) ** exponent
    return max(fmpq(2) ** (exponent - floats.nmant), to_rational(floats.smallest_subnormal))


def _decimal(value: fmpq, digits: int) -> Decimal:
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return context.divide(Decimal(int(value.p)), Decimal(int(value.q)))


def _side_by_side(found: fmpq, wanted: fmpq) -> list[str]:
    """Both values with one exponent, and a mark under the digit at which they part."""
    exponent = _decimal(max(abs(found), abs(wanted)), 30).adjusted()
    parting = max(exponent - _decimal(found - wanted, 30).adjusted(), 0)
    count = max(17, parting + 5)
    scale = fmpq(10) ** (count - 1 - exponent)
    texts = [
        str((abs(value) * scale + fmpq(1, 2)).floor()).zfill(count) for value in (found, wanted)
    ]
    # 0.999 and 1.000 differ in print long before they differ in value; 1.39 and 1.41 do not.
    if parting and texts[0][: parting - 1] == texts[1][: parting - 1]:
        parting -= texts[0][parting - 1] != texts[1][parting - 1]
    lines = [
        f"  {name:9} {'-' if value < 0 else ' '}{text[0]}.{text[1:]}e{exponent:+03}"
        for name, value, text in zip(("actual", "reference"), (found, wanted), texts, strict=True)
    ]
    column = len("  reference  ") + parting + (parting > 0)
    return [*lines, f"{' ' * column}^ they part at digit {parting + 1}"]
