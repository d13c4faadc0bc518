"""The `grader` program: the command line, in a process that is set up to start and end quickly."""

import gc
import os


def run() -> None:
    # Imports make many objects and hardly any garbage, and Pydantic would search every package for plug-ins.
    gc.set_threshold(100_000)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    from grader.cli import main

    try:
        main()
    finally:
        # Or Python would search all those objects for garbage several times as it ends.
        gc.freeze()


if __name__ == "__main__":
    run()
