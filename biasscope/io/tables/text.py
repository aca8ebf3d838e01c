"""From a file's bytes to its text, whichever way it was packed and encoded."""

from __future__ import annotations

import gzip
import io
import os
import re
import zlib
from pathlib import Path

from biasscope.core import InputError
from biasscope.io.tables import limits

_READ = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# Candidates only so that they are refused: any bytes would pass for Windows-1252.
_REFUSED = ("cp1251", "gb18030", "cp932", "cp949")


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """A file's content, unpacked if it is gzipped."""
    file = Path(path).expanduser()
    try:
        if file.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        limits.check_bytes(file.stat().st_size, str(path))
        with file.open("rb") as stream:
            # A pipe reports no size, so the read is bounded too.
            return _unpack(_read_bounded(stream, str(path)), str(path))
    except FileNotFoundError:
        raise InputError(
            f"There is no file {path} (looked from {Path.cwd()}). Check the name."
        ) from None
    except OSError as error:
        raise InputError(f"{str(path)[:200]} cannot be read: {error.strerror}.") from None


def read_text(path: str | os.PathLike[str]) -> str:
    """A file's text, with every line ending as a line feed."""
    return decode(read_bytes(path), str(path))


def decode(data: bytes, name: str = "The input") -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252, with every line ending as a line feed."""
    import chardet

    data = _unpack(data, name)
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_READ + _REFUSED, compat_names=False
    )
    try:
        text = data.decode(found["encoding"] or "utf-8").rstrip("\x00\x1a")
    except UnicodeDecodeError:
        text = None
    if text is None or "\x00" in text or found["encoding"] in _REFUSED:
        raise InputError(
            f"{name} is not a text file in UTF-8, UTF-16 or Windows-1252. "
            'Save it as UTF-8 ("CSV UTF-8" in Excel).'
        )
    # Files joined end to end carry a byte order mark at the start of each part.
    return unix_lines(text).replace("\n\ufeff", "\n").lstrip("\ufeff")


def unix_lines(text: str) -> str:
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def without_fence(text: str) -> str:
    """What is pasted from a chat often keeps its code fence. Line numbers stay as they were."""
    fenced = re.fullmatch(r"```\w* *(\n.*\n)```\s*", text, re.DOTALL)
    return fenced[1] if fenced else text


def _unpack(data: bytes, name: str) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        return _read_bounded(gzip.GzipFile(fileobj=io.BytesIO(data)), name)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{name} is a damaged or incomplete gzip file. Copy it again.") from None


def _read_bounded(stream: io.BufferedIOBase, name: str) -> bytes:
    content = io.BytesIO()
    while content.write(stream.read(1 << 22)):
        limits.check_bytes(content.tell(), name)
    return content.getvalue()
