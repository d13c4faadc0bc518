import pytest

from grader.service.database import Database, locate
from tests.service.harness import Server
from tests.service.postgresql import PostgreSQL


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """Shared, so each test makes its own people and assignments."""
    with Server(tmp_path_factory.mktemp("service") / "data", "--workers", 2).start() as running:
        yield running


@pytest.fixture(scope="package")
def postgresql():
    with PostgreSQL() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgresql").new_database() if request.param == "postgresql" else None


@pytest.fixture
def database(database_url, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_DATABASE_URL", database_url or "")
    opened = Database(locate(tmp_path, create=True))
    opened.migrate()
    yield opened
    opened.close()


@pytest.fixture
def db(database):
    with database.write() as connection:
        yield connection
