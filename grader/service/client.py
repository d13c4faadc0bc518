"""The API's other end, for `grader submit`. It needs nothing from the extra `service`."""

import io
import ipaddress
import time
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests

from grader.errors import GraderError, Rejected
from grader.intake import read_path, read_upload
from grader.submission import Wanted

_TIMEOUT_S = 60


class Client:
    def __init__(self, server: str, token: str) -> None:
        self.server = server.rstrip("/")
        if not _is_private(self.server):
            raise Rejected("--server must begin with https://, so that your token is not sent in the clear.")
        if not (token.isascii() and token.isprintable()):
            raise Rejected("GRADER_TOKEN does not hold a token. Copy it again from your account page.")

        def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
            request.headers["Authorization"] = f"Bearer {token}"
            return request

        self._session = requests.Session()
        self._session.auth = sign  # a plain header would lose to an entry in ~/.netrc
        self._session.trust_env = self.server.startswith("https:")  # no proxy gets to read a token

    def assignment(self, assignment_id: str) -> Any:
        listed = {assignment["id"]: assignment for assignment in self._ask("GET", "assignments")}
        if assignment_id not in listed:
            raise Rejected(f"There is no assignment {assignment_id!r}. The course has: {', '.join(listed) or 'none'}.")
        return listed[assignment_id]

    def hand_in(self, assignment: Any, path: Path) -> int:
        wanted = Wanted(tuple(assignment["files"]), tuple(assignment["names"]), assignment["starters"])
        upload = pack(path, wanted)
        return int(self._ask("POST", f"assignments/{assignment['id']}/submissions", {"file": upload})["id"])

    def wait(self, submission_id: int, patience_s: float, on_slow: Callable[[], None]) -> Any:
        """The submission, once it has a report. A server that restarts meanwhile is waited for."""
        started, pause_s, told = time.monotonic(), 0.03, False
        while time.monotonic() - started < patience_s:
            time.sleep(pause_s)
            try:
                if (answer := self._ask("GET", f"submissions/{submission_id}"))["report"]:
                    return answer
            except GraderError:
                pass
            pause_s = min(pause_s * 1.25, 2)
            if not told and (told := time.monotonic() - started > 3):
                on_slow()
        raise GraderError(
            "Your work is handed in, but not graded yet. "
            f"Its feedback will be at {self.server}/submissions/{submission_id}"
        )

    def _ask(self, method: str, path: str, files: dict[str, tuple[str, bytes]] | None = None) -> Any:
        url = f"{self.server}/api/{path}"
        unsure = " Look at your attempts there before you hand it in again." if files else ""
        try:
            response = self._session.request(method, url, files=files, timeout=_TIMEOUT_S, allow_redirects=False)
        except requests.exceptions.SSLError as error:
            raise GraderError(f"No secure connection to {self.server}: {error}") from error
        except requests.RequestException as error:
            raise GraderError(f"{self.server} did not answer.{unsure}") from error
        try:
            answer = response.json()
            if response.status_code in (200, 202):
                return answer
            detail = str(answer["detail"])
        except (ValueError, KeyError, TypeError):
            detail = f"{self.server} answered {response.status_code} {response.reason}, and not as grader does."
        raise Rejected(detail) if response.status_code < 500 else GraderError(detail + unsure)


def pack(path: Path, wanted: Wanted) -> tuple[str, bytes]:
    """The upload that holds what `grader grade PATH` would grade, and no other file of the folder."""
    submission = read_path(path, wanted)
    root = path if path.is_dir() else path.parent
    originals = {}
    for file in submission.files:
        # An origin may lie inside a zip or a notebook.
        inside = Path(file.origin)
        holder = next((part for part in (inside, *inside.parents) if (root / part).is_file()), None)
        source = root / holder if holder and not zipfile.is_zipfile(path) else path
        originals[source.relative_to(root).as_posix()] = source.read_bytes()
    name = f"{path.resolve().stem}.zip"
    upload = next(iter(originals.items())) if len(originals) == 1 else (name, _zipped(originals))
    try:
        if read_upload(*upload, wanted).digest == submission.digest:
            return upload
    except Rejected:
        pass
    # Away from their folder the same files would be read another way, so say which is which by name.
    return name, _zipped({file.name: file.text.encode() for file in submission.files})


def _zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def _is_private(server: str) -> bool:
    try:
        url = urlsplit(server)
        if url.scheme != "http":
            return url.scheme == "https"
        return url.hostname == "localhost" or ipaddress.ip_address(url.hostname or "").is_loopback
    except ValueError:
        return False
