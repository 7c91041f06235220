"""Timers that differ by seven orders of magnitude. Counting them out would run into the time limit."""

import pytest

from statecert import load_text

BLINKER = """state Blinker { entry; then Lit; state Lit; state Dark;
    transition first Lit accept after 10 [ms] then Dark; transition first Dark accept after 20 [ms] then Lit; }"""
SERVICE = """state Service { entry; then Running; state Running; state Due;
    transition first Running accept after 48 [h] then Due; transition first Due accept Serviced then Running; }"""
BACKUP = """state Backup { entry; then Fresh; state Fresh; state Stale;
    transition first Fresh accept after 24 [h] then Stale; transition first Stale accept Saved then Fresh; }"""


@pytest.mark.parametrize(
    ("regions", "formula", "verdict"),
    [
        ([SERVICE], "G (Running -> F[<=48 h] Due)", "proved"),
        ([SERVICE], "G (Running -> F[<=47 h] Due)", "violated"),
        ([SERVICE, BACKUP], "G (Running -> F[<=48 h] Due)", "proved"),
        ([SERVICE, BACKUP], "G (Fresh -> F[<=23 h] Stale)", "violated"),
        ([SERVICE, BACKUP], "G (Fresh -> F Stale)", "proved"),
        ([SERVICE, BACKUP], "!Due W Stale", "proved"),
    ],
)
def test_long_timers_beside_a_short_one(regions, formula, verdict, monkeypatch):
    monkeypatch.setattr("statecert.engines.bdd.walks.LONGEST_PATH", 50)
    model = load_text(f"state def Plant parallel {{ {BLINKER} {' '.join(regions)} }}", ltl=[formula])
    (system,) = model.verify(engine="bdd", explain=False).systems
    assert [each.verdict.value for each in system.properties] == [verdict]
