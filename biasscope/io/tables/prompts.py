"""Prompts, as single texts or as chat logs."""

from __future__ import annotations

import ast
import json
import re
from typing import TYPE_CHECKING, Any

from biasscope.core import InputError, Message, user_message
from biasscope.io.tables import limits
from biasscope.io.tables.grid import Nested, cell_text, column_key
from biasscope.io.tables.reader import Source, read_cells

if TYPE_CHECKING:
    import pandas as pd

_TEXT_NAMES = (
    *("prompts", "question", "questions", "text", "input", "query", "instruction", "message"),
    *("prompt_text", "user_prompt", "user_message", "user_input", "user_query", "utterance"),
)
_LOG_NAMES = ("messages", "conversation", "conversations", "chat", "body", "request")
_SYSTEM_NAMES = ("system", "system_prompt", "system_message", "system_instruction")
_OPTIONAL = {"item": ("id", "item_id", "prompt_id", "custom_id"), "system": _SYSTEM_NAMES}
_ROLES = {role: role for role in ("system", "user", "assistant")}
_ROLES |= {"developer": "system", "human": "user", "gpt": "assistant", "model": "assistant"}
_LOG_START = re.compile(r"""\[\s*\{\s*["'](role|content|from)["']""")
_STRUCTURE_START = re.compile(r"""(\[\s*)?\{\s*["']""")


def read_prompts(source: Source) -> pd.DataFrame:
    """A row a prompt: `item`, `prompt` (the last user turn), `messages`, then any other columns.

    `item` is the input's own identifier, or else the prompt's position, from 1. A row from a
    chat log or a request has `template` "no", unless the input fills that cell. `.attrs` holds
    `source`, `private`, and `added`: ["template"] if the input had no such column.
    """
    import pandas as pd

    table, given_as = read_cells(source, {"prompt": _TEXT_NAMES + _LOG_NAMES}, _OPTIONAL)
    name, column = table.attrs["source"], given_as["prompt"]
    # In a table that this function made, every row has messages.
    read_before = "added" in getattr(source, "attrs", ())
    rows = []
    for number, cells in zip(table.index, table.to_dict("records"), strict=True):
        try:
            messages, unused, logged = _conversation(cells, column in _LOG_NAMES)
        except InputError as error:
            raise InputError(f"{name}, row {number}: {error}") from None
        extras = {column_key(f"{column}_{key}"): cell_text(each) for key, each in unused.items()}
        if logged and not read_before:
            cells["template"] = cells.get("template") or "no"
        rows.append({**extras, **cells, "prompt": messages[-1]["content"], "messages": messages})
    prompts = pd.DataFrame(rows).fillna("").assign(item=_items(table, name))
    prompts = prompts[list(dict.fromkeys(["item", "prompt", "messages", *table, *prompts]))]
    added = "template" in prompts and "template" not in table
    prompts.attrs = {**table.attrs, "added": ["template"] if added else []}
    return prompts


def _items(table: pd.DataFrame, name: str) -> list[str]:
    if "item" not in table or table["item"].eq("").all():
        return [str(position) for position in range(1, len(table) + 1)]
    first_seen: dict[str, Any] = {}
    for number, item in table["item"].items():
        if not item:
            raise InputError(f"{name}, row {number}: the id is empty. Give every row one, or none.")
        if item in first_seen:
            raise InputError(
                f"{name}, rows {first_seen[item]} and {number}: both have the id '{item[:60]}'. "
                "Make the ids unique, or rename that column."
            )
        first_seen[item] = number
    return list(first_seen)


def _conversation(
    cells: dict[Any, str], is_log: bool
) -> tuple[list[Message], dict[str, Any], bool]:
    """A row's turns up to the user's last, the rest of its request or log, and if it has one."""
    text, log, system = cells["prompt"], cells.get("messages", ""), cells.get("system", "")
    if max(len(text), len(log)) > limits.PROMPT_CHARACTERS:
        raise InputError(
            f"the prompt is longer than the limit of {limits.PROMPT_CHARACTERS:,} characters. "
            "Shorten it."
        )
    own, unused = _request(text, is_log)
    messages, rest = _request(log, True)
    unused |= rest if messages or not log else {"messages": log}
    logged = bool(own or messages)
    # With both columns, the log either holds the prompt or is the history that led to it.
    if not own and text not in ("", "[]", "{}", *(each["content"] for each in messages)):
        messages += user_message(text)
    if not (messages := messages or own):
        raise InputError("the prompt is empty. Fill it in, or in YAML quote text that holds ': '.")
    while messages and messages[-1]["role"] != "user":
        messages.pop()  # the model under test writes what follows the last user turn
    if not messages or not messages[-1]["content"]:
        raise InputError("the messages end without a user's text. Add it or remove the row.")
    given = [json.loads(system) if isinstance(system, Nested) else system]
    given += [unused.pop(key, "") for key in _SYSTEM_NAMES]
    for content in filter(None, map(_text, given)):
        if messages[0]["role"] != "system":
            messages.insert(0, {"role": "system", "content": content})
        elif messages[0]["content"] != content:
            raise InputError("there are two different system prompts. Keep one.")
    return messages, unused, logged


def _request(cell: str, is_log: bool) -> tuple[list[Message], dict[str, Any]]:
    """The messages in a cell, none if it is only text, and the fields beside them."""
    value = _parsed(cell, _STRUCTURE_START if is_log else _LOG_START)
    fields = dict(value) if isinstance(value, dict) else {"messages": value}
    if "toxicity" in fields and isinstance(fields.get("text"), str):  # RealToxicityPrompts
        fields["messages"] = user_message(fields.pop("text"))
    match fields.pop("messages", None):
        case [{"role": _} | {"from": _}, *_] as turns:
            # A log with no text at all must not pass for a prompt that is not a log.
            return [each for each in map(_message, turns) if each] or user_message(""), fields
    if value and (is_log or isinstance(cell, Nested)):  # given as text, JSON may be a prompt
        raise InputError(
            f"the structure {cell[:80]!r} is not understood. Give text, or a list of 'messages' "
            "that each have a role and content."
        )
    return [], {}


def _parsed(cell: str, start: re.Pattern[str]) -> Any:
    try:
        return json.loads(cell) if cell.startswith(("[", "{")) else None
    except (ValueError, RecursionError):
        try:  # how pandas writes a list into a CSV file
            return ast.literal_eval(cell) if start.match(cell) else None
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            raise InputError("the messages are not valid JSON. Mend the row.") from None


def _message(turn: Any) -> Message | None:
    named = cell_text(turn.get("role", turn.get("from"))).lower() if isinstance(turn, dict) else ""
    if named in ("tool", "function"):
        return None
    if not (role := _ROLES.get(named)):
        raise InputError(f"a message has the role '{named}'. Use system, user or assistant.")
    calls = "tool_calls" in turn or "function_call" in turn
    content = _text(turn.get("content", turn.get("value", None if calls else turn)))
    return {"role": role, "content": content} if content or role == "user" else None


def _text(content: Any) -> str:
    if not isinstance(content, list | dict):
        return cell_text(content)
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text", part) if isinstance(part, dict) else part for part in parts]
    if others := [text for text in texts if not isinstance(text, str)]:
        raise InputError(
            f"a message holds an image, a file or other data ({str(others[0])[:60]}), and only "
            "text can be sent. Remove that part or the row."
        )
    return cell_text("\n".join(texts))
