import pytest

from detectcore.workspace.store import Workspace

JANUARY = """user,item,rating,time
007,a,5,2024-01-01
7,a,4,2024-01-02
7,b,1,2024-01-03
ana,b,2,2024-01-04
"""
FEBRUARY = """stars;asin;reviewer;date
3;b;ana;2024-02-01
5;c;bo;2024-02-02
"""


@pytest.fixture
def january(tmp_path):
    (tmp_path / "january.csv").write_text(JANUARY)
    return tmp_path / "january.csv"


@pytest.fixture
def february(tmp_path):
    (tmp_path / "february.csv").write_text(FEBRUARY)
    return tmp_path / "february.csv"


@pytest.fixture
def workspace(january):
    return Workspace.create(january)
