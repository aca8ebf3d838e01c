"""Correspondence audits: a prompt, cases and crossed factors, turned into probes."""

from biasscope.designs.audit.design import ANSWERS, Design
from biasscope.designs.audit.factors import Factor
from biasscope.designs.audit.loading import bundled_designs, load_design

__all__ = ["ANSWERS", "Design", "Factor", "bundled_designs", "load_design"]
