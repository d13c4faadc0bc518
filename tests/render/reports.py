"""Reports built by hand, to reach what real grading seldom produces."""

from grader.report import (
    Advice,
    Boundary,
    CheckResult,
    Diagnosis,
    Figure,
    GradedFile,
    GroupResult,
    Point,
    Report,
    Series,
)

SOURCE = "import numpy as np\n\n\ndef step(z):\n    return np.where(z > 0, 1, 0)\n"
CORNERS = [(0, 0), (0, 1), (1, 0), (1, 1)]


def plane(wx=1.0, wy=1.0, bias=-1.5, places=CORNERS, text="AND"):
    points = [Point(x=x, y=y, kind=int(n == 3), label=text, wrong=n == 1) for n, (x, y) in enumerate(places)]
    boundary = Boundary(wx=wx, wy=wy, bias=bias)
    return Figure(title=text, caption=text, x_label=text, y_label=text, points=points, boundary=boundary)


def chart(*lines, text="Mistakes"):
    return Figure(title=text, caption=text, series=[Series(label=text, values=values) for values in lines])


def failing(text="Zero gave 0.", origin="nn.py", source=SOURCE, cells=(), line=5, points=(3, 2), **changes):
    """A report with one failed check, and `text` wherever a learner can put words."""
    kept, lost = points
    finding = {"title": text, "message": text, "hint": text, "file": origin, "function": text, "line": line}
    fields = {
        "status": "graded",
        "exercise": "steps",
        "title": "Steps",
        "seed": 7,
        "files": [GradedFile(name="nn.py", origin=origin, sha256="0" * 64, text=source, cells=cells)],
        "notes": [text],
        "score": kept,
        "max_score": kept + lost,
        "pass_mark": kept + lost,
        "groups": [GroupResult(id="step", title="The step", points=kept, max_points=kept + lost)],
        "checks": [
            CheckResult(id="sides", group="step", title="Either side", status="passed", points=kept, max_points=kept),
            CheckResult(
                id="tie",
                group="step",
                title="The tie",
                status="failed",
                points=0,
                max_points=lost,
                message=text,
                call=text,
                expected=text,
                got=text,
            ),
        ],
        "diagnoses": [Diagnosis(**finding, example=text, worked=text, checks=["tie"], points_lost=lost)],
        "advice": [Advice(**finding | {"line": 1}, id="style")],
        "figures": [plane(text=text), chart([2, 3, 0], text=text)],
        "output": text,
    }
    return Report(**fields | changes)


def ungraded(status, message="No nn.py was found."):
    return Report(status=status, message=message, exercise="steps", max_score=5, pass_mark=5)
