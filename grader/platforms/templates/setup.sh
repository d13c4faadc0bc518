#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. Its own harness needs the system's python3, so that stays.
set -euo pipefail
cd "${AUTOGRADER_ROOT:-/autograder}/source"
export DEBIAN_FRONTEND=noninteractive

python=python3
if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    # Ubuntu 22.04 has Python 3.10, and of 3.11 only a release candidate.
    python=python3.12
    apt-get update
    apt-get install --yes software-properties-common
    add-apt-repository --yes ppa:deadsnakes/ppa
    apt-get install --yes python3.12-venv
elif ! python3 -c 'import ensurepip' 2>/dev/null; then
    apt-get update
    apt-get install --yes python3-venv
fi

"$python" -m venv ../venv
../venv/bin/python -m pip install --quiet --no-cache-dir --requirement requirements.txt
# A faulty exercise stops the build, and not a learner's first submission.
../venv/bin/python -I -c 'import sys, grader.exercise as e; e.load_exercise(sys.argv[1])' ./@EXERCISE@
