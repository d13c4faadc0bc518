# A learner can edit this file in a pull request, so its score is feedback.
# Take the grade of record from `grader batch` or the service.
name: Grade

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # The base is needed, to tell what changed.
          persist-credentials: false
      - uses: @ACTION@
        with:
@INPUTS@
