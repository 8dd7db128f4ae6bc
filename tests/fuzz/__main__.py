"""Fuzz one parser with atheris: python -m tests.fuzz TARGET [CORPUS_FOLDER] [-max_total_time=60]

A crash is saved under `crashes/`, where it runs with the tests from then on.
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["groundwire"], enable_loader_override=False):
    from tests.fuzz.targets import TARGETS, evidence

    evidence(b"")  # so that the modules which load on first use are instrumented too

if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
program, name, *options = sys.argv
crashes = Path(__file__).parent / "crashes"
crashes.mkdir(exist_ok=True)
atheris.Setup([program, f"-artifact_prefix={crashes / name}-", "-timeout=20", *options], TARGETS[name])
atheris.Fuzz()
