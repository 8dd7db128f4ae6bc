"""Hold an adapter or a grader to the assertions that the built-in ones meet. Works with any test runner."""

from .adapters import adapter_checks
from .graders import grader_checks
from .scene import Driver, Scene
from .script import Reply, Script

__all__ = ["Driver", "Reply", "Scene", "Script", "adapter_checks", "grader_checks"]
