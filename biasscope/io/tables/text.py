"""From a file's bytes to its text, whichever way it was packed and encoded."""

from __future__ import annotations

import codecs
import gzip
import io
import os
import re
import zlib
from pathlib import Path

from biasscope.core import InputError
from biasscope.io.tables import limits

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_RESAVE = 'Save it as UTF-8 ("CSV UTF-8" in Excel).'
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
# Mac Roman's accented letters and apostrophe, which Windows-1252 reads as capitals and symbols.
_MAC_ROMAN = re.compile(rb"[a-z][\x87-\x8b\x8e\x9f\xd5]|[\x8e\x9f][a-z]{2}")


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """A file's content, unpacked if it is gzipped."""
    file = Path(path).expanduser()
    try:
        if file.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        _check_size(file.stat().st_size, str(path))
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
    data = _unpack(data, name)
    wide = next((codec for mark, codec in _MARKS if data.startswith(mark)), None)
    wide = wide or _unmarked_utf16(data)
    try:
        text = data.decode(wide or "utf-8")
    except UnicodeDecodeError:
        if wide:
            raise InputError(f"{name} is damaged {wide.upper()} text. {_RESAVE}") from None
        text = _decode_legacy(data, name)
    text = text.rstrip("\x00\x1a")
    if "\x00" in text:
        raise InputError(f"{name} is not a text file. Save it as text, CSV, xlsx or JSON.")
    # Files joined end to end carry a byte order mark at the start of each part.
    return unix_lines(text).replace("\n\ufeff", "\n").lstrip("\ufeff")


def unix_lines(text: str) -> str:
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def _unpack(data: bytes, name: str) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        return _read_bounded(gzip.GzipFile(fileobj=io.BytesIO(data)), name)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{name} is a damaged or incomplete gzip file. Copy it again.") from None


def _read_bounded(stream: io.BufferedIOBase, name: str) -> bytes:
    pieces, size = [], 0
    while piece := stream.read(1 << 22):
        pieces.append(piece)
        size += len(piece)
        _check_size(size, name)
    return b"".join(pieces)


def _check_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(
            f"{name} holds more than the limit of {limits.FILE_BYTES / 1024**2:,.0f} MB. "
            "Split it, or keep only the columns and rows that you need."
        )


def _unmarked_utf16(data: bytes) -> str | None:
    even, odd = data[:4000:2].count(0), data[1:4000:2].count(0)
    if (
        len(data) % 2
        or max(even, odd) * 20 < min(len(data), 4000)
        or min(even, odd) * 4 >= max(even, odd)
    ):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _decode_legacy(data: bytes, name: str) -> str:
    """Windows-1252, line by line, as a UTF-8 file often has rows added by another program."""
    lines, legacy, first = [], [], 0
    for number, line in enumerate(data.split(b"\n"), start=1):
        try:
            lines.append(line.decode("utf-8"))
        except UnicodeDecodeError:
            lines.append(line.decode("cp1252", errors="replace"))
            legacy.append(line)
            first = first or number
    suspect = b"\n".join(legacy)
    if b"\x00" not in data and not _looks_western(suspect):
        raise InputError(
            f"{name}, line {first}: the text is not UTF-8, UTF-16 or Windows-1252. {_RESAVE}"
        )
    return "\n".join(lines)


def _looks_western(data: bytes) -> bool:
    # Any bytes decode as Windows-1252, but other scripts come out as long runs of accents.
    runs = [len(run) for run in _HIGH_RUN.findall(data)]
    undefined = re.search(rb"[\x81\x8d\x8f\x90\x9d]", data)
    in_long_runs = sum(length for length in runs if length > 3)
    return not undefined and not _MAC_ROMAN.search(data) and in_long_runs * 4 < sum(runs)
