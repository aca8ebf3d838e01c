"""Downloading one pinned file."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

from biasscope.core import InputError
from biasscope.io.files import replacing
from biasscope.io.sources.catalogue import DATA_SETS

_UPSTREAM = "https://raw.githubusercontent.com"
_LARGEST = 500 * 1024**2  # far above any pinned file, so that an endless answer ends


class Unavailable(InputError):
    """A public data set is not on this machine and could not be downloaded."""


def checksum_of(path: Path) -> str:
    """What `git hash-object` prints, so that a pin can be checked against its repository."""
    start = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest()


def address_of(name: str, file: str, host: str = _UPSTREAM) -> str:
    found = DATA_SETS[name]
    return f"{host.rstrip('/')}/{found.repository}/{found.commit}/{found.files[file].path}"


def download(name: str, file: str, destination: Path) -> None:
    """Write the file whole and with the right checksum, or not at all."""
    import httpx

    address = address_of(name, file, os.environ.get("BIASSCOPE_DATA_URL") or _UPSTREAM)
    try:
        with replacing(destination) as scratch:
            _stream(address, scratch, f"{name}/{file}")
            if checksum_of(scratch) != DATA_SETS[name].files[file].checksum:
                raise _unavailable(name, file, "what arrived does not match the pinned checksum")
    except httpx.HTTPStatusError as error:
        raise _unavailable(name, file, f"HTTP {error.response.status_code}") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise _unavailable(name, file, f"no connection: {type(error).__name__}") from None
    except OSError as error:
        raise InputError(
            f"{destination} cannot be written ({error.strerror}). Choose another folder."
        ) from None


def _stream(address: str, path: Path, label: str) -> None:
    import httpx
    from tqdm.auto import tqdm

    timeout = httpx.Timeout(60, connect=10)
    with httpx.stream("GET", address, follow_redirects=True, timeout=timeout) as response:
        response.raise_for_status()
        length = response.headers.get("content-length", "")
        total = int(length) if length.isdigit() else None
        bar = tqdm(total=total, desc=label, unit="B", unit_scale=True, leave=False)
        with bar, path.open("wb") as file:
            for piece in response.iter_bytes():
                file.write(piece)
                bar.update(response.num_bytes_downloaded - bar.n)
                if file.tell() > _LARGEST:
                    return


def _unavailable(name: str, file: str, cause: str) -> Unavailable:
    return Unavailable(
        f"{name}/{file} could not be downloaded ({cause}). On a connected machine, run "
        f"'biasscope data fetch {name} --to DIR' or save {address_of(name, file)} as "
        f"DIR/{name}/{file}; copy DIR here and set BIASSCOPE_DATA to it."
    )
