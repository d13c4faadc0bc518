from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.service.assignments import timestamp
from grader.service.errors import Refused
from grader.service.policy import DAY_S, Attempt, Override, Rules, standing

DUE = 1_000_000
RULES = Rules(100, DUE, 10, max_attempts=3)


def attempts(*pairs):
    """Each is seconds after the deadline, and a score or a status."""
    return [
        Attempt(number, DUE + late, *((result, None, None) if isinstance(result, str) else ("graded", result, 100)))
        for number, (late, result) in enumerate(pairs)
    ]


@pytest.mark.parametrize(
    ("late_s", "grade"), [(-1, 80), (0, 80), (0.001, 72), (DAY_S, 72), (DAY_S + 1, 64), (50 * DAY_S, 0)]
)
def test_each_day_begun_costs_a_share_of_the_score(late_s, grade):
    assert standing(RULES, attempts((late_s, 80))).grade == grade


def test_best_is_judged_after_the_penalty():
    assert standing(RULES, attempts((0, 85), (2 * DAY_S, 100))).grade == 85
    assert standing(RULES, attempts((0, 85), (DAY_S, 100))).grade == 90


def test_latest_is_the_latest_that_could_earn_something():
    latest = RULES._replace(counts="latest")
    assert standing(latest, attempts((-9, 90), (-8, 40), (-7, "grader_error"), (-6, "rejected"))).grade == 40
    assert standing(latest, attempts((-9, 90), (10 * DAY_S, 100))).grade == 90


def test_what_was_not_graded_is_no_zero_and_uses_no_attempt():
    found = standing(RULES, attempts((0, "grader_error"), (0, "rejected"), (0, "queued")))
    assert (found.grade, found.attempts_left) == (None, 2)
    assert standing(RULES, attempts((0, 0))).grade == 0


@given(
    st.sampled_from(["best", "latest"]),
    st.dictionaries(st.integers(-2, 12).map(lambda days: days * DAY_S), st.sampled_from([0, 50, 100]), min_size=1),
    st.sampled_from(["queued", "grader_error"]),
    st.data(),
)
def test_a_grade_is_pending_exactly_when_a_missing_score_could_move_it(counts, scores, status, data):
    unknown = data.draw(st.sampled_from(sorted(scores)))

    def given_that(result):
        return standing(RULES._replace(counts=counts), attempts(*sorted((scores | {unknown: result}).items())))

    could_move = len({given_that(result).grade for result in (status, 0, 100)}) > 1
    assert given_that(status).pending == ({status} if could_move else set())


def test_an_override_is_final_even_at_zero():
    assert standing(RULES, attempts((DAY_S, 100)), Override(0, 100, "copied")).grade == 0
    assert standing(RULES, attempts((DAY_S, 10)), Override(70, 100, "appeal")).grade == 70


def test_scores_follow_a_change_of_the_total():
    assert standing(Rules(20), attempts((0, 50))).grade == 10


@given(
    st.lists(st.tuples(st.integers(-DAY_S, 12 * DAY_S), st.integers(0, 100)), min_size=1, max_size=6),
    st.integers(-3 * DAY_S, 12 * DAY_S),
)
def test_an_extension_or_another_attempt_never_lowers_the_best(pairs, extension_s):
    work = attempts(*sorted(pairs))
    grade = standing(RULES, work).grade
    assert (standing(RULES, work[:-1]).grade or 0) <= grade <= max(score for _, score in pairs)
    assert standing(RULES.extended(DUE + extension_s, 0), work).grade >= grade


def test_a_deadline_is_read_in_its_zone_and_includes_its_minute():
    assert timestamp(datetime(2030, 7, 1, 2), ZoneInfo("Europe/Berlin")) == 1_909_094_459.999


@pytest.mark.parametrize("moment", [datetime(2030, 3, 31, 2, 30), datetime(2030, 10, 27, 2, 30)])
def test_a_time_that_comes_twice_or_never_is_refused(moment):
    with pytest.raises(Refused, match="clocks change"):
        timestamp(moment, ZoneInfo("Europe/Berlin"))
