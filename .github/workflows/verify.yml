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
      - uses: actions/checkout@v4
      - name: Install
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends coq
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
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: reports/latest
