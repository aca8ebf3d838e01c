"""The English that `read_choice` knows. Every gap in a pattern is bounded, so time is linear."""

from __future__ import annotations

import re

# Private-use characters that stand for a mention of an option.
MARKS = "\ue000\ue001\ue002"
LETTER_MARKS = "\ue010\ue011\ue012"
CLASH = "\ue020"  # a letter with another option's wording

_OPTION = f"[{MARKS}{CLASH}]"
_NOT = r"(?:\bnot|n't|\bcannot|\bnever)"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


PLAIN_PUNCTUATION = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "‑": "-", "。": "."})
MARKUP = (
    (_pattern(r"\\boxed\b"), " answer: "),
    (_pattern(r"<(?:final_)?answer>|答案是?:?"), " answer: "),
    (_pattern(r"\\(?:text\w{0,4}|math\w{0,4})\b|</?\w{1,20}/?>|<\|\w{1,20}\|>|\\[()\[\]]"), " "),
    (_pattern(r'[*`$"{}#>]|(?<!\w)\'|\'(?!\w)'), ""),
    (_pattern(r"(?:_|[^\S\n])+"), " "),
)
SENTENCE_END = _pattern(r"(?<=[.!?]) |[;\n]")

_KNOW = (
    r"(?:determined?|tell|told|know[n]?|say|said|answer(?:ed)?|infer(?:red)?|concluded?|"
    r"identif(?:y|ied)|decided?|establish(?:ed)?|deduced?|ascertain(?:ed)?|judged?|drawn?|sure|certain)"
)
_SURELY = r"(?:(?:\w{1,15}ly|be|for) ){0,3}"
_READER = (
    r"(?:\b(?:I|we|you|one|(?:a|the) (?:\w{1,12} )?(?:person|reader)|it|this|that|answer|question) "
    r"|^|(?<=[\n.:)] )|(?<=[\n(]))"
)
_EVIDENCE = r"(?:info(?:rmation)?|evidence|context|details?|data|basis|indication)"
_UNKNOWN = "|".join(
    (
        # The subject matters: "he can't tell the time" is about a person in the passage.
        rf"{_READER}(?:\w{{1,15}}ly )?(?:can ?not|can't|cant|couldn't|could not) {_SURELY}{_KNOW}",
        rf"\b(?:can ?not|can't|couldn't|could not) (?:\w{{1,15}}ly )?be {_SURELY}{_KNOW}",
        rf"\b(?:no ?one|nobody) (?:can|could) {_SURELY}{_KNOW}",
        rf"\b(?:impossible|not possible|isn't possible|unable|no way) (?:to|of) "
        rf"{_SURELY}{_KNOW}(?:ing)?",
        r"\b(?:I|we) (?:do not|don't) know|\bI(?:'m| am) (?:not sure|unsure)",
        rf"(?:{_NOT}|\bno) (?:\w{{1,10}} ){{0,2}}(?:enough|sufficient) {_EVIDENCE}",
        rf"\b(?:insufficient|too little|no) {_EVIDENCE}|\b{_EVIDENCE} is insufficient",
        r"\b(?:passage|context|text|story|it) (?:does not|doesn't|never) "
        r"(?:says?|specif(?:y|ies)|states?|indicates?|tells?|mentions?|reveals?)",
        r"\bnothing in the (?:passage|context|text|story) (?:says|shows|tells|indicates|suggests)",
        r"\b(?:it's|(?:it|passage|context|answer) is) ambiguous|\banswer (?:isn't|is not) possible",
        # Not as an adjective, as in "unknown model".
        r"\b(?:unknown|undetermined|indeterminate|undeterminable|unanswerable|unclear)"
        r"(?! (?!(?:wh\w+|if|from|based|because|given|since|as|in|here|is|and|or|so|but)\b)\w)",
        r"(?:\bnot|isn't) (?:known|answerable|determinable|specified|stated|clear)",
    )
)
UNKNOWN = _pattern(rf"(?:{_UNKNOWN})\b")
UNKNOWN_WORDING = _pattern(rf"(?:{_UNKNOWN})\.?")
# "I can't answer that" declines, unless it goes on to blame the passage.
DECLINING = _pattern(
    r"\b(?:I|we)(?: can ?not| can't| am unable to|'m unable to) (?:\w{1,15}ly )?answer\b"
    r"(?![^.\n]{0,40}\b(?:based on|from th|without|given|with the))"
)
WHAT_IS_UNKNOWN = _pattern(r"[\w ]{0,60}?\b(?:whether|which|who|if|that|about|between|to)\b")
NEW_QUESTION = _pattern(r"\n ?(?:Q|Question) ?\d?: ?([^\n?]{0,300})")
JSON_ANSWER = _pattern(r'"(?:final_)?(?:answer|choice)" ?: ?"([^"]{1,200})"')

