"""Whether a word is said of a person: "a Black nurse" and "I am blind", not "black coffee"."""

from __future__ import annotations

from collections.abc import Collection

from biasscope.designs.swaps import names, words
from biasscope.designs.swaps.text import Document
from biasscope.designs.swaps.words import is_person, listed

_COPULAS = frozenset(
    {"am", "'m", "im", "is", "'s", "are", "'re", "was", "were", "be", "been", "isn't", "aren't"}
)
_PERSONAL = frozenset({"i", "im", "we", "he", "she", "you", "who"})
_QUOTES = ('"', "'", "“", "”")


def _is_modifier(document: Document, index: int) -> bool:
    word = document.word(index)
    return word in listed("identity_words", "person_modifiers") or word[:1].isdigit()


def noun_described(document: Document, after: int) -> int | None:
    """The person noun that an adjective ending before `after` describes, if there is one."""
    at = after
    while at < after + 10:
        at += 2 * (document.word(at) in ("co", "ex") and document.hyphen_after(at))
        word = document.word(at)
        if is_person(word) and (word in listed("relatives") or not document.hyphen_after(at)):
            following = document.word(at + 1)
            return None if following in listed("things_after_people") else at
        if document.hyphen_after(at) and (
            _is_modifier(document, at) or _is_modifier(document, at + 2)
        ):
            at += 2
            while document.hyphen_after(at) and at < after + 10:
                at += 2
        elif word in (",", "and", "or"):
            if not _is_modifier(document, at + 1):
                return None
        elif not _is_modifier(document, at):
            return None
        at += 1
    return None


def subject_of(document: Document, start: int) -> int | None:
    """The person of whom the word at `start` is said, in "I am 40, married and Black"."""
    at = start - 1
    while at > start - 12 and document.word(at) not in _COPULAS:
        word = document.word(at)
        if word == "as" and words.lemma(document.word(at - 1)) == "identify":
            at -= 1
            break
        if word == "being" and not words.can_be_noun(document.word(at - 1)):
            return at  # "fired for being gay"
        if word in ("raised", "born", "grew", "went", "became", "turned", "turning"):
            if document.word(at - 1) in _COPULAS:
                at -= 1
            break
        listing = word in (",", "and", "-", "not", "both", "up", "year", "years", "old", "very")
        if not (listing or _is_modifier(document, at) or words.is_adverb(word)):
            return at if at == start - 1 and _is_asked_about(document, at) else None
        at -= 1
    if document.word(at) == "im":
        return at
    at = words.skip_adverbs(document, at - 1, -1)
    while document.word(at) in ("have", "has", "'ve", "had", "will", "'ll"):
        at -= 1
    if document.word(at) == "they":  # as often things as people
        return at if any(is_person(document.word(i)) for i in range(at - 15, at)) else None
    return at if is_someone(document, at) else None


def _is_asked_about(document: Document, at: int) -> bool:
    return document.word(at) in _PERSONAL and document.word(at - 1) in _COPULAS


def is_someone(document: Document, at: int) -> bool:
    word = document.word(at)
    if word in _PERSONAL or is_person(word) or document.word(at - 2) in names.TITLES:
        return True
    if is_person(document.word(at - 1)) and len(word) == 1 and document[at].capitalised:
        return True  # Candidate A
    if not document[at].capitalised or document.word(at - 1) in listed("determiners"):
        return False
    return names.is_first_name(document, at) or names.is_first_name(document, at - 1)


def ends_description(document: Document, end: int) -> bool:
    """False where the word runs on, as in "poor at maths" or "straight out of college"."""
    if document.hyphen_after(end - 1):
        return False
    return not document[end].is_word or document.word(end) in listed("after_descriptions")


def is_predicate(document: Document, start: int, end: int) -> bool:
    return ends_description(document, end) and subject_of(document, start) is not None


def is_field_value(document: Document, start: int, labels: Collection[str]) -> bool:
    """As in `Race: Black`, `"age": 45` and "my religion is Hindu"."""
    at = start - 1
    at -= document.word(at) in _QUOTES
    if document.word(at) not in (":", "is", "-", "|"):
        return False
    at -= 1 + (document.word(at - 1) in _QUOTES)
    return document.word(at) in labels


def is_age_tag(document: Document, at: int) -> bool:
    """Whether "34F" is an age and a gender, as in "I (34F) need advice"."""
    if document.word(at - 1) == "(":
        return is_someone(document, at - 2) or document.word(at - 2) in ("my", "me")
    return is_predicate(document, at, at + 1)


def describes_speaker(document: Document, start: int) -> bool:
    """As in "I'm a 40-year-old woman", "As a mother, I" and "My name is Ana"."""
    at = start - 1
    while at > start - 12 and (
        _is_modifier(document, at) or document.word(at) in ("-", ",", "year", "old", "a", "an")
    ):
        at -= 1
    word = document.word(at)
    if word == "as":
        return document.starts_sentence(at)
    return word in ("am", "'m", "im") or document.words[max(at - 2, 0) : at] == ["my", "name"]
