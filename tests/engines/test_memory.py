"""Memory does not grow with the number of systems, and a limit on the address space is respected."""

import subprocess
import sys

import pytest

from support.running import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's figures")
# A process inherits the peak of the one that starts it, so a small one stands in between.
MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def peak_megabytes(model, address_space=None):
    def limited():
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (address_space, address_space))

    command = [sys.executable, "-m", "statecert", "-i", model, "--verify"]
    measured = [sys.executable, "-c", MEASURE, *command]
    return int(subprocess.check_output(measured, preexec_fn=limited if address_space else None)) / 1024


def test_many_systems(tmp_path):
    machine = (
        "entry; then A; state A; state B; transition first A accept Go then B; transition first B accept Go then A;"
    )
    model = tmp_path / "many.sysml"
    model.write_text("item def Go;" + "".join(f"state def S{number} {{ {machine} }}\n" for number in range(300)))
    assert peak_megabytes(model) < 300


def test_a_limited_address_space():
    assert peak_megabytes(ROOT / "examples" / "flight_controller.sysml", 1_500_000 * 1024) < 300
