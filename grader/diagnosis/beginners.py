"""Slips that any Python beginner makes, told in plain words. None of this depends on the exercise."""

import ast
import re
from functools import lru_cache

from grader.diagnosis.cause import Cause
from grader.diagnosis.outline import Outline, Place, closest
from grader.exercise import Exercise
from grader.grading.loading import what_happened
from grader.grading.run import Fault
from grader.grading.wording import listed
from grader.sandbox.guest.wire import Raised

_NO_NAME = re.compile(r"name '(\w+)' is not defined")
_NO_ATTRIBUTE = re.compile(r"'(\w+)' object has no attribute '(\w+)'")
_SYNTAX_HINTS = {
    "expected ':'": "A line that opens a block (def, class, if, for, while) ends with a colon.",
    "never closed": "Count the brackets that open and close, from this line on.",
    "unmatched|does not match": "This line closes a bracket that was not opened, or one of another kind.",
    "unterminated": "A string starts here, and its closing quote is missing.",
    "tabs": "Some lines are indented with tabs and some with spaces. Use one kind throughout.",
    "indent": "Lines of one block start in the same column, and further right than the line that opens it.",
    "invalid character|non-printable": "Text copied from a page can bring curly quotes or dashes. Type them again.",
    "'=='": "One = stores a value. Two compare.",
    "outside function": "This line is not indented far enough to be inside its function.",
    "": "Python points to where it got lost. The slip may be just before that.",
}
_ERROR_HINTS = {
    "'NoneType'": "Something here is None. A function gives that if it reaches no return, and so do append and sort.",
    r"bitwise_xor|for \^": "In Python, ^ is not a power. That is written **.",
    "'(method|function)'": "A function is used as if it were its result. To call it, put brackets after its name.",
    "broadcast|not aligned|mismatch in its core": "Print the shape of each array on this line. Which sizes must agree?",
    "truth value of an array": "if, and, or and not need one value, and here they get a whole array.",
    "RecursionError": "The function calls itself, and never reaches a case that does not.",
    "UnboundLocalError": "On this path the variable is read before anything has been stored in it.",
    "IndexError": "An index is past the end. Does the code assume a size, or have two indices changed places?",
    "KeyError": "The dict has no such key. What should happen then?",
    "ZeroDivisionError": "Work out which input makes the divisor zero.",
    "Unavailable": "Plots cannot be drawn while grading. Move the plotting out of this function, into a demo.",
}


def error_hint(raised: Raised) -> str:
    said = f"{raised.kinds[0]}: {raised.message}"
    return next((hint for words, hint in _ERROR_HINTS.items() if re.search(words, said)), "")


def of_fault(exercise: Exercise, fault: Fault, outline: Outline) -> Cause:
    """A top-level statement that failed."""
    place, raised = Place(fault.file, fault.line), fault.cause
    message = f"This {'line' if fault.line else 'file'} {what_happened(fault)}."
    if isinstance(raised, Raised) and "SyntaxError" in raised.kinds:
        hint = next(hint for words, hint in _SYNTAX_HINTS.items() if re.search(words, raised.message))
        message = f"Python says: {raised.message}."
        return Cause("syntax_error", "Python cannot read this code.", hint, message, Place(raised.file, raised.line))
    if isinstance(raised, Raised) and (cause := _unknown_import(exercise, raised)):
        return cause
    unset = isinstance(raised, Raised) and _NO_NAME.match(raised.message)
    if (
        unset
        and (entry := outline.last(unset[1], "def", "class"))
        and entry.file == fault.file
        and entry.line > fault.line
    ):
        hint = "The grader runs your code from top to bottom, whatever order you ran a notebook's cells in."
        return Cause("used_before_definition", f"{unset[1]} is used above its definition.", hint, message, place)
    hint = 'Importing a file runs all of its top level. To keep a demo, put it under if __name__ == "__main__":'
    return Cause("demo_fails", "Code at the top level fails when the file is imported.", hint, message, place)


