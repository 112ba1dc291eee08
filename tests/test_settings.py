import numpy as np
import pytest

from detectcore import DetectcoreError, Settings, detect, suggest, user_graph
from detectcore.attacks.honest import honest_log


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


@pytest.mark.parametrize("call", [detect, suggest, user_graph])
def test_a_dict_in_place_of_settings_is_explained(call):
    with pytest.raises(DetectcoreError, match=r"detectcore.Settings\(k=3\)"):
        call(honest_log(20), settings={"k": 3})
