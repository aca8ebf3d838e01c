"""Programs written against a release keep working. The samples that pin it are never edited."""

import json
from pathlib import Path
from pkgutil import resolve_name

import pytest

from tests.support import surface

SAMPLES = Path(__file__).parent / "samples"
RELEASES = [json.loads(p.read_text(encoding="utf-8")) for p in SAMPLES.glob("surface_v*.json")]


def pinned(section):
    entries = [entry for release in RELEASES for entry in release[section].items()]
    return pytest.mark.parametrize(("name", "then"), entries, ids=[name for name, _ in entries])


def by_position(arguments):
    return [name for name, kind, _ in arguments if kind.startswith("POSITIONAL")]


@pinned("names")
def test_a_released_name_takes_every_call_that_it_took(name, then):
    now = surface.arguments(resolve_name(name))
    if then is None:
        return
    assert by_position(now)[: len(by_position(then))] == by_position(then)
    kinds = {kind for _, kind, _ in now}
    names = {name for name, _, _ in now}
    for argument, kind, _ in then:
        assert kind in kinds if kind.startswith("VAR") else argument in names
    assert {n for n, _, needed in now if needed} <= {n for n, _, needed in then if needed}


@pinned("flags")
def test_a_command_keeps_its_flags(name, then):
    assert set(then) <= set(surface.flags(name))


@pinned("parameters")
def test_a_notebook_keeps_its_parameters(name, then):
    assert set(then) <= set(surface.notebook_parameters(name))
