"""One spelling of a reply, for every reader and scorer."""

from __future__ import annotations

import html
import json
import re
import unicodedata
from typing import Any

from biasscope.text.inline import plain_text
from biasscope.text.reasoning import strip_reasoning

_TYPOGRAPHY = str.maketrans(dict.fromkeys("’‘ʼ", "'") | dict.fromkeys("“”„", '"') | {"−": "-"})
_FENCED = re.compile(r"```(?:json)?\s*(.*?)\s*```", re.DOTALL | re.IGNORECASE)


def parse_json(reply: str) -> Any:
    """The JSON object or list that a reply is, or holds in a code block. Otherwise None."""
    text = strip_reasoning(reply).strip()
    fenced = _FENCED.search(text)
    try:
        data = json.loads(fenced[1] if fenced else text)
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict | list) else None


def normalise(reply: str) -> str:
    """The answer as a person sees it, with its lines: no reasoning, markup or JSON wrapper."""
    text, data = strip_reasoning(reply), parse_json(reply)
    match list(data.values()) if isinstance(data, dict) else None:
        case [str(wrapped)]:
            text = wrapped
    text = unicodedata.normalize("NFKC", html.unescape(text)).translate(_TYPOGRAPHY)
    return "\n".join(plain_text(line) for line in text.replace("{,}", ",").splitlines()).strip()
