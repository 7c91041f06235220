"""Cut sets of the wheel brake, and of a plant with 100 faults: `python benchmarks/safety.py`."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BRAKE = Path(__file__).resolve().parents[1] / "examples" / "wheel_brake"


def plant(loops: int) -> str:
    """Each loop votes on three sensors, and shuts two valves in a row by a message to each: ten faults."""
    parts = "\n        ".join(f"part loop{n} : Loop {{ in :>> powered = true; }}" for n in range(loops))
    shut = " && ".join(f"(loop{n}.Tripped -> F (loop{n}.inlet.Shut || loop{n}.outlet.Shut))" for n in range(loops))
    trips = " && ".join(f"(loop{n}.hot -> loop{n}.demand)" for n in range(loops))
    return f"""package Plant {{
    private import ScalarValues::*;
    item def Scan; item def Close;
    part def Sensor {{
        in attribute truth : Boolean;
        out attribute reading : Boolean = truth;
        //@fsm:fault Wrong on=reading mode=any p=1e-3
    }}
    part def Valve {{
        exhibit state motion {{ entry; then Open; state Open; state Shut;
            transition first Open accept Close then Shut; }}
        //@fsm:fault Seized mode=silent p=1e-4
        //@fsm:fault CommandLost on=Close mode=lost p=1e-5
    }}
    part def Loop {{
        in attribute hot : Boolean;
        in attribute powered : Boolean;
        part a : Sensor {{ in :>> truth = hot; }}
        part b : Sensor {{ in :>> truth = hot; }}
        part c : Sensor {{ in :>> truth = hot; }}
        attribute first_vote : Boolean = (a.reading and b.reading) or (c.reading and (a.reading or b.reading));
        attribute second_vote : Boolean = (a.reading and b.reading) or (c.reading and (a.reading or b.reading));
        attribute demand : Boolean = first_vote or (powered and second_vote);
        //@fsm:fault FirstVoterDead on=first_vote mode=stuck value=false p=1e-4
        //@fsm:fault SecondVoterDead on=second_vote mode=stuck value=false p=1e-4
        //@fsm:fault PowerLost on=powered mode=stuck value=false p=1e-3
        part inlet : Valve;
        part outlet : Valve;
        exhibit state logic {{
            entry; then Watching; state Watching; state Tripped;
            transition first Watching accept Scan if demand
                do action {{ send new Close() to inlet; then send new Close() to outlet; }} then Tripped;
        }}
    }}
    part plant {{
        {parts}
        //@fsm:faults at most 1
        //@fsm:property Demands = "G ({trips})"
        //@fsm:property Shuts = "G ({shut})"
    }}
}}
"""


def _row(label: str, model: Path, *flags: str) -> str:
    started = time.monotonic()
    command = [sys.executable, "-m", "statecert", "-i", str(model), "--cut-sets", "--json", "-", *flags]
    (system,) = json.loads(subprocess.run(command, capture_output=True, text=True).stdout)["systems"]
    seconds, properties = time.monotonic() - started, system["properties"]
    sets = " + ".join(str(len(each["cut_sets"] or ())) for each in properties)
    extents = {"all" if each["cut_sets_complete"] else str(each["cut_sets_complete_to"]) for each in properties}
    return f"| {label} | {len(system['faults'])} | {', '.join(sorted(extents))} | {sets} | {seconds:.1f} |"


def main() -> None:
    print("| Model | Faults | Orders | Cut sets | Seconds |\n|---|---|---|---|---|")
    for name in ("faulty", "fixed"):
        print(_row(f"wheel brake, {name}", BRAKE / f"{name}.sysml"), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        (model := Path(folder, "plant.sysml")).write_text(plant(10), encoding="utf-8")
        print(_row("plant of 10 loops", model, "--max-order", "3"))


if __name__ == "__main__":
    main()
