"""A chain of parts with Real data and one contract each: `python benchmarks/contracts.py [PARTS]`."""

import os
import sys

import statecert

_BEHAVIOUR = """exhibit state smoothing { entry; then Running; state Running;
            transition first Running accept Sample do assign y := (x + y) / 2 then Running; }"""


def chain(parts: int, has_behaviour: bool) -> str:
    """Each stage keeps its output within the range that the next assumes."""
    stages = [f"part stage{n} : Stage;" for n in range(parts)]
    stages += [f"bind stage{n}.x = stage{n - 1}.y;" for n in range(1, parts)]
    stages += [f"//@fsm:contract\n        satisfy requirement keeps{n} : Keeps by stage{n};" for n in range(parts)]
    members = "\n        ".join(stages)
    return f"""package Chain {{
    private import ScalarValues::*;
    item def Sample;
    part def Stage {{
        in attribute x : Real;
        out attribute y : Real := 0.0;
        {_BEHAVIOUR if has_behaviour else ""}
    }}
    requirement def Keeps {{
        subject s : Stage;
        assume constraint inRange {{ s.x >= 0 and s.x <= 100 }}
        require constraint staysInRange {{ s.y >= 0 and s.y <= 100 }}
    }}
    part chain {{
        in attribute signal : Real {{ assert constraint {{ signal >= 0 and signal <= 100 }} }}
        {members}
        bind stage0.x = signal;
        assert constraint Bounded {{ stage{parts - 1}.y <= 100 }}
    }}
}}
"""


def _processor_time() -> float:
    """With that of the workers, which have ended."""
    return sum(os.times()[:4])


def main(parts: int) -> None:
    print("| Stages | Seconds | Verdicts |\n|---|---|---|")
    for label, text in (
        ("contracts only", chain(parts, False)),
        ("contracts only, with a broken assumption", chain(parts, False).replace("signal <= 100", "signal <= 101")),
        ("contracts and behaviour", chain(parts, True)),
        ("behaviour, as one system", chain(parts, True).replace("//@fsm:contract", "")),
    ):
        started = _processor_time()
        results = statecert.load_text(text).verify(budget=120)
        verdicts = ", ".join(sorted({each.verdict.value for each in results.properties}))
        print(f"| {label} | {_processor_time() - started:.1f} | {verdicts}; exit {results.exit_code} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50)
