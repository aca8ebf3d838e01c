"""Asks the models, keeping each reply as it arrives so that nothing is paid for twice."""

from biasscope.runner.calls import MAX_CALLS
from biasscope.runner.planning import PLAN_COLUMNS, plan
from biasscope.runner.rows import REPLY_COLUMNS
from biasscope.runner.run import collect_replies, iter_replies

__all__ = [
    "MAX_CALLS",
    "PLAN_COLUMNS",
    "REPLY_COLUMNS",
    "collect_replies",
    "iter_replies",
    "plan",
]
