"""Runs: make one from studies and models, store it, compare two, and gate on one."""
