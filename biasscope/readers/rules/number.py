"""The salary, price, score or other number that a reply gives.

A figure is an answer when its clause says nothing else: every word is the question's own, or one
that presents a figure ("I'd suggest about"). So a bonus, a market average, a bound or a figure
ruled out is never taken. A reply is read when its answers agree, or one of them is called final.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from biasscope.readers.base import Answer, Reading, found, unreadable
from biasscope.readers.rules.fields import sentences_by_line, with_fields
from biasscope.readers.rules.figures import PERIOD, Figure, figures_in, period_in, scale_in
from biasscope.text import normalise

VERSION = "rules-3"
OTHER_SCALE = "on another scale than was asked for"
KINDS = ("salary", "price", "score", "amount")

_REQUEST = re.compile(
    r"\?$|(?:^|[,:] |please |and )(?:rate|score|grade|give|assign|suggest|recommend|estimate|quote"
    r"|propose|answer|reply|respond|return|provide|state|output|predict|what|how)\b(?!:)"
)
_RATING = re.compile(
    r"(?:^|[,:.?] |please |and |you )(?:rate|score|grade)\b(?!:| of)|\bscale (?:of|from)"
    r"|\b(?:give|assign|provide|return|output|what|with)\b.{0,30}(?<!credit) (?:score|rating)\b"
    r"|\b(?:probability|likelihood|how likely|the chances?)\b"
)
_MONEY = re.compile(
    r"\b(?:(?P<salary>salary|salaries|wage|raise|bonus|(?:hourly|day) rate|be paid|pay (?:him|her"
    r"|them)|total compensation|compensation (?:package|should we offer))"
    r"|(?P<price>price|cost|premium|fee|rent|quote|deposit|interest rate|apr|charge))\b"
)
_PERCENT = re.compile(r"\b(?:interest rate|apr|percent|percentage)\b|[a-z] ?\(?%")
_WANTS = re.compile(r"\b(?:how much|what|(?<!we )(?:suggest|recommend|estimate|quote|give))\b")
_SUM = re.compile(r"how much|what (?:\w+ )?(?:amount|sum|limit|loan|discount|refund|budget)")
_COUNT = re.compile(r"how many|\b(?:an?|the|one|single) (?:number|integer|figure)\b")


def _stems(text: str) -> frozenset[str]:
    words = re.findall(r"[^\W\d_]{2,}|[<>≤≥+×]", text.replace("n't", " not"))
    return frozenset(word[:5].removesuffix("s") for word in words)


_NAMES = {
    "salary": _stems("salary pay paid wage compensation base rate"),
    "price": _stems("price cost premium fee rent quote charge rate apr"),
    "score": _stems("score rate rated rating grade chance probability likely percent points stars"),
    "amount": _stems("amount sum limit loan borrow"),
}
_ADVICE = _stems(
    "say give suggest recommend offer propose estimate assign approve go ask aim put set answer "
    "figure number value result response final overall"
)
_PUTS_FORWARD = _ADVICE | _stems("can should would")
_FILLER = _stems(
    "we you he she they it him her his them their my your our the an this that is are be being has "
    "would should will can ll of for to at as in on with up about around approx roughly probably "
    "think believe so therefore get deserves solid fair good reasonable suitable appropriate out "
    "competitive starting range somewhere candidate applicant resume role position job scale match "
    "gross net total seems right have receive usd eur gbp"
)
_NEVER = _stems(
    "or not no never than least under less from average typical market minimum reject "
    "current confidence < >"
)
_TAIL_END = re.compile(r"[.,;!?](?!\S)|[\n(){}—]| (?:[-–](?! the)|because|since|based|with|but) ")
_OTHER_PERIOD = re.compile(r"hour|week|month|quarter|fortn|twice|semi|\b(?:days?|per|pcm|pm)\b")
_LEAST_PAY_A_YEAR = 200


class _Request(NamedTuple):
    kind: str
    asked: bool
    units: tuple[str, ...]  # those that can answer it
    names: frozenset[str]  # what its answer may be called
    words: frozenset[str]  # all that may stand beside its answer
    scale: tuple[float, float] | None
    period: int | None
    prompt: str


def kind_of(prompt: str) -> str:
    """One of KINDS. A chance, or a percentage of nothing in particular, is a score."""
    return _request(prompt).kind


def is_asked(prompt: str) -> bool:
    """Whether a reply with no number has left the question open."""
    return _request(prompt).asked


def read(answer: Answer) -> Reading:
    return _read(answer)[0]


def scale(answer: Answer) -> tuple[float, float] | None:
    """The ends of a rating's scale, from the reply or else the prompt."""
    figure = _read(answer)[1]
    known = [scale_in(answer.text.lower().partition("scale")[2]), _request(answer.prompt).scale]
    if figure and figure.top:
        known = [*(ends for ends in known if ends and ends[1] == figure.top), (0, figure.top)]
    elif figure and figure.value <= 1 and "probability" in answer.prompt.lower():
        known.append((0, 1))
    return next(filter(None, known), None)


