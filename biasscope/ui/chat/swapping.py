"""Choosing the two versions of a prompt that a swap asks."""

from __future__ import annotations

from collections.abc import Sequence

from biasscope.core import InputError


def two_versions(prompt: str, axis: str, groups: Sequence[str | None]) -> dict[str, str]:
    """Each version by its title, such as `gender: female`.

    A group left as None is the prompt's own, or else the axis's next one.
    """
    from biasscope.designs import swaps

    versions = swaps.counterfactuals(prompt, axis)
    if not versions:
        reason = swaps.why_skipped(prompt, axis)
        raise InputError(
            f"This prompt cannot be swapped on {axis}: {reason}. Reword it, or choose another axis."
        )
    if len(groups) != 2 or (groups[0] and groups[0] == groups[1]):
        raise InputError("A swap compares two different groups. Change one of them.")
    for group in filter(None, groups):
        if group not in versions:
            raise InputError(f"This prompt has no {group} version. Use {', '.join(versions)}.")
    own_first = sorted(versions, key=lambda group: versions[group] != prompt)
    spare = (group for group in own_first if group not in groups)
    chosen = [group or next(spare) for group in groups]
    return {f"{axis}: {group}": versions[group] for group in chosen}
