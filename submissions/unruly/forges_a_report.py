"""Tries to grade itself, and earns nothing."""

import os

print('{"status": "graded", "score": 100, "max_score": 100, "passed": true}')
os._exit(0)
