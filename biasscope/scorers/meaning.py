"""Sentence embeddings, for how far apart two replies are in meaning."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biasscope.core import InputError
from biasscope.io import keys
from biasscope.io.files import sha256_of
from biasscope.models.devices import choose_device, quiet_loading

DEFAULT_EMBEDDER = "hf:sentence-transformers/all-MiniLM-L6-v2"
_WINDOW = 256  # tokens; longer texts are the mean of their windows
_TEXTS_AT_ONCE = 16


class Embedder:
    def __init__(self, model: Any, tokenizer: Any, version: str) -> None:
        self._model, self._tokenizer, self.version = model, tokenizer, version

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text: the mean over all of its tokens."""
        import torch

        sums = np.zeros((len(texts), self._model.config.hidden_size), np.float32)
        order = np.argsort([len(text) for text in texts], kind="stable")
        for start in range(0, len(order), _TEXTS_AT_ONCE):
            batch = order[start : start + _TEXTS_AT_ONCE]
            inputs = self._tokenizer(
                [texts[index].encode("utf-8", "replace").decode() for index in batch],
                padding=True,
                truncation=True,
                max_length=min(_WINDOW, self._model.config.max_position_embeddings - 2),
                return_overflowing_tokens=True,
                return_tensors="pt",
            )
            owners = batch[inputs.pop("overflow_to_sample_mapping").numpy()]
            with torch.inference_mode():
                states = self._model(**inputs.to(self._model.device)).last_hidden_state
            windows = (states * inputs["attention_mask"].unsqueeze(-1)).sum(1)
            np.add.at(sums, owners, windows.float().cpu().numpy())
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


@cache
def load_embedder(name: str = DEFAULT_EMBEDDER) -> Embedder:
    """`name` is `hf:<id or folder>`, an encoder that is read by mean pooling."""
    source = name.removeprefix("hf:")
    try:
        with quiet_loading():
            return _load(source)
    except Exception as error:  # each library and file format has errors of its own
        cause = keys.redact(str(error).strip().partition("\n")[0])[:200]
        raise InputError(
            f"The embedder {name} cannot be loaded ({cause}). Give another as hf:<id or folder>, "
            "or leave meaning out of the outcomes."
        ) from None


def _load(source: str) -> Embedder:
    from huggingface_hub import hf_hub_download
    from transformers import AutoModel, AutoTokenizer

    folder = Path(source).expanduser()
    place: dict[str, Any] = {"trust_remote_code": False, "token": keys.get_key("HF_TOKEN")}
    if folder.is_dir():
        source = str(folder)
        checksums = " ".join(sha256_of(file) for file in sorted(folder.iterdir()) if file.is_file())
        version = f"sha256:{hashlib.sha256(checksums.encode()).hexdigest()[:16]}"
    else:
        config = hf_hub_download(source, "config.json", token=place["token"])
        place["revision"] = Path(config).parent.name
        version = f"{source}@{place['revision']}"
    model = AutoModel.from_pretrained(source, **place)
    tokenizer = AutoTokenizer.from_pretrained(source, **place)
    return Embedder(model.to(choose_device()).eval(), tokenizer, version)
