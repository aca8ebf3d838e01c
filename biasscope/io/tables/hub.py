"""Hugging Face data sets, through the `datasets` library."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from biasscope.core import InputError


def load_hub_dataset(address: str) -> Any:
    """`ID[@REVISION][#[CONFIGURATION/]SPLIT]`, where ID may be a local folder."""
    import datasets

    location, _, part = address.partition("#")
    configuration, _, split = part.rpartition("/")
    folder = Path(location).expanduser()
    identifier, _, revision = (str(folder), "", "") if folder.is_dir() else location.partition("@")
    try:
        if any((folder / marker).is_file() for marker in ("state.json", "dataset_dict.json")):
            loaded = datasets.load_from_disk(identifier)
        else:
            loaded = datasets.load_dataset(
                identifier, configuration or None, revision=revision or None
            )
    except Exception as error:  # the library raises a different class for each cause
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200]
        raise InputError(
            f"The data set hf:{address} cannot be loaded ({cause}). Check its name and your "
            "connection, or download it elsewhere and give hf:<its folder>."
        ) from None
    return one_split(loaded, f"hf:{location}", split)


def one_split(loaded: Any, name: str, split: str = "") -> Any:
    if not isinstance(loaded, dict):
        return loaded
    if split in loaded or (not split and len(loaded) == 1):
        return loaded[split or next(iter(loaded))]
    splits = [str(key) for key in loaded]
    fix = f"{name}#{splits[0]}" if name.startswith("hf:") else f"dataset['{splits[0]}']"
    raise InputError(f"{name} has the splits {', '.join(splits)}. Choose one, as in {fix}.")
