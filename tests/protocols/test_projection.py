"""Well-formedness, the skeleton, and logs of messages."""

import re
from random import Random

import pytest

from statecert.base.diagnostics import InputError
from statecert.model.conversations import Action
from statecert.transform.protocols.projection import projections_of
from support.running import command
from support.sessions import loaded, mermaid, random_protocol, results_of


def faults(protocol):
    return [each for each in loaded(mmd=mermaid(protocol)).diagnostics if each.code.name != "W_NO_EFFECT"]


@pytest.mark.parametrize(
    "protocol",
    [
        "alt;a->>b: X;c->>b: Z;else;a->>b: Y;c->>b: Z;end",  # c does the same in both
        "alt;a->>b: X;b->>c: X;else;a->>b: Y;b->>c: Y;end;c->>a: Z",
        "alt;a->>b: X;a->>b: Y;else;a->>b: X;a->>b: Z;end",  # they part later
        "alt;a->>b: X;b->>c: Z;else;a->>b: Y;end",  # c only waits in vain
        "alt;a->>b: X;c->>d: Z;else;c->>d: Z;a->>b: Y;end",
        "opt;a->>b: X;end;a->>b: Y",
        "par;a->>b: X;b->>a: Y;and;opt;a->>b: V;end;a->>b: W;end",
        "loop;par;a->>c: X;and;b->>c: Y;end;end",
        "loop;a->>b: X;end;a->>b: X;a->>b: Y",
        "loop;a->>b: X;end;a->>b: Y;b->>a: Z",
        "loop;a->>c: X;b->>c: Y;end",  # nothing follows, so nobody need know when it ends
        "loop;alt;a->>b: X;b->>log: L;else;a->>log: M;end;end",
        "par;a->>b: X;b->>a: Y;and;b->>a: Z;end;a->>b: W",
    ],
)
def test_well_formed(protocol):
    assert faults(protocol) == []


@pytest.mark.parametrize(
    ("protocol", "line", "words"),
    [
        ("alt;a->>b: X;c->>b: Y;else;a->>b: Z;c->>b: W;end", 3, "c cannot know which branch a takes"),
        ("alt;a->>b: X;else;b->>a: Y;end", 3, "b cannot know which branch a takes"),
        ("alt;a->>b: X;b->>a: Y;else;a->>b: X;b->>a: Z;end", 3, "b cannot know which branch a takes"),
        ("a->>c: Z;opt;a->>b: X;c->>b: Y;end", 4, "c cannot know whether a takes this opt"),
        ("opt;a->>b: X;end;b->>a: Y", 3, "b cannot know whether a takes this opt"),
        ("loop;a->>b: X;end;b->>a: Y", 3, "b cannot know whether a goes round this loop again"),
        ("alt;a->>b: X;b->>a: Y;a->>b: V;else;a->>b: X;b->>a: Y;a->>b: W;end", 6, "the branches begin alike"),
        ("opt;a->>c: X;end;b->>c: Y", 6, "Y from b can reach c early"),
        ("par;a->>b: X;and;a->>b: X;end", 6, "b cannot know to which branch of a par X from a belongs"),
    ],
)
def test_not_well_formed(protocol, line, words):
    (found,) = faults(protocol)
    assert (found.code.name, found.span.line, words in found.message) == ("E_PROTOCOL", line, True)


def well_formed(seeds):
    for seed in seeds:
        random = Random(seed)
        text = random_protocol(random, random.choice(["ab", "abc", "abcd"]), random.randint(3, 8))
        model = loaded(mmd=text)
        if [each.code.name for each in model.diagnostics] == ["W_NO_EFFECT"]:
            yield random, text, model


def stuck_states(projections, room=2):
    """Of the projections side by side, each taking any waiting message that it expects. It shares no code with ours."""
    names = list(projections)
    found = [((0,) * len(names), ())]
    seen = set(found)
    for places, waiting in found:
        following = []
        for number, name in enumerate(names):
            for (is_send, peer, label), target in projections[name][places[number]].moves.items():
                moved = (*places[:number], target, *places[number + 1 :])
                if is_send and waiting.count((name, peer, label)) < room:
                    following.append((moved, tuple(sorted((*waiting, (name, peer, label)), key=lambda e: e[:2]))))
                elif not is_send:
                    expected = projections[name][places[number]].moves
                    own = [e for e in waiting if e[:2] == (peer, name) and Action(False, peer, e[2]) in expected]
                    if own and own[0][2] == label:
                        at = waiting.index(own[0])
                        following.append((moved, waiting[:at] + waiting[at + 1 :]))
        is_over = not waiting and all(
            projections[name][place].is_final for name, place in zip(names, places, strict=True)
        )
        yield from [(places, waiting)] * (not following and not is_over)
        found += (each for each in dict.fromkeys(following) if each not in seen and len(found) < 2000)
        seen.update(following)


