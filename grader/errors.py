"""The failures that have words for their user. None of them is ever a learner's zero."""


class Rejected(Exception):
    """There is nothing to grade, or no way to tell what."""


class GraderError(Exception):
    """The grader itself failed."""


class SandboxError(GraderError):
    """No sandbox could be had, or one broke down."""


class ExerciseError(GraderError):
    """An exercise's author made a mistake. The message names the file, the check and the fix."""


class UnknownExercise(ExerciseError):
    """The name is neither a built-in exercise nor a folder that holds one."""
