import numpy as np
import pytest

from detectcore import DetectcoreError, Settings


@pytest.mark.parametrize(
    "bad",
    [
        {"window": 0},
        {"delta": 1.5},
        {"sigma": np.nan},
        {"k": 3.5},
        {"k": "4"},
        {"direction": "up"},
        {"threshold": 0},
    ],
    ids=str,
)
def test_a_bad_value_is_named(bad):
    with pytest.raises(DetectcoreError, match=f"^{next(iter(bad))} must be"):
        Settings(**bad)


def test_equal_numbers_make_equal_settings():
    assert repr(Settings(k=np.int64(4), window=30.0, sigma=1)) == repr(Settings())
