"""Behaviour in pipelines, on terminals, and when things break."""

import os
import signal
import subprocess
import time

import pytest
from helpers import COMMAND, refusal, run, write

import cws
from cws.text import streams

pytestmark = [pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals"), pytest.mark.usefixtures("folder")]
LINE, ANSWER = "商品和服务\n".encode(), "商品 和 服务\n".encode()


def start(*arguments, **options):
    defaults = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    # Tests that run as a background job inherit an ignored SIGINT, and would pass it on.
    defaults["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen([*COMMAND, "segment", *arguments], bufsize=0, **defaults | options)


def test_a_line_is_answered_as_it_arrives_and_ctrl_c_is_quiet():
    with start() as process:
        for count in (1, 3000, 1):  # the middle one starts a second thread
            process.stdin.write(LINE * count)
            assert [process.stdout.readline() for _ in range(count)] == [ANSWER] * count
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 130 and not process.stderr.read()


def test_a_closed_pipe_ends_it_silently():
    with start(write("in", LINE * 500_000)) as process:
        assert process.stdout.readline() == ANSWER
        process.stdout.close()
        assert process.wait(20) == 0 and not process.stderr.read()


@pytest.mark.parametrize("number", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_kill_leaves_the_old_output(number, folder):
    write("out", "old")
    with start("-o", "out") as process:
        process.stdin.write(LINE * 50_000)
        while len(list(folder.iterdir())) == 1:
            time.sleep(0.01)
        process.send_signal(getattr(signal, number))
        assert process.wait(20) and not process.stderr.read()
    assert (folder / "out").read_text() == "old" and (number == "SIGKILL" or len(list(folder.iterdir())) == 1)


def test_a_full_disk(folder):
    import resource

    run("segment", write("in", LINE * 500_000), "-o", write("out", "old").with_name("warm"))
    with start(
        "in", "-o", "out", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))
    ) as process:
        assert process.communicate()[1].startswith(b"cws: error: out: file too large") and process.returncode == 1
    assert (folder / "out").read_text() == "old" and len(list(folder.iterdir())) == 3


def test_output_keeps_permissions_and_links(folder):
    write("private", "old").chmod(0o600)
    (folder / "link").symlink_to("private")
    run("segment", "-o", "link", stdin=LINE)
    assert (folder / "private").read_bytes() == ANSWER and (folder / "private").stat().st_mode & 0o777 == 0o600


def test_a_terminal_hears_why_the_first_run_waits_and_sees_a_bar(folder):
    ours, theirs = os.openpty()
    __import__("termios").tcsetwinsize(theirs, (24, 80))
    with start("-o", "out", stderr=theirs, env=os.environ | {"CWS_CACHE": "cache"}) as process:
        process.stdin.write(LINE * 10_000)
        time.sleep(1.2)
        process.communicate(LINE * 10_000)
    shown = os.read(ours, 9999)
    assert b"compiling" in shown and b"segmenting" in shown


def test_a_truncated_archive():
    assert "in.gz: cannot decompress" in refusal("segment", write("in.gz", b"\x1f\x8b\x08"))


def test_a_line_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(streams, "MAX_LINE_BYTES", 1 << 20)
    with pytest.raises(cws.InputError, match="line 2: the line is longer than the limit"):
        list(streams.read_lines(write("in", b"a\n" + b"b" * (2 << 20))))
