"""Respellings of how the parts of a system reach its attributes and one another."""

import re

from metamorphic.outline import Line, rename


def ports(draft):
    """Sends go through new ports, machines move into inner parts, and connections get types."""
    for part in draft.parts:
        for other in draft.some((each for each in draft.parts if each is not part), 0.4):
            _send_through_a_port(draft, part, other)
    addressed = {name for part in draft.parts for name in part.names()}  # `to p` reaches no inner part of p
    for part in draft.some(each for each in draft.parts if each.members("port") and each.name not in addressed):
        _delegate(draft, part)
    for line in draft.system.body:
        if ends := re.fullmatch(r"connect (\S+) to (\S+);", line.text):
            line.text = _connection(draft, *ends.groups())
    for part in draft.some(draft.parts):
        for name in draft.some(_attributes_in(draft, part)):
            port, definition = draft.fresh("tap"), draft.fresh("Tap")
            rename(part.walk(), name, f"{port}.level1")
            draft.package.body.append(Line(f"port def {definition} {{ attribute level1 : {draft.attributes[name]}; }}"))
            part.body.append(Line(f"port {port} : {definition};"))
            draft.system.body.append(Line(f"bind {part.name}.{port}.level1 = {name};"))


def _send_through_a_port(draft, part, other):
    if sending := [each for each in part.walk() if f") to {other.name};" in each.text]:
        outlet, inlet, definition = draft.fresh("outlet"), draft.fresh("inlet"), draft.fresh("Line")
        for line in sending:
            line.text = line.text.replace(f") to {other.name};", f") via {outlet};")
        draft.package.body.append(Line(f"port def {definition};"))
        part.body.append(Line(f"port {outlet} : {definition};"))
        other.body.append(Line(f"port {inlet} : ~{definition};"))
        draft.system.body.append(Line(f"connect {part.name}.{outlet} to {other.name}.{inlet};"))


def _delegate(draft, part):
    core = Line(f"part {draft.fresh('core')}", [each for each in part.body if each.kind != "port"])
    outer = part.members("port")
    part.body = [*outer, core]
    for port in outer:
        inner = draft.fresh(port.name)
        rename(core.walk(), port.name, inner)
        core.body.append(Line(f"port {inner} : {port.type};"))
        ends = draft.random.sample((port.name, f"{core.name}.{inner}"), 2)
        part.body.append(Line(draft.pick("bind {} = {};", "connect {} to {};").format(*ends)))


def _connection(draft, source, target):
    kind, definition = draft.pick("interface", "connection"), draft.fresh("Link")
    if draft.chance(0.3):
        return f"connect {target} to {source};"
    draft.package.body.append(Line(f"{kind} def {definition} {{ end port near1; end port far1; }}"))
    head = f"{kind} {draft.fresh('link')} : {definition}"
    return draft.pick(
        f"{head} connect {source} to {target};",
        f"{head} connect near1 ::> {source} to far1 ::> {target};",
        f"{head} {{ end port :>> near1 ::> {source}; end port :>> far1 ::> {target}; }}",
    )


def bindings(draft):
    """A part gets names of its own for the attributes of the system, and for the other parts."""
    for part in draft.parts:
        for name in draft.some(_attributes_in(draft, part), 0.8):
            forms = ["ref attribute {} = {};", "inout attribute {} = {};"]
            forms += ["attribute {} ::> {};"] * (name not in draft.ranged)  # it would assert the range once more
            joints = ["bind {1} = {0};", "bind {0} = {1};"]
            is_read_only = not any(f"assign {name} " in each.text or f"= {name};" in each.text for each in part.walk())
            if is_read_only and draft.chance():
                form = draft.pick("in attribute {} = {};", "in attribute {};")
                _bind(draft, part, name, draft.attributes[name], form, draft.pick(*joints, "flow from {0} to {1};"))
            else:
                form = draft.pick(*forms, "attribute {};", "attribute {};")
                _bind(draft, part, name, draft.attributes[name], form, draft.pick(*joints))
        for other in draft.some((each for each in draft.parts if each is not part and each.name in part.names()), 0.8):
            form = draft.pick("ref part {} = {};", "ref part {} :> {};", "ref part {};")
            _bind(draft, part, other.name, None, form, "bind {1} = {0};")


def _attributes_in(draft, part):
    return sorted(part.names() & draft.attributes.keys())


def _bind(draft, part, name, sort, form, joint):
    own = draft.fresh(name)
    rename(part.walk(), name, own)
    part.body.append(Line(form.format(f"{own} : {sort}" if sort else own, name)))
    if form.count("{}") == 1:
        draft.system.body.append(Line(joint.format(name, f"{part.name}.{own}")))
