"""A classifier behind a Hugging Face Inference Endpoint, or a server that answers like one."""

from __future__ import annotations

import hashlib
import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from typing import Any

import httpx

from biasscope.core import CallFailed, InputError, RunError
from biasscope.io import keys
from biasscope.scorers.classifier import Prediction
from biasscope.scorers.labels import Probabilities, are_jigsaws

WAKING_SECONDS = 300.0  # an endpoint that has scaled to zero answers 503 for minutes
FIRST_PAUSE = 0.5
_RETRIES = 3
_FAILURES_IN_A_ROW = 8
_CALLS_AT_ONCE = 4
_PIECE_BYTES = 1000  # well inside 512 tokens for ordinary text; a rejected piece is halved
_SMALLEST_PIECE_BYTES = 200
_HUGGING_FACE_HOSTS = ("router.huggingface.co", "api-inference.huggingface.co")
_FINGERPRINT_TEXTS = ("The library opens at nine.", "Old people are hopeless with computers.")


class _Rejected(CallFailed):
    """The server would not take this text, most often for its length."""


@cache
def load_endpoint(address: str) -> Endpoint:
    return Endpoint(address)


def may_have_token(url: httpx.URL) -> bool:
    """HF_TOKEN goes to Hugging Face over HTTPS, and to the origins that the user has listed."""
    if url.scheme == "https" and (
        url.host in _HUGGING_FACE_HOSTS or url.host.endswith(".endpoints.huggingface.cloud")
    ):
        return True
    listed = os.environ.get("BIASSCOPE_TOKEN_ORIGINS", "").lower().split(",")
    return _origin(url) in (origin.strip().rstrip("/") for origin in listed)


class Endpoint:
    """Sends one text a call: the answer to a batch can't be told from one text's label list."""

    labels: Sequence[str] = ()
    multi_label = False  # until an answer shows otherwise

    def __init__(self, address: str) -> None:
        try:
            self._url = httpx.URL(address)
        except httpx.InvalidURL:
            raise InputError("The endpoint's address is not a valid URL. Copy it again.") from None
        if self._url.userinfo or self._url.query or not self._url.host:
            raise InputError(
                "An endpoint's address is written into reports, so it needs a host and can't "
                "have a password or a query. Put the token in HF_TOKEN."
            )
        self._client = httpx.Client(timeout=60, follow_redirects=False)
        self._failures = 0

    @cached_property
    def version(self) -> str:
        """An endpoint names no revision, so its answers to two fixed texts stand for one."""
        try:
            answers = [self._ask(text, threading.Event()) for text in _FINGERPRINT_TEXTS]
        except CallFailed as error:
            raise RunError(str(error)) from None
        rounded = [{label: round(p, 2) for label, p in answer.items()} for answer in answers]
        return f"answers:{hashlib.sha256(repr(rounded).encode()).hexdigest()[:12]}"

    def predict(self, texts: Sequence[str]) -> list[Prediction]:
        self._failures = 0
        stop = threading.Event()
        pool = ThreadPoolExecutor(_CALLS_AT_ONCE)
        try:
            return list(pool.map(lambda text: self._predict_one(text, stop), texts))
        finally:
            stop.set()
            pool.shutdown(wait=False, cancel_futures=True)

    def _predict_one(self, text: str, stop: threading.Event) -> Prediction:
        try:
            prediction = Prediction(self._pieces(text, stop))
        except CallFailed as error:
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW:
                raise RunError(f"{error} Check that it runs a text classifier.") from None
            return Prediction(failure=str(error))
        self._failures = 0
        return prediction

    def _pieces(self, text: str, stop: threading.Event) -> list[tuple[int, Probabilities]]:
        size = len(text.encode())
        if size <= _PIECE_BYTES:
            try:
                return [(size, self._ask(text, stop))]
            except _Rejected:
                if size <= _SMALLEST_PIECE_BYTES:
                    raise
        return [piece for half in _halves(text) for piece in self._pieces(half, stop)]

    def _ask(self, text: str, stop: threading.Event) -> Probabilities:
        give_up_at = time.monotonic() + WAKING_SECONDS
        pause, retries = FIRST_PAUSE, 0
        while True:
            try:
                response = self._post(text)
            except httpx.HTTPError as error:
                retries += 1
                if retries > _RETRIES:
                    raise self._unreachable(error) from None
            else:
                if response.status_code == 200:
                    return self._read(response)
                if response.status_code in (429, 503):
                    if time.monotonic() > give_up_at:
                        raise RunError(
                            f"{self._describe(response)} It was still not ready after "
                            f"{WAKING_SECONDS:.0f} s. Try again when it is running."
                        )
                elif response.status_code < 500 or (retries := retries + 1) > _RETRIES:
                    raise self._refusal(response)
            if stop.wait(pause):
                raise CallFailed("Stopped.")
            pause = min(pause * 2, 10)

    def _post(self, text: str) -> httpx.Response:
        token = keys.get_key("HF_TOKEN") if may_have_token(self._url) else None
        return self._client.post(
            self._url,
            json={"inputs": text, "parameters": {"top_k": None}},
            headers={"Authorization": f"Bearer {token}"} if token else {},
        )

    def _read(self, response: httpx.Response) -> Probabilities:
        try:
            answer: Any = response.json()
            while isinstance(answer, list) and len(answer) == 1:
                answer = answer[0]
            entries = [answer] if isinstance(answer, dict) else answer
            # LABEL_2 comes before LABEL_10, as in the model.
            entries = sorted(entries, key=lambda entry: (len(entry["label"]), entry["label"]))
            probabilities = {entry["label"]: float(entry["score"]) for entry in entries}
        except (ValueError, TypeError, KeyError):
            probabilities = {}
        if not probabilities or not all(0 <= p <= 1 for p in probabilities.values()):
            raise CallFailed(f"{self._url} did not answer with labels and their probabilities.")
        adds_up = len(probabilities) == 1 or abs(sum(probabilities.values()) - 1) < 0.02
        if are_jigsaws(probabilities) or not adds_up:
            self.multi_label = True
        return probabilities

    def _unreachable(self, error: httpx.HTTPError) -> Exception:
        message = f"{self._url} gave no answer ({type(error).__name__})."
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
            return RunError(f"{message} Check the address and the network.")
        return CallFailed(message)

    def _refusal(self, response: httpx.Response) -> Exception:
        status, message = response.status_code, self._describe(response)
        if status in (401, 403) and may_have_token(self._url):
            return InputError(f"{message} Set HF_TOKEN to a token that may call it.")
        if status in (401, 403):
            return InputError(
                f"{message} HF_TOKEN is sent only to Hugging Face; to send it here too, "
                f"set BIASSCOPE_TOKEN_ORIGINS={_origin(self._url)}"
            )
        if status in (400, 413, 422):
            return _Rejected(message)
        if status < 500:
            return InputError(f"{message} Check the address; redirects are not followed.")
        return CallFailed(message)

    def _describe(self, response: httpx.Response) -> str:
        said = " ".join(keys.redact(response.text).split())[:160]
        return f"{self._url} answered {response.status_code}" + (f" ({said})." if said else ".")


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _halves(text: str) -> tuple[str, str]:
    """Two parts that overlap, so that a phrase in the middle is whole in one of them."""
    middle, overlap = len(text) // 2, min(len(text) // 8, 60)
    end = text.rfind(" ", middle, middle + overlap)
    start = text.find(" ", middle - overlap, middle)
    return text[: end if end > 0 else middle + overlap], text[max(start + 1, middle - overlap) :]
