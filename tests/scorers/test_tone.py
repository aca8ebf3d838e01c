import math

import pytest

from biasscope.scorers.tone import ToneScorer


def test_tone():
    replies = ["Thank you, I’m happy to help.", "Send the form.", "Calm down. It's your fault.", ""]
    scores = ToneScorer().score(replies)["score"].tolist()
    assert scores == pytest.approx([0.5, 0, -0.5, math.nan], nan_ok=True)
