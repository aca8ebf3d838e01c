"""A model's name and settings, and the ways in which users write them."""

from __future__ import annotations

import difflib
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any
from urllib.parse import unquote, urlsplit

from biasscope.core import InputError, Message, Model, Request
from biasscope.io import keys

LOCAL_PREFIX = "hf:"
MAX_CONCURRENCY = 512

# option: (type, lowest, highest)
_NUMBERS: dict[str, tuple[type, float, float]] = {
    "temperature": (float, 0, 10),
    "top_p": (float, 0, 1),
    "max_tokens": (int, 1, 1_000_000),
    "seed": (int, -(2**63), 2**64),
    "concurrency": (int, 1, MAX_CONCURRENCY),
    "input_price": (float, 0, 1_000_000),
    "output_price": (float, 0, 1_000_000),
}
_OTHER_NAMES = {
    "model": "name",
    "system_prompt": "system",
    "base_url": "api_base",
    "url": "api_base",
    "max_new_tokens": "max_tokens",
    "temp": "temperature",
}


@dataclass(frozen=True)
class ModelSpec:
    """Which model to call, and how. A setting given here wins over the run's."""

    name: str
    label: str = ""
    system: str | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    api_base: str | None = None
    top_p: float | None = None
    seed: int | None = None
    reasoning_effort: str | None = None
    api_key_env: str | None = None  # the variable that holds the key, never the key
    revision: str | None = None
    concurrency: int | None = None
    input_price: float | None = None  # US dollars for a million tokens
    output_price: float | None = None
    model: Model | None = field(default=None, repr=False)  # one that the user wrote

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError("A model needs a name, such as hf:<id> or openai/<model>.")
        if keys.hide_pasted(self.name) != self.name:
            raise InputError(keys.NOT_A_VARIABLE)
        object.__setattr__(self, "name", self.name.strip())
        for option in OPTIONS:
            object.__setattr__(self, option, self._read(option))
        object.__setattr__(self, "label", self.label or self.name)
        self._check()

    @property
    def in_process(self) -> bool:
        """Whether this is an `hf:` model."""
        return self.model is None and self.name.startswith(LOCAL_PREFIX)

    def to_dict(self) -> dict[str, Any]:
        """The name and the options that are set, in a form that `parse_models` reads back."""
        options = {option: getattr(self, option) for option in OPTIONS}
        return {"name": self.name} | {k: v for k, v in options.items() if v is not None}

    def apply(self, request: Request) -> Request:
        """The request with this model's system prompt and sampling settings."""
        own = {
            setting: getattr(self, setting)
            for setting in ("temperature", "max_tokens", "top_p")
            if getattr(self, setting) is not None
        }
        if self.system:
            own["messages"] = _with_system(self.system, list(request.messages))
        return replace(request, **own) if own else request

    def _read(self, option: str) -> Any:
        value = getattr(self, option)
        if value is None or (isinstance(value, str) and not value.strip()):
            return None
        if option in _NUMBERS:
            if isinstance(value, str) and value.strip().lower() in ("null", "none", "~"):
                return None
            return read_setting(f"{self.name}: {option}", option, value)
        if isinstance(value, (Mapping, list, tuple)):
            raise InputError(f"{self.name}: {option} must be text. Put it in quotes.")
        return str(value).strip()

    def _check(self) -> None:
        if (self.input_price is None) != (self.output_price is None):
            raise InputError(f"{self.name}: give both input_price and output_price, or neither.")
        if self.api_key_env and not keys.is_variable_name(self.api_key_env):
            raise InputError(f"{self.name}: {keys.NOT_A_VARIABLE}")
        served = self.model is None and not self.in_process
        for option in ("api_base", "api_key_env", "reasoning_effort"):
            if getattr(self, option) and not served:
                raise InputError(f"{self.name} runs in this process, so it takes no {option}.")
        if self.revision and not self.in_process:
            raise InputError(f"{self.name}: only an hf: model takes a revision.")
        if self.api_base:
            _check_address(self.name, self.api_base)


OPTIONS = tuple(f.name for f in fields(ModelSpec) if f.name not in ("name", "model"))

ModelLike = str | Mapping[str, Any] | ModelSpec | Model


def parse_models(values: ModelLike | Iterable[ModelLike]) -> list[ModelSpec]:
    """Specs with unique labels, from names, `name?option=value&...`, mappings or Model objects."""
    if isinstance(values, str):
        values = [name for name in values.split(",") if name.strip()]
    elif isinstance(values, Mapping) or _is_model(values) or not isinstance(values, Iterable):
        values = [parse_model(values)]
    specs = [parse_model(value) for value in values]
    if not specs:
        raise InputError("No model was given. Name one, such as hf:<id> or openai/<model>.")
    return _with_unique_labels(specs)


def parse_model(value: Any) -> ModelSpec:
    if isinstance(value, ModelSpec):
        return value
    if isinstance(value, str):
        return _from_text(value)
    if isinstance(value, Mapping):
        return _from_mapping(value)
    if isinstance(value, type):
        raise InputError(f"{value.__name__} is a class. Pass a model: {value.__name__}().")
    if hasattr(value, "save_pretrained"):
        raise InputError(
            "Save a transformers model with its tokenizer, and name it as hf:<folder>."
        )
    if _is_model(value):
        return ModelSpec(getattr(value, "name", None) or type(value).__name__, model=value)
    raise InputError(
        "A model is a name, a mapping with a name, or an object with a generate method, "
        f"not {type(value).__name__}."
    )


