"""Every model under models/ is a test. Its comments say what must come of it.

On the line of a property or a diagnostic, `// expect:` lists verdicts (`proved`, `ID violated`, `vacuous`) and
diagnostic names. Every property, input error and warning about the reading must be listed so.
On any line: `// expect: systems A B`, `// expect: requirements ID ID`, `// expect: requirement ID status`,
`// expect: unreachable A B`.
`// option: top NAME`, and likewise `initial`, `ltl`, `ctl` and `import` (a folder), say how the model is loaded.
"""

import re
from collections import defaultdict
from pathlib import Path

import pytest

import statecert
from statecert.base.diagnostics import Code
from statecert.results.outcome import Results

MODELS = sorted((Path(__file__).parent / "models").glob("*/*.sysml"))
ABOUT_THE_READING = (
    Code.W_UNREAD,
    Code.W_FREE_NAME,
    Code.W_NO_EFFECT,
    Code.W_NO_INITIAL_STATE,
    Code.W_SHARED_ID,
    Code.W_INTERNAL,
)


def load(path: Path) -> statecert.Model:
    options = defaultdict(list)
    for key, value in re.findall(r"// option: (\w+) (.*)", path.read_text(encoding="utf-8")):
        options[key].append(value)
    return statecert.load(
        path,
        import_dirs=[path.parent / each for each in options.pop("import", [])],
        top=options.pop("top", [None])[0],
        **options,
    )


def outcomes(results: Results, expected: set[tuple[int, str]]) -> set[tuple[int, str]]:
    """An ID, or a finding about behaviour, is compared only where the model names it."""
    found = set()
    for each in results.properties:
        verdict = "vacuous" if each.vacuous else each.verdict.value
        named = each.span.line, f"{each.id} {verdict}"
        found.add(named if named in expected else (each.span.line, verdict))
    for each in results.diagnostics:
        entry = each.span.line if each.span else 1, each.code.name
        if each.code.is_input_error or each.code in ABOUT_THE_READING or entry in expected:
            found.add(entry)
    return found


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_model(path: Path) -> None:
    model = load(path)
    results = model.verify(timeout=20)
    messages = "\n".join(f"{each.span and each.span.line}: {each.message}" for each in results.diagnostics)
    entries = [
        (number, entry.strip())
        for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1)
        for entry in line.partition("// expect:")[2].split(",")
        if entry.strip()
    ]
    assert entries, "the model expects nothing"
    placed = set()
    for number, entry in entries:
        match entry.split():
            case ["systems", *names]:
                assert list(model.systems) == names, messages
            case ["requirement", name, status]:
                assert {each.id: each.status.value for each in results.requirements}.get(name) == status, messages
            case ["requirements", *names]:
                assert [each.id for each in results.requirements] == names, messages
            case ["unreachable", *names]:
                paths = [path for system in results.systems for path in system.unreachable_states]
                assert [path.rpartition(".")[2] for path in paths] == names, messages
            case _:
                placed.add((number, entry))
    assert outcomes(results, placed) == placed, messages