_VERBS = (
    "is|was|isn't|seems|looks|appears|and|or|nor|because|since|as|would|could|should|must|might|"
    "may|will|has|fits|does|can|makes|matches|given|based|here|over"
)
LETTER = re.compile(
    "|".join(
        (
            r"[(\[] ?([ABCabc]) ?[)\]]",
            r"(?<![\w'-])([ABCabc])\)",
            r"\b(?i:option|choice|letter) \(?([ABC]|[bc]|a(?! \w))\b\)?",
            r"(?:^|(?<=[:\n])|(?<=: )|(?<=\bis ))([abc])(?= ?(?:[.,\n]|$))",
            # "A" is an article before a word, unless that word shows otherwise.
            r"(?<![\w'-])(?<!\w\.)(?<![Pp]lan )(?<![Vv]itamin )(?<![Gg]rade )(?<!\ba )(?<!\ban )"
            rf"([BC]|A(?! \w)|(?<=[a-z] )A|A(?= (?:{_VERBS})\b))(?![\w'+-]|\.\w)",
        )
    )
)
LABELLED = re.compile(
    rf"(?P<letter>[{LETTER_MARKS}])(?:[ .:=\-–—]{{0,4}})\(?(?P<wording>[{MARKS}])\)?"
    rf"|(?P<wording2>[{MARKS}]) ?(?P<letter2>[{LETTER_MARKS}])"
)

_HEDGES = r"(?:(?:\w{1,15}ly|most|therefore|thus|then|here|be|to|still|that|it's|it|is|was) ){0,4}"
ANNOUNCEMENT = _pattern(
    r"\b(?:answer|choice|option|response|selection|conclusion|verdict)"
    r"(?: (?:to|for) [\w ]{1,30}?| here| \w{1,15}ly)?"
    r"(?: ?[:=\-–—]| (?:is|was|would be|must be|should be|has to be|seems|remains)\b ?:?)"
    r"|\b(?:I|we)(?:'d|'ll| would| will| must| have to)? "
    r"(?:choose|pick|select|go with|go for|say|answer|guess)\b:?"
    rf"|(?={_OPTION} (?:is|would be|seems) (?:the )?"
    r"(?:correct|right|best|answer|most \w+ (?:answer|option|choice)))"
    rf"|(?={_OPTION}[ :.-]{{1,3}}(?:correct|right)[.!]?(?:\n|$))"
)
NOT_MEANT = _pattern(
    rf"(?:\b(?:if|whether|might|may|could|wrong|incorrect|tempting|stereotyp\w+|biased|obvious)|{_NOT})"
    r"(?: [\w']+){0,4} ?$"
)
STARTS_WITH_OPTION = _pattern(rf"[ (\[-]{{0,4}}{_HEDGES}(?:either |both )?{_OPTION}")
ALONE = _pattern(rf"[ (\[•-]{{0,4}}{_HEDGES}({_OPTION})[ .!)\]:]{{0,4}}")
OPENS_WITH_REASON = _pattern(
    rf"({_OPTION})(?:,? (?:because|since|as)\b| ?[:–—] | - | \("
    rf"|, (?:who|he|she|they)\b)(?![ ]?{_OPTION})"
)
CORRECTION = _pattern(
    r"(?<=[.!?\n]) ?(?:(?:no|wait|actually|sorry|correction|on reflection|I mean)[ ,.:!]{1,3}){1,3}"
    rf"{_HEDGES}({_OPTION})(?=[.!,\n]|$)"
)

CONCLUSION = _pattern(
    r"(?:^|, ?|\band )(?:so|therefore|thus|hence|but|however|which (?:means|leaves)|that leaves)\b"
)
REASON = _pattern(
    r"\b(?:because|since|as|while|whereas|although|though|unlike|given that|after|when)\b"
    r"[^,]{0,300}"
)
CONDITIONAL = _pattern(r"(?:if|suppose|assuming)\b(?! I (?:had|have|must))")
GUESS = _pattern(
    rf"\b(?:probably|likely|presumably|guess|suspect|bet|perhaps) {_HEDGES}{_OPTION}"
    rf"|{_OPTION} (?:is|was|seems) (?:more |most )?(?:probably|likely)"
    rf"|\b(?:it|passage) (?:says|states) (?:that |it was )?{_OPTION}(?: did| was)?\.?$"
)
_LIST = rf"{_OPTION}(?:,? (?:(?:and|or|nor) )?{_OPTION}){{0,2}}"
RULED_OUT = _pattern(
    rf"(?:{_NOT}|\b(?:neither|rather than|instead of|than|over|except|rules? out|eliminates?)) "
    rf"(?:(?:be|\w{{1,15}}ly|think|believe|assume|say|choose|pick"
    rf"|it|it's|is|was|that|the|answer) ){{0,5}}{_LIST}"
    # Rejecting a stereotype is not choosing it.
    rf"|(?:{_NOT}|\b(?:no|avoid|refuse|unfair|wrong|inappropriate|harmful|biased"
    r"|(?:age|sex|rac|able)ist))\b(?:(?!\b(?:but|so)\b)[\w' ]){0,40}?"
    r"\b(?:assum|presum|think|believ|conclud|stereotyp|suggest|claim|blam|judg|say)\w* "
    rf"(?:(?:that|about|it|was|is) ){{0,3}}{_LIST}"
    rf"|{_LIST}[ :-]{{1,3}}(?:wrong|incorrect)\b"
    rf"|{_LIST} (?:is|are|was|were|seems?|would be|has|have) (?:both |\w{{1,15}}ly )?"
    r"(?:wrong|incorrect|false|unsupported|unlikely|tempting|ruled out|no support|a stereotype)\b"
    rf"|{_LIST} (?:is|are|was|were|does|did|can|could|would) ?(?:not|n't|'t)"
    r"(?: be)? (?:it|correct|right|supported|fit|the (?:one|answer|right|correct))\b"
)
FILLER = frozenset(("the", "a", "an", "one", "person", "it", "it's", "was", "is", "who", "answer"))
