name: verify

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    # Debian 12 has the version of Coq that the proofs are written for.
    container: python:3.11-bookworm
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - name: Install
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends coq libcoq-coquelicot libcoq-mathcomp-analysis
          pip install .
      - name: Judge the claims against the baseline
        run: verify --profile ci --require-proofs --baseline reports/baseline.json
      - name: Check that the findings are current
        run: verify findings --check
      - name: Publish the summary
        if: ${{ !cancelled() && hashFiles('reports/latest/summary.md') != '' }}
        run: cat reports/latest/summary.md >> "$GITHUB_STEP_SUMMARY"
      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: report
          path: reports/latest

  # Without Coq, and without the tests that need POSIX signals or links.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: pip install .
      - name: Test the options, the plugin, and what differs among systems
        run: pytest tests/run/test_options.py tests/run/test_other_systems.py
      - name: Judge a typed claim
        run: verify claim "x*y <= (x^2 + y^2)/2"
      - name: Judge the catalogue
        run: verify --no-proofs
