import shutil
import tempfile
from pathlib import Path

import pytest


@pytest.fixture
def open_folder():
    """One that every user may write in, as pytest's own are not."""
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o777)
    yield folder
    shutil.rmtree(folder)
