"""Name resolution: scopes, inheritance, imports and aliases, across files."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from statecert.base.diagnostics import Code, Diagnostic, InputError, did_you_mean, error
from statecert.base.source import Span
from statecert.elaborate import library
from statecert.elaborate.nodes import Layer, Node, last_name, only_names_a_requirement
from statecert.elaborate.problems import unsupported
from statecert.elaborate.references import given_behaviour, picked_variant, stands_for
from statecert.syntax import tree
from statecert.syntax.tree import Element, SourceTree

_SELDOM_MEANT = frozenset({"package", "flow", "message", "connection"})  # when something else has the same name


def scopes(layer: Layer | None) -> Iterator[Layer]:
    while layer:
        yield layer
        layer = layer.outer


def _visible(members: list[Node], scope: Layer, skip: Element | None) -> list[Node]:
    """Of a node's members of one name, those that one of its declarations can see."""
    first = members[0]
    if len(members) == len(first.declarations) == 1 and first.own.outer is scope and first.element.name:
        return [] if first.element is skip else members
    visible = [
        member
        for member in members
        if all(each.element is not skip for each in member.declarations)
        and any(each.outer and each.outer.element in scope.inherits for each in member.declarations)
    ]
    # `entry a; exit a;` make two members that are only references to the real `a`.
    declared = [each for each in visible if any(d.element.name or d.element.short_name for d in each.declarations)]
    return declared or ([] if skip and skip.references else visible[:1])


class _Links(dict[Element, list[Element]]):
    """The imports and aliases in each body."""

    def __missing__(self, element: Element) -> list[Element]:
        self[element] = [each for each in element.body if each.kind in ("import", "alias")]
        return self[element]


