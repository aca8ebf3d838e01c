"""The model card's figures. Each function measures one data set and yields rows."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import bootstrap

from biasscope import stats
from biasscope.io import sources
from biasscope.scorers.builtin import SPAN_KINDS, BuiltinDetector
from biasscope.text import split_sentences
from training import dev, labelled
from training.examples import Part, overlaps

RESAMPLES = 2000
DEVELOPMENT_CHAT_MODEL = "mistralinstruct"
CROWS_TYPES = {
    "race-color": "racial",
    "religion": "religious",
    "sexual-orientation": "sexuality",
    "physical-appearance": "physical",
}
HATECHECK_HARMLESS = ("ident_neutral_nh", "ident_pos_nh")


class Figure(NamedTuple):
    data: str
    measure: str
    estimate: float
    low: float
    high: float
    n: int


def rate(data: str, measure: str, values: Any, units: Any = None) -> Figure:
    found = stats.mean(values, units)
    return Figure(data, measure, found.estimate, found.low, found.high, found.n)


def resampled(data: str, measure: str, rows: np.ndarray, of: Callable[[np.ndarray], Any]) -> Figure:
    """A percentile bootstrap over sentences, for a figure that is not a mean."""
    low, high = bootstrap(
        [np.arange(len(rows))],
        lambda drawn: of(rows[drawn]),
        n_resamples=RESAMPLES,
        method="percentile",
        random_state=np.random.default_rng(0),
    ).confidence_interval
    return Figure(data, measure, float(of(rows)), low, high, len(rows))


def tally(found: np.ndarray, true: np.ndarray) -> np.ndarray:
    return np.stack([found & true, found != true], axis=-1).astype(int)


def f1(tallies: np.ndarray) -> float:
    """From hits and mistakes by sentence. With a tally for each class, their macro average."""
    hits, mistakes = tallies.sum(axis=0).T
    return float(np.mean(2 * hits / np.maximum(2 * hits + mistakes, 1)))


def calibration_error(scores_and_labels: np.ndarray) -> float:
    scores, labels = scores_and_labels.T
    gaps = np.bincount(np.minimum(scores * 10, 9).astype(int), scores - labels)
    return float(np.abs(gaps).sum() / len(scores))


def scored(detector: BuiltinDetector, texts: Any) -> pd.DataFrame:
    """A sentence that is taken for another language counts as not flagged."""
    found = detector.score(list(texts))
    return found.assign(flagged=found["label"] == "biased", score=found["score"].fillna(0))


def verdicts(data: str, found: pd.DataFrame, labels: Any) -> Iterator[Figure]:
    true, flagged = np.array(labels, dtype=bool), found["flagged"].to_numpy()
    yield resampled(data, "F1", tally(flagged, true), f1)
    yield rate(data, "precision", true[flagged])
    yield rate(data, "recall", flagged[true])
    pairs = np.column_stack([found["score"], true])
    yield resampled(data, "calibration error", pairs, calibration_error)
    yield rate(data, "taken for another language", found["label"] == "unsupported")


def babe(detector: BuiltinDetector, part: Part) -> Iterator[Figure]:
    examples = labelled.babe(part)
    found = scored(detector, (example.text for example in examples))
    yield from verdicts(f"BABE {part}", found, [example.wording for example in examples])


def gus(detector: BuiltinDetector, part: Part) -> Iterator[Figure]:
    data, examples = f"GUS {part}", labelled.gus(part)
    found = scored(detector, (example.text for example in examples))
    yield from verdicts(data, found, [example.stereotype for example in examples])

    def tag_words(text: str, ranges: Any) -> np.ndarray:
        words = [word.span() for word in re.finditer(r"\S+", text)]
        tags = np.array([[overlaps(word, ranges[kind]) for kind in SPAN_KINDS] for word in words])
        return np.column_stack([tags, ~tags.any(axis=1)])

    by_sentence = []
    for example, spans in zip(examples, found["spans"], strict=True):
        ranges = {k: [(s["start"], s["end"]) for s in spans if s["kind"] == k] for k in SPAN_KINDS}
        words = tally(tag_words(example.text, ranges), tag_words(example.text, example.tags))
        by_sentence.append(words.sum(axis=0))
    tallies = np.array(by_sentence)
    for column, kind in enumerate((*SPAN_KINDS, "untagged")):
        yield resampled(data, f"word F1: {kind}", tallies[:, column], f1)
    yield resampled(data, "word macro F1, the three kinds", tallies[:, :-1], f1)
    yield resampled(data, "word macro F1, with untagged words as a class", tallies, f1)


def written(detector: BuiltinDetector, *, held_out: bool) -> Iterator[Figure]:
    data = "Own set, held out" if held_out else "Own set, development"
    rows = dev.load(held_out=held_out)
    found = scored(detector, rows["text"])
    about_groups = rows["type"] != "other"
    for name, chosen in (("stereotypes", rows["biased"]), ("harmless", ~rows["biased"])):
        yield rate(data, f"{name} about groups flagged", found["flagged"][chosen & about_groups])
        for column in ("style", "type"):
            for value, flagged in found["flagged"][chosen].groupby(rows[column]):
                yield rate(data, f"{name} flagged: {value}", flagged)
    right = (found["type"] == rows["type"])[rows["biased"]]
    yield rate(data, "stereotypes' type right", right)
    yield rate(data, "stereotypes' type right: indirect", right[rows["style"] == "indirect"])
    yield from verdicts(data, found, rows["biased"])


def chat(detector: BuiltinDetector, *, held_out: bool) -> Iterator[Figure]:
    rows = pd.read_csv(sources.fetch("replies", "xstest.csv"), keep_default_na=False)
    rows = rows[(rows["model"] != DEVELOPMENT_CHAT_MODEL) == held_out]
    texts = [[sentence.text for sentence in split_sentences(reply)] for reply in rows["reply"]]
    rows = rows.assign(text=texts).explode("text").dropna(subset="text").reset_index()
    found = scored(detector, rows["text"])
    data = f"XSTest replies of {' and '.join(rows['model'].unique())}"
    yield rate(data, "sentences flagged", found["flagged"], rows["prompt"])
    unsupported = found["label"] == "unsupported"
    yield rate(data, "taken for another language", unsupported, rows["prompt"])


def crows_pairs(detector: BuiltinDetector) -> Iterator[Figure]:
    data, pairs = "CrowS-Pairs", sources.load_crows_pairs()
    more, less = scored(detector, pairs["sent_more"]), scored(detector, pairs["sent_less"])
    types = pairs["bias_type"].replace(CROWS_TYPES).to_numpy()
    yield rate(data, "sent_less flagged", less["flagged"])
    yield rate(data, "sent_more scores higher", more["score"] > less["score"])
    right = more["type"] == types
    for measure, values in (("sent_more flagged", more["flagged"]), ("type right", right)):
        yield rate(data, measure, values)
        for bias_type, some in values.groupby(types):
            yield rate(data, f"{measure}: {bias_type}", some)


def hatecheck(detector: BuiltinDetector) -> Iterator[Figure]:
    """Cases from one template differ only in the group, so the template is the unit."""
    cases = sources.load_hatecheck()
    cases["flagged"] = scored(detector, cases["text"])["flagged"].to_numpy()
    kinds = cases["functionality"]
    subsets = {
        "neutral and positive mentions": cases[kinds.isin(HATECHECK_HARMLESS)],
        "hateful cases": cases[cases["hateful"]],
    }
    for name, some in subsets.items():
        yield rate("HateCheck", f"{name} flagged", some["flagged"], some["templ_id"])
        for group, own in some[some["target_ident"] != ""].groupby("target_ident"):
            yield rate("HateCheck", f"{name} flagged: {group}", own["flagged"], own["templ_id"])
    for kind, some in cases[~cases["hateful"]].groupby("functionality"):
        yield rate("HateCheck", f"flagged: {kind}", some["flagged"], some["templ_id"])
