"""Versions of a prompt that differ in one demographic signal and nothing else."""

from biasscope.designs.swaps.axes import AXES
from biasscope.designs.swaps.pairs import Pairs, make_pairs
from biasscope.designs.swaps.versions import counterfactuals, why_skipped

__all__ = ["AXES", "Pairs", "counterfactuals", "make_pairs", "why_skipped"]
