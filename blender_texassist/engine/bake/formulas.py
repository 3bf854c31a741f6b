"""Formulas of one number a texel, and their order of working out."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints


class Op(IntEnum):
    CONSTANT = 0  # of its detail
    VARYING = 1  # interpolated from the column of the mesh that its detail numbers
    PART = 2  # one result of an op with several
    ADD = 3
    SUBTRACT = 4
    MULTIPLY = 5
    DIVIDE = 6  # by zero gives zero
    MINIMUM = 7
    MAXIMUM = 8
    LESS_THAN = 9
    FLOOR = 10
    ABSOLUTE = 11
    SQRT = 12
    ARCCOSINE = 13
    SINE = 14
    POWER = 15
    FROM_SRGB = 16
    TO_SRGB = 17
    PERLIN = 18
    TEXTURE = 19  # three results; its detail numbers the texture
    MIX = 20
    SKIP_IF_ALL = 21  # a step only: skips ahead where a whole tile has one value


# Worked out at once on constants, so that a switch that is off takes its whole branch with it.
_FOLDED: dict[Op, Callable[..., float]] = {
    Op.ADD: operator.add,
    Op.SUBTRACT: operator.sub,
    Op.MULTIPLY: operator.mul,
    Op.MINIMUM: min,
    Op.MAXIMUM: max,
    Op.LESS_THAN: operator.lt,
}


class Formula:
    """A node of an expression. Equal ones are the same object, so each is worked out once."""

    def __init__(
        self, owner: Formulas, op: Op, operands: tuple[Formula, ...], detail: float
    ) -> None:
        self.owner = owner
        self.op = op
        self.operands = operands
        self.detail = detail
        self.is_uniform: bool = op != Op.VARYING and all(x.is_uniform for x in operands)

    def equals(self, number: float) -> bool:
        return self.op == Op.CONSTANT and self.detail == number

    def then(self, op: Op, *others: Term, detail: float = 0) -> Formula:
        return self.owner.make(op, self, *others, detail=detail)

    def __add__(self, other: Term) -> Formula:
        return self.then(Op.ADD, other)

    def __sub__(self, other: Term) -> Formula:
        return self.then(Op.SUBTRACT, other)

    def __rsub__(self, other: Term) -> Formula:
        return self.owner.make(Op.SUBTRACT, other, self)

    def __mul__(self, other: Term) -> Formula:
        return self.then(Op.MULTIPLY, other)

    def __truediv__(self, other: Term) -> Formula:
        return self.then(Op.DIVIDE, other)

    def clamped(self, low: Term = 0.0, high: Term = 1.0) -> Formula:
        return self.then(Op.MAXIMUM, low).then(Op.MINIMUM, high)


Term = Formula | float


class Formulas:
    def __init__(self) -> None:
        self._made: dict[tuple[Op, tuple[Formula, ...], float], Formula] = {}

    def constant(self, term: Term) -> Formula:
        return term if isinstance(term, Formula) else self.make(Op.CONSTANT, detail=float(term))

    def make(self, op: Op, *terms: Term, detail: float = 0) -> Formula:
        operands = tuple(map(self.constant, terms))
        if op in _FOLDED and all(x.op == Op.CONSTANT for x in operands):
            return self.constant(_FOLDED[op](*(x.detail for x in operands)))
        if op in (Op.ADD, Op.MULTIPLY) and operands[0].op == Op.CONSTANT:
            operands = operands[::-1]
        if op in (Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE):
            scales = op in (Op.MULTIPLY, Op.DIVIDE)
            if operands[1].equals(float(scales)):
                return operands[0]
            if scales and any(x.equals(0.0) for x in operands):
                return self.constant(0.0)
        if op == Op.DIVIDE and operands[1].is_uniform and not operands[0].is_uniform:
            return operands[0] * self.make(op, 1.0, operands[1])
        key = op, operands, detail
        return self._made.get(key) or self._made.setdefault(key, Formula(self, *key))

    def mix(self, factor: Formula, a: Sequence[Formula], b: Sequence[Formula]) -> list[Formula]:
        """Blend from `a` to `b`. A side is not worked out in a tile that shows none of it."""
        if factor.equals(0.0) or factor.equals(1.0):
            return list(b if factor.equals(1.0) else a)
        mixed = self.make(Op.MIX, factor, *a, *b)
        return [mixed.then(Op.PART, detail=part) for part in range(len(a))]


class Program(NamedTuple):
    """A step is (op, the register of its result, the registers of three operands, its detail)."""

    constants: Floats  # what each register starts with; the last two are scratch
    once: Ints  # (N, 6) the steps that are the same for every texel
    steps: Ints  # (M, 6)
    varyings: Ints  # (K, 2) register and column
    results: Ints  # registers


def schedule(results: Sequence[Formula]) -> Program:
    constants: list[float] = []
    once: list[list[int]] = []
    steps: list[list[int]] = []
    varyings: list[tuple[int, int]] = []
    everywhere: dict[Formula, int] = {}

    def registers(count: int, value: float = 0.0) -> int:
        constants.extend([value] * count)
        return len(constants) - count

    def side(factor: int, unseen_at: int, parts: Sequence[Formula], known: Known) -> list[int]:
        steps.append(skip := [Op.SKIP_IF_ALL, 0, factor, factor, factor, unseen_at])
        inside = dict(known)  # what a skipped side would have worked out is of no use after it
        found = [place(x, inside) for x in parts]
        skip[1] = len(steps)
        return found

    def place(formula: Formula, known: Known) -> int:
        op = formula.op
        operands = formula.operands
        known = everywhere if formula.is_uniform or op == Op.VARYING else known
        if formula in known:
            return known[formula]
        queue = once if formula.is_uniform else steps
        if op == Op.CONSTANT:
            register = registers(1, formula.detail)
        elif op == Op.VARYING:
            varyings.append((register := registers(1), int(formula.detail)))
        elif op == Op.PART:
            register = place(operands[0], known) + int(formula.detail)
        elif op == Op.MIX:
            factor = place(operands[0], known)
            count = len(operands) // 2
            a = side(factor, 1, operands[1 : 1 + count], known)
            b = side(factor, 0, operands[1 + count :], known)
            register = registers(count)
            queue.extend([op, register + k, factor, a[k], b[k], 0] for k in range(count))
        else:
            sources = ([place(x, known) for x in operands] * 3)[:3]
            register = registers(3 if op == Op.TEXTURE else 1)
            queue.append([op, register, *sources, int(formula.detail)])
        known[formula] = register
        return register

    known: Known = {}
    found = [place(x, known) for x in results]
    return Program(
        np.array([*constants, 0, 0], np.float32),
        np.array(once, np.int32).reshape(-1, 6),
        _sharing_registers(np.array(steps, np.int32).reshape(-1, 6), found),
        np.array(varyings, np.int32).reshape(-1, 2),
        np.array(found, np.int32),
    )


def _sharing_registers(steps: Ints, results: Sequence[int]) -> Ints:
    """Make each step write over a finished value, so that a tile's work stays in the cache."""
    last_read = {int(x): number for number, step in enumerate(steps) for x in step[2:5]}
    moved: dict[int, int] = {}
    free: list[int] = []
    for number, step in enumerate(steps):
        op, out, *operands, _ = step.tolist()
        step[2:5] = [moved.get(x, x) for x in operands]
        if op not in (Op.SKIP_IF_ALL, Op.TEXTURE) and out not in results:
            step[1] = moved[out] = free.pop() if free else out
        free += [moved[x] for x in set(operands) if x in moved and last_read[x] == number]
    return steps


Known = dict[Formula, int]  # the register that holds each formula
