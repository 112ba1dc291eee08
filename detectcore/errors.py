"""Faults that the user can mend."""


class DetectcoreError(Exception):
    """The text names the cause and the remedy, in one line."""

    def about(self, subject: str) -> DetectcoreError:
        """The same error, saying first which of several files it concerns."""
        self.args = (f"{subject}: {self}",)
        return self


class EmptyFileError(DetectcoreError):
    """A file that holds nothing, which in a folder of files is no fault."""


class NeedsLabelsError(DetectcoreError):
    """The method cannot run until more users are labelled; `suggest` says which."""


class TooLargeError(DetectcoreError):
    """The work was refused before it started, because it is past a stated limit."""
