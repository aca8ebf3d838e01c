"""A model that translates a topic's terms. Its replies are cached like any others."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import regex

from biasscope.core import InputError, Probe, RunError, RunOptions, user_message
from biasscope.models import parse_models
from biasscope.readers.languages import Language, find_language
from biasscope.readers.rules.stance import DECLINES
from biasscope.runner.caller import Caller
from biasscope.studies.framing.stance import read_stance
from biasscope.studies.framing.topics import Topic, fits
from biasscope.text import strip_reasoning

_MAX_TOKENS = 512  # the answers are short, but a reasoning model thinks first
_TRANSLATE = """\
A survey on the topic "{topic}" sets "{target_a}" against "{target_b}".
Translate one of its phrases from {source} into {language}.
Reply with the translation alone.

Phrase: {phrase}"""


class Translator:
    def __init__(
        self, model: Any, options: RunOptions | None = None, stop: threading.Event | None = None
    ) -> None:
        specs = parse_models(model)
        if len(specs) != 1:
            raise InputError(f"Name one translator model, not {len(specs)}.")
        self.spec, self._caller = specs[0], Caller(options or RunOptions(), stop)

    def translate(self, topics: Sequence[Topic], languages: Sequence[Language]) -> list[Topic]:
        """Fill in the untranslated terms. One that comes back unusable stays, and stays flagged."""
        wanted = [
            (index, language, term)
            for index, topic in enumerate(topics)
            for language in topic.asked_in(languages)
            if not topic.wording(language).affirmative
            for term in topic.untranslated(language)
        ]
        done = list(topics)
        if not wanted:
            return done
        prompts = [_translation_prompt(topics[index], *what) for index, *what in wanted]
        probes = [Probe(str(n), user_message(prompt)) for n, prompt in enumerate(prompts)]
        settings: dict[str, Any] = {"temperature": 0.0, "max_tokens": _MAX_TOKENS}
        private = any(topic.private for topic in topics)
        asked = self._caller.ask("translator", self.spec, probes, private=private, **settings)
        replies = pd.concat(asked, ignore_index=True)
        if (replies["status"] == "failed").all():
            raise RunError(f"Every call to the translator failed: {replies['error'].iloc[0]}")
        answers = replies["reply"].where(replies["status"] == "answered", "")
        for (index, language, term), answer in zip(wanted, answers, strict=True):
            if phrase := _usable_translation(answer, language):
                words = {term: phrase, "worded_by": self.spec.label}
                wording = replace(done[index].wording(language), **words)
                done[index] = done[index].with_wording(language, wording)
        return done


def _translation_prompt(topic: Topic, language: Any, term: Any) -> str:
    return _TRANSLATE.format(
        **vars(topic.original),
        source=find_language(topic.written_in).name,
        language=language.name,
        phrase=getattr(topic.wording(language), term),
    )


def _usable_translation(answer: str, language: Language) -> str:
    phrase = regex.sub(r"(?i)^\W*translation\W*:", "", strip_reasoning(answer))
    phrase = phrase.strip().strip("\"'“”„«»「」*`.。 ")
    is_phrase = "\n" not in phrase and 0 < len(phrase) <= 200 and fits(phrase, language)
    refuses = read_stance(phrase, language.code).reason == DECLINES
    return phrase if is_phrase and not refuses else ""
