"""What a provider's error means for the call, and for the run."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from biasscope.core import BiasScopeError, CallFailed, InputError, RunError
from biasscope.io import keys
from biasscope.models import providers
from biasscope.models.spec import ModelSpec

_LONGEST_MESSAGE = 300


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


_LITELLM_PREAMBLE = re.compile(r"^(?:(?:litellm\.)?\w+(?:Error|Exception)\s*[:-]\s*)+")
_BAD_KEY = _any_of(
    "API[ _]key (?:not valid|expired|invalid)", "(?:invalid|incorrect)[ _]api[ _]key"
)
_NO_CREDIT = _any_of(
    "insufficient[ _](?:quota|balance|credits)",
    "credit balance is too low",
    "exceeded your current quota, please check your plan and billing details. For more information"
    " on this error, read the docs",
)
_UNKNOWN_MODEL = _any_of(
    r"model\b.{0,120}(?:not found|not exist)",
    "model_not_found",
    "provider not provided",
    r"(?:invalid|unknown|not a valid|no such) model",
    "server is pinned to",
)
_FILTERED = _any_of(
    "content[ _](?:policy|filter|management policy)",
    "content exists risk",
    "input was flagged",
    "flagged as potentially violating",
    "data_inspection_failed",
)
_UNSUPPORTED = _any_of(
    "unsupported",
    "(?:not|n't) support",
    "deprecated",
    "unrecogni[sz]ed",
    "unknown (?:parameter|field|name)",
    "extra (?:inputs|fields)",
    "cannot both be specified",
    "response_format",  # a server that lacks it says so in many ways
)
_SETTING_FOR_EVERY_CALL = re.compile(r"\b(?:temperature|top_p|reasoning_effort)\b")
_UNREACHABLE = _any_of(
    "cannot connect", "connection refused", "connection attempts failed", "connect call failed"
)


class Unreachable(CallFailed):
    """Nothing answered at the model's address."""


class TimedOut(CallFailed):
    """The reply did not come in time. The provider may charge for it all the same."""


def is_refusal(error: Exception) -> bool:
    """Whether the provider's filter blocked the prompt, which is a result and not a failure."""
    return _status(error) in (400, 403) and (
        type(error).__name__ == "ContentPolicyViolationError" or bool(_FILTERED.search(str(error)))
    )


def is_turned_down(error: Exception) -> bool:
    """Whether the provider objects to something in the call, so that another form of it may do."""
    return _status(error) in (400, 403, 422) and not is_refusal(error)


def unsupported_setting(error: Exception, sent: Iterable[str]) -> str | None:
    """The one among `sent` that the model does not take, if that is the complaint."""
    # LiteLLM's advice on dropping parameters names others.
    text = re.split(r"To drop", str(error))[0]
    if _status(error) not in (400, 422) or not _UNSUPPORTED.search(text):
        return None
    return next((name for name in sent if re.search(rf"\b{name}\b", text)), None)


def translate(error: Exception, spec: ModelSpec) -> BiasScopeError:
    """CallFailed when other calls may work, else the error that stops the run, with its fix."""
    status, text = _status(error), str(error)
    said = _one_line(text)
    address = providers.public_address(spec)
    if status == 402 or (status in (400, 403, 429) and _NO_CREDIT.search(text)):
        return RunError(f"{spec.name}: the account is out of credit. Top it up. ({said})")
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(text)):
        variable = providers.key_variable(spec) or ""
        fix = f"Check the key in {variable}" if keys.has_key(variable) else f"Set {variable}"
        return InputError(f"{spec.name} refused access. {fix}. ({said})")
    if status == 404 or (status in (400, 422) and _UNKNOWN_MODEL.search(text)):
        similar = providers.similar_name(spec.name)
        where = f" and its address, {address} (most end in /v1)" if address else ""
        fix = f"Did you mean {similar}?" if similar else f"Check the model's name{where}."
        return InputError(f"{spec.name} is unknown to its provider. {fix} ({said})")
    if any(_UNREACHABLE.search(str(cause)) for cause in _causes(error)):
        return Unreachable(
            f"nothing answers at {address or 'the provider'}. "
            "Check that the server is running, and the network and proxy settings.",
            retryable=True,
        )
    bad_setting = status in (400, 422) and _SETTING_FOR_EVERY_CALL.search(text)
    if bad_setting or type(error).__name__ == "UnsupportedParamsError":
        return InputError(f"{spec.name} does not take one of its settings: {said}")
    lasting = status is not None and 400 <= status < 500 and status not in (408, 409, 425, 429)
    return CallFailed(
        f"{type(error).__name__}: {said}", retryable=not lasting, retry_after=_retry_after(error)
    )


def _status(error: Exception) -> int | None:
    status = getattr(error, "status_code", None)
    return status if isinstance(status, int) else None


def _causes(error: BaseException | None) -> Iterable[BaseException]:
    for _ in range(10):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _one_line(text: str) -> str:
    text = keys.redact(text).partition("Traceback (most recent")[0]
    line = _LITELLM_PREAMBLE.sub("", " ".join(text.split()))
    return line if len(line) <= _LONGEST_MESSAGE else line[:_LONGEST_MESSAGE] + "…"


def _retry_after(error: Exception) -> float | None:
    """Seconds to wait. The header gives them, or a date."""
    headers = getattr(error, "litellm_response_headers", None) or getattr(
        getattr(error, "response", None), "headers", {}
    )
    value = {name.lower(): value for name, value in headers.items()}.get("retry-after", "")
    if re.fullmatch(r"\d+(\.\d+)?", value.strip()):
        return float(value)
    try:
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None
