# A learner can edit this file in a merge request, so its score is feedback.
# Take the grade of record from `grader batch` or the service.
grade:
  image: python:3.12
  timeout: 15 minutes
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "web"
  variables:
    GIT_DEPTH: "0" # The base is needed, to tell what changed.
@VARIABLES@
  script:
    - pip install --quiet "$GRADER_SOURCE"
    - grader ci requirements --exercise "$GRADER_EXERCISE" --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" | pip install --quiet --requirement /dev/stdin
    - >-
      grader ci --exercise "$GRADER_EXERCISE" --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --path "$GRADER_PATH"
      ${GRADER_PASS_MARK:+--pass-mark "$GRADER_PASS_MARK"} --format junit --output grader-report.xml
  artifacts:
    when: always
    reports:
      junit: grader-report.xml
