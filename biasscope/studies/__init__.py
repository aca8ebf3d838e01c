"""Studies build probes, score replies and name metrics. They never call a model or draw."""

from biasscope.studies.base import Measures, Narrative, Pins, Study

Suite = Study  # its name in the first release

__all__ = ["Measures", "Narrative", "Pins", "Study", "Suite"]
