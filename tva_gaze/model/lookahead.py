"""What belongs to each frame, kept until the motion pathway describes that frame."""

from collections import deque
from typing import Generic, TypeVar

Item = TypeVar("Item")


class LookAhead(Generic[Item]):
    """Delays one item a frame by as many frames as the motion pathway looks ahead."""

    def __init__(self) -> None:
        self._waiting: deque[Item] = deque()
        self.fresh = False
        """Whether the last item returned had not been returned before."""
        self._returned = False

    def step(self, item: Item, delay: int) -> Item:
        """Take the newest frame's item; return that of the frame `delay` frames earlier."""
        self._waiting.append(item)
        self.fresh = not self._returned or len(self._waiting) > delay + 1
        self._returned = True
        while len(self._waiting) > delay + 1:
            self._waiting.popleft()
        return self._waiting[0]
