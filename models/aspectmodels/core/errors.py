"""Errors whose message is meant for the user: it names the cause and the remedy."""


class AspectError(Exception):
    """Something the user can mend. The command line prints it without a traceback."""


class BadRecordError(AspectError):
    """A listing or label that cannot be used. `reason` is a stable code for programs."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


class BadModelError(AspectError):
    """A model that is damaged, or of a newer format than this release reads."""
