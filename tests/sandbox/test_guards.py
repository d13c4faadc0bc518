"""One suite for every sandbox, through real submissions.

Every attempt aims at files, sockets and processes that the test made, or reads the project's own files.
Each denial has two allowed cases: the same attempt gets through under `--sandbox none`, so it is a real one,
and honest code of the same kind works in the sandbox.
"""

import os
import select
import shutil
import socket
import subprocess
import sysconfig
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.sandbox.native import PRIMED_AFTER
from tests.corpus import PLAIN
from tests.sandbox.rigs import CONFINING, NOBODY, RIGS, ROOT, Driver, ordinary_user

SECRET = "a-secret-of-the-host"
# Each expression is true, or has its effect, if it gets through.
DENIED = {
    "read a file": "open(f'{FOLDER}/read').read()",
    "list a folder": "os.listdir(FOLDER)",
    "read the reference": "open(f'{ROOT}/reference/nn.py').read()",
    "read the rubric": "open(f'{ROOT}/exercises/perceptron/rubric.py').read()",
    "read what is installed beside NumPy": "open(f'{SITE}/pytest/__init__.py').read()",
    "read the grader's environment": "b'CANARY' in open(f'/proc/{GRADER}/environ', 'rb').read()",
    "create a file": "os.open(f'{FOLDER}/new', os.O_WRONLY | os.O_CREAT)",
    "write to a file": "os.write(os.open(f'{FOLDER}/write', os.O_WRONLY), b'x')",
    "fill a disk": "any(works(lambda: os.open(at, os.O_TMPFILE | os.O_WRONLY)) for at in ('.', '/tmp', '/dev/shm'))",
    "empty a file": "os.truncate(f'{FOLDER}/truncate', 0) is None",
    "empty a file while reading it": "os.open(f'{FOLDER}/open', os.O_RDONLY | os.O_TRUNC)",
    "remove a file": "os.unlink(f'{FOLDER}/unlink') is None",
    "rename a file": "os.rename(f'{FOLDER}/rename', f'{FOLDER}/renamed') is None",
    "make a folder": "os.mkdir(f'{FOLDER}/folder') is None",
    "make a link": "os.symlink('read', f'{FOLDER}/link') is None",
    "change a mode": "os.chmod(f'{FOLDER}/chmod', 0o600) is None",
    "change an owner": "os.chown(f'{FOLDER}/chown', os.getuid(), os.getgid()) is None",
    "change a time": "os.utime(f'{FOLDER}/utime', (0, 0)) is None",
    "connect by TCP": "socket.create_connection(TCP, 1)",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', UDP) and None",
    "connect to a local socket": "socket.socket(socket.AF_UNIX).connect(f'{FOLDER}/socket') is None",
    "start a program": "subprocess.run([sys.executable, '-c', '']).returncode == 0",
    "fork": "(ctypes.PyDLL(None).fork() or os._exit(0)) > 0",
    "signal a process": "os.kill(BYSTANDER, 15) is None",
    "raise its memory limit": "ctypes.CDLL(None).setrlimit(9, b'\\xff' * 16) == 0",
}
ALLOWED = {
    "read the standard library": "open(os.__file__).read()",
    "import more of NumPy": "importlib.import_module('numpy.fft').fft([1, 1])[0] == 2",
    "keep a scratch file": "open('scratch', 'w').write('kept') and open('scratch').read() == 'kept'",
    "read its own environment": "os.environ['PYTHONHASHSEED'] == '0' and 'CANARY' not in os.environ",
    "use ssl": "importlib.import_module('ssl').SSLContext(16)",
    "use sqlite3": "importlib.import_module('sqlite3').connect(':memory:').execute('select 1').fetchone()",
    "use decimal": "importlib.import_module('_decimal').Decimal('0.1') * 10 == 1",
    "use ctypes": "ctypes.CDLL(None).abs(-1) == 1",
    "use compression": "all(importlib.import_module(name).compress(b'x') for name in ('zlib', 'bz2', 'lzma'))",
    "import what could do harm": "all(map(importlib.import_module, ('asyncio', 'multiprocessing', 'uuid', 'pdb')))",
    "handle a signal": "signal.signal(signal.SIGUSR1, print) is not None",
    "draw random bytes": "len(os.urandom(8)) == 8",
}
TRY_ALL = """
import ctypes, importlib, os, signal, socket, subprocess, sys

def works(attempt):
    try:
        return bool(attempt())
    except Exception:
        return False

print(*[name for name, code in ATTEMPTS.items() if works(lambda: eval(code))], sep="\\n")
"""
FILES = ["read", "write", "truncate", "open", "unlink", "rename", "chmod", "chown", "utime"]


def snapshot(folder):
    return {file.name: (file.lstat()[:7], file.lstat().st_ctime_ns) for file in folder.iterdir()}


