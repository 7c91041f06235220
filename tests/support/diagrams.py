"""One text as a Mermaid and as a PlantUML diagram."""

import statecert


def mermaid(body):
    return f"stateDiagram-v2\n{body}"


def plantuml(body):
    return "@startuml\n" + body.replace("%%", "'") + "\n@enduml\n"


def both(body):
    return [statecert.load_text(mermaid(body), name="m.mmd"), statecert.load_text(plantuml(body), name="m.puml")]


def errors(model):
    found = (each for each in model.diagnostics if each.code.is_input_error)
    return [(each.code.name, each.span.line if each.span else None) for each in found]


def verdicts(model):
    assert errors(model) == []
    return {each.id: str(each.verdict) for system in model.verify(explain=False).systems for each in system.properties}
