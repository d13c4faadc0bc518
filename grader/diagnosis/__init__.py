"""Diagnosis: why checks failed. It runs after the score is final, and nothing here can change a point."""
