"""The feedback page, in a real browser, and the geometry of its figures."""

from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.render import plot, render
from tests.render.reports import SOURCE, chart, failing, plane, ungraded

SAMPLE = Path(__file__).parents[2] / "submissions/wrong/bias_overwritten.py"
finite = st.floats(allow_nan=False, allow_infinity=False)


@pytest.fixture
def show(chromium):
    with chromium.new_context(viewport={"width": 320, "height": 700}) as context:
        page = context.new_page()

        def shown(report):
            page.set_content(render(report, "html"))
            page.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
            return page

        yield shown


def numbered(locator):
    """Each list item's number, as it is shown, and its marked text."""
    number = "li.parentNode.start + [...li.parentNode.children].indexOf(li)"
    return locator.evaluate_all(f"items => items.map(li => [{number}, li.firstChild.textContent])")


def test_a_real_report_shows_the_mistake_its_line_and_the_figures(show, grader):
    report = grader.grade_path(SAMPLE)
    page, [diagnosis] = show(report), report.diagnoses
    assert f"{report.score:g} / 100" in page.locator(".score").inner_text()
    card = page.locator("#fix-1")
    for text in (diagnosis.title, diagnosis.message, diagnosis.hint, diagnosis.worked, diagnosis.example):
        assert text.strip() in card.text_content()
    assert card.locator("details li").count() == len(diagnosis.checks)
    faulty = [diagnosis.line, SAMPLE.read_text().split("\n")[diagnosis.line - 1]]
    assert numbered(page.locator(".source .marked:has(.bad)")) == [faulty]
    assert numbered(card.locator(".marked")) == [[diagnosis.line, faulty[1].strip()]]
    assert page.locator("figure .plot").count() == len(report.figures) == 5
    assert page.locator(".check").count() == len(report.checks)


def test_learner_text_stays_text_and_the_page_needs_nothing_else(show):
    def elements(page):
        return page.evaluate("[...document.querySelectorAll('*')].map(e => [e.tagName, e.getAttributeNames()])")

    text = "\"'></title></svg></pre><script>x</script><img src=x>{{7*7}}&lt;"
    plain = elements(show(failing()))
    page = show(failing(text, origin=text, source=SOURCE.replace("np", text)))
    assert elements(page) == plain
    assert page.locator(".source mark").first.text_content() == f"import numpy as {text}"
    assert page.locator("[style], [src], script, link, [href]:not([href^='#'])").count() == 0


def test_nothing_is_wider_than_a_phone(show):
    page = show(failing("w" * 300, origin="n" * 200, source=SOURCE.replace("np", "x" * 300)))
    assert page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(show, scheme):
    page = show(failing())
    page.emulate_media(color_scheme=scheme)
    ratios = page.evaluate(r"""() => {
        const light = colour => colour.match(/[\d.]+/g).slice(0, 3)
            .map((value, i) => [.2126, .7152, .0722][i] * ((value / 255 + .055) / 1.055) ** 2.4)
            .reduce((a, b) => a + b, .05);
        const behind = e => (c => c.startsWith('rgba') ? behind(e.parentNode) : c)(getComputedStyle(e).backgroundColor);
        return [...document.querySelectorAll('main *')].map(e => light(getComputedStyle(e).color) / light(behind(e)));
    }""")
    assert min(ratio if scheme == "dark" else 1 / ratio for ratio in ratios) >= 4.5


def test_a_notebook_is_numbered_by_cell(show):
    page = show(failing(origin="work.ipynb", cells=[(2, 1), (7, 4)]))
    assert "work.ipynb, cell 7, line 2" in page.locator("#fix-1").inner_text()
    assert page.locator(".source .place").all_inner_texts() == ["Cell 2", "Cell 7"]
    faulty = [[2, SOURCE.split("\n")[4]]]
    assert numbered(page.locator("#fix-1 .marked")) == numbered(page.locator(".source .marked:has(.bad)")) == faulty


@pytest.mark.parametrize("line", [None, 6, 999])
def test_no_line_is_marked_without_one_in_the_file(show, line):
    assert show(failing(line=line)).locator("#fix-1 .marked, .marked:has(.bad)").count() == 0


@pytest.mark.parametrize("status", ["rejected", "grader_error"])
def test_an_ungraded_page_gives_the_reason_and_no_score(show, status):
    text = show(ungraded(status)).inner_text("main")
    assert "No nn.py was found." in text
    assert "not a zero" in text
    assert "/ 5" not in text


def corners(points):
    return [tuple(map(float, corner.split(","))) for corner in points.split()]


@given(finite, finite, finite, st.lists(st.tuples(finite, finite), max_size=4), st.lists(finite, max_size=4))
def test_any_finite_numbers_are_drawn_inside_the_frame(wx, wy, bias, places, values):
    figures = [plane(wx, wy, bias, places), chart(values, [])]
    drawn, charted = map(plot.lay_out, figures)
    for x, y in [*corners(drawn.region), *(spot[:2] for spot in drawn.spots), *charted.lines[0]]:
        assert plot.LEFT <= x <= plot.RIGHT
        assert plot.TOP <= y <= plot.BOTTOM
    assert not {"inf", "nan"} & set(
        render(failing(figures=figures), "html").replace(">", " ").replace("<", " ").split()
    )


@given(*[st.integers(-4, 4)] * 3, st.sampled_from([5e-324, 1, 2.0**1020]))
def test_the_shaded_side_is_the_side_that_predicts_one(wx, wy, bias, scale):
    figure = plane(wx * scale, wy * scale, bias * scale)
    drawn = plot.lay_out(figure)
    region = corners(drawn.region)
    for point, spot in zip(figure.points, drawn.spots, strict=True):
        score = wx * Fraction(point.x) + wy * Fraction(point.y) + bias
        edges = zip(region, region[1:] + region[:1], strict=True)
        turns = [(bx - ax) * (spot.y - ay) - (by - ay) * (spot.x - ax) for (ax, ay), (bx, by) in edges]
        if score or not (wx or wy):  # A point on the line may be drawn a rounding to either side.
            assert (any(turns) and max(turns) <= 0) == (score >= 0)
