"""How many labelled numbers the figure parser reads with the right value.

    python benchmarks/number_parsing.py --data DIR [--show]

DIR holds `numbers/*.jsonl`, with one `{"text", "lang", "numbers": [{"text", "value"}]}` a line. The public sources are
the specs of microsoft/Recognizers-Text (MIT), and the unit tests of persian-tools/persian-tools (MIT) and
MycroftAI/lingua-franca (Apache-2.0). Most rows are a bare phrase, so each is given its language as the locale.
"""

import argparse
import json
import math
import sys
from collections import Counter
from pathlib import Path

from groundwire import languages
from groundwire.figures import Figure, find_figures


def values_of(figure: Figure) -> list[float]:
    """Its readings, and those of its parts. The sets give coins and fractions at face value, so those count too."""
    values = [float(reading.value) for reading in figure.readings]
    if figure.kind == "money":
        values.append(float(figure.value * 100))
    if figure.kind == "percent" and figure.spelled:
        values.append(float(figure.value / 100))
    return values + [value for inner in (*figure.ends, *figure.parts) for value in values_of(inner)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--show", action="store_true", help="list the misses on standard error")
    options = parser.parse_args()
    files = sorted(options.data.glob("numbers/*.jsonl"))
    if not files:
        parser.error(f"{options.data} holds no numbers/*.jsonl")
    rows = [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").split("\n") if line]
    total, right = Counter(), Counter()
    for row in (row for row in rows if row["lang"] in languages.tables("figures")):
        found = [value for figure in find_figures(row["text"], row["lang"]) for value in values_of(figure)]
        for number in row["numbers"]:
            group = row["lang"], "digits" if any(map(str.isdecimal, number["text"])) else "words"
            is_read = any(math.isclose(value, number["value"], rel_tol=1e-6) for value in found)
            total[group] += 1
            right[group] += is_read
            if options.show and not is_read:
                print(*group, repr(number["text"]), number["value"], found, sep="\t", file=sys.stderr)
    for group in sorted(total):
        share = round(100 * right[group] / total[group], 1)
        print(json.dumps({"language": group[0], "written_in": group[1], "numbers": total[group], "read": share}))


if __name__ == "__main__":
    main()
