"""Who signs a step when no proxy names anyone."""

import getpass
import os


def system_user() -> str:
    try:
        return getpass.getuser()
    except KeyError, OSError:  # a container may run under a number that has no name
        return f"user {os.getuid()}"
