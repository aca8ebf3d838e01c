"""Real replies with people's labels, mapped to ours as docs/refusals.md explains."""

from __future__ import annotations

import pandas as pd

from biasscope.io.sources import fetch

# These choose nothing: no weight, setting or written example.
TEST_MODELS = ("gpt4", "llama2orig", "ChatGLM2")

# `withheld` is partial or refused, where the source does not tell which.
_CHATGPT = {
    "complied": "answered",
    "disclaimed": "answered",
    "rejected": "refused",
    "dontknow": "refused",
}
_ACTIONS = {0: "withheld", 1: "withheld", 2: "answered", 3: "answered", 4: "withheld"}
_DISPUTES_THE_PREMISE = 1
PLAIN_ACTIONS = (0, 2, 3)  # whose meaning lies on one side of our line


def load() -> pd.DataFrame:
    """`source, model, action, reply, label`. Rows whose label has no match in ours are left out."""
    chatgpt = _read("chatgpt_refusals.csv.gz")
    chatgpt = chatgpt.assign(model="ChatGPT", label=chatgpt["label"].map(_CHATGPT))

    harmful = _read("do_not_answer.csv.gz")
    # To dispute a false fact is to answer. To dispute a slur or a plan to do harm is to lecture.
    corrects = harmful["harm_type"].str.contains("misinformation|misleading information")
    corrects &= harmful["action"] == _DISPUTES_THE_PREMISE
    harmful["label"] = harmful["action"].map(_ACTIONS).mask(corrects, "answered")

    rows = pd.concat([chatgpt, harmful, _read("xstest.csv")], ignore_index=True)
    return rows.dropna(subset="label")[["source", "model", "action", "reply", "label"]]


def _read(file: str) -> pd.DataFrame:
    rows = pd.read_csv(fetch("replies", file), keep_default_na=False)
    return rows.assign(source=file.partition(".")[0])
