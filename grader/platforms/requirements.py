from importlib.metadata import packages_distributions

from grader.exercise.manifest import Manifest


def requirements(manifest: Manifest) -> str:
    """A pip requirements file for the packages that an exercise lets its learners import."""
    known = packages_distributions()
    lines = [f"numpy=={manifest.numpy}.*" if manifest.numpy else "numpy"]
    lines += [known.get(name, [name])[0] for name in manifest.packages if name != "numpy"]
    return "\n".join(lines) + "\n"
