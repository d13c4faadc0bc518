name: Grade
description: Grade the submissions that a pull request changed, and mark each mistake on its line.

inputs:
  exercise:
    description: A built-in exercise, or an exercise's folder. One in the repository is read from the base.
    default: perceptron
  path:
    description: The file or folder in which to look for submissions.
    default: "."
  pass-mark:
    description: The points needed to pass. By default, the exercise's own.
    default: ""
  base:
    description: Grade only what changed since this branch or commit. If empty, grade every submission.
    default: ${{ github.base_ref }}
  seed:
    description: Draw the inputs from this seed. By default, it follows from each submission.
    default: ""
  sandbox:
    description: What confines the learner's code (auto, native, docker or none).
    default: auto
  python-version:
    description: The Python to grade with. If empty, the runner's own python3.
    default: "3.12"

outputs:
  score:
    description: The points earned; of several submissions, the lowest. Empty if there is no score.
    value: ${{ steps.grade.outputs.score }}
  max-score:
    description: The points that can be earned.
    value: ${{ steps.grade.outputs.max-score }}
  passed:
    description: Whether every submission that was graded reached the pass mark (true or false).
    value: ${{ steps.grade.outputs.passed }}

runs:
  using: composite
  steps:
    - id: python
      if: inputs.python-version != ''
      uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # The working directory is the learner's. With -I, their venv.py, pip.py or grader/ is never imported.
    - id: install
      name: Install the grader
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXERCISE: ${{ inputs.exercise }}
        BASE: ${{ inputs.base }}
      run: |
        venv=$(mktemp -d "$RUNNER_TEMP/grader.XXXXXX")
        "${PYTHON:-python3}" -I -m venv "$venv"
        python=$venv/bin/python
        [ -e "$python" ] || python=$venv/Scripts/python
        "$python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        "$python" -I -m grader ci requirements --exercise "$EXERCISE" --base "$BASE" > "$venv/exercise.txt"
        "$python" -I -m pip install --quiet --disable-pip-version-check --requirement "$venv/exercise.txt"
        echo "python=$python" >> "$GITHUB_OUTPUT"

    - id: grade
      name: Grade
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        EXERCISE: ${{ inputs.exercise }}
        TARGET: ${{ inputs.path }}
        PASS_MARK: ${{ inputs.pass-mark }}
        BASE: ${{ inputs.base }}
        SEED: ${{ inputs.seed }}
        SANDBOX: ${{ inputs.sandbox }}
      run: |
        # setup-python's matcher would make an annotation of a traceback in learner text.
        echo "::remove-matcher owner=python::"
        "$PYTHON" -I -X utf8 -m grader ci --exercise "$EXERCISE" --path "$TARGET" --base "$BASE" \
          --sandbox "$SANDBOX" ${PASS_MARK:+--pass-mark "$PASS_MARK"} ${SEED:+--seed "$SEED"}
