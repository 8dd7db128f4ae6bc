"""Measure replay on a large file of traces: its overhead, its gain from a second core, and its memory.

    python -m benchmarks.replay_scale

The file is made of the test recordings, in every dialect, repeated with new ids, times and figures. It is written to a
temporary folder and deleted afterwards. Replay needs about as much temporary space again. Runs on Linux, and exits 1
if a target is missed.
"""

import argparse
import gzip
import hashlib
import itertools
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import orjson

RECORDINGS = Path(__file__).parents[1] / "tests/evals/traces/recordings"
MEGABYTE = 10**6

# What changes from copy to copy: ids, the seconds of each time, session names, and the figures of every conversation.
IDS = r'(?<=Id":")[0-9a-f]{8}|(?<=Id": ")[0-9a-f]{8}|(?<=call_)[a-z]{2,3}[A-Z]|(?<=chatcmpl-)\w{8}|(?<=resp_)\w{8}'
TIMES = r'(?<=Nano":")\d{10}|(?<=Nano": ")\d{10}'
SESSIONS = r"(?<=shop-)[a-z]+|(?<=energy-)[a-z]+"
FIGURES = r"(?<![\w.-])(?:48213|90577|142|64\.90?|503|14\.2|231\.46|120)(?![\w-])"
VARIABLE = re.compile(f"({IDS}|{TIMES}|{SESSIONS}|{FIGURES})")

# The command line, with everything in place but the graders.
WITHOUT_GRADING = """
import sys
from groundwire import Guard, Verdict
from groundwire.evals.cli import main
Guard.check = lambda guard, conversation: Verdict(conversation.answer, guard.fingerprint, {"grounding": "pass"})
main(sys.argv[1:])
"""


def write_traces(path: Path, megabytes: int) -> int:
    """Returns how many answers the file holds."""
    texts = [gzip.decompress(file.read_bytes()).decode() for file in sorted(RECORDINGS.glob("*.jsonl.gz"))]
    templates, chance, answers = [VARIABLE.split(text) for text in texts], random.Random(0), 0
    with path.open("wb") as file:
        for copy, parts in enumerate(itertools.cycle(templates)):
            fresh = {old: vary(old, copy, chance) for old in sorted(set(parts[1::2]))}
            file.write("".join(fresh[part] if index % 2 else part for index, part in enumerate(parts)).encode())
            answers += 5
            if file.tell() >= megabytes * MEGABYTE:
                break
    return answers


def vary(old: str, copy: int, chance: random.Random) -> str:
    if len(old) == 10 and old.isdigit():
        return str(int(old) + 3600 * copy)
    if len(old) < 8 and old[0].isdigit():
        return str(chance.randrange(10_000, 100_000))
    return f"{chance.getrandbits(32):08x}"


def parse_seconds(path: Path, loads) -> float:
    began = time.process_time()
    with path.open("rb") as file:
        for line in file:
            loads(line)
    return time.process_time() - began


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    """Of the largest process."""
    answers: int
    digest: str


def replay(path: Path, cores: int, *, grading: bool = True) -> Run:
    """The real command, with all its processes held to this many cores."""
    program = [Path(sys.executable).with_name("groundwire")] if grading else [sys.executable, "-c", WITHOUT_GRADING]
    output, available, began = path.with_suffix(".out"), os.sched_getaffinity(0), time.perf_counter()
    with output.open("wb") as file:
        os.sched_setaffinity(0, sorted(available)[:cores])
        command = [*program, "replay", path, "--json", "--workers", str(cores)]
        process = subprocess.Popen(command, stdout=file, stderr=subprocess.DEVNULL, cwd=path.parent)
        os.sched_setaffinity(0, available)
        _, process.returncode, usage = os.wait4(process.pid, 0)  # it covers the workers too
    seconds, digest, answers = time.perf_counter() - began, hashlib.sha256(), 0
    with output.open("rb") as file:
        for line in file:
            digest.update(line)
            answers += 1
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / MEGABYTE, answers, digest.hexdigest())


def measure(path: Path, megabytes: int) -> dict[str, float]:
    answers = write_traces(path, megabytes)
    fast, standard = parse_seconds(path, orjson.loads), parse_seconds(path, json.loads)
    bare, one, two = replay(path, 1, grading=False), replay(path, 1), replay(path, 2)
    if not answers == bare.answers == one.answers == two.answers:
        sys.exit(f"expected {answers} answers, got {bare.answers}, {one.answers} and {two.answers}")
    if one.digest != two.digest:
        sys.exit("one core and two gave different results")
    return {
        "megabytes": megabytes,
        "answers": answers,
        "cpu_seconds_json_loads": standard,
        "cpu_seconds_without_grading": bare.cpu_seconds,
        "times_json_loads": bare.cpu_seconds / standard,
        "times_orjson_loads": bare.cpu_seconds / fast,
        "seconds_one_core": one.seconds,
        "seconds_two_cores": two.seconds,
        "speed_up": one.seconds / two.seconds,
        "cpu_two_cores_over_one": two.cpu_seconds / one.cpu_seconds,
        "peak_megabytes_a_process": max(one.peak_megabytes, two.peak_megabytes),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=1000, metavar="MB", help="default: %(default)s; a tenth is run too")
    size, measured = parser.parse_args().size, []
    for megabytes in (size // 10, size):
        with tempfile.TemporaryDirectory() as folder:
            measured.append(measure(Path(folder, "traces.jsonl"), megabytes))
        print(json.dumps({name: round(value, 2) for name, value in measured[-1].items()}), flush=True)
    small, large = measured
    overhead, speed_up, peak = large["times_json_loads"], large["speed_up"], large["peak_megabytes_a_process"]
    growth = peak / small["peak_megabytes_a_process"]
    targets = {
        f"all but grading takes {overhead:.2f} times as long as json.loads (at most 6)": overhead <= 6,
        f"two cores are {speed_up:.2f} times as fast as one (at least 1.6)": speed_up >= 1.6,
        f"the largest process peaks at {peak:.0f} MB (under 500)": peak < 500,
        f"that is {growth:.2f} times the peak on a tenth of the input (at most 1.25)": growth <= 1.25,
    }
    for target, is_met in targets.items():
        print(f"{'met' if is_met else 'MISSED':7}{target}")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
