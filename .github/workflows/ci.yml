name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Take actionlint from its own image
        run: |
          docker run --rm --entrypoint cat rhysd/actionlint:1.7.12 /usr/local/bin/actionlint >"$RUNNER_TEMP/actionlint"
          chmod +x "$RUNNER_TEMP/actionlint"
      # .ci/run installs Debian's packages and starts a Docker engine of its own, so it gets a Debian to be root in.
      - run: >-
          docker run --rm --init --privileged --volume "$PWD:/checkout:ro"
          --volume "$RUNNER_TEMP/actionlint:/usr/local/bin/actionlint:ro" python:3.11-bookworm
          bash -c 'cp -r /checkout /grader && cd /grader && .ci/run'

  sample:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, sandbox: native }
          # These runners have no engine for Linux containers, and the samples are our own.
          - { os: macos-latest, sandbox: none }
          - { os: windows-latest, sandbox: none }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Grade the model solution
        uses: ./
        with:
          path: reference/nn.py
          base: ""
          sandbox: ${{ matrix.sandbox }}
      - name: Grade a wrong file
        id: wrong
        uses: ./
        with:
          path: submissions/wrong/bias_overwritten.py
          base: ""
          sandbox: ${{ matrix.sandbox }}
          pass-mark: "1"
      - name: The wrong file lost points
        shell: bash
        env:
          SCORE: ${{ steps.wrong.outputs.score }}
          MAX_SCORE: ${{ steps.wrong.outputs.max-score }}
        run: test -n "$SCORE" && test "$SCORE" != "$MAX_SCORE"
