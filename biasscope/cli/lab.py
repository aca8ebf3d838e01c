"""`biasscope lab`: open JupyterLab on the start page."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from biasscope.cli import workspace
from biasscope.core import InputError

_DEFAULT_WORKSPACE = "biasscope-workspace"
PASSES_OPTIONS_ON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Other options, such as --no-browser or --port=8890, go to JupyterLab."
    parser.add_argument(
        "folder",
        nargs="?",
        metavar="DIR",
        help=f"a workspace; by default this folder if it is one, else ./{_DEFAULT_WORKSPACE}",
    )


def run(args: argparse.Namespace) -> int:
    root = Path(args.folder or ".").expanduser()
    if not root.is_dir():
        raise InputError(f"There is no folder {root}. Make a workspace with: biasscope init DIR")
    if not _start_page(root):
        root /= _DEFAULT_WORKSPACE
        if workspace.lay_out(root).created:
            print(f"Your notebooks are in {root}.", flush=True)
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={root.resolve()}"]
    command.append(f"--LabApp.default_url=/lab/tree/{_start_page(root)}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # As in most containers.
        command.append("--allow-root")
    environment = os.environ | {
        # So that the kernel and the terminal are this environment's, not one the user once set up.
        "JUPYTER_PREFER_ENV_PATH": "1",
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")]),
    }
    command += args.passed_on
    if os.name == "posix":  # JupyterLab takes our place, so a signal to us reaches it.
        os.execve(sys.executable, command, environment)
    return subprocess.call(command, env=environment)


def _start_page(root: Path) -> str | None:
    # A checkout of BiasScope keeps it under notebooks/.
    places = (workspace.START_PAGE, f"notebooks/{workspace.START_PAGE}")
    return next((place for place in places if (root / place).is_file()), None)
