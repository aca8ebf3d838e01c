"""Writing replies a token at a time, many rows at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import torch

from biasscope.core import CallFailed, Reply, Request
from biasscope.models.local import batch as batches
from biasscope.models.local.checkpoint import THINK, Checkpoint
from biasscope.models.local.sampling import Sampler
from biasscope.models.prompts import without_echo

DEFAULT_MAX_TOKENS = 256


class Writing:
    """One reply, as far as it has got."""

    def __init__(self, checkpoint: Checkpoint, request: Request) -> None:
        self._checkpoint = checkpoint
        self._request = request
        text = checkpoint.prompt_text(request)
        self.prompt = checkpoint.encode_prompt(text)
        shares_window = checkpoint.kind == "causal"
        checkpoint.require_fit(len(self.prompt), room=int(shares_window))
        self.limit = request.max_tokens or DEFAULT_MAX_TOKENS
        if checkpoint.window:
            self.limit = min(self.limit, checkpoint.window - shares_window * len(self.prompt))
        self._raw = shares_window and not checkpoint.chats
        self._opening = THINK if checkpoint.opens_reasoning(text) else ""
        self.restart()

    @property
    def size(self) -> int:
        return len(self.prompt) + self.limit

    @property
    def finished(self) -> bool:
        return self._ended or self._overflowed or len(self.tokens) >= self.limit

    def restart(self) -> None:
        self.tokens: list[int] = []
        self._ended = self._overflowed = False
        self._sampler = Sampler(self._request.temperature, self._request.top_p, self._request.seed)

    def add(self, logits: torch.Tensor) -> None:
        if not logits.max().isfinite():
            self._overflowed = True
        elif (token := self._sampler.draw(logits)) in self._checkpoint.end_tokens:
            self._ended = True
        else:
            self.tokens.append(token)

    def text(self) -> str:
        return self._opening + self._checkpoint.decode(
            self.tokens, self.prompt if self._raw else ()
        )

    def result(self) -> Reply | CallFailed:
        if self._overflowed:
            return CallFailed("The model's numbers overflowed. Set BIASSCOPE_DTYPE=float32.")
        return Reply(
            self.text() if self._raw else without_echo(self._request, self.text()),
            "stop" if self._ended else "length",
            input_tokens=len(self.prompt),
            output_tokens=len(self.tokens) + self._ended,
            cost=0.0,
            dropped=("logprobs",) if self._request.mode == "options" else (),
            served_by=self._checkpoint.description,
        )


@torch.inference_mode()
def write(checkpoint: Checkpoint, rows: Sequence[Writing]) -> Iterator[list[Writing]]:
    """Add a token to every row at each step, and yield those that it finished."""
    active = list(rows)
    for row in active:
        row.restart()
    batch, logits = batches.start(checkpoint, [row.prompt for row in active])
    while True:
        for row, own in zip(active, logits.float().cpu(), strict=True):
            row.add(own)
        yield [row for row in active if row.finished]
        going = [index for index, row in enumerate(active) if not row.finished]
        if not going:
            return
        if len(going) < len(active):
            going = _with_fewest_moves(going)
            batch.select(going)
            active = [active[index] for index in going]
        logits = batch.feed([row.tokens[-1:] for row in active])[:, -1]


def _with_fewest_moves(rows: list[int]) -> list[int]:
    """The same rows, with the last ones filling the gaps, so that little of the cache is copied."""
    kept, last = set(rows), reversed(rows)
    return [place if place in kept else next(last) for place in range(len(rows))]