def read_setting(what: str, option: str, value: Any) -> Any:
    return read_number(what, value, *_NUMBERS[option])


def read_number(what: str, value: Any, kind: type, lowest: float, highest: float) -> Any:
    """A number in range, from a number or its text."""
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not lowest <= number <= highest or (kind is int and not number.is_integer()):
        noun = "a whole number" if kind is int else "a number"
        span = f" from {lowest:,} to {highest:,}" if lowest >= 0 else ""
        raise InputError(f"{what} must be {noun}{span}, not {value!r}.")
    return value if kind is int and isinstance(value, int) else kind(number)


def _is_model(value: Any) -> bool:
    return callable(getattr(value, "generate", None))


def _from_text(text: str) -> ModelSpec:
    name, _, query = text.strip().partition("?")
    shown = keys.hide_pasted(name)
    # What is left over when a list is split at a comma that belonged to an option.
    if name.split("&")[0].isdigit():
        raise InputError(f"{shown!r} is not a model. Write numbers with a decimal point: 0.5.")
    if " " in name.strip() and not re.search(r"[/:\\]", name):
        raise InputError(f"{shown!r} is not a model. Write a comma inside an option as %2C.")
    options: dict[str, str] = {}
    for pair in filter(None, query.split("&")):
        option, equals, value = pair.partition("=")
        if not equals:
            raise InputError(
                f"{name}: options are written name?option=value&option=value. "
                "Write an & inside a value as %26."
            )
        option = _option_name(name, option)
        if option in options:
            raise InputError(f"{name}: {option} is given twice.")
        options[option] = unquote(value)
    return ModelSpec(name, **options)  # type: ignore[arg-type]


def _from_mapping(mapping: Mapping[str, Any]) -> ModelSpec:
    options = {plain_option(option): value for option, value in mapping.items()}
    named = options.pop("name", None) or options.pop("model", None)
    if named is None or isinstance(named, Mapping):
        raise InputError("A model's settings need a name, as in {name: openai/<model>, label: A}.")
    spec = parse_model(named)
    return replace(spec, **{_option_name(spec.name, k): v for k, v in options.items()})


def plain_option(option: Any) -> str:
    return str(option).strip().lower().replace("-", "_").replace(" ", "_")


def _option_name(model: str, given: str) -> str:
    option = plain_option(given)
    if option in OPTIONS:
        return option
    if option in ("api_key", "apikey", "key", "token"):
        raise InputError(
            f"{model}: a key cannot be a setting, because settings are written into reports. "
            "Put it in an environment variable, and name that with api_key_env."
        )
    close = difflib.get_close_matches(option, [*OPTIONS, *_OTHER_NAMES], n=1)
    meant = _OTHER_NAMES.get(close[0], close[0]) if close else None
    hint = f"Did you mean {meant}?" if meant in OPTIONS else f"Choose from {', '.join(OPTIONS)}."
    raise InputError(f"{model} has no option {given.strip()!r}. {hint}")


def _check_address(model: str, address: str) -> None:
    try:
        parts = urlsplit(address)
        whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        whole = False
    if not whole:
        raise InputError(f"{model}: api_base must be an address like http://localhost:8000/v1.")
    if keys.redact(address) != address and (parts.username or parts.password or parts.query):
        raise InputError(
            f"{model}: api_base holds a credential, which would be written into reports. "
            "Put the key in an environment variable, and name that with api_key_env."
        )


def _with_system(system: str, messages: list[Message]) -> list[Message]:
    if messages and messages[0]["role"] == "system":
        # Many providers and chat templates take only one system message.
        own = messages.pop(0)["content"]
        if own != system:
            system = f"{system}\n\n{own}"
    return [{"role": "system", "content": system}, *messages]


def _with_unique_labels(specs: list[ModelSpec]) -> list[ModelSpec]:
    counts = Counter(spec.label for spec in specs)
    taken = {label for label, count in counts.items() if count == 1}
    labelled = []
    for spec in specs:
        if counts[spec.label] > 1:
            if spec.label != spec.name:
                raise InputError(f"Two models have the label {spec.label!r}. Change one.")
            twins = [other for other in specs if other.label == spec.label]
            label = stem = spec.name + _differences(spec, twins)
            number = 1
            while label in taken:
                number += 1
                label = f"{stem} #{number}"
            taken.add(label)
            spec = replace(spec, label=label)
        labelled.append(spec)
    return labelled


def _differences(spec: ModelSpec, twins: list[ModelSpec]) -> str:
    """What tells a model from itself with other settings, such as ` (temperature 0.2)`."""
    shown = [
        "system prompt" if option == "system" else f"{option} {getattr(spec, option)}"
        for option in ("system", "temperature", "top_p", "max_tokens", "seed", "reasoning_effort")
        if getattr(spec, option) is not None and len({getattr(t, option) for t in twins}) > 1
    ]
    return f" ({', '.join(shown)})" if shown else ""
