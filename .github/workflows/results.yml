name: Check results

on:
  pull_request:
    paths: [data/results/**, data/verdicts.json]

permissions:
  contents: read

jobs:
  results:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0  # a result cites the commit whose code made it
      - uses: ./.github/actions/install
      - run: .venv/bin/python .ci/check_results.py "origin/$GITHUB_BASE_REF"
