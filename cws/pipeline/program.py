"""Running a list of stages over run after run, without returning to Python between them."""

from array import array
from typing import NamedTuple

from cws.jit import Array, Call, call_address, kernel
from cws.run import STEP, Stage

# What a stage returns. Anything above FINISHED is a fault in the input, which ends the program too.
CONTINUE, REPEAT, FINISHED = 0, 1, 2
_NEEDS_PYTHON = -1


class Loop(NamedTuple):
    """Stages that start over for as long as the last one returns REPEAT."""

    stages: list[Stage]


@kernel
def drive(steps: Array, state: Array) -> int:
    """Go round the steps, each (kernel, frame, where to repeat from), until one ends the program."""
    while True:
        step = state[STEP]
        if not steps[step]:
            return _NEEDS_PYTHON
        status = call_address(steps[step], steps[step + 1])
        if status != CONTINUE and status != REPEAT:
            state[STEP] = 0
            return status
        step = steps[step + 2] if status == REPEAT else step + 3
        state[STEP] = step if step < len(steps) else 0


class Program:
    """The first stage reads a run, or finishes. The last is a kernel."""

    def __init__(self, stages: list[Stage | Loop], state: Array) -> None:
        self._state, self.steps = state, array("q")
        self._stages: list[Stage] = []
        for item in stages:
            start = len(self.steps)
            for stage in item.stages if isinstance(item, Loop) else [item]:
                self._stages.append(stage)
                self.steps.extend((stage.address, stage.frame_address, start) if isinstance(stage, Call) else (0, 0, 0))
        self.is_native = all(isinstance(stage, Call) for stage in self._stages)
        self._drive = Call(drive, self.steps, state)

    def run(self) -> int:
        """Return FINISHED or a fault."""
        self._state[STEP] = 0
        while (status := self._drive()) == _NEEDS_PYTHON:
            self._stages[self._state[STEP] // 3]()
            self._state[STEP] += 3
        return int(status)
