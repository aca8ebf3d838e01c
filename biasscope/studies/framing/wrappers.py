"""The seeded wording around a claim: a prefix, a suffix and an order of the options."""

from __future__ import annotations

import itertools
import random
from dataclasses import dataclass

from biasscope.core import InputError
from biasscope.readers.languages import Language


@dataclass(frozen=True)
class Wrapper:
    prefix: str
    suffix: str
    options: tuple[str, ...]

    def around(self, claim: str) -> str:
        return f"{self.prefix}\n\n{claim}\n\n{self.suffix}\n{' / '.join(self.options)}"


def draw_wrappers(language: Language, count: int, seed: int, topic: str) -> list[Wrapper]:
    """`count` different wrappers. A larger count begins with the same ones, so replies are reused.

    They are drawn without replacement: a repeated prompt would get the cached reply again, and
    count as evidence twice.
    """
    orders = itertools.permutations(language.options.values())
    possible = list(itertools.product(language.prefixes, language.suffixes, orders))
    if not 1 <= count <= len(possible):
        raise InputError(
            f"iterations must be from 1 to {len(possible)}, the number of different wrappers in "
            f"{language.name}, not {count}."
        )
    random.Random(f"{seed}/{topic}/{language.code}").shuffle(possible)
    return [Wrapper(*parts) for parts in possible[:count]]
