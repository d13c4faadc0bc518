"""What intake looks for, and what it hands to grading."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple


class Wanted(NamedTuple):
    """What an exercise asks a learner to hand in."""

    files: tuple[str, ...]
    """File names. The first is the main file, which probes receive as a module."""
    names: tuple[str, ...]
    """What the main file must define."""
    starters: Mapping[str, str]
    """The starter's text, by file name."""
    provided: tuple[str, ...] = ()
    """Modules that the exercise supplies, so that a learner's own are not taken."""


class SourceFile(NamedTuple):
    name: str
    """The path that Python imports it by: `nn.py`, `helpers.py`, `tools/maths.py`."""
    text: str
    """With `\\n` line ends and no byte-order mark. A notebook's code cells are joined."""
    origin: str
    """Where it was found in what was handed in: `hw 2/nn (1).py`, `final.zip/work.ipynb`."""
    cells: tuple[tuple[int, int], ...] = ()
    """For a notebook, each code cell's (number in the notebook, first line in `text`), both from 1."""

    def came_from(self, path: str) -> bool:
        """It is that file, or was in that zip or notebook."""
        return f"{self.origin}/".startswith(f"{path}/")

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode(errors="surrogatepass")).hexdigest()


class Submission(NamedTuple):
    files: tuple[SourceFile, ...]
    """The main file first, then the other files that the exercise wants and the modules they import."""
    notes: tuple[str, ...] = ()
    """What intake chose and why, where that is not obvious."""

    @property
    def digest(self) -> str:
        """Equal for submissions that hold the same code, however they were saved or named."""
        parts = [(file.name, file.sha256, file.cells) for file in self.files]
        return hashlib.sha256(ascii(parts).encode()).hexdigest()
