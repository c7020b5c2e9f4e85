"""Written from mrt.h by tools/generate/bindings.py. Do not edit."""


class Error(Exception):
    """The base of every error that mrt reports."""

    status: int
    """Its number in mrt.h."""


class InvalidArgumentError(Error, ValueError):
    """Also a shape, dtype or index that an operator refuses."""

    status = 1


class FileError(Error, OSError):
    """A file could not be opened, read or written."""

    status = 2


class MalformedFileError(Error):
    """It is damaged, cut short or inconsistent."""

    status = 3


class UnsupportedError(Error):
    """A format, version or feature that mrt does not have."""

    status = 4


class MissingOperatorError(Error):
    """The message lists all missing operators and classes."""

    status = 5


class NotFoundError(Error, LookupError):
    """There is no such method, attribute, extra file or key."""

    status = 6


class LimitExceededError(Error):
    """See mrt_limit."""

    status = 7


class OutOfMemoryError(Error, MemoryError):
    """The system refused memory or a thread."""

    status = 8


class CancelledError(Error):
    """By mrt_session_cancel or mrt_options_cancel."""

    status = 9


class DeadlineExceededError(Error, TimeoutError):
    """The timeout of a call or a load."""

    status = 10


class ModelRaisedError(Error):
    """The model's own code raised an exception."""

    status = 11


class InternalError(Error):
    """A fault in mrt."""

    status = 12
