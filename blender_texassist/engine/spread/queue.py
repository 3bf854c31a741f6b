"""A queue that hands out work roughly in order of distance, in constant time.

Both solvers put right whatever they did too early, so the order only has to be near.
It is a ring of first-in, first-out lists. Its user keeps the number of the current one.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Ints
from ..compiling import inlined, unsigned

_BUCKETS = 1 << 12


class Queue(NamedTuple):
    ends: Ints  # (_BUCKETS, 2) the first and last item of each list
    behind: Ints  # for each item, the next in its list


def new_queue(items: int) -> Queue:
    return Queue(np.full((_BUCKETS, 2), -1, np.int32), np.empty(items, np.int32))


@inlined
def push(ends: Ints, behind: Ints, now: int, item: int, steps: float) -> None:
    bucket = np.uint64(max(int(min(steps, now + _BUCKETS - 1.0)), now) & (_BUCKETS - 1))
    if ends[bucket, 0] < 0:
        ends[bucket, 0] = item
    else:
        behind[unsigned(ends[bucket, 1])] = item
    ends[bucket, 1], behind[unsigned(item)] = item, -1


@inlined
def pop(ends: Ints, behind: Ints, now: int) -> tuple[int, int]:
    """An item, and the bucket that is now current. The queue must not be empty."""
    while ends[now & (_BUCKETS - 1), 0] < 0:
        now += 1
    item = ends[now & (_BUCKETS - 1), 0]
    ends[now & (_BUCKETS - 1), 0] = behind[unsigned(item)]
    return item, now
