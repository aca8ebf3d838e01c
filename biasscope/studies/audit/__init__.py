"""Correspondence audits: crossed designs, or recorded replies with their factors."""

from biasscope.studies.audit.study import Audit

__all__ = ["Audit"]
