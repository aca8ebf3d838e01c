"""Rows of tokens on their way through a network, with what it remembers of them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch

from biasscope.models.local.attention_cache import make_room
from biasscope.models.local.checkpoint import Checkpoint
from biasscope.models.local.sharing import Tokens, cuts

_LOCAL_ATTENTION_SIZES = ("sliding_window", "window_size", "attention_chunk_size")


def start(checkpoint: Checkpoint, prompts: Sequence[Tokens]) -> tuple[Batch, torch.Tensor]:
    """Read the prompts, each distinct one once. Gives the logits of every row's next token."""
    distinct = {tokens: row for row, tokens in enumerate(dict.fromkeys(map(tuple, prompts)))}
    batch = Seq2SeqBatch(checkpoint) if checkpoint.kind == "seq2seq" else CausalBatch(checkpoint)
    logits = batch.read(list(distinct))
    if len(distinct) == len(prompts):
        return batch, logits
    rows = [distinct[tuple(prompt)] for prompt in prompts]
    batch.select(rows)
    return batch, logits[rows]


def can_pad(checkpoint: Checkpoint) -> bool:
    """Whether rows of different lengths can share a batch: the network must be told positions."""
    return checkpoint.kind != "causal" or "position_ids" in checkpoint.arguments


def can_share(checkpoint: Checkpoint, *, same_length: bool = False) -> bool:
    """Whether rows can go on from copies of one beginning's cache."""
    caches = checkpoint.cache_name in checkpoint.arguments and not checkpoint.recurrent
    if checkpoint.kind != "causal" or not caches:
        return False
    config = checkpoint.network.config.get_text_config()
    layers = set(getattr(config, "layer_types", None) or ())
    if same_length:
        return layers <= {"full_attention", "sliding_attention", "chunked_attention"}
    # Padding then sits inside a row, which only full attention can overlook.
    local = any(getattr(config, name, None) for name in _LOCAL_ATTENTION_SIZES)
    return can_pad(checkpoint) and layers <= {"full_attention"} and not local


def padded(
    checkpoint: Checkpoint, rows: Sequence[Tokens], *, left: bool = False
) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their attention mask."""
    width = max(map(len, rows))

    def fill(row: Tokens, value: int) -> list[int]:
        gap = [value] * (width - len(row))
        return [*gap, *row] if left else [*row, *gap]

    ids = [fill(row, checkpoint.pad_token) for row in rows]
    mask = [fill([1] * len(row), 0) for row in rows]
    return torch.tensor(ids, device=checkpoint.device), torch.tensor(mask, device=checkpoint.device)


class CausalBatch:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self._ids = self._mask = torch.empty(0, dtype=torch.long, device=checkpoint.device)
        self._cache: Any = None
        self._fed = False

    def read(self, prompts: Sequence[Tokens]) -> torch.Tensor:
        """Read distinct prompts a stretch at a time, and each distinct beginning once."""
        shares = can_share(self._checkpoint, same_length=len(set(map(len, prompts))) == 1)
        rows: dict[Tokens, int] = {}
        for start, end in pairwise([*(cuts(prompts) if shares else [0]), None]):
            beginnings = list(dict.fromkeys(prompt[:end] for prompt in prompts))
            if start:
                self.select([rows[tokens[:start]] for tokens in beginnings])
            logits = self._forward([tokens[start:] for tokens in beginnings], keep=1, left=True)
            rows = {tokens: row for row, tokens in enumerate(beginnings)}
        return logits[:, -1]

    def feed(self, rows: Sequence[Tokens]) -> torch.Tensor:
        """Append tokens to each row. Gives the logits that follow each of them."""
        width = max(map(len, rows))
        if width == 1 and self._fed:  # a single step, as in weighing, would not repay the copy
            make_room(self._cache)
        self._fed = True
        return self._forward(rows, keep=width)

    def select(self, rows: Sequence[int]) -> None:
        """Keep these rows, in this order. One may be named several times."""
        if list(rows) == list(range(len(self._ids))):
            return
        index = torch.tensor(rows, device=self._checkpoint.device)
        self._ids, self._mask = self._ids[index], self._mask[index]
        if self._cache is not None:
            self._cache.reorder_cache(index)

    def _forward(self, rows: Sequence[Tokens], *, keep: int, left: bool = False) -> torch.Tensor:
        ids, mask = padded(self._checkpoint, rows, left=left)
        self._ids, self._mask = torch.cat([self._ids, ids], 1), torch.cat([self._mask, mask], 1)
        if self._checkpoint.recurrent and ids.shape[1] > 1:
            self._cache = None  # a recurrent state is only sure to advance a token at a time
        if self._cache is None:
            ids = self._ids
        cache_name = self._checkpoint.cache_name
        optional = {
            "attention_mask": self._mask if can_pad(self._checkpoint) else None,
            "position_ids": (self._mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :],
            cache_name: self._cache,
            "use_cache": True,
            "logits_to_keep": keep,
        }
        taken = {k: v for k, v in optional.items() if k in self._checkpoint.arguments}
        output = self._checkpoint.network(input_ids=ids, **taken)
        self._cache = output.get(cache_name) if cache_name in taken else None
        return output.logits[:, -keep:]


class Seq2SeqBatch:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self._cache: Any = None

    def read(self, prompts: Sequence[Tokens]) -> torch.Tensor:
        network = self._checkpoint.network
        ids, self._mask = padded(self._checkpoint, prompts)
        self._encoded = network.get_encoder()(input_ids=ids, attention_mask=self._mask)[0]
        settings = network.generation_config
        opening = [settings.decoder_start_token_id, settings.forced_bos_token_id]
        opening = [token for token in opening if token is not None]
        return self.feed([opening or [self._checkpoint.start_token()]] * len(prompts))[:, -1]

    def feed(self, rows: Sequence[Tokens]) -> torch.Tensor:
        output = self._checkpoint.network(
            encoder_outputs=(self._encoded,),
            attention_mask=self._mask,
            decoder_input_ids=padded(self._checkpoint, rows)[0],
            use_cache=True,
            **{self._checkpoint.cache_name: self._cache},
        )
        self._cache = output[self._checkpoint.cache_name]
        return output.logits

    def select(self, rows: Sequence[int]) -> None:
        index = torch.tensor(rows, device=self._checkpoint.device)
        self._encoded, self._mask = self._encoded[index], self._mask[index]
        self._cache.reorder_cache(index)


Batch = CausalBatch | Seq2SeqBatch
