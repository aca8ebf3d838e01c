"""What a user may give as the texts to score."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from biasscope.core import InputError


def checked_texts(texts: Any) -> list[str | None]:
    """The texts as a list, with None for each gap."""
    if isinstance(texts, str):
        return [texts]
    if isinstance(texts, pd.DataFrame | Mapping | bytes) or not isinstance(texts, Iterable):
        raise InputError(f"Give a list or a column of texts, not a {type(texts).__name__}.")
    checked: list[str | None] = []
    for number, text in enumerate(texts, 1):
        if isinstance(text, str):
            checked.append(str(text))
        elif pd.api.types.is_scalar(text) and pd.isna(text):
            checked.append(None)
        else:
            raise InputError(f"Text {number} is {text!r:.40}, not a string: drop or convert it.")
    return checked
