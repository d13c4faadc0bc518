"""The queue, which is DBOS's, in the service's own database.

A job holds only ids, and is safe to run twice. Each learner is a partition that runs one job at a
time, and DBOS picks among partitions at random, so slow files keep only their own author waiting.
"""

import logging
import time

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSConfig, DBOSPortableJSONSerializer

from grader.service.database import Database

NAME = "grader"
QUEUE = "grading"
# By default DBOS hashes the code for this, and an upgrade would strand every waiting job.
VERSION = "1"
LEASE_S = 5
_POLL_S = 0.05

log = logging.getLogger(__name__)


def worker_config(database: Database) -> DBOSConfig:
    """With no Conductor key and no OTLP endpoint, DBOS connects to nothing but the database."""
    return {
        "name": NAME,
        "application_version": VERSION,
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
        self._client.register_queue(QUEUE, worker_concurrency=1, partition_concurrency=1, polling_interval_sec=_POLL_S)

    def grade(self, db: sa.Connection, submission_id: int, person_id: int) -> None:
        self._add(db, "grade", f"person-{person_id}", submission_id)

    def regrade(self, db: sa.Connection, regrade_id: int, after: int) -> None:
        """All regrades share one partition, so they never hold more than one worker."""
        self._add(db, "regrade", "regrades", regrade_id, after)

    def _add(self, db: sa.Connection, job: str, partition: str, *ids: int) -> None:
        self._client.enqueue_in_transaction(
            db,
            {
                "queue_name": QUEUE,
                "workflow_name": job,
                # Padded, because DBOS orders the jobs of one instant by this text.
                "workflow_id": "-".join([job, *(f"{number:010}" for number in ids)]),
                "queue_partition_key": partition,
                "app_version": VERSION,
            },
            *ids,
        )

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
