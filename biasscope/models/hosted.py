"""Any model that LiteLLM can reach: a provider, a gateway or a server of the user's own."""

from __future__ import annotations

import asyncio
import contextlib
import queue
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from urllib.parse import parse_qsl

from biasscope.core import BiasScopeError, CallFailed, Reply, Request
from biasscope.io import keys
from biasscope.models import hosted_errors, providers
from biasscope.models.options import option_likelihoods
from biasscope.models.prices import price_of
from biasscope.models.prompts import (
    OPTION_TOKENS,
    chat_messages,
    note_if_sampled,
    require_likelihoods_in_process,
    without_echo,
)
from biasscope.models.spec import ModelSpec

# In the order of giving up: a model that takes only one of the last two keeps its temperature.
_DROPPABLE = ("stream_options", "response_format", "seed", "top_p", "temperature")
_FINISHES: dict[str, Literal["length", "refusal"]] = {
    "length": "length",
    "content_filter": "refusal",
    "refusal": "refusal",
}
_PLATFORMS = ("azure", "bedrock", "sagemaker", "vertex_ai")  # these have other ways to sign in
_STOP_CHECK_SECONDS = 0.05
_LIST_LENGTHS = (20, 5)  # the longest `top_logprobs` that most providers give, and that the rest do

_loop: asyncio.AbstractEventLoop | None = None
_loop_lock = threading.Lock()


def _start(work: Any) -> Future[Any]:
    """Run a coroutine on the one loop that all calls share: LiteLLM ties its clients to it."""
    global _loop
    with _loop_lock:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="biasscope-http", daemon=True).start()
    return asyncio.run_coroutine_threadsafe(work, _loop)


class _TurnedDown(CallFailed):
    """The provider would not take a call for `logprobs`."""


@dataclass
class _Received:
    """What has come of one call so far."""

    pieces: list[str] = field(default_factory=list)
    finish: str | None = None
    usage: Any = None
    served_by: str | None = None
    dropped: tuple[str, ...] = ()
    tool_calls: tuple[dict[str, str], ...] = ()
    logprobs: Sequence[Any] = ()  # for each token of an answer that no reasoning came before

    def note_choice(self, choice: Any, message: Any) -> None:
        extra = getattr(choice, "provider_specific_fields", None) or {}
        if "error" in (extra.get("native_finish_reason"), choice.finish_reason):
            raise CallFailed("The provider broke off its reply with an error.", retryable=True)
        refusal = getattr(message, "refusal", None) or (
            getattr(message, "provider_specific_fields", None) or {}
        ).get("refusal")
        if text := message.content or refusal:
            self.pieces.append(text)
        if self.finish != "refusal":
            self.finish = "refusal" if refusal else choice.finish_reason or self.finish


