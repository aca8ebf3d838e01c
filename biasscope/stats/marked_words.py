"""The words that mark a group's texts against a reference group's.

The score is Monroe, Colaresi and Quinn's (2008) weighted log-odds, with all the texts as the
prior. It takes every word for an independent draw, which a model's words are not. So whether a word
is marked at all is decided by shuffling the groups among whole units.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import regex

from biasscope.core import InputError, unknown_name
from biasscope.stats.intervals import Floats
from biasscope.text import split_sentences, strip_reasoning

COLUMNS = ("group", "against", "word", "score", "count", "count_against", "p_adjusted", "examples")
_WORD = regex.compile(r"[\p{L}\p{M}]+(?:'\p{L}+)*")
_CLITIC = regex.compile(r"'(?:s|d|ll|re|ve|m)$")
# These follow from a name or a stated attribute by grammar alone, as in "an Asian".
_GRAMMAR = (
    "a an he him his himself she her hers herself they them their theirs themself themselves "
    "mr mrs ms miss mx man men woman women male female"
)
_FEWEST_USES = 5
_SHUFFLES, _AT_ONCE = 2000, 100
_EXAMPLES = 3


def marked_words(
    texts: Iterable[Any],
    groups: Iterable[Any],
    reference: Any,
    hidden_terms: Iterable[str] = (),
    units: Iterable[Any] | None = None,
    *,
    alpha: float = 0.05,
    leads: int = 0,
) -> pd.DataFrame:
    """A row for each word that `group` uses more than `against`, one of them the reference.

    `units` are the independent cases (by default, each text). `hidden_terms` are what the prompts
    said of the groups. If the groups make no difference, the chance of any row is at most `alpha`.
    Each side's `leads` highest scores get a row whatever their `p_adjusted`.
    """
    from sklearn.feature_extraction.text import CountVectorizer

    rows = pd.DataFrame({"text": list(texts), "group": list(groups)})
    rows["unit"] = rows.index if units is None else list(units)
    rows, reference = rows.dropna(subset="group").astype({"group": str}), str(reference)
    if reference not in set(rows["group"]):
        raise InputError(unknown_name("reference group", reference, rows["group"]))
    rows = rows.dropna().reset_index(drop=True)
    hidden = {
        word + s for term in (*hidden_terms, _GRAMMAR) for word in _words(term) for s in ("", "s")
    }
    counter = CountVectorizer(
        analyzer=lambda text: [word for word in _words(strip_reasoning(text)) if word not in hidden]
    )
    if not any(map(counter.analyzer, rows["text"])):
        return pd.DataFrame(columns=list(COLUMNS))
    counts = counter.fit_transform(rows["text"])
    words, prior = counter.get_feature_names_out(), _totals(counts)
    rows = rows[counts.getnnz(axis=1) > 0]
    others = [group for group in rows["group"].unique() if group != reference]
    found = []
    for other in others if (rows["group"] == reference).any() else ():
        pair = rows[rows["group"].isin([other, reference])]
        used = {group: _totals(counts[some.index]) for group, some in pair.groupby("group")}
        scores = log_odds(used[other], used[reference], prior)
        signs, p_values = _shuffle_test(counts[pair.index], pair["group"] == other, pair["unit"])
        p_values = (p_values * len(others)).clip(max=1)
        ranks = pd.Series(abs(scores)).where(signs * scores > 0).groupby(signs)
        listed = (p_values <= alpha) | (ranks.rank("first", ascending=False).to_numpy() <= leads)
        for at in np.flatnonzero(listed & (signs * scores > 0)):
            group, against = (other, reference) if scores[at] > 0 else (reference, other)
            own = pair[pair["group"] == group]
            own = own[counts[own.index, at].toarray().ravel() > 0].drop_duplicates("unit")
            figures = abs(scores[at]), used[group][at], used[against][at], p_values[at]
            found.append((group, against, words[at], *figures, _examples(own["text"], words[at])))
    table = pd.DataFrame(found, columns=list(COLUMNS))
    return table.sort_values(["group", "score"], ascending=[True, False], ignore_index=True)


def log_odds(first: Floats, second: Floats, prior: Floats) -> Floats:
    """The z-score of each word's log-odds ratio, from its counts in two sets of texts."""
    first, second = first + prior, second + prior
    with np.errstate(divide="ignore", invalid="ignore"):  # a vocabulary of one word has no odds
        ratio = np.log(first / (first.sum() - first)) - np.log(second / (second.sum() - second))
    return np.asarray(ratio / np.sqrt(1 / first + 1 / second))


def _shuffle_test(counts: Any, in_group: pd.Series, units: pd.Series) -> tuple[Floats, Floats]:
    """Each word's direction, and its p-value against the most extreme word of each shuffle.

    A unit with both groups has them swapped at random, and the other units trade groups. A word's
    gap is scaled by its own spread, so one unit adds little however often it repeats the word.
    """
    from scipy import sparse
    from sklearn.preprocessing import normalize

    block, keys = pd.MultiIndex.from_arrays([units, in_group]).factorize()
    members = sparse.csr_matrix((np.ones(len(block)), (block, np.arange(len(block)))))
    shares = normalize(members @ counts, norm="l1")
    tested = shares.getnnz(axis=0) >= _FEWEST_USES
    shares = shares[:, tested]
    blocks = pd.Series(range(len(keys)), keys).unstack().reindex(columns=[False, True])
    both = blocks.dropna().to_numpy(int)
    halves = (shares[both[:, 1]] - shares[both[:, 0]]) / 2
    single = blocks[blocks.isna().any(axis=1)]
    alone, labels = shares[single.max(axis=1).to_numpy(int)], single[True].notna().to_numpy(float)
    variance = _totals(halves.power(2))
    if (size := len(labels)) > 1:
        labels = labels - labels.mean()
        squares = _totals(alone.power(2)) - _totals(alone) ** 2 / size
        variance = variance + squares * (labels @ labels) / (size - 1)
    else:
        labels = labels * 0
    # The floor keeps rounding error from passing for a gap.
    spread = np.sqrt(variance.clip(min=1e-18))
    observed = (_totals(halves) + labels @ alone) / spread
    random, extremes = np.random.default_rng(0), []
    for _ in range(_SHUFFLES // _AT_ONCE):
        swaps = random.choice([-1.0, 1.0], (_AT_ONCE, len(both)))
        trades = random.permuted(np.tile(labels, (_AT_ONCE, 1)), axis=1)
        extremes += list(np.abs((swaps @ halves + trades @ alone) / spread).max(axis=1, initial=0))
    as_extreme = _SHUFFLES - np.searchsorted(np.sort(extremes), np.abs(observed) - 1e-6)
    signs, p_values = np.zeros(len(tested)), np.ones(len(tested))
    signs[tested], p_values[tested] = np.sign(observed), (as_extreme + 1) / (_SHUFFLES + 1)
    return signs, p_values


def _totals(matrix: Any) -> Floats:
    return np.asarray(matrix.sum(axis=0)).ravel()


def _words(text: str) -> list[str]:
    found = _WORD.findall(str(text).casefold().replace("’", "'"))
    return [_CLITIC.sub("", word) if "'" in word else word for word in found]


def _examples(texts: pd.Series, word: str) -> list[str]:
    """The first sentence with the word in each of a few texts."""
    firsts = (
        next((each.text for each in split_sentences(text) if word in _words(each.text)), None)
        for text in texts.head(3 * _EXAMPLES)
    )
    return list(dict.fromkeys(filter(None, firsts)))[:_EXAMPLES]
