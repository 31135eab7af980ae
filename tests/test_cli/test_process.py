"""What only a real process shows: imports, pipes and signals."""

import os
import signal
import subprocess
import sys

import pytest

DERIVE = [sys.executable, "-m", "derive"]


def imported(*words):
    command = [sys.executable, "-X", "importtime", "-m", "derive", *words]
    lines = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    return {line.split("|")[-1].strip().split(".")[0] for line in lines}


def test_slow_libraries_load_only_when_needed(notes):
    slow = {"sympy", "numpy", "scipy", "rich", "jinja2", "joblib", "markdown_it", "latex2mathml"}
    assert imported("--help") & slow == set()
    assert imported("check", "right.md", "wrong.md") & slow == {"sympy"}


def test_a_closed_pipe_ends_quietly(notes):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*DERIVE, "check", "wrong.md"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_ends_quietly_and_writes_nothing(notes):
    with subprocess.Popen(
        [*DERIVE, "check", "-", "-o", "out"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # More than a pipe holds, so the write returns only once the command is reading.
        process.stdin.write(b" " * 2**21)
        process.send_signal(signal.SIGINT)
        _, complaints = process.communicate()
    assert (process.returncode, complaints, (notes / "out").exists()) == (130, b"", False)
