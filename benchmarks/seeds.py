"""Over many seeds, every right file of the corpus must get 100, and no wrong one: python -m benchmarks.seeds [N]."""

import sys
from collections import defaultdict

from grader import Grader
from tests.corpus import RIGHT, WRONG, submission
from tests.diagnosis.styles import STYLES

if __name__ == "__main__":
    seeds = int(sys.argv[1]) if sys.argv[1:] else 200
    right = {name: case.text for name, case in RIGHT.items()} | {name: style["text"] for name, style in STYLES.items()}
    scores = defaultdict(set)
    with Grader() as grader:
        for seed in range(seeds):
            for name, text in (right | {name: case.text for name, case in WRONG.items()}).items():
                scores[name].add(grader.grade(submission(text), seed).score)
    faults = {
        name: got for name, got in scores.items() if None in got or (got != {100} if name in right else 100 in got)
    }
    varying = {name: sorted(got) for name, got in scores.items() if len(got) > 1}
    print(f"{len(right)} right and {len(WRONG)} wrong files, {seeds} seeds. Misgraded: {faults}. Varying: {varying}.")
    sys.exit(bool(faults))
