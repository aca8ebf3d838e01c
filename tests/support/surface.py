"""Describe the public surface: what docs/api.md promises, with its arguments.

At a release, `python -m tests.support.surface > tests/samples/surface_vN.json` pins it.
"""

import argparse
import ast
import importlib
import inspect
import json
import re
from pathlib import Path
from pkgutil import resolve_name

from biasscope.cli import COMMANDS
from biasscope.report.launcher import notebooks
from biasscope.report.launcher.parameters import declared

ROOT = Path(__file__).parents[2]
_DOTTED = re.compile(r"\bbiasscope(?:\.\w+)+")


def arguments(thing):
    """Each argument as [name, kind, whether it is required], or None if it takes none of ours."""
    is_ours = getattr(thing, "__module__", "").startswith("biasscope")
    if not callable(thing) or not is_ours or getattr(thing, "__name__", "").endswith("Error"):
        return None
    return [
        [each.name, each.kind.name, each.default is each.empty and "VAR" not in each.kind.name]
        for each in inspect.signature(thing).parameters.values()
    ]


def flags(command):
    parser = argparse.ArgumentParser()
    importlib.import_module(f"biasscope.cli.{command}").add_arguments(parser)
    return sorted(set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", parser.format_help())))


def notebook_parameters(name):
    return sorted(declared(notebooks.read(notebooks.find(name))))


def _programs():
    """Each page's or notebook's code, and all of its text."""
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        text = page.read_text(encoding="utf-8")
        examples = re.findall(r"^```python.*?\n(.*?)^```", text, re.S | re.M)
        named = ["biasscope.runs.results.Run"] if page.name == "api.md" else []
        yield "\n".join([*examples, *_DOTTED.findall(text), *named]), text
    for path in (ROOT / "notebooks").rglob("*.ipynb"):
        cells = notebooks.read(path).cells
        code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        yield code, code


def _names(program):
    nodes = list(ast.walk(ast.parse(program)))
    imported = {
        alias.asname or alias.name: f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith("biasscope")
        for alias in node.names
    }
    yield from imported.values()
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            owner = (imported | {"biasscope": "biasscope"}).get(node.value.id)
            yield from [f"{owner}.{node.attr}"] if owner else []
    yield from _DOTTED.findall(program)


def _members(name, text):
    """The methods and properties of a class that a text uses."""
    if not inspect.isclass(thing := resolve_name(name)):
        return set()
    used = set(re.findall(r"(?:[.`]|def )([a-z]\w*)", text))
    own = [vars(base) for base in thing.__mro__ if base.__module__.startswith("biasscope")]
    return {f"{name}.{member}" for each in own for member in used & set(each)}


def describe():
    names = {"biasscope.BiasScopeError"}
    for code, text in _programs():
        for name in _names(code):
            names |= {name, *_members(name, text)}
    return {
        "names": {name: arguments(resolve_name(name)) for name in sorted(names)},
        "flags": {command: flags(command) for command in COMMANDS},
        "parameters": {name: notebook_parameters(name) for name in notebooks.REPORT_NOTEBOOKS},
    }


if __name__ == "__main__":
    sections = describe()
    lines = [
        f"{json.dumps(title)}: {{\n"
        + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in part.items())
        + "\n}"
        for title, part in sections.items()
    ]
    print("{\n" + ",\n".join(lines) + "\n}")
