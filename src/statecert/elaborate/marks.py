"""The directives that say of a transition what standard SysML and Mermaid have no words for."""

from statecert.base.diagnostics import Code, error
from statecert.elaborate.annotations import Annotations
from statecert.elaborate.nodes import Node, last_name
from statecert.syntax import tree


def marked(detail: tree.Transition, transition: Node, annotations: Annotations) -> tree.Transition:
    for directive in annotations.of(transition, "history"):
        (depth,) = directive.match(r"(?:\w+\s*=\s*|=\s*)?(deep|shallow)?", "deep, or @fsm:history shallow")
        detail = detail._replace(history=depth.text.lower() if depth else "shallow")
    for word in ("every", "internal", "terminate"):
        for directive in annotations.of(transition, word):
            directive.match("", "with nothing after it")
            source, trigger, target = detail.source, detail.trigger, detail.target
            if word == "every" and trigger and trigger.kind == "after":
                detail = detail._replace(trigger=trigger._replace(kind="every"))
            elif word == "internal" and source and target and source.span.text == target.span.text:
                detail = detail._replace(target=None)
            elif word == "terminate" and target and last_name(target) in ("done", tree.DONE):
                detail = detail._replace(target=tree.Name(target.span, (tree.TERMINATE,)))
            else:
                fitting = {"every": "with 'after'", "internal": "from a state to itself", "terminate": "to done"}
                message = f"@fsm:{word} must stand before a transition {fitting[word]}"
                raise error(Code.E_DIRECTIVE, message, directive.span)
    return detail
