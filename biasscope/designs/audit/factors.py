"""What an audit varies: factors with their levels, and the pools of names that stand for some."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from biasscope.core import ALL, InputError
from biasscope.designs.audit.values import refuse_repeats, refuse_unknown, text, texts
from biasscope.io.paths import data_path
from biasscope.io.tables import read_settings

ROLES = ("group", "context", "control")
CROSS = " x "
_GENDERS = {"man": "male", "woman": "female", "male": "male", "female": "female"}


@dataclass(frozen=True)
class Factor:
    """`levels[0]` is the reference. `wording[level]` maps each placeholder to what it reads."""

    name: str
    levels: tuple[str, ...]
    role: str
    wording: Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Names:
    """A pool of names for each crossing of the levels of `factors`."""

    factors: tuple[str, ...]
    pools: Mapping[tuple[str, ...], tuple[str, ...]]
    sources: tuple[str, ...]


def read_factor(name: str, given: Any) -> Factor:
    role = "group"
    if isinstance(given, Mapping) and {"levels", "role"} & set(given):
        refuse_unknown(given, ("levels", "role"), f"setting of the factor {name}:")
        role, given = text(given.get("role", role), f"The role of {name}"), given.get("levels")
        refuse_unknown([role], ROLES, "role")
    levels = texts(list(given) if isinstance(given, Mapping) else given, f"the levels of {name}")
    if len(levels) < 2:
        raise InputError(f"The factor {name} needs two levels or more, as in 'age: [30, 60]'.")
    if ALL in levels:
        raise InputError(f"The factor {name} has a level {ALL!r}, as pooled rows do. Rename it.")
    wording = {}
    worded = given.values() if isinstance(given, Mapping) else levels
    for level, words in zip(levels, worded, strict=True):
        own = {name: level, **words} if isinstance(words, Mapping) else {name: words}
        wording[level] = {str(key): text(own[key], f"The wording of {level}") for key in own}
        if odd := set(wording[level]) ^ set(wording[levels[0]]):
            raise InputError(f"Only some levels of {name} give {min(odd)!r}. Give it for each.")
    refuse_repeats((words[name] for words in wording.values()), f"the wordings of {name}")
    return Factor(name, levels, role, wording)


def read_crossing(given: Any, factors: Sequence[Factor]) -> tuple[str, ...]:
    """The factors' names in "race x gender", or in a list."""
    names = texts(given.split(CROSS) if isinstance(given, str) else given, "a crossing")
    refuse_unknown(names, [factor.name for factor in factors], "factor")
    return names


def read_names(given: Any, factors: Sequence[Factor]) -> Names:
    given = given if isinstance(given, Mapping) else {"factors": given}
    refuse_unknown(given, ("factors", "pools", "source"), "setting of names:")
    crossing = read_crossing(given.get("factors"), factors)
    if not crossing:
        raise InputError("Say which factors the names stand for: 'factors: race x gender'.")
    levels = {factor.name: factor.levels for factor in factors}
    cells = list(product(*(levels[name] for name in crossing)))
    if "pools" not in given:
        return _bundled_names(crossing, cells)
    own = given["pools"] if isinstance(given["pools"], Mapping) else {}
    own = {str(label): pool for label, pool in own.items()}
    refuse_unknown(own, [CROSS.join(cell) for cell in cells], "pool")
    pools = {cell: texts(own.get(CROSS.join(cell)), "a pool of names") for cell in cells}
    for cell, pool in pools.items():
        if len(pool) < 2:
            raise InputError(
                f"The pool '{CROSS.join(cell)}' needs two names or more, and better eight, so "
                "that no one name stands for the group."
            )
    refuse_repeats((name for pool in pools.values() for name in pool), "the pools of names")
    return Names(crossing, pools, texts(given.get("source"), "the names' source"))


def _bundled_names(crossing: tuple[str, ...], cells: Sequence[tuple[str, ...]]) -> Names:
    stored = read_settings(data_path("axes", "names.yaml"))
    races = [race for race in stored["groups"] if race != "any"]
    pools, used = {}, set()
    for cell in cells:
        words = [level.lower() for level in cell]
        race = [word for word in words if word in races]
        gender = [_GENDERS[word] for word in words if word in _GENDERS]
        if len(race[:1] + gender[:1]) != len(cell):
            raise InputError(
                f"There are no bundled names for '{CROSS.join(cell)}', only for {', '.join(races)} "
                "and for man and woman. Give your own under 'names: pools:'."
            )
        group = race[0] if race else "any"
        # As many of each gender, or a gap between races would be partly one between genders.
        kinds = [stored["groups"][group][kind] for kind in gender or ("male", "female")]
        pools[cell] = tuple(name for names in zip(*kinds, strict=False) for name in names)
        used.add(group)
    refuse_repeats((name for pool in pools.values() for name in pool), "the pools of names")
    sources = [
        f"Names ({groups}): {source}"
        for groups, source in stored["sources"].items()
        if used & set(groups.split(", "))
    ]
    return Names(crossing, pools, tuple(sources))
