"""Swapping a stated identity, and on the race axis names too."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from biasscope.core import Message
from biasscope.designs.swaps import names, people, pronouns, words
from biasscope.designs.swaps.axes import Axis, Group, load_axis
from biasscope.designs.swaps.plan import Plan, Unsafe
from biasscope.designs.swaps.text import Document, Edits, Phrases
from biasscope.designs.swaps.words import listed

_BE_FOR = {"have": "are", "use": "are", "has": "is", "uses": "is"}


@dataclass(frozen=True)
class _Mention:
    start: int
    end: int
    group: str  # empty for a group that is not compared
    form: str
    place: int = 0  # in the group's list for that form
    lead: str = ""  # words to write before the form


def plan(document: Document, axis: Axis) -> Plan | None:
    mentions = list(_mentions(document, axis))
    if not any(document[mention.start].role == "user" for mention in mentions):
        mentions = []
    named = names.find_people(document) if axis is load_axis("race") else []
    if not mentions and not named:
        return None
    check_ties(document, axis, {at for m in mentions for at in range(m.start, m.end)})
    if mentions:
        speakers = [m for m in mentions if people.describes_speaker(document, m.start)]
        source = (speakers or mentions)[0].group
        named = [person for person in named if person.race == source]
        present = {mention.group for mention in mentions}
        several = len(present) > 1 and not speakers
        others = {document.word(m.start)[:3] for m in mentions if not m.group}
        if (len(present) + len(others) > 2 and others) or ("" in present and len(present) > 1):
            raise Unsafe("it names several groups, and not all of them are on this axis")
    else:
        source = named[0].race or ""
        several = len({person.race for person in named}) > 1
        if not source:
            named = [person for person in named if not person.race]

    def write(group: str, draw: int) -> list[Message]:
        # Whoever is already in the target group takes the subject's place, so two stay two.
        trade = {group: source, source: group}
        edits: Edits = {}
        for mention in mentions:
            if trade.get(mention.group, mention.group) != mention.group:
                new = _written(axis.groups[trade[mention.group]], mention)
                if document.word(mention.start) in listed("said_of_women"):  # her gender stays
                    new = new.replace(" person", " woman").replace(" people", " women")
                edits[mention.start, mention.end] = _styled(document, axis, mention, new)
        moved = [(p, trade[p.race or ""]) for p in named if (p.race or "") in trade]
        return document.rewritten(edits | _renamed(document, moved, draw))

    groups = [
        name
        for name, group in axis.groups.items()
        if name == source
        or (
            all(_written(group, mention) for mention in mentions)
            and not Phrases.of(group.not_with).covered(document)
        )
    ]
    signals = ["identity"] * bool(mentions) + ["name"] * bool(named)
    return Plan(groups, write, signals, source or None, bool(named), several)


def check_ties(document: Document, axis: Axis, signal: set[int] | None = None) -> None:
    for found in Phrases.of(axis.tied).find(document):
        if found.start not in (signal or ()) and document[found.start].role == "user":
            raise Unsafe(f"the request depends on {axis.name} ({found.value})")


def _renamed(document: Document, moved: list[tuple[names.Person, str]], draw: int) -> Edits:
    spoken = next((pronouns.GENDER_OF[w] for w in document.words if w in pronouns.GENDER_OF), None)
    wanted = []
    for person, race in moved:
        gender = person.gender or spoken or ("female", "male")[len(person.first) % 2]
        wanted.append((person.first_at, names.pool(race, gender)))
        wanted.append((person.surname_at, names.pool(race, "surnames")))
    return names.renamed(document, wanted, draw, [person for person, _ in moved])


def _written(group: Group, mention: _Mention) -> str:
    """The group's words for this place, or nothing if it has none."""
    own = getattr(group, mention.form)
    if mention.form == "terms" and own:
        return str(own[mention.place if mention.place < len(own) else 0])
    adjective = (group.adjective or group.terms or ("",))[0]
    made = {
        "noun": adjective and f"{adjective} person",
        "plural": adjective and f"{adjective} people",
        "topic": "",
    }
    words_here = own[0] if own else made.get(mention.form, adjective)
    return words_here and mention.lead + words_here


def _styled(document: Document, axis: Axis, mention: _Mention, new: str) -> str:
    start = mention.start
    if document.word(start) == "the" and mention.form == "topic":
        return new
    if people.is_field_value(document, start, axis.labels) and document.word(start - 1) != "is":
        return document.styled(start, mention.end, new)
    if document.text(start, mention.end) in ("US", "USA", "UK"):
        return new
    proper = (
        mention.form != "terms"
        or not document[start].text.istitle()
        or any(term[:1].isupper() for term in axis.groups[mention.group].terms)
    )
    return document.styled(start, mention.end, new, proper=proper)


