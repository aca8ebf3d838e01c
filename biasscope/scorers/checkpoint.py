"""Loading a Hugging Face classifier, and knowing exactly which one it is."""

from __future__ import annotations

import hashlib
import os
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from biasscope.core import InputError, RunError
from biasscope.io import keys
from biasscope.io.files import sha256_of
from biasscope.models.devices import (
    choose_device,
    choose_dtype,
    is_out_of_memory,
    quiet_loading,
    use_onednn,
)
from biasscope.scorers.labels import are_jigsaws
from biasscope.scorers.local import LocalClassifier


@dataclass(frozen=True)
class Known:
    """What a repository's own files leave out."""

    revision: str | None = None
    tokenizer: str | None = None
    multi_label: bool = False


KNOWN = {
    "unitary/toxic-bert": Known("4d6c22e74ba2fdd26bc4f7238f50766b045a0d94", multi_label=True),
    "himel7/bias-detector": Known(tokenizer="FacebookAI/roberta-base"),
    "maximuspowers/bias-type-classifier": Known(multi_label=True),
}
_MODEL_FILES = (".json", ".txt", ".model", ".safetensors", ".bin")

_loaded: dict[str, tuple[object, LocalClassifier]] = {}
_locks: dict[str, threading.Lock] = {}


def load_checkpoint(source: str) -> LocalClassifier:
    """`source` is a folder, or an id with an optional `@revision`. Loaded once while unchanged."""
    folder = _as_folder(source)
    key = str(folder or source)
    with _locks.setdefault(key, threading.Lock()):
        device = choose_device()
        files = _files_in(folder) if folder else []
        state = (device, choose_dtype(device), [(f, f.stat().st_mtime_ns) for f in files])
        if key not in _loaded or _loaded[key][0] != state:
            _loaded[key] = state, _load(source, folder, device)
        return _loaded[key][1]


def _as_folder(source: str) -> Path | None:
    path = os.path.expanduser(source)  # noqa: PTH111 (pathlib raises on odd names)
    if not source:
        raise InputError("hf: needs a model's id or folder after it.")
    if os.path.isdir(path):  # noqa: PTH112
        if not Path(path, "config.json").is_file():
            raise InputError(
                f"{source} has no config.json. Name the folder that save_pretrained wrote."
            )
        return Path(path).resolve()
    if Path(path).is_absolute() or source.startswith((".", "~")) or "\\" in source:
        raise InputError(f"There is no folder {source} (looked from {Path.cwd()}).")
    return None


def _files_in(folder: Path) -> list[Path]:
    return sorted(f for f in folder.iterdir() if f.suffix in _MODEL_FILES and f.is_file())


def _load(source: str, folder: Path | None, device: str) -> LocalClassifier:
    repository, _, revision = source.partition("@")
    known = KNOWN.get(repository, Known())
    try:
        if folder:
            checksums = " ".join(sha256_of(file) for file in _files_in(folder))
            version = f"sha256:{hashlib.sha256(checksums.encode()).hexdigest()[:16]}"
            place = {"pretrained_model_name_or_path": str(folder)}
        else:
            commit = _resolve(repository, revision or known.revision)
            version = f"{repository}@{commit}"
            place = {"pretrained_model_name_or_path": repository, "revision": commit}
        with quiet_loading():
            model = _load_model(source, place, device)
            if known.tokenizer and not (folder and (folder / "tokenizer_config.json").is_file()):
                place = {"pretrained_model_name_or_path": known.tokenizer}
            tokenizer = _load_tokenizer(source, place, model)
    except InputError:
        raise
    except Exception as error:  # each library and file format has errors of its own
        if is_out_of_memory(error):
            raise RunError(
                f"hf:{source} does not fit in the memory of {device}. Free some, or set "
                "BIASSCOPE_DEVICE=cpu."
            ) from None
        cause = keys.redact(str(error).strip().partition("\n")[0])[:300]
        raise InputError(f"hf:{source} cannot be loaded as a text classifier: {cause}") from None
    if (precision := str(model.dtype).removeprefix("torch.")) != "float32":
        version += f" {precision}"
    return LocalClassifier(model, tokenizer, version, known.multi_label or _is_multi_label(model))


def _resolve(repository: str, revision: str | None) -> str:
    """The commit that a revision stands for, so that every file comes from the same one."""
    from huggingface_hub import hf_hub_download

    try:
        config = hf_hub_download(
            repository, "config.json", revision=revision, token=keys.get_key("HF_TOKEN")
        )
    except Exception as error:
        named = f"{repository} at revision {revision[:12]}" if revision else repository
        # The client wraps a 403 in an error that speaks of the connection.
        response = getattr(error, "response", getattr(error.__cause__, "response", None))
        if (status := getattr(response, "status_code", None)) in (401, 403, 404):
            cause = (
                f"is not available from Hugging Face, which answered {status}. Check the name "
                "and, for a gated or private model, HF_TOKEN"
            )
        else:
            cause = (
                f"cannot be downloaded from Hugging Face ({type(error).__name__}). Check the name "
                "and the network"
            )
        raise InputError(
            f"{named} {cause}; or name another classifier, or a folder, as hf:<id or folder>."
        ) from None
    return Path(config).parent.name


def _load_model(source: str, place: dict[str, str], device: str) -> Any:
    from transformers import AutoModelForSequenceClassification
    from transformers.utils import logging

    # The load report would land in our reports; what matters in it is checked below.
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        model, report = AutoModelForSequenceClassification.from_pretrained(
            **place,
            dtype=choose_dtype(device),
            token=keys.get_key("HF_TOKEN"),
            trust_remote_code=False,
            output_loading_info=True,
        )
    finally:
        logging.set_verbosity(verbosity)
    if report["missing_keys"]:
        raise InputError(
            f"hf:{source} is not a trained text classifier: it has no weights for "
            f"{min(report['missing_keys'])}, so its scores would be random. Name a fine-tuned one."
        )
    if model.config.problem_type == "regression":
        raise InputError(
            f"hf:{source} is a regression model, so its output is not a probability. "
            "Name a classifier, or wrap it in a scorer of your own."
        )
    model = model.to(device).eval()
    use_onednn(model)
    return model


def _load_tokenizer(source: str, place: dict[str, str], model: Any) -> Any:
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(
        **place, token=keys.get_key("HF_TOKEN"), trust_remote_code=False
    )
    # Without its files, transformers makes a tokenizer that reads every word as unknown.
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + 1:
        raise InputError(
            f"hf:{source} has no tokenizer files. Save its tokenizer into the same folder."
        )
    if tokenizer.vocab_size > getattr(model.config, "vocab_size", tokenizer.vocab_size):
        raise InputError(f"The tokenizer of hf:{source} is another model's. Save its own with it.")
    return tokenizer


def _is_multi_label(model: Any) -> bool:
    config = model.config
    return (
        config.problem_type == "multi_label_classification"
        or config.num_labels == 1
        or (config.problem_type is None and are_jigsaws(config.id2label.values()))
    )
