"""The queue, which is DBOS's, in the service's own database.

A job is a turn: it grades one learner's waiting files, or a part of a regrade, for a moment, and then
puts what is left at the back of the queue. A learner has one job at a time, so their slow files hold
one worker at most. Jobs hold only ids, and are safe to run twice.
"""

import logging
import time
import uuid
from typing import Literal

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSConfig, DBOSPortableJSONSerializer, EnqueueOptions

from grader.service.database import Database

Kind = Literal["person", "regrade"]
NAME = "grader"
QUEUE = "grading"
# By default DBOS hashes the code for this, and an upgrade would strand every waiting job.
VERSION = "1"
LEASE_S = 5
_POLL_S = 0.5  # a poll is costly, and goes on while a worker is busy; worker.py asks sooner when there is work

log = logging.getLogger(__name__)


def worker_config(database: Database) -> DBOSConfig:
    """With no Conductor key and no OTLP endpoint, DBOS connects to nothing but the database."""
    return {
        "name": NAME,
        "application_version": VERSION,
        "executor_id": str(uuid.uuid4()),  # under a shared name, each start would take over all running jobs
        "system_database_engine": database.engine,
        "system_database_url": database.url,
        "serializer": DBOSPortableJSONSerializer(),  # the default is pickle
        "run_migrations": False,
        "use_listen_notify": False,
        "enable_otlp": False,
        "log_level": "WARNING",
    }


class Jobs:
    def __init__(self, database: Database) -> None:
        self._url = database.url
        self._client = DBOSClient(
            system_database_engine=database.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=NAME,
            retry_connection_errors=False,
        )
        self._unchanged_since: dict[tuple[str, int | None], float] = {}

    def set_up(self) -> None:
        logging.getLogger("dbos").setLevel(logging.WARNING)
        DBOS.migrate(self._url)
        # A process takes only the job that it can start, so none waits behind a slow one.
        self._client.register_queue(QUEUE, worker_concurrency=1, polling_interval_sec=_POLL_S)

    def add(self, db: sa.Connection, kind: Kind, subject_id: int, first_submission_id: int) -> None:
        """Within the caller's transaction. Adding the same job again does nothing."""
        options: EnqueueOptions = {
            "queue_name": QUEUE,
            "workflow_name": "turn",
            "workflow_id": f"{kind}-{subject_id}-{first_submission_id}",
            "app_version": VERSION,
        }
        self._client.enqueue_in_transaction(db, options, kind, subject_id)

    def keep(self, job_id: str) -> None:
        """Show that a job's worker is alive: this moves the job's `updated_at`."""
        self._client.update_workflow_attributes(job_id, None)

    def recover(self) -> None:
        """Queue again each running job that has not been kept for a lease.

        DBOS itself recovers only when a worker of the same name comes back. The lease is measured on
        the caller's clock alone, so machines need not agree on the time.
        """
        now = time.monotonic()
        running = self._client.list_workflows(status="PENDING", load_input=False, load_output=False)
        marks = [(job.workflow_id, job.updated_at) for job in running]
        self._unchanged_since = {mark: self._unchanged_since.get(mark, now) for mark in marks}
        if lost := [job_id for (job_id, _), since in self._unchanged_since.items() if now - since > LEASE_S]:
            log.warning("Queued again, because its worker fell silent: %s", ", ".join(lost))
            self._client.resume_workflows(lost)

    def forget_finished(self) -> None:
        done = self._client.list_workflows(status="SUCCESS", limit=2000, load_input=False, load_output=False)
        if done:
            self._client.delete_workflows([job.workflow_id for job in done])
