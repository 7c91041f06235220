"""Small systems with faults, and their cut sets."""

from support.charts import verified

LINK = """
    part sender { exhibit state m { entry; then Idle; state Idle; state Done;
        transition first Idle accept Go
            do action { send new Msg(false) to receiver; then send new End() to receiver; } then Done; } }
    part receiver {
        attribute count : Integer := 0; attribute got : Boolean := false;
        exhibit state m { entry; then Open; state Open; state Closed;
            transition first Open accept x : Msg
                do action { assign count := min(count + 1, 2); then assign got := x.bit; } then Open;
            transition first Open accept End then Closed; } }
"""


def rig(body, *directives, definitions=""):
    comments = "".join(f"    //@fsm:{each}\n" for each in directives)
    events = "item def Go; item def End; item def Break; item def Msg { attribute bit : Boolean; }"
    imports = "private import ScalarValues::*; private import SI::*;"
    return f"package P {{ {imports} {events}\n{definitions}\npart rig {{\n{comments}{body}\n}} }}\n"


def cut_sets(text, **options):
    """For each property, its sets as words. All must be complete."""
    found = [each.cut_sets for each in verified(text, cut_sets=True, explain=False, **options).properties]
    assert all(each.is_complete for each in found), [each.reason for each in found]
    return [[" ".join(one.faults) for one in each.sets] for each in found]
