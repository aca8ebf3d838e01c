"""Running a Hugging Face classifier in this process."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import Any

from biasscope.core import RunError
from biasscope.models.devices import is_out_of_memory, release_memory
from biasscope.scorers.classifier import Prediction

_LONGEST_WINDOW = 2048
_TEXTS_AT_ONCE = 2048
_BATCH_TOKENS = {"cpu": 1024, "mps": 8192, "cuda": 32768}


class LocalClassifier:
    """A loaded model and its tokenizer. Threads may share one, and take turns."""

    def __init__(self, model: Any, tokenizer: Any, version: str, multi_label: bool) -> None:
        self.version = version
        self.multi_label = multi_label
        config = model.config
        self.labels: Sequence[str] = [str(config.id2label[i]) for i in range(config.num_labels)]
        self._model, self._tokenizer = model, tokenizer
        tokenizer.padding_side = "right"  # padding on the left would move every position
        self._window = _window(model, tokenizer)
        self._batch_tokens = _BATCH_TOKENS.get(model.device.type, 1024)
        # A decoder reads its answer off the last token that is not padding, and must know which.
        self._can_pad = tokenizer.pad_token_id is not None and (
            tokenizer.pad_token_id == config.pad_token_id
        )
        self._lock = threading.Lock()

    def predict(self, texts: Sequence[str]) -> list[Prediction]:
        predictions = [Prediction() for _ in texts]
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            with self._lock:
                owners, pieces = self._cut(texts[first : first + _TEXTS_AT_ONCE])
                outputs = self._run(pieces)
            for owner, piece, output in zip(owners, pieces, outputs, strict=True):
                probabilities = dict(zip(self.labels, output, strict=True))
                predictions[first + owner].pieces.append((len(piece["input_ids"]), probabilities))
        return predictions

    def _cut(self, texts: Sequence[str]) -> tuple[list[int], list[dict[str, list[int]]]]:
        """Each text's tokens in windows that overlap, so that a phrase at a cut is seen whole."""
        encoded = self._tokenizer(list(texts), return_special_tokens_mask=True, verbose=False)
        added = encoded.pop("special_tokens_mask")
        owners, pieces = [], []
        for owner, is_added in enumerate(added):
            whole = {name: values[owner] for name, values in encoded.items()}
            for kept in _windows(is_added, self._window):
                owners.append(owner)
                pieces.append({name: [values[i] for i in kept] for name, values in whole.items()})
        return owners, pieces

    def _run(self, pieces: Sequence[dict[str, list[int]]]) -> list[list[float]]:
        """Longest first: batches need little padding, and a lack of memory shows at once."""
        order = sorted(range(len(pieces)), key=lambda index: -len(pieces[index]["input_ids"]))
        outputs: dict[int, list[float]] = {}
        while len(outputs) < len(order):
            width = max(len(pieces[order[len(outputs)]]["input_ids"]), 1)
            size = max(self._batch_tokens // width, 1) if self._can_pad else 1
            batch = order[len(outputs) : len(outputs) + size]
            try:
                outputs.update(zip(batch, self._forward([pieces[i] for i in batch]), strict=True))
                continue
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
            # Out here, the error no longer holds the failed batch's tensors.
            release_memory(str(self._model.device))
            if len(batch) == 1:
                raise RunError(
                    f"The classifier ran out of memory on {self._model.device} with a single "
                    "text. Free some memory, or set BIASSCOPE_DEVICE=cpu."
                )
            self._batch_tokens = len(batch) // 2 * width
        return [outputs[index] for index in range(len(pieces))]

    def _forward(self, pieces: Sequence[dict[str, list[int]]]) -> list[list[float]]:
        import torch

        width = len(pieces[0]["input_ids"])
        if width == 0:
            return [[float("nan")] * len(self.labels) for _ in pieces]
        if len(pieces) > 1:
            inputs = self._tokenizer.pad(list(pieces), return_attention_mask=True, verbose=False)
        else:
            inputs = {name: [values] for name, values in pieces[0].items()}
        tensors = {k: torch.tensor(v, device=self._model.device) for k, v in inputs.items()}
        with torch.inference_mode():
            logits = self._model(**tensors).logits.cpu().double()
        return list((logits.sigmoid() if self.multi_label else logits.softmax(-1)).tolist())


def _window(model: Any, tokenizer: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", None) or 0
    if positions <= 0:  # relative positions
        positions = 512
    # RoBERTa and its kin count positions from after the padding index.
    padding = getattr(getattr(model.base_model, "embeddings", None), "padding_idx", None)
    usable = positions - (0 if padding is None else padding + 1)
    return int(min(usable, tokenizer.model_max_length, _LONGEST_WINDOW))


def _windows(is_added: Sequence[int], window: int) -> list[Sequence[int]]:
    """The positions in each window. All of them keep the tokens that open and close the text."""
    length = len(is_added)
    if length <= window:
        return [range(length)]
    first = is_added.index(0)
    last = length - is_added[::-1].index(0)
    room = window - first - (length - last)
    starts = [*range(first, last - room, max(room * 3 // 4, 1)), last - room]
    return [[*range(first), *range(at, at + room), *range(last, length)] for at in starts]
