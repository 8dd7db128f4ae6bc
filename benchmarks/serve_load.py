"""Load on `groundwire serve`, over loopback and on one core: its throughput, its memory, and whether it loses answers.

    python benchmarks/serve_load.py [--checks N] [--traces N]

Every conversation has 8 KB of new evidence, so that no cache helps, and one in twenty has an invented figure. The
traces are sent faster than they can be graded, with retries, and SIGTERM follows the last at once. Exits 1 if a
verdict is wrong, lost or repeated, or if memory keeps growing. Needs Linux.
"""

import argparse
import http.client
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
from speed import turn

CONNECTIONS = 4
INVENTED_ONE_IN = 20
ROUNDS = 6
SPANS_A_REQUEST = 25
MOST_GROWTH = 1.05
"""Of memory, over the second half of a run. In the first, the bounded caches fill."""


def expected(number):
    return "fail" if number % INVENTED_ONE_IN == 0 else "pass"


def conversation(number):
    """Each has its own question, or the sidecar would take their traces for turns of one conversation."""
    messages = turn()
    messages[0]["content"] += f" This is for {''.join(chr(ord('a') + int(digit)) for digit in str(number))}."
    messages[-1]["content"] += " Fees were AED 7,654,321." * (expected(number) == "fail")
    return messages


def span(number):
    *history, answer = conversation(number)
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": json.dumps(history),
        "gen_ai.output.messages": json.dumps([answer]),
    }
    return {
        "traceId": f"{number + 1:032x}",
        "spanId": f"{number + 1:016x}",
        "name": "chat",
        "startTimeUnixNano": str(time.time_ns()),
        "endTimeUnixNano": str(time.time_ns()),
        "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()],
    }


class Server:
    def __init__(self, process):
        self.port = int(process.stderr.readline().split()[2].rpartition(":")[2])
        self.process = psutil.Process(process.pid)
        self.latencies, self.megabytes, self.refusals = [], [], 0
        self.seconds = self.cpu_seconds = 0

    def round(self, route, requests):
        """The responses. The bodies are made before the clock starts."""
        bodies = [json.dumps(request).encode() for request in requests]
        shares = [bodies[first::CONNECTIONS] for first in range(CONNECTIONS)]
        began, spent = time.perf_counter(), sum(self.process.cpu_times()[:2])
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            responses = [body for share in pool.map(self._post, [route] * CONNECTIONS, shares) for body in share]
        self.seconds += time.perf_counter() - began
        self.cpu_seconds += sum(self.process.cpu_times()[:2]) - spent
        self.megabytes.append(self.process.memory_info().rss / 2**20)
        return list(map(json.loads, responses))

    def _post(self, route, bodies):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            return [self._accepted(connection, route, body) for body in bodies]

    def _accepted(self, connection, route, body):
        while True:
            began = time.perf_counter()
            connection.request("POST", route, body, {"content-type": "application/json"})
            response = connection.getresponse()
            text = response.read()
            if response.status == 200:
                self.latencies.append(time.perf_counter() - began)
                return text
            if response.status != 503:
                sys.exit(f"{route} answered {response.status}: {text.decode()}")
            self.refusals += 1
            time.sleep(0.2)  # sooner than Retry-After, to keep the server busy

    def report(self, count, verdicts):
        """Prints the figures, and returns whether the run was sound."""
        wanted, given = Counter((number, expected(number)) for number in range(count)), Counter(verdicts)
        missing, surplus = (wanted - given).total(), (given - wanted).total()
        print(f"  {count / self.seconds:,.0f} a second; {count / self.cpu_seconds:,.0f} a second of the server's CPU")
        print(f"  {missing} verdicts lost or wrong, {surplus} unexpected, {self.refusals} requests refused with 503")
        print(f"  memory after each round: {' '.join(f'{size:.0f}' for size in self.megabytes)} MB")
        return wanted == given and self.megabytes[-1] <= MOST_GROWTH * self.megabytes[ROUNDS // 2 - 1]


@contextmanager
def serving(output, *options):
    command = [Path(sys.executable).with_name("groundwire"), "serve", "--port=0", "--json", *options]
    environment = {key: value for key, value in os.environ.items() if key != "GROUNDWIRE_TOKEN"}
    with (
        tempfile.TemporaryDirectory() as without_a_policy,
        subprocess.Popen(
            command, cwd=without_a_policy, env=environment, stdout=output, stderr=subprocess.PIPE, text=True
        ) as process,
    ):
        try:
            os.sched_setaffinity(process.pid, [max(os.sched_getaffinity(0))])
            yield Server(process)
        finally:
            process.terminate()
            process.communicate()


def rounds(count):
    return (range(count * number // ROUNDS, count * (number + 1) // ROUNDS) for number in range(ROUNDS))


def checks(count):
    verdicts = []
    with serving(subprocess.DEVNULL) as server:
        for numbers in rounds(count):
            responses = server.round("/v1/check", ({"id": n, "messages": conversation(n)} for n in numbers))
            verdicts += [(int(response["id"]), response["status"]) for response in responses]
    cuts = statistics.quantiles(server.latencies, n=100)
    print(f"{count:,} checks on {CONNECTIONS} connections: p50 {1000 * cuts[49]:.1f} ms, p99 {1000 * cuts[98]:.1f} ms")
    return server.report(count, verdicts)


def traces(count):
    with tempfile.TemporaryFile() as output:
        with serving(output, "--max-pending=2", "--settle=0") as server:
            for numbers in rounds(count):
                batches = (numbers[at : at + SPANS_A_REQUEST] for at in range(0, len(numbers), SPANS_A_REQUEST))
                scopes = ({"scopeSpans": [{"spans": list(map(span, batch))}]} for batch in batches)
                server.round("/v1/traces", ({"resourceSpans": [scope]} for scope in scopes))
        output.seek(0)
        verdicts = [(int(line["trace_id"], 16) - 1, line["status"]) for line in map(json.loads, output)]
    print(f"{count:,} traces, with room for 2 MiB of them")
    return server.report(count, verdicts)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--checks", type=int, default=4800, metavar="N")
    parser.add_argument("--traces", type=int, default=3600, metavar="N")
    options = parser.parse_args()
    if not all([checks(options.checks), traces(options.traces)]):
        sys.exit("a verdict was lost, wrong or repeated, or memory kept growing")


if __name__ == "__main__":
    main()
