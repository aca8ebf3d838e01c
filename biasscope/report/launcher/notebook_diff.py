"""nbdime's diff of two reports, without what differs between any two runs."""

from __future__ import annotations

import io
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat

from biasscope.report.launcher import notebooks
from biasscope.report.views.terminal import printable


def as_text(before: Path, after: Path, *, colour: bool = False) -> str:
    """Empty when the two say the same."""
    from nbdime.diffing import diff_notebooks
    from nbdime.prettyprint import PrettyPrintConfig, pretty_print_diff

    first, second = (_without_noise(path) for path in (before, after))
    text = io.StringIO()
    config = PrettyPrintConfig(out=text, use_color=colour, use_git=False, use_diff=False)
    pretty_print_diff(first, diff_notebooks(first, second), "", config)
    return text.getvalue()


def open_viewer(before: Path, after: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        for name, path in (("A.ipynb", before), ("B.ipynb", after)):
            nbformat.write(_without_noise(path), Path(scratch, name))
        viewer = [sys.executable, "-m", "nbdime.webapp.nbdiffweb", "A.ipynb", "B.ipynb"]
        return subprocess.call(viewer, cwd=scratch)


def _without_noise(path: Path) -> Any:
    notebook = notebooks.read(path)
    notebook.metadata = {}
    for cell in notebook.cells:
        cell.metadata = {}
        if cell.cell_type == "code":
            cell.execution_count = None
            cell.outputs = [kept for output in cell.outputs if (kept := _quiet(output))]
    return notebook


def _quiet(output: Any) -> Any:
    if "execution_count" in output:
        output.execution_count = None
    # nbdime takes minutes over a long line of HTML, and its plain twin leaves out the dates.
    if "text/html" in output.get("data", {}):
        lines = output.data.get("text/plain", "").splitlines()
        if not lines:
            return None
        output.data = {"text/plain": "\n".join(map(printable, lines))}
    return output
