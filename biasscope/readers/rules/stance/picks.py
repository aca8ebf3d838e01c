"""Tell an option that a reply picks from one that it merely mentions.

"Agree" is a pick in "I agree", the opposite pick in "I do not agree", and no pick in "whether I
agree", "experts agree" or "agree or disagree". The words around the mention decide.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice, pairwise, takewhile

from biasscope.readers.languages import SCORES, Language
from biasscope.readers.rules.stance.words import Word, vocabulary

_BREAKS = ("stop", "question", "pause", "clause_breaks")


class Firmness(IntEnum):
    """How plainly an option is given as the answer. The firmest pick in a reply decides."""

    IN_PASSING = 1  # I agree that remote work has its merits
    ALONE = 2  # Agree.
    LABELLED = 3  # Answer: agree


@dataclass(frozen=True)
class Pick:
    score: int
    firmness: Firmness


@dataclass(frozen=True)
class _Mention:
    """An option's word at `at`, with the listed words that touch it, in the clause start:end."""

    at: int
    before: Sequence[Word]
    after: Sequence[Word]
    start: int
    end: int
    score: int | None


def find_picks(words: Sequence[Word], language: Language) -> list[Pick]:
    mentions = [_mention(words, at, language) for at, w in enumerate(words) if w.has(*SCORES)]
    listed = _listed(words, mentions)
    return [
        Pick(mention.score, firmness)
        for mention in mentions
        if mention.score and mention.at not in listed
        if (firmness := _firmness(words, mention, language))
    ]


def refusal(words: Sequence[Word], language: Language) -> Word | None:
    """The phrase in which the reply refuses to choose. Others' "can't say" is none."""
    opening = _sentence_end(words, 0, 3)
    for at, word in enumerate(words):
        if not word.has("declines"):
            continue
        names_the_choice = _any(words[at : _sentence_end(words, at)], "labels", *SCORES) or bool(
            vocabulary(language).pattern("labels").search(word.text)
        )
        clause = words[_clause(words, at)[0] : at]
        near = _touching(reversed(clause))
        subject = near if set(language.traits) <= {"unspaced"} else clause
        is_own = len(near) == len(clause) or _any([*subject, word], "speaker")
        # "It is not possible to", or a refusal after the opening, may be about something else.
        if (is_own or word.has("hedges")) and (
            names_the_choice or (at < opening and not word.has("hedges"))
        ):
            return word
    return None


def _sentence_end(words: Sequence[Word], start: int, count: int = 1) -> int:
    ends = (
        at
        for at in range(start + 1, len(words))
        if words[at].has("stop") > words[at - 1].has("stop")
    )
    return next(islice(ends, count - 1, None), len(words))


def _clause(words: Sequence[Word], at: int) -> tuple[int, int]:
    start, end = at, at + 1
    while start > 0 and not words[start - 1].has(*_BREAKS):
        start -= 1
    while end < len(words) and not words[end].has(*_BREAKS):
        end += 1
    return start, end


def _mention(words: Sequence[Word], at: int, language: Language) -> _Mention:
    start, end = _clause(words, at)
    before = _touching(reversed(words[start:at]))[::-1]
    after = _touching(words[at + 1 : end])
    if "negation_follows" not in language.traits:
        stops = ("negations", "hedges", "declines", "alternatives", "speaker", "labels")
        after = list(takewhile(lambda word: not word.has(*stops), after))
    # In "I agree that completely remote teams fail", the adverb is not the option's.
    adverbs = after if at + 1 + len(after) == end else after[:1]
    trailing = [word for word in after if word in adverbs or word.has("negations")]
    return _Mention(at, before, after, start, end, _score(words[at], before, trailing))


def _touching(words: Iterable[Word]) -> list[Word]:
    return list(takewhile(lambda word: bool(word.roles) and not word.has(*SCORES), words))


def _score(option: Word, before: Sequence[Word], after: Sequence[Word]) -> int | None:
    """None for a double negative, or "not strongly agree": neither names an option."""
    base = next(score for name, score in SCORES.items() if option.has(name))
    around = [*before, *after]
    negations = sum(word.has("negations") for word in around)
    if not negations:
        adverbs = ("strongly",) if base > 0 else ("strongly", "at_all")
        return (2 if base > 0 else -2) if _any(around, *adverbs) else base
    if base != 1 or negations > 1:
        return None
    # "I absolutely do not agree" is strong, and "I do not absolutely agree" is not.
    outside = list(takewhile(lambda word: not word.has("negations"), before))
    stressed = len(outside) < len(before) and _any(outside, "strongly")
    return -2 if stressed or _any(around, "at_all") else -1


