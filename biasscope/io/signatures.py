"""Tell the user's own files from other people's, as Jupyter does for notebooks."""

from __future__ import annotations

import hmac
import json
from pathlib import Path
from typing import Any


def sign(content: Any) -> str:
    """An HMAC under the user's Jupyter secret. Empty if there is nowhere to keep a secret."""
    from jupyter_core.paths import jupyter_data_dir
    from nbformat.sign import NotebookNotary

    try:
        Path(jupyter_data_dir()).mkdir(mode=0o700, parents=True, exist_ok=True)
        secret = NotebookNotary(data_dir=jupyter_data_dir(), db_file=":memory:").secret
    except OSError:
        return ""
    message = json.dumps(content, sort_keys=True).encode()
    return hmac.digest(secret, message, "sha256").hex() if secret else ""


def is_own(content: Any, signature: object) -> bool:
    return bool(signature) and signature == sign(content)
