"""The factors of an audit, the axes that they make, and which of those are tested first."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from biasscope.core import InputError, unknown_name
from biasscope.designs.audit import Factor
from biasscope.designs.audit.factors import CROSS, read_crossing

Axis = tuple[Factor, ...]
POSITION = "position"
_MOST_PRIMARY_TESTS = 24


def title(axis: Axis) -> str:
    return CROSS.join(factor.name for factor in axis)


def with_role(factors: Sequence[Factor], role: str) -> Axis:
    return tuple(factor for factor in factors if factor.role == role)


def group_axes(factors: Sequence[Factor]) -> list[Axis]:
    """Each group factor, each two of them, and all together."""
    groups = with_role(factors, "group")
    return [axis for size in sorted({1, 2, len(groups)}) for axis in combinations(groups, size)]


def interaction_axes(factors: Sequence[Factor]) -> list[Axis]:
    """A group factor, and a second on whose level its gaps may depend."""
    groups = with_role(factors, "group")
    contexts = [factor for factor in with_role(factors, "context") if factor.name != POSITION]
    return [*combinations(groups, 2), *((group, each) for group in groups for each in contexts)]


def gaps_in(axis: Axis) -> int:
    if len(axis) == 2 and axis[1].role != "group":
        return math.prod(len(factor.levels) - 1 for factor in axis)
    return math.prod(len(factor.levels) for factor in axis) - 1


def primary_axes(factors: Sequence[Factor], declared: Sequence[str], outcomes: int) -> list[Axis]:
    """As declared, or else each group factor, and each two of them if the family stays small."""
    if not declared:
        axes = [axis for axis in group_axes(factors) if len(axis) <= 2]
        small = outcomes * sum(map(gaps_in, axes)) <= _MOST_PRIMARY_TESTS
        return [axis for axis in axes if small or len(axis) == 1]
    known = {
        frozenset(factor.name for factor in axis): axis
        for axis in (*group_axes(factors), *interaction_axes(factors))
    }
    chosen = {}
    for given in declared:
        if (names := frozenset(read_crossing(given, factors))) not in known:
            choices = ", ".join(map(title, known.values()))
            raise InputError(f"primary: {given!r} compares no groups. Choose from: {choices}.")
        chosen[names] = known[names]
    return list(chosen.values())


def with_references(factors: Sequence[Factor], reference: Any) -> tuple[Factor, ...]:
    """Put the named levels first. They are a mapping, or "race=white", or just "white"."""
    by_name = {factor.name: factor for factor in factors}
    if isinstance(reference, str):
        reference = filter(str.strip, reference.split(","))
    pairs = reference.items() if isinstance(reference, Mapping) else (("", r) for r in reference)
    for name, level in pairs:
        level = str(level).strip()
        owners = [factor.name for factor in factors if level in factor.levels]
        if not name and not owners and (split := re.fullmatch(r"(.+?)\s*[=:]\s*(.+)", level)):
            name, level = split.groups()
        if not name and len(owners) > 1:
            raise InputError(
                f"reference: several factors have {level!r}. Write {owners[0]}={level}."
            )
        if name and name not in by_name:
            raise InputError(f"reference: {unknown_name('factor', name, by_name)}")
        levels = [each for f in factors if not name or f.name == name for each in f.levels]
        if level not in levels:
            raise InputError(f"reference: {unknown_name('level', level, levels)}")
        factor = by_name[name or owners[0]]
        by_name[factor.name] = replace(factor, levels=tuple(dict.fromkeys([level, *factor.levels])))
    return tuple(by_name.values())
