"""Today's schema. Every change to it needs a file in migrations/versions.

Times are seconds since the epoch. Scores are raw: policy.py derives penalties and grades.
"""

from typing import Any

import sqlalchemy as sa

Row = sa.Row[*tuple[Any, ...]]
MAX_ID = 2**31 - 1

metadata = sa.MetaData()

settings = sa.Table(
    "settings",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)

people = sa.Table(
    "people",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("login", sa.Text, nullable=False, unique=True),  # the roster's id, kept exactly
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("email", sa.Text, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("active", sa.Boolean, nullable=False),
)

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("person_id", sa.ForeignKey("people.id"), nullable=False, index=True),
    sa.Column("sha256", sa.Text, nullable=False, unique=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("expires_at", sa.Double, nullable=False),
    sqlite_autoincrement=True,  # or a stale "Revoke" button could hit a newer token
)

assignments = sa.Table(
    "assignments",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("exercise", sa.Text, nullable=False),
    sa.Column("timezone", sa.Text, nullable=False),
    sa.Column("deadline", sa.Double),
    sa.Column("late_percent_per_day", sa.Double, nullable=False),
    sa.Column("max_attempts", sa.Integer),
    sa.Column("counts", sa.Text, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
)

extensions = sa.Table(
    "extensions",
    metadata,
    sa.Column("assignment_id", sa.ForeignKey("assignments.id"), primary_key=True),
    sa.Column("person_id", sa.ForeignKey("people.id"), primary_key=True),
    sa.Column("deadline", sa.Double),
    sa.Column("extra_attempts", sa.Integer, nullable=False),
)

# The values that we have put in an LMS's gradebook. Any other value found there is someone's decision.
exported = sa.Table(
    "exported",
    metadata,
    sa.Column("assignment_id", sa.ForeignKey("assignments.id"), primary_key=True),
    sa.Column("written", sa.JSON, nullable=False),
)

# Rows are only added. A learner's newest row holds; a null score lifts the override.
overrides = sa.Table(
    "overrides",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("assignment_id", sa.ForeignKey("assignments.id"), nullable=False, index=True),
    sa.Column("person_id", sa.ForeignKey("people.id"), nullable=False),
    sa.Column("score", sa.Double),
    sa.Column("max_score", sa.Double, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("author_id", sa.ForeignKey("people.id"), nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
)

# `result_id` names the result in force. Its status and scores are repeated here, so that one
# index answers for a whole class.
submissions = sa.Table(
    "submissions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("assignment_id", sa.ForeignKey("assignments.id"), nullable=False),
    sa.Column("person_id", sa.ForeignKey("people.id"), nullable=False),
    sa.Column("received_at", sa.Double, nullable=False),
    sa.Column("file_name", sa.Text, nullable=False),
    sa.Column("size_bytes", sa.Integer, nullable=False),
    sa.Column("seed", sa.BigInteger, nullable=False),
    sa.Column("tries", sa.Integer, nullable=False),  # gradings begun since one last ended
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("score", sa.Double),
    sa.Column("max_score", sa.Double),
    sa.Column("result_id", sa.Integer),
    sa.Index("ix_submissions_status", "status", "person_id"),
    sa.Index("ix_submissions_recent", "person_id", "received_at", "size_bytes"),
    sa.Index(
        "ix_submissions_class",
        *("assignment_id", "person_id", "received_at", "id", "status", "score", "max_score"),
    ),
)

uploads = sa.Table(
    "uploads",
    metadata,
    sa.Column("submission_id", sa.ForeignKey("submissions.id"), primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

regrades = sa.Table(
    "regrades",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("assignment_id", sa.ForeignKey("assignments.id"), nullable=False),
    sa.Column("exercise_sha256", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),  # running, ready, applied or discarded
    sa.Column("total", sa.Integer, nullable=False),
    sa.Column("done_up_to", sa.Integer, nullable=False),  # a submission's id
    sa.Column("last_submission_id", sa.Integer, nullable=False),
    sa.Column("never_lower", sa.Boolean),
    sa.Column("changes", sa.JSON),  # once applied, the preview as it stood
    sa.Column("author_id", sa.ForeignKey("people.id"), nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
)

# Rows are never changed or removed: they are an attempt's history.
results = sa.Table(
    "results",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("submission_id", sa.ForeignKey("submissions.id"), nullable=False, index=True),
    sa.Column("regrade_id", sa.ForeignKey("regrades.id")),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("score", sa.Double),
    sa.Column("max_score", sa.Double, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),  # JSON: grader.batch.summary.Summary
    sa.Index("ix_results_regrade", "regrade_id", "submission_id", unique=True),
)

reports = sa.Table(
    "reports",
    metadata,
    sa.Column("result_id", sa.ForeignKey("results.id"), primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),  # JSON, compressed with zlib
)
