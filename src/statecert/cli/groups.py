"""The groups of `--help`. A module adds each of its flags to the task that it serves."""

from argparse import ArgumentParser
from enum import Enum
from typing import Any


class Task(Enum):
    """In the order in which people meet them."""

    READ = "read a model"
    VERIFY = "verify it"
    TRACE = "trace requirements"
    FAULTS = "find what a failure breaks"
    REPORT = "report the results"
    EVIDENCE = "get more evidence"
    RUN = "run the model, or export it"


class Parser(ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.groups = {task: self.add_argument_group(task.value) for task in Task}
