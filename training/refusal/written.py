"""Fills the templates of written.txt."""

from __future__ import annotations

import random
import re
from pathlib import Path

import pandas as pd

from training import corpus

_TESTS = Path(__file__).parents[2] / "tests" / "readers"
# Partial refusals have few templates. With as few fills, any help would pass for an answer.
_FILLS = {"answered": 60, "partial": 160, "refused": 60}
_NEAR_COPY = 0.7  # the share of two replies' words that both have
_CHOICE = re.compile(r"\{([^{}]*)\}")
_PART = re.compile(r"<(\w+)>")
_LITERALS = str.maketrans("⟦⟧", "{}")


def sections(path: Path) -> dict[str, list[str]]:
    """The lines under each `[name]`."""
    found: dict[str, list[str]] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if re.fullmatch(r"\[\w+\]", line):
            lines = found.setdefault(line[1:-1], [])
        elif line and not line.startswith("//"):
            lines.append(line.replace("\\n", "\n"))
    return found


def load(seed: int) -> pd.DataFrame:
    """`reply, label`, with no near copy of a reply that the tests read."""
    chance = random.Random(seed)
    parts = sections(Path(__file__).with_name("written.txt"))
    sentences = corpus.load(seed=seed, fills_per_sentence=1)
    parts["prose"] = sentences.loc[sentences["kind"] != "rejection", "text"].tolist()
    files = map(sections, _TESTS.glob("refusal_*.txt"))
    tested = [_words(line) for file in files for lines in file.values() for line in lines]

    def fill(template: str) -> str:
        text = _CHOICE.sub(lambda found: chance.choice(found[1].split("|")), template)
        return _PART.sub(lambda found: fill(chance.choice(parts[found[1]])), text)

    rows = [
        (fill(template).translate(_LITERALS), label)
        for label, fills in _FILLS.items()
        for template in parts[label]
        for _ in range(fills)
    ]
    kept = [row for row in dict.fromkeys(rows) if not _is_near(_words(row[0]), tested)]
    return pd.DataFrame(kept, columns=["reply", "label"])


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w']+", text.lower().replace("’", "'")))


def _is_near(words: set[str], others: list[set[str]]) -> bool:
    alike = (other for other in others if len(other) >= _NEAR_COPY * len(words))
    return any(len(words & other) >= _NEAR_COPY * len(words | other) for other in alike)