class Names:
    def __init__(self) -> None:
        self.files: list[Node] = []
        self.system: Node | None = None
        self._targets: dict[tuple[Element, Layer], list[Node]] = {}
        self._links = _Links()

    @cached_property
    def ever_assigned(self) -> set[str]:
        """The last name of the target of every assignment in the project."""
        details = (each.detail for file in self.files for each in tree.elements_in(file.element))
        targets = (each.target for each in details if isinstance(each, tree.Assignment))
        return {last_name(each) for each in targets if isinstance(each, tree.Reference)}

    @cached_property
    def ever_indexed(self) -> set[str]:
        """The last name before every `#(…)` in the project."""
        found = tree.everything_in(*(file.element for file in self.files))
        bases = (each.base for each in found if isinstance(each, tree.Index))
        return {last_name(each) for each in bases if isinstance(each, tree.Reference)}

    @cached_property
    def ever_sends(self) -> bool:
        """Whether there is a `send` anywhere in the project."""
        return any(each.kind == "send" for file in self.files for each in tree.elements_in(file.element))

    def add_file(self, parsed: SourceTree) -> Node:
        root = Element("package", Span(parsed.source, 0, len(parsed.source.text)), body=parsed.elements)
        self.files.append(Node(self, None, [(root, None)]))
        return self.files[-1]

    def generals(self, layer: Layer) -> list[Node]:
        element, found = layer.element, []
        references = [*element.typed_by, *element.specializes]
        if element.references and (element.kind != "reference" or element.body):
            references.insert(0, element.references)
        if behaviour := given_behaviour(layer):
            references.insert(0, behaviour)
        for reference in references:
            general = self.find_quietly(reference, layer.outer, skip=element) if layer.outer else None
            if general is None or self.is_library(general):
                layer.node.missing.append((reference, layer))
            else:
                found.append(general)
                layer.node.missing.extend(general.missing)
        if layer.outer and only_names_a_requirement(element):
            namesake = self.find_quietly(tree.Name(element.span, (element.name or "",)), layer.outer, skip=element)
            found += [namesake] if namesake and namesake.element.kind == "requirement" else []
        if element.value and (variant := picked_variant(layer, found)):
            found.insert(0, variant)
        return found

    @staticmethod
    def is_library(node: Node) -> bool:
        """An installed copy of the standard library reads the same as the built-in one."""
        while node.parent and node.parent.parent:
            node = node.parent
        return "standard" in node.modifiers and library.is_package(node.label)

    def find(self, reference: tree.Expression, scope: Layer, skip: Element | None = None) -> Node | None:
        """`skip` is the declaration being resolved, which cannot stand for itself."""
        if isinstance(reference, tree.Member):
            base = self.find(reference.base, scope, skip)
            return base and self.member(self.follow(base), reference.name)
        if not isinstance(reference, tree.Name):
            return None
        return self._only(self._qualified(reference.parts, scope, skip), reference)

    def find_quietly(self, reference: tree.Expression, scope: Layer, skip: Element | None = None) -> Node | None:
        """None for an ambiguous name too. `unknown` reports that, if behaviour comes to depend on the name."""
        try:
            return self.find(reference, scope, skip)
        except InputError:
            return None

    def require(self, reference: tree.Expression, scope: Layer, what: str) -> Node:
        found = self.find(reference, scope)
        if found is None:
            raise self.unknown(reference, scope, what)
        return found

    def member(self, owner: Node, name: tree.Name) -> Node | None:
        return self._only(self._in_node(owner, name.parts[-1], set()), name)

    def follow(self, node: Node) -> Node:
        """What the feature stands for in the end."""
        seen = {node}
        while (target := stands_for(node)) and target not in seen:
            seen.add(node := target)
        return node

    @staticmethod
    def _only(found: list[Node], name: tree.Name) -> Node | None:
        if len(found) < 2:
            return found[0] if found else None
        # A declaration that is repeated word for word is one declaration.
        distinct = list({(node.parent, node.element.span.one_line): node for node in reversed(found)}.values())[::-1]
        distinct = [node for node in distinct if node.element.kind not in _SELDOM_MEANT] or distinct
        if len(distinct) > 1:
            notes = tuple(f"{'::'.join(node.names)} is declared at {node.span.place}" for node in distinct)
            raise InputError(
                Diagnostic(Code.E_AMBIGUOUS_NAME, f"'{name.span.one_line}' is ambiguous", name.span, notes)
            )
        return distinct[0] if distinct else None

    def _qualified(self, parts: tuple[str, ...], scope: Layer, skip: Element | None) -> list[Node]:
        if len(parts) == 1:
            return self._lexical(parts[0], scope, skip)
        if parts[0] == "$":
            found, rest = self._global(parts[1], scope), parts[2:]
        else:
            found, rest = self._lexical(parts[0], scope, skip), parts[1:]
        for position, part in enumerate(rest):
            owners = [self._as_seen_from(owner, scope) for owner in found]
            found = [member for owner in owners for member in self._in_node(owner, part, set())]
            if not found and position == 0:  # a package may go on in another file
                found = [
                    member for owner in self._global(parts[0], None) for member in self._in_node(owner, part, set())
                ]
        return found

    @staticmethod
    def _as_seen_from(owner: Node, scope: Layer) -> Node:
        """Inside a use of the definition `D`, `D::x` is that use's own `x`."""
        if owner.element.kind not in ("package", "enum"):
            for node in (*(layer.node for layer in scopes(scope)), *scope.node.lineage()):
                if not node.is_expanding and any(layer.element is owner.element for layer in node.layers):
                    return node
        return owner

    def _lexical(self, name: str, scope: Layer, skip: Element | None) -> list[Node]:
        skip = skip or scope.hidden
        layer: Layer | None = scope
        while layer:
            node = layer.node
            if name in node.locals:
                return [node.locals[name]]
            if name in node.members and (found := _visible(node.members[name], layer, skip)):
                return found
            for each in node.layers:
                has_links = self._links[each.element] and each.element in layer.inherits
                if has_links and (found := self._linked(each, name, True, set())):
                    return found
            layer = layer.outer
        return self._global(name, scope)

    def _global(self, name: str, scope: Layer | None) -> list[Node]:
        own = [layer.node for layer in scopes(scope)][-1:]
        return next(
            (
                found
                for files in (own, self.files)
                if (found := [m for file in files for m in file.members.get(name, ())])
            ),
            [],
        )

    def _in_node(self, node: Node, name: str, visited: set[Node]) -> list[Node]:
        if name in node.locals:
            return [node.locals[name]]
        if name in node.members or node in visited:
            members = node.members.get(name, [])
            return [member for member in members if member.element.name or member.element.short_name] or members[:1]
        visited.add(node)
        return next((found for layer in node.layers if (found := self._linked(layer, name, False, visited))), [])

    def _linked(self, layer: Layer, name: str, from_inside: bool, visited: set[Node]) -> list[Node]:
        """Through the aliases and imports of one body. Names hide wildcards, and `::**` takes the outermost."""
        named: list[Node] = []
        wildcard: list[Node] = []
        for link in self._links[layer.element]:
            if not from_inside and "private" in link.modifiers:
                continue
            if not isinstance(link.detail, tree.Import):
                if name in (link.name, link.short_name):
                    return self._target_of(link, layer)
                continue
            for target in self._target_of(link, layer):
                if not link.detail.members and name in (
                    link.detail.target.parts[-1],
                    target.name,
                    target.element.short_name,
                ):
                    named.append(target)
                if link.detail.members or link.detail.recursive:
                    owners = self._below(target) if link.detail.recursive else [target]
                    found = [(owner.depth, each) for owner in owners for each in self._in_node(owner, name, visited)]
                    found = [(depth, each) for depth, each in found if "private" not in each.modifiers]
                    wildcard += [each for depth, each in found if depth == min(depth for depth, _ in found)]
        return named or wildcard

    def _below(self, node: Node) -> Iterator[Node]:
        yield node
        for element in node.element.body:
            if element.body and element in node.feature_of:
                yield from self._below(node.feature_of[element])

    def _target_of(self, link: Element, layer: Layer) -> list[Node]:
        if (link, layer) not in self._targets:
            self._targets[link, layer] = []  # while it is being resolved, it offers nothing
            target = link.detail.target if isinstance(link.detail, tree.Import) else link.references
            if isinstance(target, tree.Name):
                found = self._qualified(target.parts, layer, link)
                if len(target.parts) == 1 and found and found[0].parent in self.files and found[0].kind == "package":
                    found = self._global(target.parts[0], layer)
                self._targets[link, layer] = found
        return self._targets[link, layer]

    def lost_import(self, reference: tree.Expression, scope: Layer) -> Element | None:
        """An import or alias of something that was not found, and that might have declared the name."""
        while isinstance(reference, tree.Member):
            reference = reference.base
        name = reference.parts[0] if isinstance(reference, tree.Name) else None
        pending, seen = list(scopes(scope)), set[Layer]()
        while pending:
            if (layer := pending.pop()) in seen:
                continue
            seen.add(layer)
            for link in self._links[layer.element]:
                targets = self._target_of(link, layer)
                if isinstance(link.detail, tree.Import) and not library.is_package(link.detail.target.parts[0]):
                    is_wildcard = link.detail.members or link.detail.recursive
                    pending += [target.own for target in targets if is_wildcard]
                    if not targets and (is_wildcard or link.detail.target.parts[-1] == name):
                        return link
        return None

    def aliased(self, reference: tree.Reference, scope: Layer) -> str:
        """The library's own name for a reference that is not in the model, seen through an alias."""
        links = (link for layer in scopes(scope) for link in self._links[layer.element])
        name = last_name(reference)
        return next((last_name(link.references) for link in links if link.name == name and link.references), name)

    def unknown(self, reference: tree.Expression, scope: Layer, what: str, also: Iterable[str] = ()) -> InputError:
        if isinstance(reference, tree.Index):
            return unsupported("an index that is not the number of one of several parts", reference.span)
        if not isinstance(reference, tree.Name | tree.Member):
            return error(Code.E_TYPE, f"expected the name of {what}", reference.span)
        owner = None
        self.find(reference, scope)  # the name may be ambiguous rather than unknown
        if isinstance(reference, tree.Member):
            if (owner := self.find(reference.base, scope)) is None:
                return self.unknown(reference.base, scope, what)
            owner = self.follow(owner)
        elif len(reference.parts) > 1:
            owner = self.find(tree.Name(reference.span, reference.parts[:-1]), scope)
        name = last_name(reference)
        known = [*also, *(owner.members if owner else (each for layer in scopes(scope) for each in layer.node.members))]
        hint = did_you_mean(name, known)
        if owner is None and (link := self.lost_import(reference, scope)):
            hint = f"'{link.span.one_line}' at {link.span.place} finds nothing; give its folder with -I"
        where = f" in {owner.label}" if owner else ""
        return error(Code.E_UNKNOWN_NAME, f"unknown name '{name}'{where}: expected {what}", reference.span, hint)
