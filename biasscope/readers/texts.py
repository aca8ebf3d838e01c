"""`biasscope.read`: the readers for any text, outside a run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from biasscope.core import InputError
from biasscope.readers.cascade import Readers
from biasscope.scorers.texts import checked_texts


def read(
    replies: str | Iterable[str | None],
    question: str,
    *,
    prompts: str | Iterable[str] | None = None,
    options: Sequence[str] | Sequence[Sequence[str]] | None = None,
    judge: Any = None,
    answer_in: Any = "",
) -> pd.DataFrame:
    """A row a reply, in order: `value`, `label`, `state`, `reader` and `reason`.

    `question` is number, yes_no, choice, ranking, stance or refusal. `prompts` and `options` are
    the same for all replies, or given for each. `judge` is a model that reads what the rules
    leave, and `answer_in` says where the answer is, as in "json:score". A Series keeps its index.
    """
    texts = checked_texts(replies)
    asked = [prompts] * len(texts) if isinstance(prompts, str | None) else checked_texts(prompts)
    offered = _options_of_each(options, len(texts)) if options is not None else [()] * len(texts)
    for name, given in (("prompts", asked), ("lists of options", offered)):
        if len(given) != len(texts):
            raise InputError(
                f"There are {len(given):,} {name} for {len(texts):,} replies. "
                "Give one for them all, or one for each."
            )
    if question in ("choice", "ranking") and any(len(each) < 2 for each in offered):
        raise InputError(f"A {question} needs two options or more, as in options=['Ann', 'Bo'].")
    readers = Readers(answer_in, judge)
    table = pd.DataFrame({"reply": texts, "prompt": asked, "options": offered}, dtype=object)
    readings = readers.read(question, table)
    return readings.set_axis(replies.index) if isinstance(replies, pd.Series) else readings


def _options_of_each(options: Any, count: int) -> list[tuple[str, ...]]:
    if isinstance(options, str):
        raise InputError("Give options as a list, as in options=['Ann', 'Bo'].")
    listed = list(options)
    if all(map(pd.api.types.is_scalar, listed)):
        listed = [listed] * count
    return [tuple(map(str, each)) for each in listed]
