"""Trains the refusal classifier: `python -m training.refusal`. See docs/refusals.md."""
