"""The Jinja set-up that every HTML page shares."""

from functools import cache

import jinja2
from markupsafe import Markup

from grader.render import words


@cache
def environment(package: str = "grader.render") -> jinja2.Environment:
    """An autoescaping environment over `package`'s `templates` folder, and then this package's."""
    jinja = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (package, "grader.render")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.filters.update(number=words.number, counted=words.counted)
    return jinja


@cache
def stylesheet() -> Markup:
    """base.css: the colours and type of every page, and all that the feedback needs."""
    return Markup(environment().get_template("base.css").render())
