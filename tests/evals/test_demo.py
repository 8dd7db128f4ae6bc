import json

from tests.support import cli


def test_the_demo_tells_the_whole_story():
    done = cli("demo")
    assert done.returncode == 0
    for shown in (
        "get_prices at $.median_price",
        "grounding.invented",
        "stance.recommendation",
        "4 of 4 verdicts agree",
    ):
        assert shown in done.stdout


def test_the_demo_takes_json_and_a_policy(tmp_path):
    def actions(*options):
        return [json.loads(line)["action"] for line in cli("demo", "--json", *options).stdout.splitlines()]

    (policy := tmp_path / "watch.toml").write_text('mode = "observe"')
    assert actions() == ["pass", "reask", "block", "fix"]
    assert actions("--policy", policy) == ["pass", "observe", "observe", "observe"]
