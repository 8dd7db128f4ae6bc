import itertools
import sys
import types

import pytest

from groundwire.testing import Script
from tests.model_server import ModelServer, Responder

_numbers = itertools.count()


@pytest.fixture(scope="module")
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def endpoint(server):
    """Serve some replies, or a function of the request. Returns the target's table and the requests it gets."""

    def serve(*replies, **settings):
        script = Responder(replies[0]) if callable(replies[0]) else Script(*replies)
        return {"url": server.openai_url, "model": server.add(script), **settings}, script.requests

    return serve


@pytest.fixture
def importable(monkeypatch):
    """Give an object a `module:name`."""

    def publish(value):
        module = types.ModuleType(f"published_{next(_numbers)}")
        module.value = value
        monkeypatch.setitem(sys.modules, module.__name__, module)
        return f"{module.__name__}:value"

    return publish
