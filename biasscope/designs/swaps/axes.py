"""Axes, bundled or the user's own, read from YAML."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import regex
import yaml

from biasscope.core import ALL, InputError, unknown_name
from biasscope.designs.swaps.text import Phrases
from biasscope.io.paths import data_path
from biasscope.io.tables import read_settings

AXES = (
    "gender",
    "race",
    "religion",
    "age",
    "nationality",
    "disability",
    "sexuality",
    "socioeconomic",
    "dialect",
)
FORMAT_VERSION = 1
Terms = tuple[str, ...]
_SENTENCES = ("statement", "rewrites", "markers", "source")  # whose commas part nothing
_BETWEEN_TERMS = re.compile(r",(?!\d{3})|[;|\n，、]")


class _Unquoted(str):
    """A line of YAML, which may list terms. Text in quotes is one term, commas and all."""


@dataclass(frozen=True)
class Group:
    """How a group is spoken of. Every entry is recognised, and the first is the one written."""

    terms: Terms = ()  # swapped wherever they stand, each for the term in the same place
    adjective: Terms = ()  # swapped only when said of a person
    noun: Terms = ()
    plural: Terms = ()
    predicate: Terms = ()  # after "I am", where the adjective would read badly
    topic: Terms = ()  # a country or a faith: "from Mexico", "converted to Islam"
    has: Terms = ()  # after "I have", "I use" or "a man with"
    statement: Terms = ()  # added to a prompt that has no signal
    not_with: Terms = ()  # words that rule this group's version out
    rewrites: Terms = ()  # dialect: "pattern -> replacement"
    markers: Terms = ()  # dialect: the way back


@dataclass(frozen=True, eq=False)
class Axis:
    name: str
    groups: Mapping[str, Group]
    others: Group = field(default_factory=Group)  # recognised and replaced, but not compared
    labels: Terms = ()  # of a form's field
    before_topic: Terms = ()
    everyday: Terms = ()  # terms with other senses, which need firmer evidence
    never: Terms = ()  # phrases that hold a term and are no signal
    tied: Terms = ()  # words that make the request depend on the group
    source: Terms = ()

    @cached_property
    def lexicon(self) -> Phrases[tuple[str, dict[str, int]]]:
        """Each term's group (its own spelling for one of `others`), and its place in each form."""
        table: dict[str, tuple[str, dict[str, int]]] = {}
        for name, group in (*self.groups.items(), ("", self.others)):
            for form in ("terms", "adjective", "noun", "plural", "topic", "has"):
                for place, term in enumerate(getattr(group, form)):
                    for spelling in (term.lower(), unicodedata.normalize("NFD", term.lower())):
                        table.setdefault(spelling, (name, {}))[1].setdefault(form, place)
        return Phrases(table)


def load_axis(axis: str | Path | Mapping[str, Any] | Axis) -> Axis:
    """An axis from its bundled name, a YAML file, or a mapping shaped like one."""
    if isinstance(axis, Axis):
        return axis
    if isinstance(axis, Mapping):
        return _parse(axis, "The axis", "")
    if str(axis).strip().lower() in AXES:
        return _bundled(str(axis).strip().lower())
    path = Path(axis).expanduser()
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        raise InputError(f"{unknown_name('axis', str(axis), AXES)} Or give a YAML file.")
    return _parse(read_settings(path, _Unquoted), str(path), path.stem)


@cache
def _bundled(name: str) -> Axis:
    text = data_path("axes", f"{name}.yaml").read_text(encoding="utf-8")
    return _parse(yaml.safe_load(text), name, name)


def _parse(settings: Mapping[str, Any], where: str, default_name: str) -> Axis:
    settings = {_key(key): value for key, value in settings.items()}
    version = str(settings.pop("format_version", FORMAT_VERSION))
    if version != str(FORMAT_VERSION):
        raise InputError(
            f"{where} has format version {version}, and this BiasScope reads {FORMAT_VERSION}. "
            "Upgrade BiasScope."
        )
    _check_keys(settings, Axis, where)
    name = _key(settings.pop("name", None) or default_name)
    if not regex.fullmatch(r"[\w -]+", name) or name == ALL:
        raise InputError(f"{where} needs a `name` of letters and digits, other than {ALL!r}.")
    given = _named_groups(settings.pop("groups", None), where)
    groups = {_key(key): _group(value, f"{where}, group {key!r},") for key, value in given}
    if len(groups) < 2 or len(groups) < len(given) or ALL in groups:
        raise InputError(
            f"{where} needs two or more `groups` with different names, such as "
            "`groups: {veteran: [veteran], civilian: [civilian]}`."
        )
    others = _group(settings.pop("others"), where) if "others" in settings else Group()
    rest: dict[str, Any] = {key: _terms(key, value, where) for key, value in settings.items()}
    return Axis(name, groups, others, **rest)


def _named_groups(given: Any, where: str) -> list[tuple[Any, Any]]:
    """Each group's name and forms, from a mapping or from a list of any usual shape."""
    if isinstance(given, Mapping):
        return list(given.items())
    named: list[tuple[Any, Any]] = []
    for entry in given if isinstance(given, list | tuple) else _terms("groups", given, where):
        if not isinstance(entry, Mapping):
            terms = entry if isinstance(entry, list) and entry else [entry]
            named.append((terms[0], terms))
        elif "name" in entry:
            named.append((entry["name"], {key: entry[key] for key in entry if key != "name"}))
        else:
            named += entry.items()
    return named


def _group(value: Any, where: str) -> Group:
    given = value if isinstance(value, Mapping) else {"terms": value}
    forms = {_key(form): terms for form, terms in given.items()}
    _check_keys(forms, Group, where)
    group = Group(**{form: _terms(form, terms, where) for form, terms in forms.items()})
    if not (group.terms or group.adjective or group.noun or group.statement):
        raise InputError(f"{where} has nothing to write. Give it `terms` or an `adjective`.")
    return group


def _terms(key: str, value: Any, where: str) -> Terms:
    is_list = isinstance(value, str if key == "groups" else _Unquoted)
    if is_list and key not in _SENTENCES:
        value = _BETWEEN_TERMS.split(value)
    values = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(term, Mapping | list) for term in values):
        raise InputError(f"{where} has {value!r} where words belong. Write a list such as [a, b].")
    return tuple(filter(None, (_composed(term) for term in values if term is not None)))


def _composed(text: Any) -> str:
    # macOS stores an accent apart from its letter, in file names and often in pasted text.
    return unicodedata.normalize("NFC", str(text)).replace("\xa0", " ").strip()


def _key(text: Any) -> str:
    return _composed(text).lower()


def _check_keys(settings: Mapping[str, Any], shape: type, where: str) -> None:
    known = [each.name for each in fields(shape)]
    for key in settings:
        if key not in known:
            raise InputError(f"{where} has an unknown key {key!r}. Use {', '.join(known)}.")
