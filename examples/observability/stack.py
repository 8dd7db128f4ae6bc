"""The sidecar and a Prometheus that scrapes it, on free loopback ports."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent


class Stack(NamedTuple):
    sidecar: str
    prometheus: str


@contextmanager
def running() -> Iterator[Stack]:
    if not shutil.which("prometheus"):
        sys.exit("prometheus is not on the PATH: `apt install prometheus`, or `brew install prometheus`")
    with tempfile.TemporaryDirectory() as name, ExitStack() as processes:
        folder = Path(name)
        groundwire = str(Path(sys.executable).with_name("groundwire"))
        serve = [groundwire, "serve", "--port=0", "--settle=0.5", "--timeout=1"]
        sidecar = processes.enter_context(_started(serve, folder, r"listening on http://(\S+)"))
        settings = (HERE / "prometheus.yml").read_text(encoding="utf-8")
        settings = settings.replace("127.0.0.1:8484", sidecar).replace("15s", "1s")
        (folder / "prometheus.yml").write_text(settings, encoding="utf-8")
        shutil.copy(HERE / "alerts.yml", folder)
        options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--enable-feature=exemplar-storage"]
        command = ["prometheus", "--web.listen-address=127.0.0.1:0", *options]
        ready = r"(?s)Listening on.*?address=(127\.0\.0\.1:\d+).*ready to receive"
        yield Stack(f"http://{sidecar}", f"http://{processes.enter_context(_started(command, folder, ready))}")


@contextmanager
def _started(command: list[str], folder: Path, ready: str) -> Iterator[str]:
    """Yields the address that the program logs once it is ready."""
    log = folder / f"{Path(command[0]).name}.log"
    environment = {key: value for key, value in os.environ.items() if key != "GROUNDWIRE_TOKEN"}
    with (
        log.open("wb") as errors,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=errors) as process,
    ):
        try:
            deadline = time.monotonic() + 60
            while not (found := re.search(ready, said := log.read_text(encoding="utf-8"))):
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{log.stem} did not start:\n{said}")
                time.sleep(0.05)
            yield found[1]
        finally:
            process.terminate()
