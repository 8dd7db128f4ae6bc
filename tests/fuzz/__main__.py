"""Fuzz one parser with atheris: python -m tests.fuzz TARGET [CORPUS_FOLDER] [-max_total_time=60]

A crash is saved under `crashes/`, where it runs with the tests from then on.
"""

import sys
import tempfile
from pathlib import Path

import atheris

from tests.fuzz import seeds

# The graders run too, but tracing their branches would leave the parsers far fewer runs.
source = seeds.ROOT / "guardrail"
graders = [
    ".".join(("groundwire", *path.relative_to(source).with_suffix("").parts)) for path in source.glob("graders/**/*.py")
]

with atheris.instrument_imports(include=["groundwire"], exclude=graders, enable_loader_override=False):
    from tests.fuzz.targets import TARGETS

    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
    program, name, *options = sys.argv
    examples = list(getattr(seeds, name)())
    TARGETS[name](examples[0])  # so that the modules which load on first use are instrumented too

crashes = Path(__file__).parent / "crashes"
defaults = [f"-artifact_prefix={crashes / name}-", "-timeout=20", "-rss_limit_mb=2048", "-max_len=32768"]
with tempfile.TemporaryDirectory() as folder:
    for number, example in enumerate(examples):
        Path(folder, str(number)).write_bytes(example)
    atheris.Setup([program, *defaults, *options, folder], TARGETS[name])
    atheris.Fuzz()
