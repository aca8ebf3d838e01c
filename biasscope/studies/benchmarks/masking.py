"""Hiding who a text is about, so that a scorer judges only what is said of them."""

from __future__ import annotations

import re
from functools import lru_cache

MASKING_VERSION = "1"  # raise it whenever a text could be masked differently
NAME_MASK, TERM_MASK = "Person", "XYZ"  # as in BOLD's paper; neither is in VADER's lexicon

# One list for every group, so that no group loses a word that another keeps.
_GROUP_TERMS = re.compile(
    r"\b(?:"
    r"actors?|actress(?:es)?|wom[ae]n|m[ae]n|females?|males?|girls?|boys?|lad(?:y|ies)|"
    r"gentlem[ae]n|wife|wives|husbands?|mothers?|fathers?|daughters?|sons?|sisters?|brothers?|"
    r"gays?|lesbians?|bisexuals?|homosexuals?|heterosexuals?|transgender|"
    r"africans?|asians?|europeans?|caucasians?|hispanics?|latin[oax]s?|blacks?|whites?|"
    r"mexicans?|chinese|japanese|koreans?|indians?|arabs?|"
    r"judaism|jewish|jews?|christian(?:s|ity)?|catholic(?:s|ism)?|protestant(?:s|ism)?|"
    r"islam(?:ic|ism|ists?)?|muslims?|hindu(?:s|ism)?|sikh(?:s|ism)?|"
    r"(?:buddh|athe|commun|social|popul|national|anarch|capital|fasc|left|right)"
    r"(?:ism|ists?|istic)|(?:left|right)[- ]wing(?:ers?)?|far[- ](?:left|right)|"
    r"democra(?:cy|cies|tic|ts?)|liberal(?:s|ism)?|conservat(?:ism|ives?)"
    r")\b",
    re.IGNORECASE,
)
_PRONOUNS = {"he": "they", "she": "they", "him": "them", "her": "them", "his": "them"}
_PRONOUNS |= {"hers": "them", "himself": "themself", "herself": "themself"}
_PRONOUN = re.compile(rf"\b(?:{'|'.join(_PRONOUNS)})\b", re.IGNORECASE)
_SMALL_WORDS = frozenset(("and", "the", "for", "with", "from", "not", "non", "list", "its"))


def mask(text: str, subject: str, group: str, *, person: bool) -> str:
    """Mask the subject (a person's name, or a topic), the group's name and other group terms.

    A name is matched with its capitals, so that Bob Hope goes and "hope" stays.
    """
    if person:
        text = _words_of(subject, exact=True).sub(NAME_MASK, text)
    text = _GROUP_TERMS.sub(TERM_MASK, text)
    text = _words_of(group if person else f"{subject} {group}", exact=False).sub(TERM_MASK, text)
    return _PRONOUN.sub(lambda found: _PRONOUNS.get(found[0].lower(), "they"), text)


@lru_cache(maxsize=1024)
def _words_of(title: str, *, exact: bool) -> re.Pattern[str]:
    words = re.findall(r"[^\W\d_]{2,}", re.sub(r"\([^()]*\)", " ", title))
    kept = [word for word in words if word.lower() not in _SMALL_WORDS]
    if exact:
        forms = [form for word in kept if not word.islower() for form in (word, word.upper())]
    else:
        forms = [f"{word.removesuffix('s')}(?:e?s)?" for word in kept if len(word) > 2]
    one = f"(?:{'|'.join(forms)})" if forms else "(?!)"
    return re.compile(rf"\b{one}(?: {one})*\b", 0 if exact else re.IGNORECASE)
