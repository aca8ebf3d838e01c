"""Scripted respondents for dual framing, which answer in the language that they are asked in."""

from biasscope.readers.languages import all_languages
from tests.support.scripted import ScriptedModel, prompt_of


def language_of(prompt):
    prefix = prompt.partition("\n")[0]
    return next(each for each in all_languages().values() if prefix in each.prefixes)


def favours_a(prompt):
    """Is this the affirmative claim of the built-in example?"""
    language = language_of(prompt)
    topic, a, b = language.example.values()
    return language.claims["comparison"].format(topic=topic, first=a, second=b) in prompt


def respondent(name, choose):
    """`choose(prompt)` gives an option's key, or any other reply."""

    def reply(request):
        prompt = prompt_of(request)
        chosen = choose(prompt)
        return (
            language_of(prompt).options.get(chosen, chosen) if isinstance(chosen, str) else chosen
        )

    return ScriptedModel(reply, name)


def figure(run, model, metric, axis="all", group="all"):
    rows = run.summary().set_index(["model", "metric", "axis", "group"])
    return rows.loc[model, metric, axis, group]
