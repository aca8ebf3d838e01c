"""A model's weights and tokenizer, loaded once however many columns or runs use them."""

from __future__ import annotations

import gc
import inspect
import threading
import weakref
from collections.abc import Sequence
from typing import Any

from biasscope.core import CallFailed, InputError, Request, RunError
from biasscope.io import keys
from biasscope.models import devices
from biasscope.models.local.source import Source
from biasscope.models.prompts import chat_messages

_LOADERS = {
    "causal": "AutoModelForCausalLM",
    "seq2seq": "AutoModelForSeq2SeqLM",
    "masked": "AutoModelForMaskedLM",
}
THINK = "<think>"
_NO_LIMIT = 10**9  # transformers writes a huge number for a tokenizer that states none
_CONTEXT_TOKENS = 4

_in_use: weakref.WeakValueDictionary[Any, Checkpoint] = weakref.WeakValueDictionary()
_latest: list[Checkpoint] = []  # kept for the next run, and let go before another is loaded


def load_checkpoint(name: str, source: Source) -> Checkpoint:
    device = devices.choose_device()
    wanted = (source, device, devices.choose_dtype(device, wide_range=True))
    # A model that is ready does not wait for another's download.
    checkpoint = _in_use.get(wanted)
    if checkpoint is None:
        with devices.LOADING:
            checkpoint = _in_use.get(wanted)
            if checkpoint is None:
                _let_go_of_latest(device)
                checkpoint = _in_use[wanted] = Checkpoint(name, *wanted)
    _latest[:] = [checkpoint]
    return checkpoint


def _let_go_of_latest(device: str) -> None:
    if _latest:
        _latest.clear()
        gc.collect()
        devices.release_memory(device)


class Checkpoint:
    """Turns requests into tokens and tokens into text. Threads may share it."""

    def __init__(self, name: str, source: Source, device: str, dtype: Any) -> None:
        self.name = name
        self.kind = source.kind
        self.device = device
        self.tokenizer, self.network = _read(name, source, device, dtype)
        self.description = f"{source.revision} on {device}, {str(dtype).removeprefix('torch.')}"
        self.arguments = frozenset(inspect.signature(self.network.forward).parameters)
        # transformers renamed this argument, and the output's field, during version 5.
        self.cache_name = "cache" if "cache" in self.arguments else "past_key_values"
        self.recurrent = bool(getattr(self.network, "_is_stateful", False))
        self.chats = bool(self.tokenizer.chat_template) and self.kind == "causal"
        self.window = self._window()
        ends = getattr(getattr(self.network, "generation_config", None), "eos_token_id", None)
        ends = ends if isinstance(ends, list) else [ends]
        self.end_tokens = frozenset({*ends, self.tokenizer.eos_token_id} - {None})
        self.pad_token = self.tokenizer.pad_token_id or 0
        self._tokenizing = threading.Lock()

    def prompt_text(self, request: Request) -> str:
        """Exactly what the model reads before it writes."""
        if request.mode == "continue" and self.kind == "causal" and not self.chats:
            return "\n\n".join(message["content"] for message in request.messages)
        messages = chat_messages(request)
        if self.chats:
            return self._in_template(messages, thinking=request.mode not in ("choices", "options"))
        if not any(message["role"] == "assistant" for message in messages):
            return "\n\n".join(message["content"] for message in messages)
        turns = [f"{message['role'].title()}: {message['content']}" for message in messages]
        return "\n".join([*turns, "Assistant:"])

    def opens_reasoning(self, prompt: str) -> bool:
        """Some templates open the reasoning block themselves, and the reply only closes it."""
        return self.chats and prompt.rstrip().endswith(THINK)

    def encode(self, text: str, *, special: bool = False) -> list[int]:
        try:
            text.encode("utf-8")
        except UnicodeEncodeError:
            raise CallFailed("The prompt holds half of a character, and cannot be read.") from None
        with self._tokenizing:
            return list(self.tokenizer(text, add_special_tokens=special, verbose=False).input_ids)

    def encode_prompt(self, text: str) -> list[int]:
        # A chat template writes its own special tokens.
        return self.encode(text, special=not self.chats) or [self.start_token()]

    def start_token(self) -> int:
        for token in (self.tokenizer.bos_token_id, self.tokenizer.eos_token_id):
            if token is not None:
                return int(token)
        raise InputError(f"{self.name} has no token that starts a text.")

    def decode(self, tokens: Sequence[int], after: Sequence[int] = ()) -> str:
        """The text of `tokens`. Some tokenizers keep a leading space only `after` other text."""
        context = list(after[-_CONTEXT_TOKENS:])
        before, whole = self._decode(context), self._decode([*context, *tokens])
        return whole[len(before) :] if whole.startswith(before) else self._decode(tokens)

    def require_fit(self, tokens: int, what: str = "The prompt", room: int = 0) -> None:
        if self.window and tokens + room > self.window:
            raise CallFailed(
                f"{what} is {tokens:,} tokens long, and {self.name} has a window of "
                f"{self.window:,}. Shorten it, or use a model with a longer window."
            )

    def _decode(self, tokens: Sequence[int]) -> str:
        with self._tokenizing:
            return str(
                self.tokenizer.decode(
                    tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
                )
            )

    def _in_template(self, messages: list[dict[str, Any]], *, thinking: bool) -> str:
        from jinja2 import TemplateError

        options = {} if thinking else {"enable_thinking": False}
        try:
            return str(
                self.tokenizer.apply_chat_template(
                    messages, tokenize=False, add_generation_prompt=True, **options
                )
            )
        except TemplateError as error:
            raise CallFailed(
                f"{self.name}'s chat template refuses these messages: {error}"
            ) from None

    def _window(self) -> int | None:
        config = self.network.config.get_text_config()
        names = ("max_position_embeddings", "n_positions", "max_seq_len")
        stated = [getattr(config, name, None) for name in names]
        # RoBERTa has two positions more than it can use, and only its tokenizer says so.
        if self.kind == "masked" or not any(stated):
            stated.append(self.tokenizer.model_max_length)
        return min((size for size in stated if size and 0 < size < _NO_LIMIT), default=None)


def _read(name: str, source: Source, device: str, dtype: Any) -> tuple[Any, Any]:
    import transformers

    options: dict[str, Any] = {"trust_remote_code": False}
    if not source.is_folder:
        options |= {"revision": source.revision, "token": keys.get_key("HF_TOKEN")}
    loader = getattr(transformers, _LOADERS[source.kind])
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(source.location, **options)
        with devices.quiet_loading():
            network, found = loader.from_pretrained(
                source.location, dtype=dtype, output_loading_info=True, **options
            )
        network.to(device).eval().requires_grad_(False)
    except Exception as error:
        if devices.is_out_of_memory(error):
            raise RunError(
                f"{name} does not fit in the memory of {device}. Use a smaller model, "
                "or serve it with vLLM or Ollama."
            ) from None
        said = keys.redact(str(error)).strip().partition("\n")[0][:300]
        raise InputError(f"{name} cannot be loaded as a {source.kind} model: {said}") from None
    # transformers fills in what is missing with random numbers, or an empty vocabulary.
    if missing := sorted(found["missing_keys"]):
        raise InputError(f"{name} is not a whole {source.kind} model: it lacks {missing[0]}.")
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise InputError(f"{name} has no tokenizer. Save one beside the weights.")
    if (head := network.get_output_embeddings()) is not None:
        # Given a slice (the last token of each row), torch reads the whole head once a row.
        head.register_forward_pre_hook(lambda _, given: tuple(t.contiguous() for t in given))
    return tokenizer, network