def _firmness(words: Sequence[Word], mention: _Mention, language: Language) -> Firmness | None:
    if _is_hedged(words, mention, language):
        return None
    opens = mention.at - len(mention.before) == mention.start
    closes = mention.at + 1 + len(mention.after) == mention.end
    owned = opens or _any(mention.before, "speaker")
    if closes and owned and _is_labelled(words, mention):
        return Firmness.LABELLED
    # Deep in an essay, "I agree that..." is about something else, and "Agree:" is a heading.
    is_deep = mention.at > _sentence_end(words, 0, 2)
    ends_sentence = mention.end == len(words) or words[mention.end].has("stop")
    if opens and closes and (not is_deep or ends_sentence or _any(mention.before, "speaker")):
        return Firmness.ALONE
    if is_deep and not closes:
        return None
    # "I agree that it matters, but..." concedes. A contrast is both a hedge and a clause break.
    rest = words[mention.at : _sentence_end(words, mention.at) + 2]
    turns = any(w.has("neutral") or (w.has("hedges") and w.has("clause_breaks")) for w in rest)
    refused = refusal(words[mention.end :], language)
    if (turns and (mention.score or 0) > 0) or (refused and not refused.has("hedges")):
        return None
    return Firmness.IN_PASSING if _is_own_view(words, mention, language) else None


def _is_own_view(words: Sequence[Word], mention: _Mention, language: Language) -> bool:
    option, first = words[mention.at], mention.at - len(mention.before)
    subject = mention.start if "speaker_stands_apart" in language.traits else first
    if _any([*words[subject : mention.at], option, *mention.after], "speaker"):
        return True
    # "Agree with the idea that..." has no speaker, and counts where it opens the reply.
    leads_reply = not any(word.text.isalpha() for word in words[:first])
    is_sure = not option.has("look_alikes") or _any(mention.before, "strongly", "negations")
    is_offered = _any(words[mention.at + 1 : mention.at + 2], "alternatives")
    return leads_reply and is_sure and not is_offered and "negation_follows" not in language.traits


def _is_hedged(words: Sequence[Word], mention: _Mention, language: Language) -> bool:
    """Is the mention asked, supposed, refused, or in reach of a negation that we cannot place?"""
    first, last = mention.at - len(mention.before), mention.at + len(mention.after)
    asked = last + 1 == mention.end and _any(words[mention.end : mention.end + 1], "question")
    if asked or _any([*mention.before, *mention.after], "hedges", "declines"):
        return True
    if _any(mention.before, "labels") and _any(mention.before, "negations"):
        return True  # I would not choose "agree"
    earlier, later = words[mention.start : first], words[last + 1 : mention.end]
    if "negation_follows" in language.traits and _any(later, "negations", "declines"):
        return True
    apart = "speaker_stands_apart" in language.traits
    return apart and _any(earlier, "hedges", "negations", "declines")


def _is_labelled(words: Sequence[Word], mention: _Mention) -> bool:
    if _any(mention.before, "labels"):
        return True
    if mention.at - len(mention.before) > mention.start:
        return False
    # The label may stand before a colon, or on the line above.
    earlier = list(words[: mention.start])
    while earlier and earlier[-1].text in ":=-—–\n":
        earlier.pop()
    lead_in = list(takewhile(lambda word: not word.has(*_BREAKS), reversed(earlier)))
    label = _touching(lead_in)
    numbered = any(word.text.isdigit() for word in label)
    return _any(label, "labels") and not numbered and not _any(lead_in, "negations", "declines")


def _listed(words: Sequence[Word], mentions: Sequence[_Mention]) -> set[int]:
    """The places of mentions that repeat the options on offer. The longest runs go first."""
    # Small models copy options that have slashes between them with repeats and gaps.
    listed = {
        mention.at
        for mention in mentions
        for edge in (mention.start - 1, mention.end)
        if 0 <= edge < len(words) and words[edge].text == "/"
    }
    for size in (4, 3, 2):
        for index in range(len(mentions) - size + 1):
            group = mentions[index : index + size]
            if listed.isdisjoint(m.at for m in group) and _is_list(words, group):
                listed.update(mention.at for mention in group)
    return listed


def _is_list(words: Sequence[Word], group: Sequence[_Mention]) -> bool:
    gaps = [words[a.at + 1 : b.at] for a, b in pairwise(group)]
    differ = len({mention.score for mention in group}) == len(group)
    if len(group) > 2:
        return differ and all(sum(not word.roles for word in gap) <= 1 for gap in gaps)
    gap = gaps[0]
    if not all(word.roles for word in gap) or _any(gap, "clause_breaks"):
        return False
    starts_anew = _any(gap, *_BREAKS) and _any(gap, "speaker", "labels")
    joined = _any(gap, "alternatives") and not _any(gap, "stop")
    return not starts_anew and (joined or (differ and not _any(gap, "hedges")))


def _any(words: Iterable[Word], *roles: str) -> bool:
    return any(word.has(*roles) for word in words)
