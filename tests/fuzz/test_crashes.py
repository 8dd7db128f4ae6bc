from pathlib import Path

import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("path", sorted((Path(__file__).parent / "crashes").glob("*")), ids=lambda path: path.name[:30])
def test_what_once_crashed_a_parser_no_longer_does(path):
    TARGETS[path.name.partition("-")[0]](path.read_bytes())
