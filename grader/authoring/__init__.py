"""An author's tools: scaffold an exercise, prove its rubric, and pack a practice copy. docs/authors.md is the guide."""
