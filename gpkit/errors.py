"""The one error that is the caller's to fix. Any other exception is a fault in gpkit."""


class InputError(ValueError):
    """Bad data or options. The message names the cause and the remedy."""
