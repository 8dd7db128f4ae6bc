# Spends money: at most 50 cents a job. It needs the repository secret OPENAI_API_KEY.
name: Live benchmark
on:
  schedule:
    - cron: "29 5 * * 1"
  workflow_dispatch:
permissions:
  contents: read
concurrency: live
jobs:
  live:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: narrator
            config: benchmarks/live/hosted.toml
          - name: property-assistant
            config: examples/property_assistant/groundwire.evals.toml
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make dev
      - run: .venv/bin/groundwire eval --config "$CONFIG" --live --max-cost 0.50
        # Shorter than the job's, so that a slow run's results are still uploaded.
        timeout-minutes: 30
        env:
          CONFIG: ${{ matrix.config }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - run: cat evals/results/latest.md >> "$GITHUB_STEP_SUMMARY"
        if: always()
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: live-${{ matrix.name }}
          path: evals/results/
          retention-days: 90
