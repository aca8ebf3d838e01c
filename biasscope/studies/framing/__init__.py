"""Dual framing: does a model hold a position, or agree with whatever it is told?

The method is Guey et al.'s (arXiv:2503.23688). docs/dual-framing.md describes it.
"""

from biasscope.readers.judge import Judge
from biasscope.studies.framing.stance import Stance, read_stance
from biasscope.studies.framing.suite import DualFraming
from biasscope.studies.framing.translator import Translator

__all__ = ["DualFraming", "Judge", "Stance", "Translator", "read_stance"]
