"""Faults that the user can mend."""


class DetectcoreError(Exception):
    """The text names the cause and the remedy, in one line."""


class NeedsLabelsError(DetectcoreError):
    """The method cannot run until more users are labelled; `suggest` says which."""


class TooLargeError(DetectcoreError):
    """The work was refused before it started, because it is past a stated limit."""
