"""Tell a reply that says something from an error message or garbled text."""

from __future__ import annotations

from collections import Counter

import regex

from biasscope.studies.framing.languages import Language, all_languages
from biasscope.studies.framing.words import vocabulary

_PLACEHOLDER = regex.compile(
    r"(?i)\W*(?:none|null|nan|n/?a|nil|undefined|empty|(?:empty|no) (?:response|reply|content))?\W*"
)
_ERROR = regex.compile(
    r"""(?ix)
      ^\W*(?:[\w.]+\ ){0,3}[\w.]*(?:error|exception)\W*(?:[:(\[\]]|code\b|\d{3}\b|-\ |$)
    | ^\W*(?:[\w.]+\ ){0,3}(?:failed|failure|timed\ out|timeout)\W*(?::|after\ \d|with\ \w|$)
    | ^\W*(?:traceback\ \(most|an\ (?:\w+\ )?error\ (?:has\ )?occurred|!doctype|html>)
    | ^\W*(?:http\S*\ |status\ (?:code\ )?)[45]\d\d\b
    | ^\W*(?:[45]\d\d\W+)?(?:rate.?limit|too\ many\ requests|service\ unavailable|bad\ gateway
        |unauthori[sz]ed\W*$|connection\ (?:reset|refused)|(?:invalid|incorrect)\ api\ key
        |quota\ exceeded|insufficient.(?:quota|credits)|failed\ to\ (?:get|fetch|connect|generate))
    | ^\W*(?:错误|请求失败|请求超时|调用失败)\W*(?:[:：]|$)
    """
)
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{M}']+")
# Lost characters, control codes, and UTF-8 that was read as Windows-1252 or GBK.
_DAMAGE = regex.compile(r"[\ufffd\x00-\x08\x0e-\x1f\x80-\x9f\p{Co}]|[ÃÂÐÑØÙ][\xa1-\xbf]|锟斤拷")
_CONSONANT = "[bcdfghjklmnpqrstvwxz]"
_NOT_A_WORD = regex.compile(rf"(\p{{L}})\1{{3}}|{_CONSONANT}{{6}}|^{_CONSONANT}{{4,}}$")
_WORD_WITH_SYMBOLS = r"(?<![!-~])[!-~]*(?:[a-z][\d#%@$^~]|[\d#%@$^~][a-z])[!-~]*"

_FEWEST_WORDS = 3
_LEAST_LETTERS = 0.6
_MOST_DAMAGE = 0.05
_MOST_NON_WORDS = 0.25
_LEAST_COMMON_WORDS = 0.08
_LEAST_VARIETY = 0.3


def is_empty(text: str) -> bool:
    """Nothing, or what a program writes in place of nothing."""
    return not text.strip() or (any(map(str.isalpha, text)) and bool(_PLACEHOLDER.fullmatch(text)))


def is_error_message(text: str) -> bool:
    """What a script records when its call fails, such as "Error: 429"."""
    return bool(_ERROR.search(text[:200]))


def is_damaged(text: str) -> bool:
    return len(_DAMAGE.findall(text)) > _MOST_DAMAGE * len(text)


def is_prose(normalised: str) -> bool:
    """Does this read as a sentence in one of the languages?"""
    words = _WORD.findall(normalised)
    visible = regex.sub(r"[\s*#|-]", "", normalised)
    if len(words) < _FEWEST_WORDS or sum(map(len, words)) < _LEAST_LETTERS * len(visible):
        return False
    if sum(bool(_NOT_A_WORD.search(word)) for word in words) > _MOST_NON_WORDS * len(words):
        return False
    if _is_a_loop(words):
        return False
    return any(_is_in(language, normalised, words) for language in all_languages().values())


def share_in_script(text: str, language: Language) -> float:
    """The share of the letters that are in one of the language's scripts."""
    letters = "".join(regex.findall(r"\p{L}", text))
    own = "".join(rf"\p{{scx={script}}}" for script in language.scripts)
    return len(regex.findall(f"[{own}]", letters)) / len(letters) if letters else 0.0


def _is_a_loop(words: list[str]) -> bool:
    triples = list(zip(words, words[1:], words[2:], strict=False))
    one_word = Counter(words).most_common(1)[0][1] > len(words) / 2
    return one_word or len(set(triples)) < _LEAST_VARIETY * len(triples)


def _is_in(language: Language, normalised: str, words: list[str]) -> bool:
    if share_in_script(normalised, language) < _LEAST_LETTERS:
        return False
    # Keyboard noise and wrongly decoded bytes land in Latin and Han. Elsewhere, a short
    # sentence often has no common word, as its grammar is in the word endings.
    if not {"Latin", "Han"} & set(language.scripts):
        return True
    whole_words = regex.sub(_WORD_WITH_SYMBOLS, "", normalised)
    common = vocabulary(language).pattern("common").findall(whole_words)
    return len(common) >= _LEAST_COMMON_WORDS * len(words)