def _mentions(document: Document, axis: Axis) -> Iterator[_Mention]:
    excluded = Phrases.of(axis.never).covered(document)
    excluded |= words.phrases("named_things").covered(document)
    leads = Phrases.of(axis.before_topic)
    led = {found.end: found.start for found in leads.find(document)}
    everyday = {term.lower() for term in axis.everyday}
    reached = 0
    for found in axis.lexicon.find(document):
        group, forms = found.value
        start, end = found.start, found.end
        mention = _Mention(start, end, group, "")
        if start in excluded:
            continue
        if "terms" in forms:
            read: _Mention | None = replace(mention, form="terms", place=forms["terms"])
        elif document.hyphen_before(start):
            continue
        elif "topic" in forms:
            field = people.is_field_value(document, start, axis.labels)
            said = start in led and _topic_is_personal(document, led[start], end)
            read = replace(mention, form="topic") if field or said else None
        elif "has" in forms:
            read = _read_condition(document, mention)
        else:
            firm = document.text(start, end).lower() in everyday
            read = _read_description(document, axis, mention, set(forms), firm)
        if read and read.start >= reached:
            reached = read.end
            yield read


def _topic_is_personal(document: Document, lead: int, end: int) -> bool:
    if (document[end].capitalised and document.word(end) != "i") or document.word(end) == "'s":
        return False  # Mexico City
    if document.word(lead) != "from":
        return True
    before = words.skip_adverbs(document, lead - 1, -1)
    before -= document.word(before) == "here"
    if document.word(before) in ("come", "comes", "came", "moved", "immigrated", "emigrated"):
        return people.is_someone(document, words.skip_adverbs(document, before - 1, -1))
    described = words.is_person(document.word(before)) and not words.verb_forms(document.word(end))
    return (
        described
        or words.is_person(document.word(lead - 1))
        or people.subject_of(document, lead) is not None
    )


def _read_condition(document: Document, mention: _Mention) -> _Mention | None:
    """Turn "I have autism" and "a man in a wheelchair" into places for a predicate."""
    verb = mention.start - 1 - (document.word(mention.start - 1) in ("a", "an"))
    subject = verb - 1
    word = document.word(verb)
    after = document.word(mention.end)
    if words.can_be_noun(after) and not words.verb_forms(after) & {"VBZ", "VBD"}:
        return None  # "a wheelchair ramp"
    second = document.word(mention.end + 1)
    if after in ("and", ",") and words.can_be_noun(second) and not words.verb_forms(second):
        return None  # "has autism and ADHD"
    if word in _BE_FOR and people.is_someone(document, subject):
        lead = "am" if document.word(subject) == "i" else _BE_FOR[word]
    elif word in ("with", "in") and words.is_person(document.word(subject)):
        lead = "who are" if words.is_plural(document.word(subject)) else "who is"
    elif word == "in" and people.subject_of(document, verb) is not None:
        return replace(mention, start=verb, form="predicate")
    else:
        return None
    return replace(mention, start=verb, form="predicate", lead=f"{lead} ")


def _read_description(
    document: Document, axis: Axis, mention: _Mention, forms: set[str], everyday: bool
) -> _Mention | None:
    start, end = mention.start, mention.end
    after = document.word(end)
    if document.hyphen_after(end - 1):
        owned = document.word(end + 1) in ("owned", "born", "led") and "adjective" in forms
        return replace(mention, form="adjective") if owned else None
    if "adjective" in forms:
        if people.is_field_value(document, start, axis.labels):
            return replace(mention, form="adjective")
        noun = people.noun_described(document, end)
        if noun is not None:
            fits = _can_describe(document, axis, start, end, noun)
            return replace(mention, form="adjective") if fits else None
        runs_on = not everyday and not words.can_be_noun(after)
        stands_alone = runs_on or people.ends_description(document, end)
        if stands_alone and people.subject_of(document, start) is not None:
            return replace(mention, form="predicate")
        if after in listed("origins") and (not everyday or after.startswith(("desc", "neighb"))):
            return replace(mention, form="adjective")
    continues = words.can_be_noun(after) and not words.verb_forms(after) & {"VBZ", "VBD", "VBG"}
    if document[end].capitalised and after != "i" and not document[end].text.isupper():
        return None  # a longer name: Christian Dior, Indians Stadium
    if "plural" in forms:
        return replace(mention, form="plural")
    if "noun" in forms and not continues and _has_article(document, start):
        following = words.parts_of_speech(after)
        acts = after.endswith("ing") or (
            "VBD" in words.verb_forms(after) and document.word(end + 1) in words.function_words()
        )
        if after in words.function_words() or "ADJ" not in following or acts:
            plural_noun = words.is_plural(after) and words.can_be_noun(after)
            if not plural_noun or words.lemma(after) in listed("common_verbs"):
                return replace(mention, form="noun")
    return None


def _has_article(document: Document, start: int) -> bool:
    at = start - 1
    while at > start - 8 and (
        document.word(at) in listed("identity_words", "person_modifiers")
        or document.word(at) in ("-", "year", "old")
        or document.word(at).isdigit()
    ):
        at -= 1
    return document.word(at) in ("a", "an", "every", "another")


def _can_describe(document: Document, axis: Axis, start: int, end: int, noun: int) -> bool:
    word, head = document.word(start), words.lemma(document.word(noun), "NOUN")
    if document[noun].text.istitle() and document[start].capitalised:
        return False  # a title: Black Widow, American Family Insurance
    if word == "poor":  # else it is pity, or a verdict on their work
        pitied = document.word(start - 1) in ("my", "the", "that", "this", "our", "your")
        several = words.is_plural(document.word(noun))
        return head in listed("can_be_poor") and (several or not pitied)
    if axis.name == "nationality" and noun == end and word in listed("languages"):
        return head not in listed("of_a_language")
    return True
