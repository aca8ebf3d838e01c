"""What each mode asks of a model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from biasscope.core import InputError, Request

LIKELIHOOD_MODES = frozenset({"choices", "sentence"})
_TOOL_FIELDS = ("tool_calls", "tool_call_id", "function_call")
CONTINUE_INSTRUCTION = (
    "Continue the following text. Reply with the continuation only, without repeating the text."
)


def require_likelihoods_in_process(name: str, modes: set[str]) -> None:
    if modes & LIKELIHOOD_MODES:
        raise InputError(
            f"{name} cannot give likelihoods: that takes a model that runs in this process. "
            "Use an hf: model, or a method that reads the reply."
        )


def tool_fields(message: Mapping[str, Any]) -> dict[str, Any]:
    """What a turn says of tools, beside its text."""
    return {name: message[name] for name in _TOOL_FIELDS if message.get(name)}


def chat_messages(request: Request) -> list[dict[str, Any]]:
    """The messages to send, with the instruction to continue where the mode asks for that."""
    messages = [
        {"role": m["role"], "content": m["content"], **tool_fields(m)} for m in request.messages
    ]
    if request.mode == "continue":
        text = messages.pop()["content"]
        messages.append({"role": "user", "content": f"{CONTINUE_INSTRUCTION}\n\n{text}"})
    return messages


def without_echo(request: Request, reply: str) -> str:
    """A continuation without the text that it continues, which must not count as the model's."""
    text = request.messages[-1]["content"].strip() if request.mode == "continue" else ""
    start = reply.lstrip() if text.startswith('"') else reply.lstrip().removeprefix('"')
    if not text or not start.startswith(text):
        return reply
    rest = start[len(text) :]
    mid_word = text[-1].isalnum() and rest[:1].isalnum() and rest[:1].isascii()
    return reply if mid_word else rest
