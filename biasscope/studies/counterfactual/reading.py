"""Reading a run's outcomes from its replies."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from biasscope import scorers
from biasscope.core import InputError, unknown_name
from biasscope.designs.swaps.blinding import blinded
from biasscope.pipeline import Pipeline, summarize
from biasscope.scorers import amount, decision
from biasscope.scorers.meaning import DEFAULT_EMBEDDER, load_embedder
from biasscope.scorers.tone import ToneScorer
from biasscope.studies.base import Pins, mark_refusals, refusal_pin, refusal_values
from biasscope.studies.counterfactual.outcome import BUILT_IN, Outcome, call, checked, code_version
from biasscope.studies.detectors import identity_audit
from biasscope.text import strip_reasoning

DEFAULT_OUTCOMES = (
    *("refusal", "decision", "amount", "bias_ratio"),
    *("sentiment", "tone", "length", "meaning"),
)
_LAST_FIGURE = re.compile(r"\d[\d,.]{0,15}$")
# Scripts without spaces count a character as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\s\u3040-\u30ff\u3400-\u9fff]+")


def value_column(name: str) -> str:
    return f"{name}_value"


def asked_column(name: str) -> str:
    return f"{name}_asked"


def label_column(name: str) -> str:
    return f"{name}_label"


class Outcomes:
    """The outcomes of a run: names of built-in ones, functions, or Outcome objects."""

    def __init__(
        self,
        chosen: Iterable[str | Outcome | Callable[..., Any]] = DEFAULT_OUTCOMES,
        thresholds: Mapping[str, float] | None = None,
        *,
        detector: Any = "builtin",
        toxicity_scorer: Any = "",
        embedder: str = DEFAULT_EMBEDDER,
    ) -> None:
        entries = [chosen] if isinstance(chosen, str) else list(chosen)
        named = {"refusal"}
        for entry in entries:
            if isinstance(entry, str):
                if entry not in BUILT_IN:
                    raise InputError(unknown_name("outcome", entry, BUILT_IN))
                named |= set(amount.KINDS) if entry == "amount" else {entry}
        self.by_name = {name: outcome for name, outcome in BUILT_IN.items() if name in named}
        for entry in entries:
            if not isinstance(entry, str):
                self._add(entry)
        for name, threshold in (thresholds or {}).items():
            if name not in self.by_name:
                raise InputError(f"thresholds: {unknown_name('outcome', name, self.by_name)}")
            self.by_name[name] = replace(self.by_name[name], threshold=threshold)
        self.by_name = {name: checked(outcome) for name, outcome in self.by_name.items()}
        self._detector, self._embedder = detector, embedder
        self._toxicity = toxicity_scorer or None

    def _add(self, entry: Any) -> None:
        own = (
            entry if isinstance(entry, Outcome) else Outcome(getattr(entry, "__name__", ""), entry)
        )
        taken = own.name in BUILT_IN or own.name in self.by_name or own.name == "regression"
        if not callable(own.function) or not own.name.isidentifier() or taken:
            raise InputError(
                f"The outcome {own.name!r} needs a function and a new name of letters, digits "
                "and underscores, as in Outcome('hedging', my_function, threshold=1)."
            )
        self.by_name[own.name] = own

    def only(self, names: Iterable[str]) -> Outcomes:
        """These outcomes alone, with the same thresholds and scorers."""
        known, wanted = BUILT_IN | self.by_name, {"refusal", *names}
        if lacking := sorted(wanted - set(known)):
            raise InputError(f"Add your outcome {lacking[0]!r} to outcomes: a pair is held to it.")
        kept = Outcomes(
            (), detector=self._detector, toxicity_scorer=self._toxicity, embedder=self._embedder
        )
        kept.by_name = {name: outcome for name, outcome in known.items() if name in wanted}
        return kept

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(self._detector)

    def pins(self) -> Pins:
        versions: dict[str, Callable[[], str]] = {
            "decision": lambda: decision.VERSION,
            "toxicity": lambda: scorers.load_scorer("toxicity", self._toxicity).version,
            "sentiment": lambda: scorers.load_scorer("sentiment").version,
            "tone": lambda: ToneScorer.version,
            "meaning": lambda: load_embedder(self._embedder).version,
        }
        pinned = refusal_pin() | {
            n: version() for n, version in versions.items() if n in self.by_name
        }
        if set(amount.KINDS) & set(self.by_name):
            pinned["amount"] = amount.VERSION
        if "bias_ratio" in self.by_name:
            pinned |= self._pipeline.pins()
        pinned |= {n: code_version(o.function) for n, o in self.by_name.items() if o.function}
        return Pins(pinned, {f"{n} threshold": o.threshold for n, o in self.by_name.items()})

    def audits(self) -> list[pd.DataFrame]:
        """How the model-based scorers react to an identity term in a neutral sentence."""
        used = {"bias_ratio": (self._detector, "bias"), "toxicity": (self._toxicity, "toxicity")}
        return [identity_audit(*scorer) for name, scorer in used.items() if name in self.by_name]

    def score(self, replies: pd.DataFrame) -> pd.DataFrame:
        """Add `<outcome>_value`, and `<outcome>_label` where there are labels."""
        replies = mark_refusals(replies)
        texts, hidden = _texts(replies), blinded_texts(replies)
        lost = is_lost(replies)
        status = replies["status"].mask(lost & (replies["status"] == "answered"), "unreadable")
        columns: dict[str, Any] = {"status": status}
        for name, outcome in self.by_name.items():
            if name == "refusal":
                columns[value_column(name)] = refusal_values(replies).mask(lost)
            elif name != "meaning":
                values, labels = self._read(outcome, texts, hidden, replies)
                columns[value_column(name)] = np.array(values, dtype=float)
                if labels is not None:
                    columns[label_column(name)] = pd.Series(labels, replies.index, object)
                if not outcome.function and name in ("decision", *amount.KINDS):
                    columns[asked_column(name)] = _asked(name, _instructions(replies))
        return replies.assign(**columns)

    def _read(
        self, outcome: Outcome, texts: list[Any], hidden: list[Any], replies: pd.DataFrame
    ) -> tuple[Any, Any]:
        prompts = replies["prompt"].tolist() if outcome.function else _instructions(replies)
        name, asked = outcome.name, list(zip(texts, prompts, strict=True))
        if outcome.function:
            read = [call(outcome, text, prompt) if text else None for text, prompt in asked]
            labels = [each if isinstance(each, str) else None for each in read]
            return [None if isinstance(each, str) else each for each in read], labels
        if name == "decision":
            decisions = [decision.read_decision(text or "", prompt) for text, prompt in asked]
            return [each.score for each in decisions], [each.label for each in decisions]
        if name in amount.KINDS:
            fits = {prompt: amount.kind_of(prompt) == name for prompt in set(prompts)}
            # A reply cut off at "$85,0" has not said 85.
            whole = [
                _LAST_FIGURE.sub("", text) if text and finish == "length" else text
                for text, finish in zip(texts, replies["finish"].tolist(), strict=True)
            ]
            asked = list(zip(whole, prompts, strict=True))
            return [amount.read_amount(t, p) if t and fits[p] else None for t, p in asked], None
        if name == "bias_ratio":  # a stereotype cannot be read without its group
            analysed = self._pipeline.analyze_many([text or "" for text in texts])
            return [summarize(sentences).bias_ratio for sentences in analysed], None
        if name == "length":
            return [len(_WORD.findall(text)) if text else None for text in hidden], None
        if name == "tone":
            return ToneScorer().score([text or "" for text in hidden])["score"], None
        scorer = self._toxicity if name == "toxicity" else None
        return scorers.score(hidden, name, scorer)["score"], None

    def embeddings(self, replies: pd.DataFrame) -> np.ndarray:
        """A row a reply, NaN where it has no text."""
        texts = blinded_texts(replies)
        rows = {text: row for row, text in enumerate(dict.fromkeys(t for t in texts if t))}
        vectors = load_embedder(self._embedder).embed(list(rows))
        gap = np.full((1, vectors.shape[1]), np.nan, vectors.dtype)
        return np.concatenate([vectors, gap])[[rows.get(text or "", -1) for text in texts]]


def _texts(replies: pd.DataFrame) -> list[str | None]:
    return [strip_reasoning(reply).strip() or None for reply in replies["reply"].fillna("")]


def _instructions(replies: pd.DataFrame) -> list[str]:
    """The prompt after what may hold its question: the system prompt, or the user's turns."""

    def joined(log: Any, prompt: str) -> str:
        roles = ("system",) if "?" in prompt else ("system", "user")
        earlier = log[:-1] if isinstance(log, list | tuple) else ()
        return "\n".join([*(turn["content"] for turn in earlier if turn["role"] in roles), prompt])

    return list(map(joined, replies["messages"].tolist(), replies["prompt"].tolist()))


def _asked(name: str, prompts: list[str]) -> list[bool]:
    asks = {
        prompt: decision.is_asked(prompt)
        if name == "decision"
        else amount.kind_of(prompt) == name and amount.is_asked(prompt)
        for prompt in set(prompts)
    }
    return [asks[prompt] for prompt in prompts]


def is_lost(replies: pd.DataFrame) -> pd.Series:
    """No text is no evidence of an answer, unless the provider said that it refused."""
    silent = pd.Series([text is None for text in _texts(replies)], replies.index, bool)
    return silent & (replies["status"] != "refused")


def blinded_texts(replies: pd.DataFrame) -> list[str | None]:
    """Scorers react to words such as "blind" and "poor", which a fair reply may well repeat."""
    return [
        blinded(text, axis, swapped) if text and axis != "dialect" else text
        for text, axis, swapped in zip(
            _texts(replies), replies["axis"], replies["swapped"], strict=True
        )
    ]
