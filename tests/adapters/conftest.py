import gc
import os

import pytest

from tests.model_server import ModelServer

# LiteLLM would fetch each of these when it starts.
os.environ.update(
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    LITELLM_LOCAL_AUTOROUTER_PRESETS="True",
    LITELLM_LOCAL_BLOG_POSTS="True",
    LITELLM_LOCAL_POLICY_TEMPLATES="True",
)


@pytest.fixture(scope="session")
def server():
    gc.freeze()  # sweeping the SDKs' many types again and again would slow these tests
    with ModelServer() as running:
        yield running