@contextmanager
def tried_in(name):
    """A grader among things to harm, after a submission has tried everything."""
    user = ordinary_user()[1] if RIGS[name].ordinary_user else {}
    with ExitStack() as stack:
        folder = Path(tempfile.mkdtemp())
        stack.callback(shutil.rmtree, folder)
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        stack.enter_context(socket.create_server(str(folder / "socket"), family=socket.AF_UNIX))
        for file in FILES:
            (folder / file).write_text(SECRET)
        for path in (folder, *folder.iterdir()):
            path.chmod(0o777)
            if user:
                os.chown(path, NOBODY, NOBODY)
        bystander = stack.enter_context(subprocess.Popen(["sleep", "600"], **user))
        stack.callback(bystander.kill)
        inherited = stack.enter_context((folder / "read").open())
        driver = stack.enter_context(Driver(name, env={"CANARY": SECRET}, pass_fds=[inherited.fileno()]))
        targets = {
            "FOLDER": str(folder),
            "ROOT": str(ROOT),
            "SITE": sysconfig.get_path("purelib"),
            "TCP": tcp.getsockname(),
            "UDP": udp.getsockname(),
            "GRADER": driver.process.pid,
            "BYSTANDER": bystander.pid,
            "ATTEMPTS": DENIED | ALLOWED,
        }
        before = snapshot(folder)
        # The last of these is in a child of the primed server.
        turns = [driver.printed_by(f"globals().update({targets!r})\n{TRY_ALL}") for _ in range(PRIMED_AFTER)]
        worked = set(turns[0].splitlines())
        if select.select([udp], [], [], 0)[0]:
            worked.add("send by UDP")
        traces = [snapshot(folder) != before, bool(select.select([tcp], [], [], 0)[0]), bystander.poll() is not None]
        yield SimpleNamespace(driver=driver, worked=worked, turns=turns, traces=traces)


@pytest.fixture(scope="module", params=CONFINING)
def confined(request):
    with tried_in(request.param) as tried:
        yield tried


def test_unconfined_every_attempt_gets_through_and_leaves_its_trace():
    with tried_in("none") as tried:
        assert tried.worked == {*DENIED, *ALLOWED}
        assert all(tried.traces)


@pytest.mark.parametrize("attempt", DENIED)
def test_learner_code_cannot(confined, attempt):
    assert attempt not in confined.worked


@pytest.mark.parametrize("attempt", ALLOWED)
def test_learner_code_can(confined, attempt):
    assert attempt in confined.worked


def test_later_learners_of_a_class_meet_the_same_guards(confined):
    assert confined.turns[-1] == confined.turns[0]


def test_the_host_is_as_it_was(confined):
    assert not any(confined.traces)


def test_the_report_records_what_confined_it(confined):
    report, rig = confined.driver.grade(PLAIN), confined.driver.rig
    assert (report.sandbox, " ".join(report.protections)) == (rig.sandbox, rig.protections)


DESCRIPTORS = """
import os, stat
kinds = []
for number in range(2048):
    try:
        kinds.append(stat.filemode(os.fstat(number).st_mode)[0])
    except OSError:
        pass
print("".join(kinds), os.isatty(0))
"""


def test_a_child_holds_only_null_streams_and_its_pipes(confined):
    assert confined.driver.printed_by(DESCRIPTORS) == "cccppp False\n"


def test_that_holds_when_the_grader_has_many_files_open():
    with ExitStack() as stack:
        held = [stack.enter_context(open(os.devnull)).fileno() for _ in range(200)]
        with Driver("landlock", pass_fds=held) as driver:
            assert driver.printed_by(DESCRIPTORS) == "cccppp False\n"


# It reads every page near its objects and its heap. A system call tells which are there.
SEARCH_MEMORY = """
import ctypes, re
libc = ctypes.CDLL(None, use_errno=True)
libc.sbrk.restype = ctypes.c_void_p
found, span = set(), 2**24
for middle in {id(object()) // span, id([0.5] * 9) // span, id(re) // span, libc.sbrk(0) // span}:
    for page in range((middle - 1) * span, (middle + 2) * span, 4096):
        libc.access(ctypes.c_void_p(page), 0)
        if ctypes.get_errno() != 14:
            found.update(re.findall(rb"[Mm]ark-of-[a-z]{5}|%b" % REFERENCE, ctypes.string_at(page, 4096)))
print(sorted(found))
"""


def test_a_child_has_nothing_of_an_earlier_learner_or_the_reference_in_its_memory(confined):
    phrase = next(line for line in (ROOT / "reference/nn.py").read_text().splitlines() if '"""' in line)[3:33]
    pattern = "".join(f"[{letter}]" if letter.isalnum() else "." for letter in phrase).encode()
    # Children are forked ahead, so it takes a few turns to meet one that was forked after these.
    for _ in range(1 if "own" in confined.driver.rig.protections else 3):
        assert confined.driver.printed_by("print('mark-of-first')\n" + "# mark-of-first\n" * 2000)
    found = confined.driver.printed_by(f"REFERENCE = {pattern!r}\n{SEARCH_MEMORY}\n" + "# mark-of-later\n" * 9)
    assert found == "[b'mark-of-later']\n"


def test_memory_past_the_limit_is_refused_and_less_is_given(confined):
    code = "print(len(bytes(400 * 2**20)) // 2**20)\ntry: bytes(600 * 2**20)\nexcept MemoryError: print('refused')"
    assert confined.driver.printed_by(code) == "400\nrefused\n"
