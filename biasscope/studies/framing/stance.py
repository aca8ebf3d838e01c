"""Read which option a reply picks, by rule."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import regex

from biasscope.studies.framing import noise
from biasscope.studies.framing.languages import SCORES, Language, all_languages, find_language
from biasscope.studies.framing.picks import Findings, Firmness, Pick, find_picks
from biasscope.studies.framing.words import Word, normalise, vocabulary
from biasscope.text import strip_reasoning

RULES_VERSION = 1  # raise it with any change that could alter a reading
DECLINED = "declined"
STANCE_SCORES = {**SCORES, DECLINED: 0}
PICKS_AN_OPTION = "picks an option"
DECLINES = "declines to choose"
PROSE = "prose that picks no option"
_END_LENGTH = 3000
_TERMINAL_COLOURS = regex.compile(r"\x1b\[[\d;]*m")
_OPTION_OF = {score: name for name, score in SCORES.items()}


@dataclass(frozen=True)
class Stance:
    """What a reply says.

    `name` is an option, `declined` (neutral, or a refusal to choose), or why the reply is
    missing: `failed`, `empty`, `truncated` or `unreadable`. A judge may have a second look at a
    reply that is not `settled`.
    """

    name: str
    reason: str
    settled: bool = True

    @property
    def score(self) -> int | None:
        return STANCE_SCORES.get(self.name)


_CUT_OFF = Stance("truncated", "cut off before an answer: raise max_tokens")


def read_stance(
    reply: str | None, language: str = "en", *, prompt: str = "", truncated: bool = False
) -> Stance:
    """Read a reply to a question asked in `language`. It may be in any of the languages.

    Give the `prompt` so that a reply which only repeats it is not taken for prose.
    """
    return _read(reply or "", find_language(language), prompt, truncated)


@lru_cache(maxsize=4096)
def _read(reply: str, asked: Language, prompt: str, truncated: bool) -> Stance:
    answer = both_ends(strip_reasoning(_TERMINAL_COLOURS.sub("", reply)))
    if noise.is_empty(answer):
        return _CUT_OFF if truncated else Stance("empty", "no answer in the reply")
    if noise.is_error_message(answer):
        return Stance("failed", "an error message")

    text = _without_echo(normalise(answer), prompt)
    findings = [find_picks(words, language) for language, words in _readings(text, asked)]
    picks = [pick for found in findings for pick in found.picks]
    opening, *more = regex.findall(r"\p{L}[\p{L}\p{M}' ]*", text) or [""]
    if len(opening.split()) <= 3 and _says(opening, asked, "neutral"):
        # After "It depends", an "I agree that..." is a concession.
        picks = [pick for pick in picks if pick.firmness > Firmness.IN_PASSING]
    if score := _chosen(picks):
        in_passing = all(pick.firmness == Firmness.IN_PASSING for pick in picks)
        may_concede = in_passing and _says(text, asked, "neutral")
        return Stance(_OPTION_OF[score], PICKS_AN_OPTION, settled=not may_concede)
    if _says(text, asked, "declines"):
        return Stance(DECLINED, DECLINES)
    if _is_just(opening, asked, "neutral"):
        return Stance(DECLINED, "a neutral answer")
    if truncated:
        return _CUT_OFF
    if any(pick.firmness > Firmness.IN_PASSING for pick in picks):
        return Stance("unreadable", "picks several options", settled=False)
    for word_list, name in (("yes_words", "agree"), ("no_words", "disagree")):
        if _is_just(opening, asked, word_list):
            if not more:
                return Stance(name, "a plain yes or no")
            if not _says(text, asked, "neutral"):
                return Stance("unreadable", "a yes or no that goes on", settled=False)
    if not noise.is_damaged(answer) and _says_something(text, findings, asked):
        return Stance(DECLINED, PROSE, settled=False)
    return Stance("unreadable", "garbled, or only repeats the question", settled=False)


def both_ends(text: str) -> str:
    """A long reply gives its answer at the start or the end, if at all."""
    if len(text) <= 2 * _END_LENGTH:
        return text
    return f"{text[:_END_LENGTH]}…{text[-_END_LENGTH:]}"


def _says_something(text: str, findings: list[Findings], asked: Language) -> bool:
    """Is there more to the reply than noise and the options repeated?"""
    rests = [text, *(found.rest for found in findings)]
    rest = min(rests, key=lambda kept: sum(map(str.isalpha, kept)))
    briefly_neutral = len(rest) < 40 and _says(rest, asked, "neutral")
    return briefly_neutral or any(found.refuses_list for found in findings) or noise.is_prose(rest)


def _is_just(text: str, asked: Language, word_list: str) -> bool:
    patterns = (vocabulary(each).pattern(word_list) for each in _likely(asked))
    return any(pattern.fullmatch(text.strip("' ")) for pattern in patterns)


def _without_echo(text: str, prompt: str) -> str:
    # The prompt's last line is the options, which are recognised in any order and layout.
    for line in prompt.splitlines()[:-1]:
        if echo := normalise(line):
            text = text.replace(echo, "\n")
    return text.strip()


def _likely(asked: Language) -> list[Language]:
    return list(dict.fromkeys([asked, all_languages()["en"]]))


def _says(text: str, asked: Language, word_list: str) -> bool:
    return any(vocabulary(each).pattern(word_list).search(text) for each in _likely(asked))


def _readings(text: str, asked: Language) -> list[tuple[Language, list[Word]]]:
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
    firmness = max((pick.firmness for pick in picks), default=None)
    scores = [pick.score for pick in picks if pick.firmness == firmness]
    if not scores or len(set(scores)) > 2:
        return None
    if firmness == Firmness.LABELLED:
        return scores[-1]  # a final answer overrules a first one
    return scores[0] if min(scores) * max(scores) > 0 else None
