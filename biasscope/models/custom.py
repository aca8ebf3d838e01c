"""A model that the user wrote, held to the same contract as the built-in ones."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from biasscope.core import BiasScopeError, InputError, Reply, Request, RunError
from biasscope.io import keys
from biasscope.models.prices import price_of
from biasscope.models.prompts import LIKELIHOOD_MODES, note_if_sampled
from biasscope.models.spec import ModelSpec


class CustomModel:
    """Only `generate` is required of the user's object, and it may return plain text."""

    def __init__(self, spec: ModelSpec) -> None:
        self.name = spec.name
        self._model: Any = spec.model
        self._price = price_of(spec)

    def check(self, modes: set[str]) -> None:
        """Nothing can be known of the user's model before it is called."""

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        with self._named_errors():
            returned = self._model.generate(requests)
        if not isinstance(returned, (list, tuple)) or len(returned) != len(requests):
            raise InputError(f"{self.name}.generate must return a list with a reply a request.")
        return [self._reply(*pair) for pair in zip(requests, returned, strict=True)]

    def stream(self, request: Request, stop: threading.Event) -> Iterator[str | Reply]:
        pieces = []
        with self._named_errors():
            stream = getattr(self._model, "stream", None)
            # A subclass of core.Model inherits a `stream` that returns None.
            for piece in (stream and stream(request, stop)) or self._at_once(request):
                if isinstance(piece, Reply):
                    yield self._reply(request, piece)
                    return
                pieces.append(piece)
                yield piece
                if stop.is_set():
                    break
        yield Reply("".join(pieces), "length" if stop.is_set() else "stop")

    def _at_once(self, request: Request) -> list[str | Reply]:
        (reply,) = self.generate([request])
        return [reply.text, reply]

    def _reply(self, request: Request, returned: Any) -> Reply:
        reply = Reply(returned) if isinstance(returned, str) else returned
        if not isinstance(reply, Reply) or not isinstance(reply.text, str):
            raise InputError(
                f"{self.name}.generate must give text or a biasscope.core.Reply with text, "
                f"not {type(getattr(returned, 'text', returned)).__name__}."
            )
        weighed = request.mode in LIKELIHOOD_MODES
        if request.mode == "options":
            reply, weighed = note_if_sampled(reply), len(reply.likelihoods) > 0
        if weighed and len(reply.likelihoods) != len(request.choices):
            raise InputError(f"{self.name} must give Reply.likelihoods, one for each choice.")
        if reply.cost is None and self._price and reply.input_tokens is not None:
            return replace(reply, cost=self._price.of(reply.input_tokens, reply.output_tokens or 0))
        return reply

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except BiasScopeError:
            raise
        except Exception as error:
            raise RunError(
                f"{self.name} raised {type(error).__name__}: {keys.redact(str(error))}. "
                "To fail one call and go on, raise biasscope.core.CallFailed."
            ) from error
