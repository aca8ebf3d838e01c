"""`biasscope run`: execute a notebook into a dated report."""

from __future__ import annotations

import argparse
import sys
import textwrap
from pathlib import Path
from typing import Any

from biasscope.core import InputError
from biasscope.io import tables
from biasscope.report.launcher import dry_run, notebooks, run_notebook
from biasscope.report.launcher.parameters import declared
from biasscope.report.views.report import told
from biasscope.report.views.terminal import printable
from biasscope.runs import changes
from biasscope.runs.results import Run, load_run, read_manifest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    bundled = ", ".join(notebooks.REPORT_NOTEBOOKS)
    parser.add_argument("notebook", nargs="?", metavar="NOTEBOOK", help=f"{bundled}, or a path")
    parser.add_argument(
        "-p",
        dest="pairs",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter; lists are comma-separated",
    )
    parser.add_argument(
        "-f", dest="file", metavar="PARAMS.yaml", help="read parameters from a file"
    )
    parser.add_argument("--from", dest="earlier", metavar="REPORT", help="repeat an earlier run")
    parser.add_argument("--reports", default="reports", metavar="DIR", help="default: reports")
    parser.add_argument("--dry-run", action="store_true", help="print calls, tokens and price only")
    parser.add_argument("--parameters", action="store_true", help="list the notebook's parameters")


def run(args: argparse.Namespace) -> int:
    notebook, parameters = _request(args)
    if args.parameters:
        for parameter in declared(notebooks.read(notebooks.find(notebook))).values():
            meaning = f"  # {parameter.help}" if parameter.help else ""
            print(f"{parameter.name}: {parameter.type} = {parameter.default!r}{meaning}")
        return 0
    if args.dry_run:
        print(dry_run(notebook, parameters))
        return 0
    print(f"Running {notebook} ...", file=sys.stderr, flush=True)
    folder = run_notebook(notebook, parameters, args.reports, log=sys.stderr)
    result = load_run(folder)
    if "suites" in result.manifest:
        warnings = [f"Warning: {warning}" for warning in told(result, "warnings")]
        repeat = _against_original(result, Path(args.earlier)) if args.earlier else []
        for sentence in (*told(result, "findings"), *warnings, *repeat):
            print(
                textwrap.fill(printable(sentence), 100, initial_indent="- ", subsequent_indent="  ")
            )
    print("The report is report.html, in:")
    print(folder)
    return 0


def _request(args: argparse.Namespace) -> tuple[str, dict[str, Any]]:
    """Parameters from --from, then -f, then -p: the later wins."""
    notebook, parameters = args.notebook, {}
    if args.earlier:
        manifest = read_manifest(Path(args.earlier).expanduser())
        if "parameters" not in manifest:
            raise InputError(
                f"{args.earlier} was not made by a notebook, so it cannot be repeated."
            )
        notebook = notebook or manifest["notebook_source"]
        # A repeat reads the cache, even if the original had to ask afresh.
        parameters = {k: v for k, v in manifest["parameters"].items() if k != "refresh"}
    if not notebook:
        bundled = ", ".join(notebooks.REPORT_NOTEBOOKS)
        raise InputError(f"Name a notebook ({bundled}), or a report to repeat with --from.")
    if args.file:
        parameters |= tables.read_settings(args.file)
    return notebook, parameters | dict(args.pairs)


def _against_original(repeat: Run, folder: Path) -> list[str]:
    if read_manifest(folder.expanduser())["status"] != "complete":
        return []
    original = load_run(folder)
    if repeat.summary().equals(original.summary()):
        return ["The summary is the same as the original's."]
    moved = changes.between(original, repeat)
    reasons = "; ".join([*moved.obstacles, *moved.remarks]) or "not every reply came from the cache"
    return [f"The summary differs from the original's: {reasons}."]
