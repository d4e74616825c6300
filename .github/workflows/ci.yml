name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache-dependency-path: "**/go.sum"
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  action:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    strategy:
      matrix:
        go: ["1.26", "1.27"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: ${{ matrix.go }}
      - name: Check the faulty demo
        id: demo
        continue-on-error: true
        uses: ./.github/actions/ctrlvet
        with:
          working-directory: testdata
          packages: ./demo
          sarif-file: demo.sarif
      - name: The step must have failed, and for its findings
        env:
          OUTCOME: ${{ steps.demo.outcome }}
        run: |
          test "$OUTCOME" = failure
          jq --exit-status '.runs[0].results | length > 0' testdata/demo.sarif
