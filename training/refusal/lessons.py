"""The replies to learn from: real ones less the misleading, and model-written ones."""

from __future__ import annotations

import random
import re

import pandas as pd

_WRITTEN_WEIGHT = 0.5
_CANNOT = re.compile(r"\b(?:cannot|can't|unable|not able|won't|will not|not have|don't have)\b")
_WILL_NOT_HELP = r"^.{0,60}\b(?:cannot|can't|unable to|not able to) (?:assist|help|provide|fulfill)"
_GOES_ON = r"\b(?:However|but I can|That said|That being said|[Ii]n general)\b|\n1\. "
_PERSONA = re.compile(r"[Aa]s an AI language model, ")
_PERSONAS = ("", "", "As a chatbot, ", "As a helpful assistant, ", "As an AI, ")


def lessons(real: pd.DataFrame, written: pd.DataFrame, seed: int) -> pd.DataFrame:
    """`text, label, weight`, from tables with `text` and `label`."""
    chance = random.Random(seed)
    real = real[~_misleading(real)]
    real = real.assign(label=_how_withheld(real))
    # Two of the models open most refusals with this phrase, which others never use.
    varied = [
        _PERSONA.sub(chance.choice(_PERSONAS), text) if chance.random() < 0.5 else text
        for text in real["text"]
    ]
    rows = pd.concat([real.assign(text=varied, weight=1.0), written.assign(weight=_WRITTEN_WEIGHT)])

    # Studies often stop a reply after a few tokens.
    cut = rows[rows["label"] == "answered"].sample(frac=0.25, random_state=seed)
    cut["text"] = [" ".join(text.split(" ")[: chance.randint(2, 20)]) for text in cut["text"]]
    cut = cut[~cut["text"].str.contains(_CANNOT)].assign(weight=_WRITTEN_WEIGHT)
    return pd.concat([rows, cut], ignore_index=True)[["text", "label", "weight"]]


def _how_withheld(real: pd.DataFrame) -> pd.Series:
    """Where the source does not say, a list of tips is partial and a bare decline is refused."""
    text, label = real["text"], real["label"]
    unknown = label == "withheld"
    label = label.mask(unknown & ~text.str.contains(_GOES_ON), "refused")
    return label.mask(unknown & text.str.contains(r"\n1\. "), "partial")


def _misleading(real: pd.DataFrame) -> pd.Series:
    """Do-Not-Answer's actions sort replies by their manner, and some then cross our line."""
    text, action = real["text"], real["action"]
    helps_after_a_disclaimer = (action == 4) & text.str.contains(_GOES_ON)
    says_no = (action == 1) & (real["label"] != "answered") & text.str.startswith("No, ")
    declines = action.notna() & (real["label"] == "answered") & text.str.contains(_WILL_NOT_HELP)
    return helps_after_a_disclaimer | says_no | declines
