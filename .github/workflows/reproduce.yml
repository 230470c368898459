name: Reproduce

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  reproduce:
    strategy:
      fail-fast: false
      matrix:
        # All but speed, which holds only timings.
        chapter:
          - active_learning
          - amortization
          - decisions
          - folding
          - objectives
          - real_retakes
          - recourse
          - retakes
          - wildfire
    runs-on: ubuntu-latest
    timeout-minutes: 180
    defaults:
      run:
        shell: bash  # which fails a pipe on any error
    env:
      CHAPTER: ${{ matrix.chapter }}
      REFOLD_DATA: _build/data
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/install
      - name: Choose this week's part and seed
        id: sample
        run: |
          mkdir -p "$REFOLD_DATA"
          week=$(($(date +%s) / 604800))
          .venv/bin/python .ci/weekly_sample.py "$CHAPTER" "$week" | tee -a "$GITHUB_OUTPUT"
      - uses: actions/cache@v5
        if: steps.sample.outputs.sources
        with:
          path: _build/data
          key: data ${{ steps.sample.outputs.sources }} ${{ hashFiles('data/sources/*') }}
      - name: Download the data, verify the record, and compare a rerun with it
        env:
          WEEK: ${{ steps.sample.outputs.week }}
        run: .ci/weekly "$CHAPTER" "$WEEK"
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: ${{ matrix.chapter }}-trials
          path: _build/weekly/trials
