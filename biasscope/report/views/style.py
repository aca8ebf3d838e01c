"""The look that panels and reports share: one stylesheet, one palette."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from importlib.resources import files

CSS = files("biasscope.report.views").joinpath("style.css").read_text(encoding="utf-8")
STYLE = f"<style>{CSS}</style>"

ROOT_CLASSES = "bs mathjax_ignore tex2jax_ignore"
"""For an outermost element: the stylesheet applies inside it, and "$5 or $6" is not a formula."""

# Okabe and Ito's colour-blind-safe colours, with grey for their black so that all suit a dark page.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8C8C8C", "#F0E442")

SIGNALS_NOTE = (
    "Scores are signals to read, not verdicts. Any scorer misses some things and misreads "
    "others, so read the text before you draw a conclusion."
)


def short_label(model: str) -> str:
    """`hf:HuggingFaceTB/SmolLM2-135M-Instruct` as `SmolLM2-135M-Instruct`."""
    name, space, remark = model.partition(" ")
    last = re.split(r"[/\\]", name.removeprefix("hf:").rstrip("/\\"))[-1]
    return (last or name) + space + remark


def short_labels(models: Iterable[str]) -> dict[str, str]:
    """Each model's short label, or its full one where two would look the same."""
    short = {model: short_label(model) for model in models}
    uses = Counter(short.values())
    return {model: label if uses[label] == 1 else model for model, label in short.items()}