def test_the_projections_of_random_protocols_leave_nobody_waiting_and_no_message_over():
    models = [model for _, _, model in well_formed(range(60))]
    assert len(models) > 35
    assert [each for model in models for each in stuck_states(projections_of(model._project.protocols[0]))] == []


@pytest.mark.parametrize("seed", [1, 4, 6, 9])
def test_a_skeleton_conforms_and_cannot_deadlock_and_one_changed_message_is_caught(seed):
    ((random, text, model),) = well_formed([seed])
    skeleton = model.export("sysml2")
    results = loaded(mmd=text, sysml=skeleton).verify(explain=False)
    assert ([each.verdict for each in results.properties], results.diagnostics) == (["proved"] * 2, ())
    send = random.choice(list(re.finditer(r"send new (\w+)", skeleton)))
    changed = f"item def Other; {skeleton[: send.start(1)]}Other{skeleton[send.end(1) :]}"
    assert results_of(loaded(mmd=text, sysml=changed))["PROTO-01"].verdict == "violated"


def test_a_skeleton_with_awkward_names_early_messages_and_a_sender_that_runs_ahead():
    text = mermaid("loop;in->>system: do it;state->>system: do it;state->>system: X;system->>in: do it;end")
    results = loaded(mmd=text, sysml=loaded(mmd=text).export("sysml2")).verify(explain=False)
    assert ([each.verdict for each in results.properties], results.diagnostics) == (["proved"] * 2, ())


def entries(*messages):
    return [dict(zip(("from", "to", "message"), each.split(), strict=True)) for each in messages]


@pytest.mark.parametrize(
    ("protocol", "log", "outcome", "note"),
    [
        ("a->>b: X;b->>a: Y", ["a b X", "a logger L"], ("conforms", None), "the protocol is not over: a is to take Y"),
        ("a->>b: X;b->>a: Y", ["b a Y"], ("violated", 1), "the protocol lets b take X from a"),
        ("a->>b: X;b->>c: Y", ["a b X", "b a Y"], ("violated", 2), "the protocol lets b send Y to c"),
        ("a->>c: X;b->>c: Y;c->>a: Z", ["b c Y", "a c X(3)", "c a Z"], ("conforms", None), "the protocol may end here"),
        ("a->>c: X;b->>c: Y;c->>a: Z", ["b c Y", "c a Z"], ("violated", 2), "the protocol lets c take X from a"),
        ("opt;a->>c: X;end;b->>a: Y", ["b a Y", "a c X"], ("conforms", None), "the protocol may end here"),
    ],
)
def test_a_log_against_a_protocol_alone(protocol, log, outcome, note):
    result = loaded(mmd=mermaid(protocol)).monitor(entries(*log))
    assert ((result.outcome, result.line), result.notes[0][: len(note)]) == (outcome, note)


@pytest.mark.parametrize("log", [[{"event": "X"}], entries("x y X"), entries("client server X", "clinet server Y")])
def test_a_log_that_would_go_unchecked_is_refused(log):
    with pytest.raises(InputError):
        loaded(mmd=mermaid("client->>server: X")).monitor(log)


def test_the_command_with_protocols_alone(tmp_path, capsys):
    blocks = (f"```mermaid\n{mermaid(each)}```\n" for each in ("a->>b: X", "opt;a->>b: X;end;b->>a: Y"))
    (page := tmp_path / "design.md").write_text("".join(blocks))
    assert command(capsys, page)[0] == 1
    assert command(capsys, "-i", page, "-e", "sysml2")[0] == 1
    page.write_text(page.read_text().replace("opt", "rect red"))
    assert command(capsys, page, "--ltl", "G true")[0] == 2
    assert "pick one with --top: PROTO-01, PROTO-02" in command(capsys, "-i", page, "-e", "sysml2")[1]
    code, printed = command(capsys, "-i", page, "-e", "sysml2", "--top", "PROTO-02")
    assert (code, "send new Y() to a" in printed, "warning" in printed) == (0, True, False)
