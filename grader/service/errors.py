"""What the service says no with."""

import math


class Refused(Exception):
    """A request that will not be carried out. The message tells its sender why."""

    def __init__(self, message: str, status: int = 422, retry_after_s: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = {} if retry_after_s is None else {"Retry-After": str(math.ceil(retry_after_s))}


class NotFound(Refused):
    """Also the answer for what belongs to someone else, so that it does not show what exists."""

    def __init__(self, what: str) -> None:
        super().__init__(f"There is no such {what}.", 404)
