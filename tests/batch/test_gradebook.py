import pytest

from grader.batch.exports import read_gradebook
from grader.batch.gradebook import fill
from grader.batch.matching import Grade
from grader.errors import Rejected
from tests.batch.exports import BRIGHTSPACE, CANVAS, MOODLE


def filled(export, *grades, written=None, source="", **options):
    return fill(read_gradebook(export.encode(), "export.csv", ["perceptron"], **options), grades, 100, written, source)


def lines(result):
    return result.data.decode("utf-8-sig").splitlines()


def test_canvas_gets_our_column_alone_and_keeps_what_is_not_ours():
    grades = Grade("311", 87.25), Grade("312", 100), Grade("313", None), Grade("999", 50)
    result = filled(CANVAS, *grades, source="Canvas")
    assert lines(result) == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Perceptron (5120)",
        ",,,,,Manual Posting",
        "    Points Possible,,,,,10.00",
        '"Vale, Ria",311,S0042,rvale,A,8.73',
        '"Müller, Zoë",312,311,zoe,A,EX',
        '"Lee, Bob",313,S0044,blee,B,6.50',
        '"Wu, Kim",314,S0045,kwu,B,',
    ]
    assert (result.graded, result.kept, result.unmatched) == (1, [(grades[1], "EX")], [grades[3]])
    assert [seat.name for seat in result.missing] == ["Wu, Kim"]


def test_a_total_below_the_class_is_not_uploaded_to_canvas():
    assert filled(CANVAS + "Total,,,,,12.00,6.50,,\n", Grade("311", 50)).data == filled(CANVAS, Grade("311", 50)).data


def test_only_a_grade_that_we_wrote_is_replaced():
    first = filled(CANVAS.replace("6.50", ""), Grade("313", 65))
    assert lines(filled(CANVAS, Grade("313", 90), written=first.written))[5].endswith(",9")
    appealed = filled(CANVAS.replace("6.50", "7"), Grade("313", 90), written=first.written)
    assert lines(appealed)[5].endswith(",7") and appealed.kept
    agreed = filled(CANVAS, Grade("313", 65))
    assert not agreed.kept and filled(CANVAS, Grade("313", 10), written=agreed.written).kept


def test_an_old_grade_of_ours_that_someone_put_back_is_not_lowered_in_silence():
    def rerun(cell, score, earlier):
        return filled(CANVAS.replace("6.50", cell), Grade("313", score), written=earlier and earlier.written)

    lowered = rerun("10", 57, rerun("", 100, None))
    assert rerun("10", 57, lowered).lowered == lowered.lowered == [(Grade("313", 57), "10")]
    restored = rerun("10", 57, rerun("5.7", 57, lowered))
    assert (lines(restored)[5][-3:], restored.kept) == (",10", [(Grade("313", 57), "10")])
    raised = rerun("6", 60, rerun("4", 60, rerun("", 40, None)))
    assert lines(rerun("4", 60, raised))[5].endswith(",6")
    assert rerun("5.7", None, lowered).kept == [(Grade("313", None), "5.7")]


def owners(result):
    return {seat.name: grade.id for seat, grade in result.seats}


@pytest.mark.parametrize("source", ["", "Gradescope"])
def test_a_number_that_happens_to_be_the_lms_s_own_moves_no_grade(source):
    ria, bob = Grade("5508", 10, "Ria Vale", ("ria@example.edu",)), Grade("5507", 20, "Bob", ("bob@example.edu",))
    assert owners(filled(MOODLE, ria, bob, source=source)) == {"Ria Vale": "5508", "=Bob()": "5507"}
    assert owners(filled(MOODLE, ria._replace(aliases=()), source=source)) == {}
    assert owners(filled(CANVAS, Grade("314", 10, "Al Ng"), source=source)) == {}


def test_a_mistyped_or_stray_id_takes_no_one_s_row():
    grades = Grade("S0042", 10, "Ría Vale"), Grade("S0044", 10, "Robert Lee"), Grade("S0045", 10, "Al Ng")
    assert set(owners(filled(CANVAS, *grades, source="Gradescope"))) == {"Vale, Ria", "Lee, Bob"}
    assert owners(filled(CANVAS, Grade("S0042", 1), Grade("S0045", 1), Grade("313", 1))).get("Lee, Bob") is None


def test_a_learner_whose_id_changed_gets_the_grade_of_this_download():
    assert owners(filled(CANVAS, Grade("KWu", 10, is_absent=True), Grade("kwu", 90))) == {"Wu, Kim": "kwu"}


def test_a_nickname_or_anonymity_does_not_unseat_a_learner():
    assert (
        len(filled(CANVAS, Grade("313", 65, "Lee, Bob"), Grade("314", 10, "Kimmy"), Grade("312", 1, "312")).seats) == 3
    )
    assert owners(filled(MOODLE, Grade("5507", 10, "Participant"), source="Moodle")) == {"Ria Vale": "5507"}
    german = "ID,Status,Bewertung,Bestwertung\nTeilnehmer/in5507,Abgegeben,,10\n"
    assert filled(german, Grade("5507", 10, "Teilnehmerin"), source="Moodle", column="Bewertung").graded == 1
    assert len(filled(MOODLE, Grade("5507", 10, "Anon"), Grade("5508", 10, "Anon"), source="Moodle").seats) == 2


