"""Checks programs in another process, so that a crash or a hang costs one program."""

import multiprocessing
import signal
import tempfile
from pathlib import Path
from typing import Any

from tools.random_programs.check import FORMATS, REFERENCE, Checker, Finding, Verdict
from tools.random_programs.runtime import Runtime

# For a load with its calls. The second limit is for a hang that uses no CPU.
CPU_SECONDS, SECONDS = 3, 60
PROGRAMS_PER_PROCESS = 300  # PyTorch never frees the classes that it compiles.


class Worker:
    def __init__(self) -> None:
        self._runtime = Runtime()
        self._forking = multiprocessing.get_context("fork")
        self._stage: Any = self._forking.RawArray("c", 64)
        self._start()

    def _start(self) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._left = PROGRAMS_PER_PROCESS
        self._connection, theirs = self._forking.Pipe()
        self._process = self._forking.Process(target=self._serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def _announce(self, stage: str) -> None:
        self._stage.value = stage.encode()
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        signal.alarm(SECONDS)

    def _serve(self, connection: Any) -> None:
        checker = Checker(self._runtime, Path(self._folder.name), self._announce)
        while True:
            connection.send(checker.check(*connection.recv()))

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._folder.cleanup()

    def check(self, program: str, formats: tuple[str, ...] = FORMATS) -> Verdict:
        if self._left == 0 or not self._process.is_alive():
            self.close()
            self._start()
        self._left -= 1
        self._connection.send((program, formats))
        try:
            return self._connection.recv()
        except EOFError:
            self._process.join()
        stage, status = self._stage.value.decode(), self._process.exitcode or 0
        if status > 0:
            raise RuntimeError(f"the checker failed on this program:\n{program}")
        if stage == REFERENCE:  # Mostly in the lite interpreter, which comes last.
            return self.check(program, formats[:-1]) if formats[:-1] else Verdict()
        ending = signal.Signals(-status)
        kind = "a hang" if ending in (signal.SIGPROF, signal.SIGALRM) else "a crash"
        format = stage.split()[0]
        return Verdict([format], Finding(format, kind, f"{stage}: {kind} ({ending.name})"))