def of_missing_name(name: str, kind: str | None, wanted: tuple[str, ...], outline: Outline) -> Cause:
    """`kind` is what the name holds, if it is there but is not a function or a class."""
    main = next(iter(outline.files))
    if kind and (entry := outline.last(name, "name")):
        message = f"By the end of the file, {name} holds a value of type {kind[:40]}."
        hint = "A variable and a function cannot share a name. Call the variable something else."
        return Cause("name_reused", f"The name {name} is given to something else.", hint, message, entry.place, name)
    if entry := outline.last(name, "guarded"):
        message = f'{name} is defined under if __name__ == "__main__":, which an import skips.'
        hint = "Keep definitions at the top level, and only demos under that line."
        return Cause("defined_under_main", f"{name} is missing when the file is imported.", hint, message, entry.place)
    entries = [entry for entry in outline.entries if entry.file == main and entry.kind in ("def", "class")]
    if entry := next((entry for entry in entries if entry.short_name == name != entry.name), None):
        message, hint = f"It is inside {entry.name.rpartition('.')[0]}.", "Indentation decides what belongs to what."
        return Cause("wrongly_indented", f"{name} is not at the top level.", hint, message, entry.place, name)
    if entry := closest(name, [entry for entry in entries if "." not in entry.name and entry.name not in wanted]):
        return _misspelt(name, entry.name, entry.place, f"{main} has no {name}")
    hint = "The handout lists what to define. Spelling and capitals count."
    return Cause("missing_name", f"{name} is not defined.", hint, f"{main} has no {name}.", function=name)


def of_exception(exercise: Exercise, raised: Raised, outline: Outline) -> Cause | None:
    """An exception in a check, if it is one that says what the slip is."""
    kind, said = raised.kinds[0], raised.message
    place = Place(raised.file, raised.line) if raised.line else None
    if kind == "NotImplementedError" and place:
        name = outline.function_at(place) or "This function"
        return Cause("not_written", f"{name} is not written yet.", "Put your code in place of this line.", "", place)
    if found := re.match(r"([\w.]+)\(\) (takes|got|missing) ", said) if kind == "TypeError" else None:
        return _bad_call(found[1], said, place, outline)
    if kind == "NameError" and (found := _NO_NAME.match(said)):
        return _unknown_name(found[1], place, outline)
    if kind == "AttributeError" and (found := _NO_ATTRIBUTE.match(said)):
        return _unknown_attribute(exercise, found[1], found[2], place, outline)
    return _unknown_import(exercise, raised)


def _misspelt(wanted: str, written: str, place: Place, lack: str) -> Cause:
    message = f"{lack}, but it has {written}. Did you mean {wanted}?"
    hint = "Other code finds it by its exact name, capitals and underscores included."
    return Cause("misspelt_name", f"{wanted} has another name.", hint, message, place)


def _unknown_import(exercise: Exercise, raised: Raised) -> Cause | None:
    if "ModuleNotFoundError" not in raised.kinds:
        return None
    allowed = listed([*exercise.manifest.packages, "Python's standard library", "your own files, if you hand them in"])
    title = "An import is not available in this exercise."
    return Cause(
        "import_not_allowed", title, f"You can import {allowed}.", f"{raised.message}.", Place(raised.file, raised.line)
    )


def _missing_self(name: str, outline: Outline) -> Cause | None:
    entry = outline.last(name, "def")
    if not entry or not outline.last(name.rpartition(".")[0], "class") or entry.first_parameter in ("self", "cls"):
        return None
    hint = "Python hands a method its object as the first argument, so the method needs a parameter to take it."
    return Cause("missing_self", f"{name} has no self parameter.", hint, "", entry.place)


def _bad_call(name: str, said: str, place: Place | None, outline: Outline) -> Cause | None:
    if said.endswith("takes no arguments") and (owner := outline.last(name, "class")):
        methods = [entry for entry in outline.entries if entry.kind == "def" and entry.name.startswith(f"{name}.")]
        hint = "Python calls __init__ to set up a new object: two underscores on each side."
        if entry := closest("__init__", methods):
            message = f"{name} has no __init__, but it has {entry.short_name}. Did you mean __init__?"
            return Cause("misspelt_constructor", f"The constructor of {name} is misspelt.", hint, message, entry.place)
        return Cause("missing_constructor", f"{name} has no constructor.", hint, "", owner.place, name)
    if re.search("positional arguments? but|multiple values", said) and (cause := _missing_self(name, outline)):
        return cause
    return None