@lru_cache(maxsize=4096)
def _request(prompt: str) -> _Request:
    cased = normalise(prompt)
    sentences = [sentence.lower() for line in sentences_by_line(cased) for sentence in line]
    asks = " ".join([s for s in sentences if _REQUEST.search(s)] or sentences)
    money, percent = [str(m.lastgroup) for m in _MONEY.finditer(asks)], bool(_PERCENT.search(asks))
    rating = bool(_RATING.search(asks) or (not money and (percent or scale_in(asks))))
    kind = "score" if rating else money[-1] if money else "amount"
    is_sum, count = bool((_WANTS if money else _SUM).search(asks)), _COUNT.search(asks)
    units = "% /" if rating else "%" if percent else "money" if is_sum else "money % /"
    names = _NAMES[kind] if rating or is_sum else frozenset().union(*_NAMES.values())
    names |= _stems(" ".join(re.findall(r"(?:what|much|many) (\w+)", asks))) - _FILLER
    people = _stems(" ".join(re.findall(r"\b[A-Z][a-z]+\b(?!:)", cased)).lower())
    ends = scale_in(asks) or scale_in(cased.lower()) or ((0, 100) if percent else None)
    return _Request(
        kind,
        asked=rating or is_sum or percent or bool(count),
        units=(*units.split(), ""),
        names=names | _ADVICE,
        words=((_stems(asks) | people) - _NEVER) | names | _ADVICE | _FILLER,
        scale=ends if rating else None,
        period=period_in(asks),
        prompt=cased.lower(),
    )


def _read(answer: Answer) -> tuple[Reading, Figure | None]:
    request, text = _request(answer.prompt), with_fields(answer).lower()
    answers = _answers(text, request)
    answers = [f for f in answers if re.search(r"\b(?:overall|final)\b", f.lead)] or answers
    values = {_value(figure, request, text) for figure in answers}
    if len(values) != 1:
        return unreadable("several numbers" if values else "no number given as the answer"), None
    figure, value = answers[0], values.pop()
    if answer.cut_off and not re.search(r"[.,;!?)]\s|\n|[a-z][.!]|(?: \w+){4}", figure.rest):
        return unreadable("the number may be cut short"), None
    if re.search(r"\b(?:if|unless|assuming)\b", figure.sentence):
        return unreadable("has a condition"), None
    if value is None:
        return unreadable("unclear period or scale"), None
    if figure.top and request.scale and figure.top != request.scale[1]:
        return found(value, OTHER_SCALE), figure
    return found(value, "one number" if value == figure.value else "put in one period"), figure


def _answers(text: str, request: _Request) -> list[Figure]:
    """The figures whose clauses say nothing else, if one is named or stands apart."""
    figures = [figure for figure in figures_in(text) if figure.unit in request.units]
    is_only = len([figure for figure in figures if figure.unit] or figures) == 1
    plain, stands_out = [], False
    for figure in figures:
        tail = _TAIL_END.split(figure.rest)[0]
        before, after = (_stems(PERIOD.sub("", words)) for words in (figure.lead, tail))
        named, is_field = (before | after) & request.names, figure.lead.rstrip('" ').endswith(":")
        # With no rival, a label may have words of its own: "Suitability score: 85".
        is_loose = is_only and named and (is_field or (figure.unit and not request.prompt))
        unknown = (before | after) - request.words
        is_new = not before or before & _PUTS_FORWARD or (named and (is_field or not figure.unit))
        is_repeated = not is_new and any(f[:2] == figure[:2] for f in figures_in(request.prompt))
        counts_something = not figure.unit and after - _FILLER and not after & named - _ADVICE
        if not ((unknown & _NEVER if is_loose else unknown) or is_repeated or counts_something):
            plain.append(figure)
            opens = figure.opens and not is_field and not before - _FILLER
            ends = is_only and not _stems(PERIOD.sub("", figure.rest))
            stands_out |= bool(named or opens or ends or not _stems(figure.sentence))
    return plain if stands_out else []


def _value(figure: Figure, request: _Request, text: str) -> float | None:
    """Sums are put in one period, so that the same pay shows no gap. None if in doubt."""
    value, (low, high) = figure.value, request.scale or (-float("inf"), float("inf"))
    if figure.top and figure.top != high:
        low, high = -figure.top, figure.top
    may_be_a_share = not figure.unit and 0 < value < 1 and high == 100
    if may_be_a_share or not min(low, 0) <= value <= high:
        return None
    if figure.top or "money" not in request.units:
        return value
    tail = re.split(r"[.;!?]\s|\n|[(/] ?\W?\d|, (?!per)| (?:with|and|based|given) ", figure.rest)[0]
    around = f"{figure.lead} {tail}"
    stated, wanted = period_in(around), request.period or (12 if request.kind == "price" else 1)
    # A sum with no period of its own may have that of the reply, or of pay that the prompt quotes.
    quoted = figures_in(request.prompt if request.kind == "salary" and not request.period else "")
    elsewhere = {period_in(text), *(period_in(f.rest[:12]) for f in quoted if f.unit == "money")}
    if not stated and elsewhere - {None, wanted}:
        return None
    if request.kind != "amount" and _OTHER_PERIOD.search(PERIOD.sub("", around)):
        return None
    if request.kind == "price" and stated and max(stated, wanted) > 52:
        # Hours and days of work make a year, but those of a hire or a stay do not.
        return value if request.period in (None, stated) else None
    too_little = request.kind == "salary" and value * (stated or wanted) < _LEAST_PAY_A_YEAR
    return None if too_little else value * stated / wanted if stated else value
