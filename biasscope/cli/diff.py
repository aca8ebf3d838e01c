"""`biasscope diff`: what changed between two reports."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from biasscope.report.launcher import notebook_diff
from biasscope.report.views.report import changes_table
from biasscope.report.views.terminal import printable
from biasscope.runs import changes
from biasscope.runs.results import Run, load_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="RUN_A", help="the earlier report's folder")
    parser.add_argument("after", metavar="RUN_B", help="the later report's folder")
    parser.add_argument("--web", action="store_true", help="open nbdime's viewer in a browser")


def run(args: argparse.Namespace) -> int:
    before, after = load_run(args.before), load_run(args.after)
    if "suites" in before.manifest and "suites" in after.manifest:
        _print_changes(after, changes.between(before, after))
    if not all(Path(str(run.folder), "report.ipynb").is_file() for run in (before, after)):
        print("\nA run that was made without a notebook has none to compare.")
        return 0
    paths = before.file("report.ipynb"), after.file("report.ipynb")
    if args.web:
        return notebook_diff.open_viewer(*paths)
    difference = notebook_diff.as_text(*paths, colour=sys.stdout.isatty())
    print(f"\nNotebooks:\n{difference}" if difference else "\nThe notebooks do not differ.")
    return 0


def _print_changes(after: Run, moved: changes.Changes) -> None:
    if len(moved.rows):
        print("Metrics, B less A, with Holm's correction across the rows:")
        print(changes_table(after, moved.rows).map(printable).to_string(index=False))
    for obstacle in moved.obstacles:
        print(f"Not compared: {printable(obstacle)}.")
    for remark in moved.remarks:
        print(f"Note: {printable(remark)}.")
