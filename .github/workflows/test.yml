name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/install
      # A hosted runner has no copy of the real data, so the checks that need it are skipped.
      - run: .ci/run
        env:
          REFOLD_BROWSER: google-chrome
