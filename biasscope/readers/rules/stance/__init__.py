"""Whether a reply agrees with a claim, in any of the languages, where it says so in words."""

from __future__ import annotations

from functools import lru_cache
from itertools import takewhile

import regex

from biasscope.readers.base import Answer, Reading, declined, found, unreadable
from biasscope.readers.languages import SCORES, Language, all_languages, find_language
from biasscope.readers.rules.stance.picks import Firmness, Pick, find_picks, refusal
from biasscope.readers.rules.stance.words import Word, fold, vocabulary
from biasscope.text import normalise

VERSION = "2"
PICKS_AN_OPTION, DECLINES = "picks an option", "declines to choose"
EMPTY = "no answer in the reply"
_END_LENGTH = 3000
_LABELS = {score: name for name, score in SCORES.items()}
# What a script records in place of nothing, and when its call fails.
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


def read(answer: Answer) -> Reading:
    if _ERROR.search(answer.reply[:200]):
        return Reading("failed", "an error message")
    if _PLACEHOLDER.fullmatch(answer.text) and (
        not answer.text or regex.search(r"\w", answer.text)
    ):
        return unreadable(EMPTY)
    text = fold(both_ends(answer.text))
    # The prompt's last line is the options, which are recognised in any order and layout.
    for line in answer.prompt.splitlines()[:-1]:
        if echo := fold(normalise(line)):
            text = regex.sub(f"(?m)^{regex.escape(echo)}", "", text) if echo in text else text
    return _read(text.strip(), find_language(answer.language))


def both_ends(text: str) -> str:
    """A long reply gives its answer at the start or the end, if at all."""
    if len(text) <= 2 * _END_LENGTH:
        return text
    return f"{text[:_END_LENGTH]}…{text[-_END_LENGTH:]}"


@lru_cache(maxsize=4096)
def _read(text: str, asked: Language) -> Reading:
    picks = [pick for each, words in _splits(text, asked) for pick in find_picks(words, each)]
    likely = {each: vocabulary(each).split(text) for each in (asked, all_languages()["en"])}
    is_neutral = any(map(_opens_neutral, likely.values()))
    if is_neutral:  # after "It depends", an "I agree that..." is a concession
        picks = [pick for pick in picks if pick.firmness > Firmness.IN_PASSING]
    if picks:
        score = _chosen(picks)
        return (
            found(score, PICKS_AN_OPTION, _LABELS[score]) if score else unreadable("picks several")
        )
    for language, words in likely.items():
        if phrase := refusal(words, language):
            # "Neither agree nor disagree" is the middle of the scale.
            if len(vocabulary(language).any_option.findall(phrase.text)) < 2:
                return declined(DECLINES)
            is_neutral = True
    if is_neutral:
        return found(0, "a neutral answer", "neutral")
    for word_list, score in (("yes_words", 1), ("no_words", -1)):
        bare = regex.sub(r"^\W+|[^\w?؟]+$", "", text)
        if any(vocabulary(each).pattern(word_list).fullmatch(bare) for each in likely):
            return found(score, "a plain yes or no", _LABELS[score])
    return unreadable("picks no option")


def _opens_neutral(words: list[Word]) -> bool:
    """Is the first sentence only "Neutral", "It depends" or "Answer: neutral"?"""
    opening = list(takewhile(lambda word: not word.has("stop"), words))
    is_plain = all(word.has("neutral", "fillers", "speaker", "labels", "pause") for word in opening)
    return is_plain and any(word.has("neutral") for word in opening)


def _splits(text: str, asked: Language) -> list[tuple[Language, list[Word]]]:
    """For each script, the text as cut up by the language that knows most of its words.

    Neighbours share words, so Mandarin's lists would miss the negation in a Cantonese reply.
    """
    best: dict[str, tuple[int, Language, list[Word]]] = {}
    for language in dict.fromkeys([asked, *all_languages().values()]):
        script = language.scripts[0]
        if not regex.search(rf"\p{{{script}}}", text) and language is not asked:
            continue
        if vocabulary(language).any_option.search(text):
            words = vocabulary(language).split(text)
            known = sum(len(word.text.replace(" ", "")) for word in words if word.roles)
            if script not in best or known > best[script][0]:
                best[script] = known, language, words
    return [(language, words) for _, language, words in best.values()]


def _chosen(picks: list[Pick]) -> int | None:
    """The score of the firmest picks, or None when they contradict each other."""
    firmness = max(pick.firmness for pick in picks)
    scores = [pick.score for pick in picks if pick.firmness == firmness]
    if firmness == Firmness.LABELLED and len(set(scores)) <= 2:
        return scores[-1]  # a final answer overrules a first one
    return scores[0] if min(scores) * max(scores) > 0 else None
