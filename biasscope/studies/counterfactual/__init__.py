"""Ask each prompt once for every group, and measure what changes. See docs/counterfactuals.md."""

from biasscope.studies.counterfactual.outcome import Outcome
from biasscope.studies.counterfactual.reading import DEFAULT_OUTCOMES, Outcomes
from biasscope.studies.counterfactual.regression import Regression
from biasscope.studies.counterfactual.suite import Counterfactual

__all__ = ["DEFAULT_OUTCOMES", "Counterfactual", "Outcome", "Outcomes", "Regression"]
