"""Respellings that move what a usage says into a definition, and that put it right again by redefinition."""

import re

from metamorphic.outline import NAME, Line, rename

_GUARD = re.compile(r"(transition \w+ first [^{]*? if )(?!else)([^{;]+?)((?: do action| then |;).*)")
_ACTION = re.compile(r"(.*\b(?:do|entry|exit) action) \{ (.*?) \}((?: then [\w.\[\]*]+)?(?:;| \{ @.*)?)")
_FIRST_VALUE = re.compile(r"attribute \w+ : (\w+) := ([^;]+);")
_BOUND = re.compile(r"((?:in|inout|ref) (?:attribute|part)) (\w+)( : \w+)? = (\w+);")
_DECOYS = {"Integer": "7", "Real": "7.5", "Boolean": "true", "Mode1": "Mode1::lit3"}


def calls(draft):
    """Guards become calls, and actions get types, with the attributes as their parameters."""
    for part in draft.parts:
        for line in part.walk():
            if (found := _GUARD.fullmatch(line.text)) and "p1" not in found[2] and draft.chance(0.3):
                line.text = found[1] + _call(draft, found[2], part) + found[3]
            if (found := _ACTION.fullmatch(line.text)) and "p1" not in found[2] and draft.chance(0.3):
                line.text = f"{found[1]} {_typed_action(draft, found[2], part)}{found[3]}"


def _parameters(draft, line):
    names = dict.fromkeys(each for each in NAME.findall(line.text) if each in draft.attributes)
    parameters = {draft.fresh("v"): name for name in names}
    for parameter, name in parameters.items():
        rename([line], name, parameter)
    return parameters


def _call(draft, guard, part):
    result, name = Line(guard), draft.fresh("Test")
    parameters = _parameters(draft, result)
    heading = [Line(f"in {each} : {draft.attributes[value]};") for each, value in parameters.items()]
    draft.define(Line(f"{draft.pick('calc', 'constraint')} def {name}", [*heading, result]), [draft.system, part])
    by_name = [f"{each} = {value}" for each, value in reversed(parameters.items())]
    return f"{name}({', '.join(draft.pick(by_name, parameters.values()))})"


def _typed_action(draft, statements, part):
    steps, name = Line(statements), draft.fresh("Do")
    parameters = _parameters(draft, steps) if draft.chance(0.7) else {}
    heading = [Line(f"inout {each} : {draft.attributes[value]};") for each, value in parameters.items()]
    draft.define(Line(f"action def {name}", [*heading, steps]), [draft.system, part])
    form = draft.pick("inout {0} = {1};", "inout :>> {0} = {1};", "inout {0}_1 = {1};")
    return f"{draft.fresh('do')} : {name} {{ {' '.join(form.format(*each) for each in parameters.items())} }}"


def definitions(draft):
    """The bodies of parts and states move into definitions."""
    _lift_below(draft, draft.system, [], redefines=False)


def redefinition(draft):
    """The same, but the definition has wrong values, transitions and actions, which are redefined."""
    _lift_below(draft, draft.system, [], redefines=True)


def _lift_below(draft, usage, around, redefines):
    for member in usage.members("part", "state", "part def", "state def"):
        if member.body:
            _lift_below(draft, member, [*around, usage], redefines)
    if usage.body and draft.chance(0.6):
        _lift(draft, usage, around, redefines)


def _lift(draft, usage, around, redefines):
    kind, is_parallel = usage.kind.removesuffix(" def"), " parallel" * usage.text.endswith(" parallel")
    heading, *inherited = re.split(" :>? ", usage.text.removesuffix(" parallel"))
    general = Line(" :> ".join([f"{kind} def {draft.fresh(kind.title())}", *inherited]) + is_parallel, usage.body)
    usage.body = _overrides(draft, general) if redefines else []
    for line in general.body:
        if found := _BOUND.fullmatch(line.text):
            line.text = f"{found[1]} {found[2]}{found[3] or ''};"
            usage.body.append(Line(f"{draft.pick(found[1] + ' ', '')}:>> {found[2]} = {found[4]};"))
    usage.text = f"{heading} {':>' if usage.kind.endswith(' def') else ':'} {general.name}{is_parallel}"
    draft.define(general, around)


def _overrides(draft, general):
    """Spoils some members, and gives those that redefine them as they were."""
    found = []
    for line in draft.some(general.body):
        if (value := _FIRST_VALUE.fullmatch(line.text)) and value[1] in _DECOYS:
            name, start = line.name, draft.pick("", "attribute ", f"attribute {line.name} ")
            line.text = f"attribute {name} : {value[1]}{draft.pick('', ' := {}', ' default {}')};"
            line.text = line.text.format(_DECOYS[value[1]])
            if name in start and draft.chance():
                rename((each for each in general.walk() if not each.is_directive), name, old := draft.fresh(name))
                name = old
            found.append(Line(f"{start}:>> {name} := {value[2]};"))
        elif line.kind == "transition" and " first " in line.text and ":>>" not in line.text:
            found.append(_transition(draft, general, line))
        elif line.text.startswith("exit action {"):
            found.append(Line(line.text))
            line.text = line.text.replace("{ ", "{ send new Stray1() to self; ", 1)
        elif line.kind == "state" and line.body and line.members("transition"):
            moved = draft.some(each for each in line.members("transition") if ":>>" not in each.text)
            heading = f"state :>> {line.name}{' parallel' * line.text.endswith(' parallel')}"
            found.append(Line(heading, [_transition(draft, line, each) for each in moved]))
    return found


def _transition(draft, owner, line):
    """It is left out of its owner, or a wrong one stands there."""
    if draft.chance() or line.marks:
        owner.body.remove(line)
        return line
    name, source = line.name, line.text.partition(" first ")[2].split()[0]
    right = Line(line.text.replace(" first ", f" :>> {name} first ", 1))
    line.text = f"transition {name} first {source} then {source};"
    return right
