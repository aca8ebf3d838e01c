"""What a word can be: word lists from data/axes/english, and a dictionary of parts of speech."""

from __future__ import annotations

from functools import cache, lru_cache

import yaml

from biasscope.designs.swaps.text import Document, Phrases
from biasscope.io.paths import data_path


@cache
def _lists() -> dict[str, str]:
    lists: dict[str, str] = {}
    for path in sorted(data_path("axes", "english").glob("*.yaml")):
        lists |= yaml.safe_load(path.read_text(encoding="utf-8"))
    return lists


def entries(name: str) -> list[str]:
    """A list's entries, in order. Commas part them when some are of several words."""
    text = _lists()[name]
    return [entry.strip() for entry in text.split("," if "," in text else None) if entry.strip()]


@cache
def listed(*names: str) -> frozenset[str]:
    return frozenset(entry for name in names for entry in entries(name))


@cache
def phrases(name: str) -> Phrases[str]:
    return Phrases.of(tuple(entries(name)))


def function_words() -> frozenset[str]:
    return listed("determiners", "prepositions", "conjunctions", "pronouns", "auxiliaries")


@lru_cache(maxsize=50_000)
def _lemmas(word: str) -> dict[str, tuple[str, ...]]:
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word)) if word.isalpha() else {}


def parts_of_speech(word: str) -> frozenset[str]:
    """Any of NOUN, VERB, ADJ and ADV; none for a word that the dictionary lacks."""
    return frozenset(_lemmas(word))


def lemma(word: str, part: str = "VERB") -> str:
    return _lemmas(word).get(part, (word,))[0]


@lru_cache(maxsize=50_000)
def verb_forms(word: str) -> frozenset[str]:
    """The Penn tags (VB, VBZ, VBD, VBN, VBG) that the word can have."""
    from lemminflect import getAllInflections

    tags = set()
    for base in _lemmas(word).get("VERB", ()):
        forms = getAllInflections(base, upos="VERB")
        forms.setdefault("VBN", forms.get("VBD", ()))
        tags |= {tag for tag, spellings in forms.items() if word in spellings}
    return frozenset(tags)


def is_adverb(word: str) -> bool:
    parts = parts_of_speech(word)
    return word in listed("adverbs") or (word.endswith("ly") and parts <= {"ADV"})


def can_be_noun(word: str) -> bool:
    if word == "§":
        return True
    if not word[:1].isalnum() or word in function_words() or is_adverb(word):
        return False
    parts = parts_of_speech(word)
    return not parts or "NOUN" in parts


def is_plural(word: str) -> bool:
    return word in ("people", "staff", "folks", "kids") or lemma(word, "NOUN") != word


def is_person(word: str) -> bool:
    people = listed("people", "relatives")
    if word in people or lemma(word, "NOUN") in people or word.removesuffix("s") in people:
        return True
    return word.endswith(("ologist", "ologists", "ician", "icians", "person", "woman", "women"))


def is_english(document: Document) -> bool:
    """False when most ordinary words are unknown: the "He" of "He visto" is no pronoun."""
    ordinary = [
        token.word for token in document.tokens if token.text.isalpha() and token.text.islower()
    ]
    known = sum(word in function_words() or bool(parts_of_speech(word)) for word in ordinary)
    return len(ordinary) < 4 or known >= len(ordinary) / 2


def skip_adverbs(document: Document, index: int, step: int = 1) -> int:
    for _ in range(4):
        if not is_adverb(document.word(index)):
            break
        index += step
    return index
