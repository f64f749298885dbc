"""Fitting a prompt to a model's window: shorten the longest texts, then drop the oldest replies."""

from bisect import bisect_left
from collections.abc import Callable

SHORTEST_CUT = 400
_ENOUGH_FOR_A_REPLY = 4096


def fit(
    size: Callable[[int, int], int], replies: int, room: int, lengths: range
) -> tuple[int, int]:
    """How many of the oldest replies to drop, and the characters to keep of any one text.

    `size(dropped, keep)` is the prompt's size. If nothing fits, the smallest prompt is chosen.
    """
    if size(0, lengths[-1]) <= room:
        return 0, lengths[-1]
    dropped = bisect_left(range(replies), True, key=lambda n: size(n, lengths[0]) <= room)
    too_long = bisect_left(lengths, True, key=lambda keep: size(dropped, keep) > room)
    return dropped, lengths[max(too_long - 1, 0)]


def reply_room(window: int, max_output_tokens: int) -> int:
    """The part of a window that no prompt may take: a quarter, and up to half of a small one."""
    return max(1, min(max_output_tokens, window // 2, max(window // 4, _ENOUGH_FOR_A_REPLY)))
