from tests.batch.command import batch, rows
from tests.corpus import PLAIN
from tests.intake.saved import BUGGY, write

HOSTILE = '<img src=x onerror="document.title=1">'


def test_the_dashboard_in_a_browser(chromium, tmp_path):
    tree = {"Zoë #1.py": BUGGY, "bob.py": BUGGY, "50%.py": PLAIN, f"{HOSTILE}.py": PLAIN, "kim/a.md": "", "x.pdf": ""}
    out = tmp_path / "out"
    batch(write(tmp_path / "class", tree), out)
    mistake = next(row["mistake"] for row in rows(out / "grades.csv") if row["id"] == "bob")
    with chromium.new_context(offline=True) as context:
        page = context.new_page()
        errors = []
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.goto((out / "index.html").as_uri())
        learners = page.locator("#table tbody a")
        assert HOSTILE in learners.all_inner_texts() and page.locator("img").count() == 0
        assert page.locator(".mistake summary").first.inner_text().split("\n") == ["2", mistake]
        assert page.locator(".histogram b").last.inner_text() == "2"
        assert set(page.locator(".rates .num").all_inner_texts()) == {"100%", "50%"}
        assert all(text in page.locator("#attention").text_content() for text in ("kim: There is no nn.py", "x.pdf"))

        page.get_by_role("button", name="Score").click()
        assert learners.first.inner_text() == "kim"
        page.get_by_role("searchbox").fill("zoe")
        assert learners.all_inner_texts() == ["Zoë #1"]
        learners.click()
        assert mistake in page.locator("main").inner_text()
        assert not errors
