"""Assertions that explain themselves without a test runner's help, and that `python -O` keeps."""


def expect(condition: object, fault: str) -> None:
    if not condition:
        raise AssertionError(fault)


def expect_equal(what: str, found: object, wanted: object) -> None:
    expect(found == wanted, f"{what}: expected {wanted!r}, found {found!r}")
