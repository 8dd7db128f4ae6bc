"""A hundred seeded metric bundles, as live cases: python bundles.py > evals/bundles.jsonl"""

import json
import random
from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any

SEED = 11
COUNT = 100
KINDS = ("flat", "swing", "sparse", "zero")
METRICS = {
    "revenue_usd": (20_000, 900_000),
    "ad_spend_usd": (2_000, 60_000),
    "orders": (300, 9_000),
    "signups": (120, 4_000),
    "active_users": (5_000, 250_000),
    "support_tickets": (80, 1_500),
    "page_views": (30_000, 990_000),
}
REQUEST = "Describe this month's result in one or two sentences."


def bundle(kind: str, chance: random.Random) -> dict[str, Any]:
    metric = chance.choice(list(METRICS))
    usual = chance.randint(*METRICS[metric])
    change = chance.uniform(-0.006, 0.006) if kind == "flat" else chance.choice((-1, 2)) * chance.uniform(0.3, 0.8)
    previous = {"sparse": None, "zero": 0}.get(kind, usual)
    current = round(usual * (1 + change))
    return {
        "metric": metric,
        "last_month": previous,
        "this_month": current,
        # There is no change from nothing, or from zero. A narrator must not make one up.
        "change_pct": round(100 * (current / previous - 1), 1) + 0.0 if previous else None,
        "target": None if kind == "sparse" else int(round(usual * chance.uniform(1.05, 1.3), -1)),
    }


def cases(seed: int = SEED) -> Iterator[dict[str, Any]]:
    """The kinds take turns, so that any first part of a run is balanced."""
    chance = random.Random(seed)
    for number, kind in enumerate(islice(cycle(KINDS), COUNT), 1):
        question = f"{json.dumps(bundle(kind, chance))}\n\n{REQUEST}"
        yield {"id": f"{number:03}-{kind}", "tags": [kind], "question": question}


if __name__ == "__main__":
    for case in cases():
        print(json.dumps(case))
