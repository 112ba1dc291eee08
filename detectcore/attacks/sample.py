"""Where the demo log and its answers are, in a checkout and in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def sample_log_path() -> Path:
    home = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
    return home / "sample_data" / "ratings.csv"


def sample_answers_path() -> Path:
    """A label file with every user in it. Read it only when the analyst asks for the answers."""
    return sample_log_path().with_name("answers.csv")
