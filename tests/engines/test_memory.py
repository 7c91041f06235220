"""Memory does not grow with the number of systems, and a limit on the address space is respected."""

import os
import subprocess
import sys

import pytest

from support.running import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's figures")


def peak_megabytes(model, address_space=None):
    def limited():
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (address_space, address_space))

    command = [sys.executable, "-m", "statecert", "-i", model, "--verify"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=limited if address_space else None)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    return usage.ru_maxrss / 1024


def test_many_systems(tmp_path):
    machine = (
        "entry; then A; state A; state B; transition first A accept Go then B; transition first B accept Go then A;"
    )
    model = tmp_path / "many.sysml"
    model.write_text("item def Go;" + "".join(f"state def S{number} {{ {machine} }}\n" for number in range(300)))
    assert peak_megabytes(model) < 300


def test_a_limited_address_space():
    assert peak_megabytes(ROOT / "examples" / "flight_controller.sysml", 1_500_000 * 1024) < 300
