"""The one exception that users are meant to see."""


class HairlightError(Exception):
    """Its message is one sentence that names the file, if any, and the cause."""
