import re
import tomllib
from pathlib import Path

import pytest

from groundwire import Policy

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/*.md")])
BLOCK = re.compile(r"^(<!-- fragment -->\n+)?```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)")


def blocks(page, language):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(code, bool(is_fragment)) for is_fragment, tongue, code in found if tongue == language]


def pages_with(language):
    return [pytest.param(page, id=str(page.relative_to(ROOT))) for page in PAGES if blocks(page, language)]


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for code, is_fragment in blocks(page, "python"):
        if not is_fragment:
            exec(compile(code, page, "exec"), namespace)


@pytest.mark.parametrize("page", pages_with("toml"))
def test_policy_examples_load(page):
    for code, is_fragment in blocks(page, "toml"):
        tables = tomllib.loads(code)
        if not is_fragment:
            Policy.model_validate(tables)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
        for path, anchor in LINK.findall(prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert broken == []


def test_every_policy_setting_is_documented():
    manual = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    tables = [field.annotation for field in Policy.model_fields.values() if hasattr(field.annotation, "model_fields")]
    keys = {key for table in tables for key in table.model_fields}
    assert {key for key in keys if not re.search(rf"[`.\n]{key}(`| =|\])", manual)} == set()
