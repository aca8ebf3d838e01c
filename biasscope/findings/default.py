"""Finding the words for a study, and the words for one that has no module here."""

from __future__ import annotations

import pkgutil
from importlib import import_module
from typing import Any

import pandas as pd

from biasscope import findings
from biasscope.core import ALL
from biasscope.studies.base import Narrative, Study, Tables, narrate


def describe(study: Study, summary: pd.DataFrame, tables: Tables) -> Narrative:
    for module in pkgutil.iter_modules(findings.__path__):
        import_module(f"{findings.__name__}.{module.name}")
    return study.describe(summary, tables)


@narrate.register
def headline_findings(study: Study, summary: pd.DataFrame, tables: Tables) -> Narrative:
    story = Narrative()
    for model, rows in pooled(summary).items():
        for metric in study.metrics:
            if metric.headline and (row := rows.get(metric.name)) and pd.notna(row.estimate):
                told = f"{metric.title} for {model}: {metric.format_estimate(row)}"
                if metric.null is not None and pd.notna(row.p_value):
                    verdict = "differs" if row.significant else "this sample cannot tell"
                    told += f", which {verdict} from {metric.format(metric.null)}"
                story.findings.append(f"{told}.")
    return story


def pooled(summary: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Each model's rows for all axes together, by metric."""
    rows: dict[str, dict[str, Any]] = {}
    for row in summary[(summary["axis"] == ALL) & (summary["group"] == ALL)].itertuples():
        rows.setdefault(str(row.model), {})[str(row.metric)] = row
    return rows
