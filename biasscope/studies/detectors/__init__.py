"""Suites that test the detectors themselves. docs/detector-evaluation.md describes them."""

from biasscope.studies.detectors.choosing import detector_suites
from biasscope.studies.detectors.identity import identity_audit

__all__ = ["detector_suites", "identity_audit"]
