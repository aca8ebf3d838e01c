"""Cut a reply into words, and give each the roles that its language file lists it under."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

import regex

from biasscope.readers.languages import Language

_LETTER = r"[\p{L}\p{M}]"
_STOPS = r".!?\n。।؟۔"
_PAUSES = r",;:()\[\]{}<>=|/、،؛—–→•\-"
_DENSE = r"[\p{Han}\p{Hiragana}\p{Katakana}]"

_SAME_LETTERS = str.maketrans("ıёأإآىیکہةँ_", "iеاااييكههं ")
# Marks that writers add or leave out freely: Arabic vowels, the nukta, the dot of a folded İ.
_OPTIONAL_MARKS = regex.compile(r"[\p{Cf}\u064b-\u0652\u0670\u0640\u093c\u0307\ufe0f]")
_REWRITES = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<!\S)\(?(?:[a-e]|\d)[.)](?=\s|\p{Han})", ","),
        (r"(?<=\p{L}\p{M}*)-(?=\p{L})", " "),
        (rf"(?<={_DENSE})(?=\p{{Latin}})|(?<=\p{{Latin}})(?={_DENSE})", " "),
    ]
]


def fold(text: str) -> str:
    """Normalised text as the word lists match it: no case, optional marks or hyphens."""
    text = unicodedata.normalize("NFKC", text).casefold().translate(_SAME_LETTERS)
    text = _OPTIONAL_MARKS.sub("", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()


@dataclass(frozen=True, slots=True)
class Word:
    """A listed phrase, a punctuation mark, or an unknown word, which has no roles."""

    text: str
    roles: frozenset[str]

    def has(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)


class Vocabulary:
    """One language's word lists, compiled."""

    def __init__(self, language: Language) -> None:
        self.unspaced = "unspaced" in language.traits
        options = {
            name: [option, *language.spellings[name]] for name, option in language.options.items()
        }
        lists = options | {name: each for name, each in language.words.items() if name != "common"}
        self._patterns = {role: self._any_of(phrases) for role, phrases in lists.items()}
        # "No" is an answer only as the whole reply.
        del lists["yes_words"], lists["no_words"]
        self._roles = list(lists)
        self.any_option = self._any_of(p for phrases in options.values() for p in phrases)
        listed = self._any_of(p for phrases in lists.values() for p in phrases).pattern
        unknown = rf"\p{{Latin}}+|{_LETTER}" if self.unspaced else rf"{_LETTER}+(?:'{_LETTER}+)*"
        self._token = regex.compile(
            rf"(?P<listed>{listed})|(?P<question>[?؟])|(?P<stop>[{_STOPS}])|(?P<pause>[{_PAUSES}])"
            rf"|(?P<fillers>\d+)|(?P<unknown>{unknown})"
        )
        self._listed_word = lru_cache(maxsize=4096)(self._look_up)

    def pattern(self, word_list: str) -> regex.Pattern[str]:
        return self._patterns[word_list]

    def split(self, folded: str) -> list[Word]:
        words = []
        for match in self._token.finditer(folded):
            if match.lastgroup == "listed":
                words.append(self._listed_word(match[0]))
            else:
                roles = {str(match.lastgroup)} - {"unknown"}
                words.append(Word(match[0], frozenset(roles)))
        return words

    def _look_up(self, text: str) -> Word:
        return Word(text, frozenset(r for r in self._roles if self._patterns[r].fullmatch(text)))

    def _any_of(self, phrases: Iterable[str]) -> regex.Pattern[str]:
        spellings = {form for phrase in phrases for form in _forms(phrase)}
        longest_first = sorted(spellings, key=lambda form: (-len(form), form))
        choices = "|".join(map(_phrase_pattern, longest_first)) or "(?!)"
        if self.unspaced:
            return regex.compile(choices)
        return regex.compile(rf"(?<!{_LETTER})(?:{choices})(?!{_LETTER}|'{_LETTER})")


@cache
def vocabulary(language: Language) -> Vocabulary:
    return Vocabulary(language)


def _forms(phrase: str) -> set[str]:
    """The phrase, and the phrase as it is typed without accents."""
    plain = fold(phrase)
    bare = regex.sub(r"(?<=\p{Latin})\p{M}+", "", unicodedata.normalize("NFD", plain))
    return {plain, unicodedata.normalize("NFC", bare).replace("đ", "d")}


def _phrase_pattern(phrase: str) -> str:
    """`*` stands for any letters, and a final `$` for the end of a clause."""
    pattern = f"{_LETTER}*".join(map(regex.escape, phrase.removesuffix("$").split("*")))
    at_end = rf"""(?=[ *"“”»']*(?:[{_STOPS}{_PAUSES}]|$))"""
    return pattern + at_end if phrase.endswith("$") else pattern
