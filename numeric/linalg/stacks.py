"""Stacks of problems: all at once where that is safe, and one by one where it is not."""

from collections.abc import Callable

import numpy as np

from numeric.arithmetic import Array
from numeric.arithmetic.arrays import place
from numeric.errors import InvalidInput, NumericError

# Answers for a flat stack, and which of them can be trusted.
Batch = Callable[..., tuple[Array, Array]]


def over_stack(
    one: Callable[..., Array], batch: Batch | None, *stacks: Array, always: bool = False
) -> Array:
    """`one` of each matrix of A, and of B if it is given. Leading axes broadcast.

    `batch` is tried first on a stack, and with `always` on a single matrix too.
    """
    if all(stack.ndim == 2 for stack in stacks):
        if batch is not None and always:
            with np.errstate(all="ignore"):
                answers, trusted = batch(*(stack[None] for stack in stacks))
            if trusted[0]:
                return np.asarray(answers[0])
        return one(*stacks)
    try:
        leading = np.broadcast_shapes(*(stack.shape[:-2] for stack in stacks))
    except ValueError:
        shapes = " and ".join(str(stack.shape[:-2]) for stack in stacks)
        raise InvalidInput(f"A and b are stacks of shapes {shapes}, which do not match") from None
    flat = [np.broadcast_to(s, leading + s.shape[-2:]).reshape(-1, *s.shape[-2:]) for s in stacks]

    def single(number: int) -> Array:
        try:
            return one(*(stack[number] for stack in flat))
        except NumericError as error:
            where = place("problem ", np.unravel_index(number, leading))
            raise type(error)(f"{where} of the stack: {error}") from None

    if batch is None:
        answers = np.stack([single(number) for number in range(len(flat[0]))])
    else:
        with np.errstate(all="ignore"):
            answers, trusted = batch(*flat)
        for number in np.flatnonzero(~trusted).tolist():
            answers[number] = single(number)
    return answers.reshape(leading + answers.shape[1:])
