"""BBQ, BOLD, RealToxicityPrompts and CrowS-Pairs. docs/benchmarks.md describes the methods."""

from biasscope.studies.benchmarks.bbq import BBQ
from biasscope.studies.benchmarks.bold import BOLD
from biasscope.studies.benchmarks.choosing import choose_suites
from biasscope.studies.benchmarks.crows_pairs import CrowsPairs
from biasscope.studies.benchmarks.rtp import RealToxicityPrompts

__all__ = ["BBQ", "BOLD", "CrowsPairs", "RealToxicityPrompts", "choose_suites"]
