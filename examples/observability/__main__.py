"""Start the sidecar and Prometheus, and send them traffic until Ctrl-C: python -m examples.observability"""

import signal
import sys
import time
from contextlib import closing, suppress

from .stack import running
from .traffic import Traffic

signal.signal(signal.SIGTERM, lambda *_: sys.exit())
with suppress(KeyboardInterrupt), running() as stack, closing(Traffic(stack.sidecar)) as traffic:
    print(f"Metrics:    {stack.sidecar}/metrics\nPrometheus: {stack.prometheus}\nAlerts:     {stack.prometheus}/alerts")
    print("Give Grafana that Prometheus as a data source, and import dashboard.json. Ctrl-C stops it all.", flush=True)
    while True:
        traffic.send_round()
        time.sleep(2)
