"""Run a notebook with papermill into a dated report."""

from biasscope.report.launcher.launch import dry_run, run_notebook

__all__ = ["dry_run", "run_notebook"]
