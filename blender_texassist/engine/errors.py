"""The one error that users are meant to read."""


class TexAssistError(RuntimeError):
    """The input cannot be used. The message names the cause, and nothing was changed."""
