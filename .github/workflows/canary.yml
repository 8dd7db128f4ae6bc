# Advisory: tells us when a framework's newest release breaks an adapter. It gates nothing.
name: Canary
on:
  schedule:
    - cron: "43 4 * * 1,4"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: make pins dev
      - run: git diff constraints.txt
      - run: .venv/bin/pytest tests/adapters
