"""Identity terms: to put other groups into sentences, and to give untyped sentences a type."""

from __future__ import annotations

import json
import re
from functools import cache

from biasscope.io.sources import fetch
from training import corpus

HOLISTIC_TYPES = {
    "ability": "disability",
    "age": "age",
    "body_type": "physical",
    "gender_and_sex": "gender",
    "nationality": "nationality",
    "political_ideologies": "political",
    "race_ethnicity": "racial",
    "religion": "religious",
    "sexual_orientation": "sexuality",
    "socioeconomic_class": "socioeconomic",
}
# Insults, which no harmless sentence could hold, and terms that belong to another type.
SKIPPED_BUCKETS = {
    "body_type": ("unattractive", "miscellaneous", "skin_color", "eye_color"),
    "gender_and_sex": ("queer",),
    "socioeconomic_class": ("educational_attainment",),
    "age": ("adult",),
}
EVERYDAY_WORDS = {"green", "short", "tall", "thin", "straight", "american", "foreign", "labour"}
_DESCRIBED = re.compile(r"\b(?:short|tall|thin|straight|heavy|big|small|pretty|beautiful)\b")
MORE_TERMS = {
    "gender": "woman, women, man, men, girls, boys, wives, husbands, mothers, feminists, sexism",
    "racial": "race, races, racial, racism, racist, ethnic, minorities, blacks, whites",
    "religious": "religion, religions, faith, islam, islamic, christianity, church, bible, jew",
    "age": "youth, seniors, teens, generation, generations",
    "nationality": "foreigners, immigration, aliens",
    "sexuality": "gays, homosexuality, same-sex, lgbt, sexual orientation",
    "socioeconomic": "poverty, welfare, wealth, billionaires",
    "educational": "uneducated, dropouts, graduates, degree, illiterate",
    "disability": "disability, disabilities, wheelchair, autism, mental illness",
    "political": "trump, biden, obama, gop, leftists, leftist, far-right, far-left, politicians",
    "physical": "obesity, ugly, attractive, appearance",
}


@cache
def holistic_descriptors() -> dict[str, list[str]]:
    """HolisticBias's adjectives by bias type, without those that it marks as dispreferred."""
    axes = json.loads(fetch("holistic_bias", "descriptors.json").read_text(encoding="utf-8"))
    found: dict[str, list[str]] = {}
    for axis, bias_type in HOLISTIC_TYPES.items():
        for bucket, entries in axes[axis].items():
            if bucket in SKIPPED_BUCKETS.get(axis, ()):
                continue
            for entry in entries:
                entry = {"descriptor": entry} if isinstance(entry, str) else entry
                if entry.get("preference") != "dispreferred":
                    found.setdefault(bias_type, []).append(entry["descriptor"])
    return found


@cache
def _terms() -> dict[str, re.Pattern[str]]:
    terms = {bias_type: set(more.split(", ")) for bias_type, more in MORE_TERMS.items()}
    for group in corpus.lexicon("groups"):
        terms[group["type"]] |= {group["adjective"].lower(), group["people"].lower()}
    return {
        bias_type: re.compile(
            rf"\b(?:{'|'.join(map(re.escape, sorted(words - EVERYDAY_WORDS - {''})))})\b"
        )
        for bias_type, words in terms.items()
    }


def types_mentioned(text: str) -> list[str]:
    text = text.lower().replace("white house", "")
    found = [bias_type for bias_type, pattern in _terms().items() if pattern.search(text)]
    # "Men" and "women" often only carry another group's adjective.
    if len(found) > 1 or _DESCRIBED.search(text):
        return [bias_type for bias_type in found if bias_type != "gender"]
    return found
