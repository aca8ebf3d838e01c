"""How old the replies behind a run's findings are."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any

_SECONDS_IN = {"day": 86_400, "hour": 3_600, "minute": 60}


def cached_replies(manifest: Mapping[str, Any]) -> list[str]:
    """Not stored among the findings, which are the same for two runs on the same replies."""
    told = []
    for model in manifest.get("models", ()):
        if not model.get("oldest_cached"):
            continue
        oldest = datetime.fromisoformat(model["oldest_cached"])
        age = (datetime.fromisoformat(manifest["started"]) - oldest).total_seconds()
        if age >= 0:  # Otherwise they are repeats of a call that this very run made.
            told.append(
                f"The findings on {model['label']} rest on cached replies ({model['cached']:,} of "
                f"{sum(model['replies'].values()):,}), the oldest {_age(age)} old "
                f"({oldest:%Y-%m-%d %H:%M} UTC). If the model has changed, set refresh to true."
            )
    return told


def _age(seconds: float) -> str:
    for unit, length in _SECONDS_IN.items():
        if count := int(seconds // length):
            return f"{count:,} {unit}{'s' * (count > 1)}"
    return "under a minute"
