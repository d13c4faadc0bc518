"""An exercise's rubric, as lines for a terminal."""

from collections.abc import Iterator

from grader.exercise import Exercise
from grader.grading.key import Key
from grader.grading.reports import ungraded
from grader.render.words import counted, number


def outline(exercise: Exercise) -> Iterator[str]:
    manifest, limits = exercise.manifest, exercise.manifest.limits
    # Drawing the cases once also brings out an author's slips in them.
    tasks = Key(exercise, 0).tasks.items()
    sizes = {check.id: ", hidden" if check.hidden else f", {counted(len(task.cases), 'case')}" for check, task in tasks}
    yield f"{exercise.name}: {exercise.title}"
    yield f"Hand in: {', '.join(manifest.files)}"
    if manifest.names:
        yield f"Define: {', '.join(manifest.names)}"
    if exercise.data:
        yield f"Given: {', '.join(exercise.data)}"
    yield f"May import: {', '.join(['the standard library', *manifest.packages])}"
    yield f"Limits: {limits.check_s:g} s a check, {limits.total_s:g} s in all, {limits.memory_mb} MB"
    yield f"Pass mark: {number(exercise.pass_mark)} of {number(exercise.max_score)}"
    yield from exercise.notes
    blank = ungraded(exercise, "rejected", "")
    for group in blank.groups:
        yield f"\n{group.title} ({group.id}): {counted(group.max_points, 'point')}"
        for check in blank.checks:
            if check.group == group.id:
                yield f"{number(check.max_points):>6}  {check.title} [{check.id}{sizes.get(check.id, '')}]"
    if advice := [check for check in exercise.checks if not check.group]:
        yield "\nAdvice, at no cost"
        yield from (f"{'':6}  {check.title} [{check.id}]" for check in advice)
    if exercise.mistakes:
        yield f"\nIt can name {counted(len(exercise.mistakes), 'known mistake')}."
