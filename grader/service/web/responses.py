"""Pages, redirects and downloads."""

import math
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Annotated, Generic, NamedTuple, TypeVar
from urllib.parse import quote
from zoneinfo import ZoneInfo

import jinja2
from fastapi import Query
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from markdown_it import MarkdownIt
from markupsafe import Markup

from grader.render.templating import environment
from grader.service.accounts import Person
from grader.service.web.access import Visit

T = TypeVar("T")
PageNumber = Annotated[int, Query(alias="page", ge=1)]


class Paged(NamedTuple, Generic[T]):
    rows: Sequence[T]
    number: int
    pages: int
    total: int


def paged(rows: Sequence[T], number: int, size: int = 100) -> Paged[T]:
    pages = max(1, math.ceil(len(rows) / size))
    number = min(number, pages)
    return Paged(rows[(number - 1) * size : number * size], number, pages, len(rows))


def matches(person: Person, search: str) -> bool:
    return search.strip().casefold() in f"{person.name} {person.login} {person.email}".casefold()


def page(template: str, visit: Visit | None, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates().get_template(template).render(visit=visit, **values), status)


def redirect(path: str) -> Response:
    return RedirectResponse(path, 303)


def download(name: str, data: bytes | str) -> Response:
    kind = "text/csv" if name.endswith(".csv") else "application/octet-stream"
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(data, media_type=kind, headers={"Content-Disposition": disposition})


@cache
def _templates() -> jinja2.Environment:
    jinja = environment("grader.service.web")
    jinja.filters.update(when=_when, field_time=_field_time, markdown=_markdown)
    return jinja


def _when(at: float, zone: ZoneInfo | None = None) -> str:
    """A date and time in `zone`, or else just the date."""
    moment = datetime.fromtimestamp(at, zone or ZoneInfo("UTC"))
    return f"{moment.day} {moment:%b %Y}" + (f", {moment:%H:%M %Z}" if zone else "")


def _field_time(at: float | None, zone: ZoneInfo) -> str:
    return "" if at is None else f"{datetime.fromtimestamp(at, zone):%Y-%m-%dT%H:%M}"


@cache
def _markdown(text: str) -> Markup:
    """A handout, with its headings below the page's own and nothing that the content policy would block."""
    parser = MarkdownIt("js-default")
    tokens = parser.parse(text)
    for token in tokens:
        token.attrs.pop("style", None)
        if token.type.startswith("heading_"):
            token.tag = f"h{min(6, int(token.tag[1]) + 1)}"
    return Markup(parser.renderer.render(tokens, parser.options, {}))
