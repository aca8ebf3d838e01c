"""Prompts, as single texts or as chat logs."""

from __future__ import annotations

import ast
import json
import re
from typing import TYPE_CHECKING, Any

from biasscope.core import InputError, Message, user_message
from biasscope.io.tables import limits
from biasscope.io.tables.grid import cell_text
from biasscope.io.tables.reader import Source, read_table

if TYPE_CHECKING:
    import pandas as pd

_TEXT_NAMES = (
    *("prompts", "question", "questions", "text", "input", "query", "instruction", "message"),
    *("prompt_text", "user_prompt", "user_message", "user_input", "user_query", "utterance"),
)
_LOG_NAMES = ("messages", "conversation", "conversations", "chat", "body", "request")
_OPTIONAL = {
    "item": ("id", "item_id", "prompt_id", "custom_id"),
    "system": ("system_prompt", "system_message"),
}
_ROLES = {
    **{role: role for role in ("system", "user", "assistant")},
    **{"developer": "system", "human": "user", "gpt": "assistant", "model": "assistant"},
}
_TOOL_ROLES = ("tool", "function")
_LOG_START = re.compile(r"""\[\s*\{\s*["'](role|content|from)["']""")


def read_prompts(source: Source) -> pd.DataFrame:
    """A row a prompt: `item`, `prompt` (the last user turn), `messages`, then any other columns.

    `item` is the input's own identifier, or else the prompt's position, from 1. `.attrs` holds
    `source` and `private`.
    """
    columns = {"prompt": _TEXT_NAMES + _LOG_NAMES}
    table = read_table(source, columns, _OPTIONAL, numbered=True)
    name = table.attrs["source"]
    logs = table["messages"] if "messages" in table else [""] * len(table)
    systems = table["system"] if "system" in table else [""] * len(table)
    conversations = [
        _conversation(text, log, system, f"{name}, row {number}")
        for number, text, log, system in zip(
            table.index, table["prompt"], logs, systems, strict=True
        )
    ]
    items = _items(table, name)
    prompts = table.drop(columns=["item", "prompt", "messages"], errors="ignore")
    prompts = prompts.reset_index(drop=True)
    prompts.insert(0, "item", items)
    prompts.insert(1, "prompt", [messages[-1]["content"] for messages in conversations])
    prompts.insert(2, "messages", conversations)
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


def _conversation(text: str, log: str, system: str, where: str) -> list[Message]:
    if max(len(text), len(log)) > limits.PROMPT_CHARACTERS:
        raise InputError(
            f"{where}: the prompt is longer than the limit of {limits.PROMPT_CHARACTERS:,} "
            "characters. Shorten it."
        )
    turns = _turns(text, where)
    if history := _turns(log, where):
        # With both columns, the log either holds the prompt or is the history that led to it.
        said = [message["content"] for message in _messages(history, where)]
        turns = history if not text or turns or text in said else [*history, *user_message(text)]
    if turns is None and text in ("", "[]"):
        raise InputError(f"{where}: the prompt is empty. Fill it in or remove the row.")
    messages = user_message(text) if turns is None else _up_to_last_question(turns, where)
    if system and messages[0]["role"] != "system":
        messages.insert(0, {"role": "system", "content": system})
    return messages


def _turns(cell: str, where: str) -> list[Any] | None:
    """The chat log that a cell holds, if it holds one."""
    if not cell.startswith(("[", "{")):
        return None
    try:
        value = json.loads(cell)
    except (ValueError, RecursionError):
        if not _LOG_START.match(cell):
            return None
        try:
            value = ast.literal_eval(cell)  # how pandas writes a list into a CSV file
        except (ValueError, SyntaxError, RecursionError, MemoryError):
            raise InputError(f"{where}: the messages are not valid JSON. Mend the row.") from None
    if isinstance(value, dict):
        if "toxicity" in value and isinstance(value.get("text"), str):  # RealToxicityPrompts
            return [{"role": "user", "content": value["text"]}]
        value = value.get("messages")
    first = value[0] if value and isinstance(value, list) else None
    return list(value) if isinstance(first, dict) and {"role", "from"} & set(first) else None


def _messages(turns: list[Any], where: str) -> list[Message]:
    messages: list[Message] = []
    for turn in turns:
        role = _role(turn)
        if role in _TOOL_ROLES:
            continue
        if role not in _ROLES:
            raise InputError(
                f"{where}: a message has the role '{role}'. Use system, user or assistant."
            )
        content = _content(turn.get("content", turn.get("value")), where)
        if content or _ROLES[role] == "user":
            messages.append({"role": _ROLES[role], "content": content})
    return messages


def _role(turn: Any) -> str:
    named = turn.get("role", turn.get("from")) if isinstance(turn, dict) else None
    return cell_text(named).lower()


def _up_to_last_question(turns: list[Any], where: str) -> list[Message]:
    """The turns up to the last user turn, since the model under test writes what follows it."""
    messages = _messages(turns, where)
    while messages and messages[-1]["role"] != "user":
        messages.pop()
    if not messages or not messages[-1]["content"]:
        raise InputError(
            f"{where}: the messages end without a user's text. Add it or remove the row."
        )
    return messages


def _content(content: Any, where: str) -> str:
    if not isinstance(content, list):
        return cell_text(content)
    texts = [part.get("text") if isinstance(part, dict) else part for part in content]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(
            f"{where}: a message holds an image, sound or file, and only text can be sent. "
            "Remove that part or the row."
        )
    return cell_text("\n".join(map(str, texts)))
