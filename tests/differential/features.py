"""The constructs that a random system can use."""

_STRUCTURE = """nesting parallel crossing done completion guarded_initial choice priority internal history defer
terminate final"""
_ACTIONS = "entry_exit do opaque if loop"
_TRIGGERS = "guard_only when timer every unscheduled untimed"
_PARTS = "parts send ports payload specialization default_queue rendezvous"
_DATA = """boolean enumeration integer negative remainder division input real_variable real_input real_payload
wide_input valueless counter"""
_CLAIMS = "fairness assumption within_events within_time past prev windows complete waypoint constraint"
_ORDERS = "race unordered ordered assigned_input"
_FAULTS = "zero_divisor no_branch"
LENGTHS = ("varying_timer", "tolerance", "delay")  # only on request, as the log monitor and some exports refuse them

FEATURES = tuple(" ".join((_STRUCTURE, _ACTIONS, _TRIGGERS, _PARTS, _DATA, _CLAIMS, _ORDERS, _FAULTS)).split())
FEATURES += LENGTHS

# Some exports cannot carry these, so a model has them only if it is asked to.
EXTRAS = ("activity", "activity", "performed", "owned", "frame", "state_guard", "fork", "collection")
FEATURES += tuple(dict.fromkeys(EXTRAS))

_NEEDS = {
    "activity": ["integer"],
    "performed": ["integer"],
    "owned": ["integer"],
    "frame": ["parts", "integer"],
    "state_guard": ["parts"],
    "fork": ["parallel"],
    "collection": ["integer"],
    "parallel": ["nesting"],
    "crossing": ["parallel"],
    "done": ["nesting", "completion"],
    "history": ["nesting"],
    "guarded_initial": ["input"],
    "choice": ["integer"],
    "no_branch": ["choice"],
    "entry_exit": ["integer"],
    "do": ["integer"],
    "opaque": ["boolean"],
    "if": ["integer"],
    "loop": ["integer"],
    "guard_only": ["input"],
    "when": ["input"],
    "untimed": ["timer"],
    "within_time": ["timer"],
    "windows": ["timer"],
    "prev": ["integer"],
    "ports": ["parts", "send"],
    "default_queue": ["send"],
    "rendezvous": ["parts"],
    "payload": ["integer"],
    "negative": ["integer"],
    "remainder": ["negative"],
    "division": ["integer"],
    "zero_divisor": ["division"],
    "valueless": ["integer"],
    "constraint": ["integer"],
    "race": ["parallel", "entry_exit"],
    "unordered": ["integer"],
    "ordered": ["race"],
    "assigned_input": ["input", "integer"],
    "varying_timer": ["timer", "integer"],
    "tolerance": ["timer"],
    "delay": ["ports", "within_time"],
}
# Faults leave little to prove, and data with no bound is slow to check without the reductions.
_WEIGHTS = {"zero_divisor": 0.4, "no_branch": 0.4, "counter": 0.5, "parallel": 2, "parts": 2, "send": 2, "timer": 2}
_WEIGHTS |= {"race": 4, "ordered": 2} | dict.fromkeys((*LENGTHS, *EXTRAS), 0)


def with_prerequisites(features):
    if unknown := set(features) - set(FEATURES):
        raise ValueError(f"unknown features: {', '.join(sorted(unknown))}")
    found = list(features)
    for feature in found:
        found += _NEEDS.get(feature, [])
    return frozenset(found)


def handful(random):
    return random.choices(FEATURES, [_WEIGHTS.get(each, 1) for each in FEATURES], k=random.randint(3, 7))
