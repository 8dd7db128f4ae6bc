"""A run as JUnit XML. It holds a failure or an error only if the build fails."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..results import with_session
from ..terminal import printable, printable_lines
from .records import CaseRecord, RunRecord, SuiteRecord

_NOT_XML = {0xFFFE: "\\ufffe", 0xFFFF: "\\uffff"}
_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def junit(run: RunRecord) -> str:
    root = Element("testsuites", name="groundwire")
    root.extend([_suite(suite, run) for suite in run.suites])
    if run.exit_code and not any(suite.blocks for suite in run.suites):
        _add_test(SubElement(root, "testsuite", name="run"), "run", "error", run.reason)
    for group in (root, *root):
        group.attrib.update({key: str(len(list(group.iter(tag)))) for key, tag in _COUNTED.items()})
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode").translate(_NOT_XML)}\n'


def _suite(suite: SuiteRecord, run: RunRecord) -> Element:
    element = Element(
        "testsuite", name=printable(suite.name), time=str(suite.seconds), timestamp=run.started.isoformat()
    )
    properties = SubElement(element, "properties")
    for name, value in {"policy": run.policy, "data_digest": run.data_digest, **suite.metrics}.items():
        SubElement(properties, "property", name=printable(name), value=str(value))
    miss = "failure" if suite.blocks else "skipped"
    for case in suite.cases:
        if case.scored:
            test = _add_test(element, case.name, None if case.status == "pass" else miss, case.detail, _evidence(case))
            test.set("time", f"{case.latency or 0:.3f}")
    for gate in suite.gates:
        _add_test(element, f"gate: {gate.name}", None if gate.passed else miss, gate.detail)
    if suite.status not in ("pass", "fail"):
        _add_test(element, "suite", "error" if suite.blocks else "skipped", suite.reason or run.reason)
    return element


def _add_test(suite: Element, name: str, outcome: str | None, message: str, text: str = "") -> Element:
    test = SubElement(suite, "testcase", classname=f"groundwire.{suite.get('name')}", name=printable(name))
    if outcome:
        SubElement(test, outcome, message=printable(message)).text = printable_lines(text)
    return test


def _evidence(case: CaseRecord) -> str:
    if not case.verdict:
        return ""
    findings = (
        f"{each['grader']}.{each['rule']}: {each['message']} {each['text']}" for each in case.verdict["findings"]
    )
    place = with_session(case.verdict["place"], case.session)
    return "\n".join([place, f"answer: {case.verdict['answer']}", *findings])
