"""Errors that a user can act on."""


class AmhateError(Exception):
    """A fault in the input or the set-up. Its message is one line, fit to show as it is."""