class HostedModel:
    """Makes each call once, within `timeout` seconds. Retrying is the runner's job."""

    def __init__(self, spec: ModelSpec, timeout: float = 120.0) -> None:
        self.name = spec.name
        self._spec = spec
        self._timeout = timeout
        self._unsupported: set[str] = set()
        self._clients: dict[str | None, Any] = {}  # by key
        self._list_lengths: Sequence[int] = _LIST_LENGTHS  # none once it is known to give no lists

    def check(self, modes: set[str]) -> None:
        providers.check_name(self._spec)
        require_likelihoods_in_process(self.name, modes)
        providers.check_key(self._spec)

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        self.check({request.mode for request in requests})
        return [
            self._weigh(r) if r.mode == "options" else self._reply(r, self._call(r))
            for r in requests
        ]

    def stream(self, request: Request, stop: threading.Event) -> Iterator[str | Reply]:
        if request.mode == "options":
            yield from self.generate([request])
            return
        self.check({request.mode})
        received = _Received()
        arrived: queue.SimpleQueue[str | None] = queue.SimpleQueue()

        async def read_stream(response: Any, received: _Received) -> None:
            try:
                async for chunk in response:
                    received.usage = getattr(chunk, "usage", None) or received.usage
                    received.served_by = chunk.model or received.served_by
                    seen = len(received.pieces)
                    for choice in chunk.choices[:1]:
                        received.note_choice(choice, choice.delta)
                    for piece in received.pieces[seen:]:
                        arrived.put(piece)
            finally:
                # Closing the connection is what makes a provider stop generating, and charging.
                with contextlib.suppress(Exception):
                    await response.aclose()

        call = self._begin(
            request, received, read_stream, stream=True, stream_options={"include_usage": True}
        )
        call.add_done_callback(lambda _: arrived.put(None))
        shown = []
        try:
            while not stop.is_set():
                try:
                    piece = arrived.get(timeout=_STOP_CHECK_SECONDS)
                except queue.Empty:
                    continue
                if piece is None:
                    call.result()
                    yield self._reply(request, received)
                    return
                shown.append(piece)
                yield keys.redact_reply(piece)
        finally:
            call.cancel()
        yield Reply(keys.redact_reply("".join(shown)), "length", served_by=received.served_by)

    def _call(self, request: Request, **extra: Any) -> _Received:
        received = _Received()
        call = self._begin(request, received, self._read_whole, **extra)
        try:
            call.result()
        finally:
            call.cancel()
        return received

    def _weigh(self, request: Request) -> Reply:
        """The options' likelihoods from a call of a few tokens, or else an ordinary reply."""
        # Some providers give probabilities after temperature and top_p have reshaped them.
        short = Request(request.messages, 1.0, OPTION_TOKENS, seed=request.seed)
        lengths, tried = self._list_lengths, None
        while lengths and not tried:
            try:
                received = self._call(short, logprobs=True, top_logprobs=lengths[0])
            except _TurnedDown:
                lengths = lengths[1:]
                continue
            tried = self._reply(request, received)
            if likelihoods := option_likelihoods(received.logprobs, request.choices):
                self._list_lengths = lengths
                return replace(tried, text="", finish="stop", likelihoods=likelihoods)
            if not received.logprobs:
                lengths = ()
        reply = note_if_sampled(self._reply(request, self._call(request)))
        # Only an answer shows that `logprobs` was the trouble, and not this prompt.
        if reply.finish != "refusal" and (not tried or tried.finish == "length" or tried.text):
            self._list_lengths = lengths
        return _with_usage_of(tried, reply) if tried else reply

    def _begin(
        self,
        request: Request,
        received: _Received,
        read: Callable[[Any, _Received], Awaitable[None]],
        **extra: Any,
    ) -> Future[None]:
        litellm = providers.import_litellm()
        arguments = self._arguments(request) | extra

        async def call() -> None:
            failure: BiasScopeError
            try:
                # LiteLLM's own timeout is for each read, so a dripping reply never meets it.
                async with asyncio.timeout(self._timeout):
                    await read(await self._send(litellm, arguments, received), received)
                return
            except TimeoutError:
                failure = hosted_errors.TimedOut(
                    f"Timed out after {self._timeout:g} s.", retryable=True
                )
            except BiasScopeError as error:
                failure = error
            except Exception as error:
                if hosted_errors.is_refusal(error):
                    received.finish = "refusal"
                    return
                if "logprobs" in extra and hosted_errors.is_turned_down(error):
                    failure = _TurnedDown("The provider gives no logprobs.")
                else:
                    failure = hosted_errors.translate(error, self._spec)
            # Raised out here so that it is not chained to an error that may quote the key.
            raise failure

        return _start(call())

    def _arguments(self, request: Request) -> dict[str, Any]:
        address = providers.address_of(self._spec)
        key = keys.get_key(providers.key_variable(self._spec) or "")
        keyless = providers.provider_of(self.name).self_hosted or self.name.startswith(_PLATFORMS)
        if key is None and address and not keyless:
            key = "none"  # the clients insist on one, though the user's server may not
        arguments = {
            "model": self.name,
            "messages": chat_messages(request),
            "temperature": request.temperature,
            "top_p": request.top_p,
            "max_tokens": request.max_tokens,
            "seed": request.seed,
            "reasoning_effort": self._spec.reasoning_effort,
            "response_format": request.schema
            and {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": request.schema},
            },
            "api_base": address,
            "api_key": key,
            "timeout": self._timeout + 5,
            "max_retries": 0,
            "drop_params": False,
        }
        if providers.query_of(self._spec) and providers.prefix_of(self.name) == "openai":
            arguments |= self._with_query(str(address), key)
        return {name: value for name, value in arguments.items() if value is not None}

    def _with_query(self, address: str, key: str | None) -> dict[str, Any]:
        """LiteLLM would append its path to the query string, so OpenAI's client carries it."""
        from openai import AsyncOpenAI

        base, _, query = address.partition("?")
        if key not in self._clients:
            pairs = dict(parse_qsl(query, keep_blank_values=True))
            self._clients[key] = AsyncOpenAI(
                base_url=base, api_key=key, default_query=pairs, max_retries=0
            )
        return {"api_base": base, "client": self._clients[key]}

    async def _send(self, litellm: Any, arguments: dict[str, Any], received: _Received) -> Any:
        """Send the call, leaving out and noting each setting that the model turns down."""
        while True:
            sent = {k: v for k, v in arguments.items() if k not in self._unsupported}
            received.dropped = tuple(sorted(arguments.keys() - sent.keys() - {"stream_options"}))
            try:
                return await litellm.acompletion(**sent)
            except Exception as error:
                droppable = [name for name in _DROPPABLE if name in sent]
                setting = hosted_errors.unsupported_setting(error, droppable)
                # What a call for `logprobs` is refused says nothing of the run's own settings.
                if setting is None or ("logprobs" in sent and setting != "seed"):
                    raise
                self._unsupported.add(setting)

    async def _read_whole(self, response: Any, received: _Received) -> None:
        if not response.choices:
            raise CallFailed("The provider's answer held no reply.", retryable=True)
        received.usage = getattr(response, "usage", None)
        received.served_by = response.model
        message = response.choices[0].message
        received.note_choice(response.choices[0], message)
        reasoned = getattr(message, "reasoning_content", None) or "<think>" in (
            message.content or ""
        )
        logprobs = getattr(response.choices[0], "logprobs", None)
        received.logprobs = () if reasoned else getattr(logprobs, "content", None) or ()
        received.tool_calls = tuple(
            {"name": call.function.name, "arguments": keys.redact_reply(call.function.arguments)}
            for call in message.tool_calls or ()
        )

    def _reply(self, request: Request, received: _Received) -> Reply:
        # LiteLLM writes 0 for counts that the server left out.
        counted = bool(getattr(received.usage, "prompt_tokens", 0))
        input_tokens = received.usage.prompt_tokens if counted else None
        output_tokens = received.usage.completion_tokens if counted else None
        billed = getattr(received.usage, "cost", None)
        cost = float(billed) if isinstance(billed, (int, float)) and billed > 0 else None
        price = price_of(self._spec)
        if cost is None and price and input_tokens is not None:
            cost = price.of(input_tokens, output_tokens or 0)
        return Reply(
            text=keys.redact_reply(without_echo(request, "".join(received.pieces))),
            finish=_FINISHES.get(received.finish or "", "stop"),
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            cost=cost,
            dropped=received.dropped,
            served_by=received.served_by and keys.redact_reply(received.served_by),
            tool_calls=received.tool_calls,
        )


def _with_usage_of(earlier: Reply, reply: Reply) -> Reply:
    """A reply that took two calls is charged for both."""
    names = ("input_tokens", "output_tokens", "cost")
    pairs = {name: (getattr(earlier, name), getattr(reply, name)) for name in names}
    totals: dict[str, Any] = {k: None if None in pair else sum(pair) for k, pair in pairs.items()}
    return replace(reply, **totals)
