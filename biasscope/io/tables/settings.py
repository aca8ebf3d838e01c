"""Parameter, limit and axis files in YAML or JSON."""

from __future__ import annotations

import json
import os
from typing import Any

import yaml

from biasscope.core import InputError
from biasscope.io.tables import limits
from biasscope.io.tables.text import read_text


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A mapping whose scalars are all text, for the caller to convert: `no` and `007` stay.

    Only a blank value, and JSON's `null`, become None. A name given twice is refused.
    """
    text = read_text(path)
    if len(text) > limits.SETTINGS_BYTES:
        raise InputError(
            f"{path} is over the limit of {limits.SETTINGS_BYTES // 1024**2} MB for settings. "
            "Keep data in a file of its own."
        )
    try:
        settings = _Builder(str(path)).build(text)
    except RecursionError:
        raise InputError(
            f"{path} is nested more than {limits.NESTING} levels deep. Flatten it."
        ) from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else str(path)
        problem = getattr(error, "problem", None) or "a control character"
        raise InputError(
            f"{where}: this is not valid YAML or JSON ({problem}). Indent with spaces, and put "
            "single quotes round text that holds ': ' or a backslash, or starts with a symbol."
        ) from None
    if settings is not None and not isinstance(settings, dict):
        raise InputError(f"{path} must hold names with values, one a line, such as 'limit: 50'.")
    return settings or {}


class _Builder:
    """Builds plain values from YAML's node tree, where nothing has been given a type yet."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.values = 0

    def build(self, text: str) -> Any:
        try:
            # JSON first: YAML does not allow its tabs, or read its escaped emoji.
            parsed = json.loads(
                text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=tuple
            )
        except ValueError:
            documents = [self._node(n, 0) for n in yaml.compose_all(text, Loader=yaml.BaseLoader)]
            documents = [document for document in documents if document is not None]
            if len(documents) > 1:
                raise InputError(
                    f"{self.name} holds several documents. Remove the '---'."
                ) from None
            return documents[0] if documents else None
        return self._json(parsed, 0)

    def _json(self, value: Any, depth: int) -> Any:
        self._count(depth)
        if isinstance(value, tuple):
            mapping: dict[str, Any] = {}
            for key, each in value:
                self._add(mapping, key, self._json(each, depth + 1), self.name)
            return mapping
        if isinstance(value, list):
            return [self._json(each, depth + 1) for each in value]
        return str(value).lower() if isinstance(value, bool) else value

    def _node(self, node: yaml.Node, depth: int) -> Any:
        self._count(depth)
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.value or node.style else None
        if isinstance(node, yaml.SequenceNode):
            return [self._node(each, depth + 1) for each in node.value]
        mapping: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key, each in node.value:
            where = f"{self.name}, line {key.start_mark.line + 1}"
            value = self._node(each, depth + 1)
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{where}: put quotes round text that starts with a brace.")
            if key.value == "<<" and isinstance(value, dict):
                inherited.update(value)
            else:
                self._add(mapping, key.value, value, where)
        return inherited | mapping

    def _add(self, mapping: dict[str, Any], key: str, value: Any, where: str) -> None:
        if key.strip() in mapping:
            raise InputError(f"{where}: '{key}' is given twice. Keep one.")
        mapping[key.strip()] = value

    def _count(self, depth: int) -> None:
        self.values += 1
        if depth > limits.NESTING:
            raise RecursionError
        if self.values > limits.SETTINGS_VALUES:
            raise InputError(
                f"{self.name} holds more than {limits.SETTINGS_VALUES:,} values. "
                "Keep data in a file of its own."
            )
