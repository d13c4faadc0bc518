"""What a pull request changed, and what its base holds. Nothing here alters the repository."""

import os
import subprocess
from pathlib import Path

from grader.errors import Rejected

_FETCH = (
    "Fetch the history first: `fetch-depth: 0` on actions/checkout, `GIT_DEPTH: 0` on GitLab, "
    "or `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`."
)


def top_of(folder: Path) -> Path:
    """The top of the checkout that holds `folder`; outside any, the folder itself."""
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)


def within(top: Path, path: str | Path) -> str | None:
    """A path from the top of the checkout, or None. Its links are the learner's, and not followed."""
    absolute = Path(os.path.abspath(path))
    for above in (*reversed(absolute.parents), absolute):
        if (reached := above.resolve()).is_relative_to(top):
            return "/".join((*reached.relative_to(top).parts, *absolute.relative_to(above).parts))
    return None


class Base:
    """The branch that a checkout would be merged into."""

    def __init__(self, top: Path, ref: str) -> None:
        self._top = top
        if not (top / ".git").exists():
            raise Rejected(f"--base needs a git checkout, and {top} is not in one.")
        shallow = self._git("rev-parse", "--is-shallow-repository").strip() == "true"
        # A CI checkout has the base only as a remote branch.
        verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
        tips = (self._git(*verify, f"{name}^{{commit}}", may_fail=True) for name in (ref, f"origin/{ref}"))
        self.tip = next(filter(None, tips), "").strip()
        if not self.tip:
            fix = _FETCH if shallow else "Check its name, or fetch it."
            raise Rejected(f"The base {ref} is not in this {'shallow ' * shallow}clone. {fix}")
        self.fork = self._git("merge-base", self.tip, "HEAD", may_fail=True).strip()
        """Where the checkout left the base. What others have merged since is not its change."""
        if not self.fork:
            raise Rejected(f"This clone has no commit that {ref} and HEAD share. {_FETCH * shallow}".strip())

    def changed(self) -> list[str]:
        """The paths that differ from the fork, committed or not."""
        tracked = self._git("diff", "--name-only", "-z", "--no-renames", self.fork, "--")
        untracked = self._git("ls-files", "-z", "--others", "--exclude-standard")
        return (tracked + untracked).split("\0")[:-1]

    def export(self, commit: str, folder: Path) -> Path:
        """Write out a commit's files, through an index of its own beside `folder`."""
        folder.mkdir()
        index = {"GIT_INDEX_FILE": f"{folder}.index"}
        self._git("read-tree", commit, env=index)
        # With the new folder as the work tree, the pull request's .gitattributes has no say in the bytes.
        self._git(f"--work-tree={folder}", "checkout-index", "--all", env=index)
        return folder

    def _git(self, *arguments: str, may_fail: bool = False, env: dict[str, str] | None = None) -> str:
        try:
            done = subprocess.run(
                ["git", "-C", self._top, *arguments], capture_output=True, env=os.environ | (env or {})
            )
        except FileNotFoundError:
            raise Rejected("--base needs git, which is not installed.") from None
        if done.returncode and not may_fail:
            raise Rejected(f"git failed: {os.fsdecode(done.stderr).strip()}")
        return os.fsdecode(done.stdout)
