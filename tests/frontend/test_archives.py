"""Archives, sysand projects, and packages that several files declare."""

from zipfile import ZIP_DEFLATED, ZipFile

import pytest

import statecert

LIBRARY = "package Lib { attribute limit = %d; state def Unused { entry; then A; state A; } }"
MODEL = """package App { private import Lib::*;
state def M { entry; then A; state A; assert constraint { limit == 2 } } }"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(text, dict):
            with ZipFile(folder / name, "w", ZIP_DEFLATED) as archive:
                for member in text.items():
                    archive.writestr(*member)
        else:
            (folder / name).write_text(text)


def outcome(*paths, **options):
    results = statecert.load(*paths, **options).verify()
    errors = [each.code.name for each in results.diagnostics if each.code.is_input_error]
    return [each.name for each in results.systems], [each.verdict for each in results.properties], errors


def listing(*versions):
    return "".join(f'[[project]]\nname = "lib"\nversion = "{n}.0.0"\npath = "lib/lib_{n}"\n' for n in versions)


def test_an_archive_as_input_and_as_an_import(tmp_path):
    write(tmp_path, {"lib.kpar": {".project.json": "{}", "a/lib.sysml": LIBRARY % 2}, "app.kpar": {"m.sysml": MODEL}})
    expected = (["M"], ["proved"], [])
    assert outcome(tmp_path / "app.kpar", import_dirs=[tmp_path / "lib.kpar"]) == expected
    assert outcome(tmp_path / "app.kpar", import_dirs=[tmp_path]) == expected


def test_an_archive_in_a_folder_gives_only_what_the_sources_lack(tmp_path):
    write(tmp_path, {"m.sysml": MODEL, "lib.kpar": {"l.sysml": LIBRARY % 2}, "output/app.kpar": {"m.sysml": MODEL}})
    assert outcome(tmp_path) == (["M"], ["proved"], [])


def test_a_damaged_archive_is_an_error(tmp_path):
    write(tmp_path, {"app.kpar": "not a zip"})
    assert outcome(tmp_path / "app.kpar") == ([], [], ["E_IO"])


@pytest.mark.parametrize(
    "installed",
    [
        {"sysand_env/0af3/2.0.0.kpar/lib.sysml": LIBRARY % 2},
        {
            **{f".sysand/lib/lib_{n}/lib.sysml": LIBRARY % n for n in (1, 2)},
            ".sysand/env.toml": listing(1, 2),
            "sysand-lock.toml": listing(2),
        },
    ],
)
@pytest.mark.parametrize("given", [".", "src/m.sysml"])
def test_the_dependencies_of_a_sysand_project(tmp_path, installed, given):
    write(tmp_path, {".project.json": "{}", "src/m.sysml": MODEL, **installed})
    assert outcome(tmp_path / given) == (["M"], ["proved"], [])


def test_a_package_goes_on_in_a_file_that_is_not_an_input(tmp_path):
    write(tmp_path, {"m.sysml": f"package Acme {{ {MODEL} }}", "lib.sysml": f"package Acme {{ {LIBRARY % 2} }}"})
    assert outcome(tmp_path / "m.sysml") == (["M"], ["proved"], [])
