"""The commands in docs/diagrams.md work."""

import re
from pathlib import Path

from statecert.cli.main import main

MANUAL = (Path(__file__).parents[2] / "docs" / "diagrams.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def test_every_command_succeeds(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("door.mmd").write_text(blocks("mermaid")[0], encoding="utf-8")
    for command in "".join(blocks("sh")).splitlines():
        assert main(command.split()[1:]) == 0, command
    assert "0 deadlocked" in capsys.readouterr().out
    assert {path.suffix for path in tmp_path.iterdir()} == {".mmd", ".sysml", ".puml", ".dot", ".json"}
