"""A grader in a process of its own: `driver.py SANDBOX [CHANGE...]` turns each line's file into a line of report."""

import json
import sys

# What Windows lacks. It has `select`, for sockets only.
TAKE_AWAY = """
import os, select, signal, sys
del os.fork, select.poll, select.epoll, signal.SIGKILL, signal.SIGALRM, signal.SIGCHLD
select.select = None
sys.modules["resource"] = sys.modules["fcntl"] = None
"""
ENGINE_RULES = {
    "no-landlock": {"names": ["landlock_create_ruleset"], "errnoRet": 38},
    "no-seccomp": {"names": ["prctl"], "errnoRet": 22, "args": [{"index": 0, "value": 22, "op": "SCMP_CMP_EQ"}]},
}


def like_windows():
    from grader.sandbox import launch

    command = launch.command
    launch.command = lambda *arguments: [*command(*arguments)[:-1], TAKE_AWAY + command(*arguments)[-1]]
    # On Linux, `subprocess` kills with this signal.
    exec(TAKE_AWAY.replace("signal.SIGKILL, ", ""))


def main(kind, *changes):
    if "portable-meter" in changes:
        import psutil  # noqa: F401 - on Linux it needs `resource`
    if "like-windows" in changes:
        like_windows()
    if "portable-meter" in changes:
        from grader.sandbox import meters, unconfined

        unconfined.METER = meters.PortableMeter
    if "impatient" in changes:
        from grader.sandbox import channel, native  # noqa: F401 - it keeps its own patience

        channel.STARVED_S = 1
    if "little-memory" in changes:
        from grader.sandbox import base

        base.DEFAULT_MEMORY_MB = 64
    if rules := [{**ENGINE_RULES[name], "action": "SCMP_ACT_ERRNO"} for name in changes if name in ENGINE_RULES]:
        from grader.sandbox.containers import HOST_CONFIG

        profile = {"defaultAction": "SCMP_ACT_ALLOW", "syscalls": rules}
        HOST_CONFIG["security_opt"].append(f"seccomp={json.dumps(profile)}")

    from grader import Grader
    from grader.submission import SourceFile, Submission

    with Grader("perceptron", kind) as grader:
        for line in sys.stdin:
            report = grader.grade(Submission((SourceFile("nn.py", json.loads(line), "nn.py"),)), seed=1)
            print(report.model_dump_json(), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
