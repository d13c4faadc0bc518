import csv
import subprocess
import sys

COMMAND = [sys.executable, "-m", "grader", "batch"]


def batch(source, out, *options, code=0, **how):
    done = subprocess.run(
        [*COMMAND, source, "--out", out, *options], capture_output=True, text=True, timeout=200, **how
    )
    assert done.returncode == code, done.stderr + done.stdout
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def scores(out):
    return {row["id"]: float(row["score"]) if row["score"] else None for row in rows(out / "grades.csv")}


def snapshot(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
