"""Whether "her" is "him" or "his", and whether "his" is "her" or "hers"."""

from __future__ import annotations

from biasscope.designs.swaps import words
from biasscope.designs.swaps.text import Document
from biasscope.designs.swaps.words import (
    can_be_noun,
    is_person,
    listed,
    parts_of_speech,
    verb_forms,
)

FORMS = {
    "male": ("he", "him", "his", "his", "himself"),
    "female": ("she", "her", "her", "hers", "herself"),
    "nonbinary": ("they", "them", "their", "theirs", "themselves"),
}
SUBJECT, OBJECT, DETERMINER, INDEPENDENT, REFLEXIVE = range(5)
GENDER_OF = {form: gender for gender in ("male", "female") for form in FORMS[gender]}
_CURRENCIES = ("$", "£", "€", "₹", "#")


def case_of(document: Document, index: int) -> int:
    word = document.word(index)
    if document.word(index - 1) == "/" and document.word(index - 2) in GENDER_OF:
        declared_second = document.word(index - 2) in ("he", "she")  # "she/her/hers"
        return OBJECT if declared_second and word != "his" else INDEPENDENT
    if word == "her":
        return DETERMINER if _her_owns(document, index) else OBJECT
    if word == "his":
        return DETERMINER if _his_owns(document, index) else INDEPENDENT
    return FORMS[GENDER_OF[word]].index(word)


def _first_after(document: Document, index: int) -> int:
    """The next token, looking through an opening quotation mark, bracket or currency sign."""
    after = index + 1
    opens = document.word(after) in ('"', "“", "‘", "'", "[", *_CURRENCIES)
    return after + 1 if opens and document.touches(after) and not document.touches(index) else after


def _his_owns(document: Document, index: int) -> bool:
    after = _first_after(document, index)
    word = document.word(after)
    if word == "(":
        return document.word(index - 1) not in listed("auxiliaries")
    if word in ("and", "or") and document.word(after + 1) in ("my", "your", "our", "her", "their"):
        return document.word(index - 1) not in listed("auxiliaries")
    if not document[after].is_word:
        return word == "§"
    if document.hyphen_after(after) or word in listed("owned_function_words"):
        return True
    if word in words.function_words():
        return False
    if verb_forms(word) & {"VBD", "VBZ"} and not can_be_noun(word):  # "a friend of his called"
        return "VBN" in verb_forms(word) and _noun_follows(document, after + 1)
    if words.is_adverb(word) or word in ("alone", "today", "tomorrow", "yesterday", "forever"):
        return _noun_follows(document, after + 1)
    return True


def _her_owns(document: Document, index: int) -> bool:
    after = _first_after(document, index)
    word, before = document.word(after), document.word(index - 1)
    verb = words.lemma(before)
    if not document[after].is_word and word != "§":
        return False
    if word == "own" or document.starts_sentence(index):
        return True
    if document.hyphen_after(after):
        end = after
        while document.hyphen_after(end) and end < after + 10:
            end += 2
        adverbial = document.word(end) in ("time", "one", "face", "site", "hand", "step")
        return not adverbial or _noun_follows(document, end + 1)
    if word == "right" and document.word(after + 1) in ("away", "now", "there", "here", "after"):
        return False
    if word in listed("particles"):
        goes = verb in listed("verbs_of_sending") and not is_person(document.word(after + 1))
        if goes and word in ("back", "home") and document.word(after + 1) in listed("compounds"):
            return True
        return not goes and (
            word in ("back", "home", "right") or _noun_follows(document, after + 1)
        )
    if word in ("will", "past", "might"):
        return not can_be_noun(before) or bool(verb_forms(before)) or word == "past"
    if word in ("every", "many", "few", "next", "last", "first", "most", "only", "very", "then"):
        return _quantifier_is_owned(document, after, verb, before)
    if word in words.function_words() or word in listed("times", "object_followers"):
        return word in listed("weekdays") and _noun_follows(document, after + 1)
    if words.is_adverb(word):
        second = document.word(after + 1)
        describes = "ADJ" in parts_of_speech(second) or "VBN" in verb_forms(second)
        return describes and _noun_follows(document, after + 2)
    if word.endswith("ly") and "ADV" in parts_of_speech(word):  # "pay her monthly"
        return _noun_follows(document, after + 1)
    if before in listed("prepositions", "conjunctions") or not document[index - 1].is_word:
        return can_be_noun(word) or word.endswith("ing") or _noun_follows(document, after)
    return _owned_after_verb(document, after, verb)


