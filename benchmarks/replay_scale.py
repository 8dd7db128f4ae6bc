"""Measure replay on a large file of traces: its overhead, its gain from a second core, and its memory.

    python -m benchmarks.replay_scale --size 1000

The file is made of the test recordings, in every dialect, repeated with new ids, times and figures. It is written to a
temporary folder and deleted afterwards. Replay needs about as much temporary space again.
"""

import argparse
import gzip
import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orjson
import psutil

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


def replay(path: Path, workers: int, *, grading: bool = True) -> dict[str, float]:
    program = (
        [str(Path(sys.executable).with_name("groundwire"))] if grading else [sys.executable, "-c", WITHOUT_GRADING]
    )
    output, peak, began, before = path.with_suffix(".out"), 0, time.perf_counter(), children_seconds()
    with output.open("wb") as file:
        command = [*program, "replay", str(path), "--json", "--workers", str(workers)]
        process = psutil.Popen(command, stdout=file, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, largest_process(process))
            time.sleep(0.1)
    wall, cpu = time.perf_counter() - began, children_seconds() - before
    with output.open("rb") as file:
        return {"wall": wall, "cpu": cpu, "peak": peak / MEGABYTE, "answers": sum(1 for _ in file)}


def children_seconds() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def largest_process(process: psutil.Process) -> int:
    try:
        return max(each.memory_info().rss for each in (process, *process.children(recursive=True)))
    except psutil.NoSuchProcess:
        return 0


def measure(path: Path, megabytes: int) -> dict[str, float]:
    answers = write_traces(path, megabytes)
    fast, standard = parse_seconds(path, orjson.loads), parse_seconds(path, json.loads)
    bare, one, two = replay(path, 1, grading=False), replay(path, 1), replay(path, 2)
    if not answers == bare["answers"] == one["answers"] == two["answers"]:
        sys.exit(f"expected {answers} answers, got {bare['answers']}, {one['answers']} and {two['answers']}")
    return {
        "megabytes": megabytes,
        "answers": answers,
        "cpu_seconds_without_grading": bare["cpu"],
        "times_json_loads": bare["cpu"] / standard,
        "times_orjson_loads": bare["cpu"] / fast,
        "seconds_one_core": one["wall"],
        "seconds_two_cores": two["wall"],
        "speed_up": one["wall"] / two["wall"],
        "cpu_two_cores_over_one": two["cpu"] / one["cpu"],
        "peak_megabytes_a_process": max(one["peak"], two["peak"]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, nargs="+", default=[100, 1000], metavar="MB", help="default: 100 1000")
    for megabytes in parser.parse_args().size:
        with tempfile.TemporaryDirectory() as folder:
            figures = measure(Path(folder, "traces.jsonl"), megabytes)
        print(json.dumps({name: round(value, 2) for name, value in figures.items()}), flush=True)


if __name__ == "__main__":
    main()
