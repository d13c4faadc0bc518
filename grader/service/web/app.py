"""The application: its routes, and what holds for every response."""

import logging
from collections.abc import Sequence
from importlib.resources import files

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from sqlalchemy.exc import IntegrityError
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader import __version__
from grader.batch.overview import overview_stylesheet
from grader.errors import Rejected
from grader.render.templating import stylesheet
from grader.service import submissions
from grader.service.course import Course
from grader.service.database import OUTAGES
from grader.service.errors import NotFound, Refused
from grader.service.web import account, api, dashboard, people, regrading, teaching, work
from grader.service.web.access import uses_tls
from grader.service.web.responses import page

_MAX_BODY_BYTES = (submissions.MAX_UPLOAD_MB << 20) + 65_536
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "strict-origin",  # a sign-in link must not reach a proxy's log as a referrer
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}

log = logging.getLogger(__name__)


def create_app(course: Course) -> FastAPI:
    app = FastAPI(
        title="grader",
        version=__version__,
        docs_url=None,  # FastAPI's own pages load their scripts from another host
        redoc_url=None,
        form_limits={"max_files": 1, "max_fields": 20},
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.course = course
    app.include_router(api.router)
    for pages in (account, work, teaching, dashboard, regrading, people):
        app.include_router(pages.router, include_in_schema=False)
    _add_assets(app)
    for kind in (Refused, Rejected, RequestValidationError, HTTPException, IntegrityError, *OUTAGES):
        app.add_exception_handler(kind, _explain)
    tls = {"Strict-Transport-Security": "max-age=31536000"} if uses_tls(course) else {}
    app.add_middleware(_Guard, headers=_HEADERS | tls)
    return app


def _add_assets(app: FastAPI) -> None:
    folder = files(__package__) / "static"
    styles = (stylesheet(), overview_stylesheet(), (folder / "site.css").read_text("utf-8"))
    assets = {
        "site.css": ("text/css", "\n".join(styles)),
        "site.js": ("text/javascript", (folder / "site.js").read_text("utf-8")),
        "icon.svg": ("image/svg+xml", (folder / "icon.svg").read_text("utf-8")),
    }

    @app.get("/static/{name}", include_in_schema=False)
    async def asset(name: str) -> Response:
        if name not in assets:
            raise NotFound("file")
        kind, text = assets[name]
        return Response(text, media_type=kind, headers={"Cache-Control": "max-age=300"})


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = Refused(" ".join(_sentence(each["loc"], each["msg"]) for each in error.errors()))
    elif isinstance(error, HTTPException):
        error, headers = Refused(error.detail, error.status_code), error.headers
        error.headers.update(headers or {})
    elif isinstance(error, Rejected):
        error = Refused(str(error))
    elif isinstance(error, IntegrityError):
        error = Refused("Someone changed this at the same moment. Reload the page, and try again.", 409)
    elif not isinstance(error, Refused):
        log.error("The database failed: %s", str(error).partition("\n")[0])
        error = Refused("The database is not answering. Try again in a moment.", 503, retry_after_s=2)
    message = str(error).encode(errors="replace").decode()
    response: Response
    if request.url.path.startswith(("/api/", "/healthz")):
        response = JSONResponse({"detail": message}, error.status)
    else:
        response = page("problem.html", getattr(request.state, "visit", None), error.status, message=message)
    response.headers.update(error.headers | ({"WWW-Authenticate": "Bearer"} if error.status == 401 else {}))
    return response


def _sentence(location: Sequence[str | int], problem: str) -> str:
    field = [part for part in location if isinstance(part, str)][-1]  # a number is an offset in garbled JSON
    return f"{field.replace('_', ' ').capitalize()}: {problem.removeprefix('Value error, ')}."


class _Guard:
    """Bounds what comes in, and adds the security headers to what goes out."""

    def __init__(self, app: ASGIApp, headers: dict[str, str]) -> None:
        self._app = app
        self._headers = Headers(headers)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if max(received, int(Headers(scope=scope).get("content-length", 0))) > _MAX_BODY_BYTES:
                raise HTTPException(413, submissions.TOO_LARGE)
            return message

        async def add_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive_within_limit, add_and_send)