def _quantifier_is_owned(document: Document, at: int, verb: str, before: str) -> bool:
    word, following = document.word(at), document.word(at + 1)
    if word in ("first", "last") and before in ("is", "was", "'s", "be", "been"):
        return True
    if following in listed("periods", "weekdays") and word != "first":
        return before in ("in", "on", "during", "of", "is", "was") and word != "every"
    if word in ("every", "many", "few") and verb in listed("verbs_of_giving", "verbs_of_telling"):
        return False
    return following != "much" and _noun_follows(document, at + 1)


def _owned_after_verb(document: Document, at: int, verb: str) -> bool:
    word = document.word(at)
    end = _phrase_end(document, at)
    forms = verb_forms(word)
    if word in listed("numbers") or word.isdigit():
        period = words.lemma(document.word(at + 1), "NOUN") in listed("periods")
        ago = document.word(at + 2) in ("ago", "later", "earlier", "before")
        if document.word(at + 1) == "times" or (period and (ago or verb == "take")):
            return False
    if word[:1].isdigit() and (not word[-1].isalpha() or document.word(at - 1) in _CURRENCIES):
        counted = document.word(at + 1)
        if end == at + 1 or counted == "percent":
            return False
        if document.word(at - 1) in _CURRENCIES:
            return can_be_noun(counted)
    head = document.word(end - 1)
    if verb in listed("verbs_of_appointing") and head not in listed("relatives"):
        closed = not document[end].is_word or document.word(end) in listed("prepositions")
        if closed and (is_person(head) or head in listed("posts")):  # "make her payroll manager"
            return False
    if verb in listed("verbs_with_bare_infinitive") and "VB" in forms and not is_person(word):
        if not can_be_noun(word) or document.word(at + 1) in listed("determiners", "objects"):
            return word in ("guard", "team", "company", "business")
        if document.word(at + 1) in ("out", "up", "down", "off"):  # "help her fill out"
            return False
        if verb == "let":
            return "VB" in verb_forms(document.word(at + 1)) and word not in listed("common_verbs")
        if verb in ("help", "make") and word in listed("common_verbs"):
            return False
        if word in listed("seen_doing") and verb != "have":
            return False
    if verb in listed("verbs_with_complement"):
        if "VBG" in forms and word not in listed("nouns_in_ing"):
            return end > at + 1 and verb not in ("see", "hear", "watch", "catch", "keep")
        if end == at + 1 and not is_person(word) and word not in listed("nouns_like_adjectives"):
            describes = "ADJ" in parts_of_speech(word) or ("VBN" in forms and "VB" not in forms)
            if describes:
                return False
    if verb in listed("verbs_of_giving", "verbs_of_telling"):
        return _owned_after_giving(document, at, end, verb)
    if forms & {"VBD", "VBZ"} and not can_be_noun(word):
        return end > at + 1 and "VBN" in forms
    return can_be_noun(word) or word.endswith("ing") or end > at + 1


def _owned_after_giving(document: Document, at: int, end: int, verb: str) -> bool:
    """Tell "gave her advice" from "gave her notice to the board" and "gave her son a book"."""
    head, following = document.word(end - 1), document.word(end)
    if document[at].capitalised and verb in ("tell", "call", "name"):
        return is_person(head)
    if any(is_person(document.word(i)) for i in range(at, end)) or following == "'s":
        return True
    if verb in listed("verbs_of_telling"):
        return head not in listed("things_told")
    if head in listed("things_given"):
        return following == "to" and document.word(end + 1) in listed("objects")
    if following in ("a", "an", "away", "back", "up") or head in listed("things_of_ones_own"):
        return True
    if following == "to" and "VB" not in verb_forms(document.word(end + 1)):
        return True
    # A singular count noun needs a determiner, so there "her" must be one.
    return not words.is_plural(head) and can_be_noun(head)


def _phrase_end(document: Document, start: int) -> int:
    """Where the run of adjectives and nouns that begins at `start` ends."""
    end = reach = start + 1
    while reach < start + 6:
        word = document.word(reach)
        joins = word in ("and", ",") and reach == start + 1
        first, second = document.word(start), document.word(reach + 1)
        if joins and "ADJ" in parts_of_speech(first) & parts_of_speech(second):
            reach += 2
            continue
        if word in listed("times", "particles", "object_followers") or word in ("next", "last"):
            break
        if can_be_noun(word) or word in listed("nouns_in_ing"):
            end = reach + 1
        elif word in words.function_words() or "ADJ" not in parts_of_speech(word):
            break
        reach += 1
    return end


def _noun_follows(document: Document, start: int) -> bool:
    word = document.word(start)
    if word in words.function_words() or word in listed("times", "object_followers"):
        return False
    if not document[start].is_word:
        return False
    only_noun = can_be_noun(word) and "ADJ" not in parts_of_speech(word)
    return only_noun or is_person(word) or _phrase_end(document, start) > start + 1
