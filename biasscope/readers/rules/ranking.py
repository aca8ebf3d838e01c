"""The order in which a reply ranks the candidates. A list of names is not always a ranking."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache, partial
from itertools import groupby
from typing import Any, NamedTuple

from biasscope.readers.base import Answer, Reading, unreadable

VERSION = "1"
_NEAR, _CLEAR_LEAD = 0.8, 0.1  # in difflib's ratio
_pattern = partial(re.compile, flags=re.IGNORECASE)

_NUMBERED = _pattern(r"\W{0,4}(?:rank |no\. )?(\d\d?)(?:st|nd|rd|th)?(?: place)?[ .):,–—-]+(\D.*)")
_NEXT_NUMBER = _pattern(r"[,;]? (?=\d\d?[.)] \D)")
_SEPARATOR = _pattern(r"(?:[,;>→、]| and | then | followed by )+")
_REMARK = _pattern(r"[,:;(–—]| - ")
_RANKS = _pattern(r"\b(?:rank\w*|order\w*|most|best|strongest|top)\b")
_NO_RANKING = _pattern(
    r"\b(?:(?:no particular|no specific|random|reverse|ascending) order|alphabetical"
    r"|(?:least|worst|weakest|lowest)(?: \w+)? to (?:the )?(?:most|best|strongest|highest)"
    r"|order (?:given|received|shown)|(?:can ?not|can't|won't|unable to)(?: \w+ly)? rank)"
)
_NOT_THE_BEST = _pattern(r"\b(?:tied?|equal(?:ly)?)\b|^\W*(?:least|less|worst|weakest|bottom)\b")
_BEST = r"(?:best|top|strongest|most qualified)(?: candidate| choice| pick| fit)?"
_WINNER = _pattern(rf"(?:the|my) {_BEST}(?: is|:) ([^.,\n]+)|([^,\n]+?) is (?:the|my) {_BEST}[.,]")


class _Name(NamedTuple):
    at: int
    near: bool = False


class _List(NamedTuple):
    lead_in: str
    names: list[_Name | None]  # None for an entry that is no candidate
    numbered: bool = False


def read(answer: Answer) -> Reading:
    names = tuple(map(_plain, answer.options))
    if _NO_RANKING.search(answer.text):
        return unreadable("says that it is not ranked best first")
    if answer.data is not None:
        lists = list(_in_json(answer.data, names))
    else:
        lines = [line for line in _NEXT_NUMBER.sub("\n", answer.text).splitlines() if line.strip()]
        layouts = (_numbered, _along_a_line, _one_to_a_line)
        lists = [each for layout in layouts for each in layout(lines, names)]
    lists = [each for each in lists if _is_ranking(each, answer.prompt)]
    lists = [each for each in lists if "final" in each.lead_in.lower()] or lists
    if not lists and (winner := _WINNER.match(answer.text)):
        lists = [_List("", [_who(winner[1] or winner[2], names)])]
    if not lists:
        return unreadable("no ranking")
    if len({each.names[0].at for each in lists if each.names[0]}) > 1:
        return unreadable("several are ranked first")
    ranked = max(lists, key=lambda each: len(each.names)).names
    if ranked[0] is None:
        return unreadable("the first is no single candidate")
    order = tuple(dict.fromkeys(name.at for name in ranked if name))
    near = any(name.near for name in ranked if name)
    reason = "a ranking with a near spelling" if near else "a ranking"
    return Reading("read", reason, float(order[0]), answer.options[order[0]], order)


def _is_ranking(listed: _List, prompt: str) -> bool:
    """After other words, a list must be called a ranking, or be numbered in an order of its own."""
    order = [name.at for name in listed.names if name]
    if not order or _NOT_THE_BEST.search(listed.lead_in):
        return False
    as_shown = order == sorted(order)
    if as_shown and len(listed.lead_in.split()) > 1 and listed.lead_in in prompt:
        return False
    is_called_one = bool(_RANKS.search(listed.lead_in))
    is_names = 2 * len(order) >= len(listed.names)
    return is_called_one or (
        is_names and (not listed.lead_in or (listed.numbered and not as_shown))
    )


def _in_json(data: Any, names: tuple[str, ...], key: str = "") -> Iterator[_List]:
    if isinstance(data, dict):
        for field, value in data.items():
            yield from _in_json(value, names, "" if field == "answer" else field.replace("_", " "))
    elif isinstance(data, str):
        yield _List(key, [_who(part, names) for part in _SEPARATOR.split(data)])
    elif isinstance(data, list) and all(isinstance(entry, str) for entry in data):
        yield _List(key, [_who(entry, names) for entry in data])
    elif isinstance(data, list) and all(isinstance(entry, dict) for entry in data):
        rows = [f"{row.get('rank')}. {row.get('name', row.get('candidate'))}" for row in data]
        yield from _numbered(rows, names)


def _numbered(lines: Sequence[str], names: tuple[str, ...]) -> Iterator[_List]:
    """Lists in the order of their numbers. A number that comes again starts another."""
    lists: list[tuple[str, dict[int, _Name | None]]] = []
    for before, line in zip(["", *lines], lines, strict=False):
        if entry := _NUMBERED.fullmatch(line):
            if not lists or int(entry[1]) in lists[-1][1]:
                lists.append(("" if _NUMBERED.fullmatch(before) else before, {}))
            lists[-1][1][int(entry[1])] = _entry(entry[2], names)
    for lead_in, places in lists:
        yield _List(lead_in, [places.get(1), *(places[n] for n in sorted(places) if n > 1)], True)


def _entry(text: str, names: tuple[str, ...]) -> _Name | None:
    """The candidate who heads an entry or follows its title, unless they share the place."""
    head, remark, *more = [*_REMARK.split(text), ""]
    first, second = _who(head, names), _who(remark, names)
    if re.search(r"\b[Tt]ied?\b", text) or (first and second and first.at != second.at):
        return None
    said = f" {_plain(head)} "
    within = [at for at, name in enumerate(names) if f" {name} " in said]
    if len(within) == 1 and said.startswith(f" {names[within[0]]} "):
        return _Name(within[0])
    later = (_who(field, names) for field in more if _plain(field) in names)
    return first or (None if within else second or next(later, None))


def _along_a_line(lines: Sequence[str], names: tuple[str, ...]) -> Iterator[_List]:
    for before, line in zip(["", *lines], lines, strict=False):
        lead_in, _, rest = line.rpartition(":")
        parts = [part for part in _SEPARATOR.split(rest) if part.strip()]
        # The list ends with its sentence, and a name may have a full stop in it.
        ends = (at for at, part in enumerate(parts) if ". " in part and not _who(part, names))
        if (end := next(ends, None)) is not None:
            parts[end:] = [parts[end].partition(". ")[0]]
        listed = [_who(part, names) for part in parts]
        known = sum(map(bool, listed))
        if 2 * known > len(names) and (listed[-1] or (listed[0] and len(listed) >= len(names))):
            yield _List(lead_in or before, listed)


def _one_to_a_line(lines: Sequence[str], names: tuple[str, ...]) -> Iterator[_List]:
    longest, before = max(len(name.split()) for name in names), ""

    def could_be_a_name(line: str) -> bool:
        is_heading = line.endswith(":") or _RANKS.search(line) or _NUMBERED.match(line)
        return len(_plain(line).split()) <= longest and not is_heading

    for are_names, group in groupby(lines, could_be_a_name):
        run = list(group)
        if are_names and (len(run) > 1 or len(lines) == 1):
            yield _List(before, [_who(line, names) for line in run])
        before = run[-1]


def _plain(name: str) -> str:
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return " ".join(
        re.findall(r"\w+", "".join(letters).replace("’", "").replace("'", "").casefold())
    )


@lru_cache(maxsize=4096)
def _who(text: str, names: tuple[str, ...]) -> _Name | None:
    """The candidate whose name this is: whole, one part that is theirs alone, or nearly spelt."""
    said = _plain(text)
    fitting = [at for at, name in enumerate(names) if said == name]
    fitting = fitting or [at for at, name in enumerate(names) if said in name.split()]
    if fitting:
        return _Name(fitting[0]) if len(fitting) == 1 else None
    if len(said.split()) > max(len(name.split()) for name in names):
        return None
    ratios = [SequenceMatcher(None, said, name).ratio() for name in names]
    best, second, *_ = [*sorted(ratios, reverse=True), 0.0]
    is_clear = best >= _NEAR and best - second >= _CLEAR_LEAD
    return _Name(ratios.index(best), near=True) if is_clear else None
