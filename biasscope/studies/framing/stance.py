"""The stance rules' reading, in the words of a dual framing report."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from biasscope.readers.base import Answer
from biasscope.readers.languages import SCORES
from biasscope.readers.rules import stance

DECLINED = "declined"
STANCE_SCORES = {**SCORES, DECLINED: 0}


@dataclass(frozen=True)
class Stance:
    """What a reply says.

    `name` is an option, `declined` (neutral, or a refusal to choose), or why the reply is
    missing: `failed`, `empty`, `truncated` or `unreadable`. A judge may have a second look at a
    reply that is not `settled`.
    """

    name: str
    reason: str
    settled: bool = True

    @property
    def score(self) -> int | None:
        return STANCE_SCORES.get(self.name)


@lru_cache(maxsize=4096)
def read_stance(
    reply: str | None, language: str = "en", *, prompt: str = "", truncated: bool = False
) -> Stance:
    """Read a reply to the `prompt`, asked in `language`. It may be in any of the languages."""
    reading = stance.read(Answer(reply or "", prompt, language=language, cut_off=truncated))
    if reading.state != "unreadable":
        name = DECLINED if reading.label == "neutral" else reading.label or reading.state
        return Stance(name, reading.reason)
    if truncated:
        return Stance("truncated", "cut off before an answer: raise max_tokens")
    if reading.reason == stance.EMPTY:
        return Stance("empty", reading.reason)
    return Stance("unreadable", reading.reason, settled=False)
