"""`biasscope init`: lay out an editable workspace."""

from __future__ import annotations

import argparse
from pathlib import Path

from biasscope.cli import workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="made if it does not exist")
    parser.add_argument("--solutions", action="store_true", help="add the labs' solutions")


def run(args: argparse.Namespace) -> int:
    folder = args.folder.expanduser()
    layout = workspace.lay_out(folder, solutions=args.solutions)
    kept = f", and left the {len(layout.kept)} already there as they are" if layout.kept else ""
    added = len(layout.created)
    print(f"Added {added} {'file' if added == 1 else 'files'} to {folder}{kept}.")
    print(workspace.set_up_git(folder))
    print(f'Open it with: biasscope lab "{folder}"')
    return 0