def test_ids_from_a_plain_folder_may_be_logins_or_student_numbers():
    result = filled(
        CANVAS.replace("EX", ""), Grade("S0042", 10), Grade("S0045", 20), Grade("311", 30), Grade("BLee", 65)
    )
    assert {seat.name: grade.id for seat, grade in result.seats} == {
        "Vale, Ria": "S0042",
        "Wu, Kim": "S0045",
        "Müller, Zoë": "311",
        "Lee, Bob": "BLee",
    }


def test_a_row_that_two_learners_claim_goes_to_neither():
    assert len(filled(CANVAS, Grade("kwu", 10), Grade("S0045", 90)).unmatched) == 2


def test_one_lms_s_numbers_mean_nothing_in_another():
    assert filled(CANVAS, Grade("314", 10, "Wu, Kim"), source="Moodle").graded == 0


def test_semicolons_and_decimal_commas_are_kept():
    export = "Student;ID;Section;Week 2 (7)\nPoints Possible;;;10,00\nVale, Ria;311;A;\n"
    assert lines(filled(export, Grade("311", 75)))[-1] == "Vale, Ria;311;A;7,5"


def test_moodle_keeps_its_other_columns_and_a_locked_grade():
    result = filled(MOODLE, Grade("5507", 0), Grade("5508", 50), source="Moodle")
    assert lines(result) == MOODLE.replace(",,20.00,Yes", ",0,20.00,Yes").replace("=Bob", "'=Bob").splitlines()
    assert result.kept == [(Grade("5508", 50), "no grade (locked)")]


def test_moodle_in_another_language():
    export = 'ID,Vollständiger Name,Status,Bewertung,Bestwertung\nTeilnehmer/in5507,Ria,Ok,,"10,00"\n'
    assert lines(filled(export, Grade("5507", 75), column="Bewertung"))[1].endswith('"7,5","10,00"')


def test_each_member_of_a_moodle_group_gets_its_grade():
    export = "Identifier,Group,Grade,Maximum grade\nP 1,Red,,10\nP 2,Red,,10\nP 12,Blue,,10\nP 13,Green,,10\n"
    result = filled(export, Grade("12", 50, "Red"), Grade("13", 70, "Gone"), source="Moodle")
    assert lines(result)[1:] == ["P 1,Red,5,10", "P 2,Red,5,10", "P 12,Blue,,10", "P 13,Green,,10"]


def test_moodle_groups_in_another_language():
    export = "ID,Name,Status,Gruppe,Bewertung,Bestwertung\nT12,Bo,Ok,Blau,,10\nT13,Ria,Ok,Rot,,10\n"
    result = filled(export, Grade("12", 100, "Rot"), Grade("13", 50, "Blau"), source="Moodle", column="Bewertung")
    assert owners(result) == {"Bo": "13", "Ria": "12"}


def test_a_group_s_id_is_never_taken_for_a_participant_s():
    assert owners(filled(MOODLE, Grade("5507", 10, "Team Red"), source="Moodle")) == {}


def test_groups_that_differ_only_in_punctuation_stay_apart():
    export = "Identifier,Full name,Group,Grade,Maximum grade\nP 1,Bo,C++,,10\nP 2,Ria,C#,,10\nP 3,Al,A/B_c,,10\n"
    result = filled(export, Grade("12", 50, "C++"), Grade("13", 50, "A B c"), source="Moodle")
    assert owners(result) == {"Bo": "12", "Al": "13"}


def test_brightspace():
    grades = Grade("4410", 50, "Ria Vale"), Grade("4411", 25, "Bob Lee", ("0044",)), Grade("0043", 99, "Bob Lee")
    result = filled(BRIGHTSPACE, *grades, source="Brightspace")
    assert lines(result) == [
        "OrgDefinedId,Username,Lab 2: Perceptron Points Grade <Numeric MaxPoints:40 Weight:10>,End-of-Line Indicator",
        "#0042,#rvale,20,#",
        "#0043,#blee,,#",
        "#0044,#blee2,10,#",
    ]
    assert (result.by_name, result.unmatched) == ([grades[0]], [grades[2]])


def test_the_column_and_its_maximum_can_be_named():
    assert lines(filled(CANVAS, Grade("314", 50), column="quiz 1"))[-1].endswith(",2.5")
    export = "Username,Perceptron Points Grade,End-of-Line Indicator\n#rvale,,#\n"
    assert lines(filled(export, Grade("rvale", 75), out_of=10))[-1] == "#rvale,7.5,#"


@pytest.mark.parametrize(
    ("export", "words"),
    [
        (CANVAS.replace("Perceptron", "Perceptron quiz"), "not clear which column is ours.*'Quiz 1 .5119.'"),
        (CANVAS.replace("Quiz 1", "Perceptron"), "not clear which column is ours"),
        (CANVAS.replace("10.00", '"1,000"'), "'1,000', which is no clear number"),
        (CANVAS.replace("10.00", "0"), "no clear number above 0"),
        (CANVAS.replace("10.00", ""), "is missing"),
        (CANVAS.replace(",313,", ",3.13E+02,"), "line 6 has the ID"),
        (CANVAS.splitlines()[0], "lists no learners"),
        (MOODLE.replace("Maximum grade", "Scale"), "on a scale"),
        ("name,mark\nRia,1\n", "no header row"),
    ],
    ids=range(9),
)
def test_an_unclear_gradebook_is_refused_with_the_cause(export, words):
    with pytest.raises(Rejected, match=words):
        filled(export)