def bad_signature(raised: Raised, outline: Outline) -> Cause | None:
    """The probe's own call did not fit the function's parameters."""
    found = re.match(r"([\w.]+)\(\) (takes|got|missing) ", raised.message)
    if raised.kinds[0] == "TypeError" and not raised.line and found and (entry := outline.last(found[1], "def")):
        hint = "Compare the names, the order and the defaults of its parameters with the handout's."
        return Cause("other_parameters", f"{entry.name} takes other parameters than it should.", hint, "", entry.place)
    return None


def unset_attribute(raised: Raised, outline: Outline) -> Cause | None:
    """The probe looked for an attribute that the constructor should have left."""
    found = _NO_ATTRIBUTE.match(raised.message)
    if raised.line or not found or not outline.last(found[1], "class"):
        return None
    owner, name = found.groups()
    hint = f"Only what is stored as self.{name} outlasts the constructor. Does that happen, on every path through it?"
    cause = Cause("attribute_not_set", f"A new {owner} has no {name}.", hint)
    methods = [entry for entry in outline.entries if entry.kind == "def" and entry.name.startswith(f"{owner}.__")]
    if (entry := closest("__post_init__", methods)) and entry.short_name not in ("__post_init__", "__init__"):
        cause.place = entry.place
    return cause


def _unknown_name(name: str, place: Place | None, outline: Outline) -> Cause | None:
    if not place:
        return None
    if name == "self" and (cause := _missing_self(outline.function_at(place) or "", outline)):
        return cause
    members = [entry for entry in outline.entries if entry.short_name == name != entry.name]
    if any(entry.kind == "attribute" or entry.first_parameter == "self" for entry in members):
        hint = "A method reaches its object's attributes and other methods only through self."
        return Cause("missing_self_dot", "An attribute is used without self.", hint, "", place)
    hint = "Is it misspelt, or is an import missing?"
    if entry := closest(name, [entry for entry in outline.entries if "." not in entry.name and entry.name != name]):
        hint = f"Did you mean {entry.name}?"
    return Cause("undefined_name", "A name is used that nothing defines.", hint, "", place)


def _unknown_attribute(
    exercise: Exercise, owner: str, name: str, place: Place | None, outline: Outline
) -> Cause | None:
    if not outline.last(owner, "class"):
        return None
    contract = _contract(exercise)
    members = [e for e in outline.entries if e.kind in ("def", "attribute") and e.name.count(".") == 1]
    members = [entry for entry in members if entry.name.startswith(f"{owner}.")] or members
    if name not in contract:
        entry = closest(name, [entry for entry in members if entry.short_name != name])
        if entry and place:
            message = f"{owner} has no {name}, but it has {entry.short_name}. Did you mean that?"
            return Cause(
                "misspelt_attribute",
                "An attribute goes by two names.",
                "Use one name for it throughout.",
                message,
                place,
            )
        return None
    strays = [
        e for e in outline.entries if e.short_name == name and e.first_parameter == "self" and e.name.count(".") != 1
    ]
    if strays:
        hint = "A method is indented one step from its class line, level with the other methods."
        return Cause("wrongly_indented", f"{name} is not a method of {owner}.", hint, "", strays[0].place)
    if entry := closest(name, [entry for entry in members if entry.short_name not in contract]):
        return _misspelt(name, entry.short_name, entry.place, f"{owner} has no {name}")
    if any(check.about == f"{owner}.{name}" for check in exercise.checks):
        hint = "The handout lists the methods to define."
        return Cause("missing_name", f"{owner}.{name} is not defined.", hint, function=f"{owner}.{name}")
    return None


@lru_cache(16)
def _contract(exercise: Exercise) -> set[str]:
    """The attributes that the probes use."""
    return {node.attr for node in ast.walk(exercise.probes) if isinstance(node, ast.Attribute)}
