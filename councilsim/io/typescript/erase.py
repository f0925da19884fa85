"""From tree-sitter's tree to `Syntax`. Only what is known to mean nothing at run time is left out."""

from tree_sitter import Node

from councilsim.io.typescript.syntax import DEEPEST, Refusal, Syntax, line_of, string_value, text_of

ERASED = {
    "abstract_method_signature",
    "accessibility_modifier",
    "ambient_declaration",
    "asserts_annotation",
    "comment",
    "empty_statement",
    "function_signature",
    "hash_bang_line",
    "implements_clause",
    "index_signature",
    "interface_declaration",
    "method_signature",
    "override_modifier",
    "type_alias_declaration",
    "type_annotation",
    "type_arguments",
    "type_parameters",
    "type_predicate_annotation",
}
# A node with one of these keywords is about types alone, as in `import type` or a class's `declare x: T`.
ERASING_KEYWORDS = {
    "import_statement": {"type"},
    "import_specifier": {"type"},
    "export_statement": {"type", "namespace"},
    "export_specifier": {"type"},
    "public_field_definition": {"declare", "abstract"},
}
PUNCTUATION = {"(", ")", "[", "]", "{", "}", ",", ";", ":", ".", "=>", "${", "?", "readonly", "abstract"}
CASTS = {"as_expression", "satisfies_expression"}
ACCESSES = {"member_expression", "subscript_expression", "call_expression"}
WRAPPERS = {*CASTS, "parenthesized_expression", "non_null_expression", "type_assertion", "instantiation_expression"}
# Other spellings of the same thing.
SAME_AS = {
    "abstract_class_declaration": "class_declaration",
    "member_expression": "subscript_expression",
    "optional_parameter": "required_parameter",
}
NAMES = {"identifier", "type_identifier", "undefined"}
SHORTHANDS = {"shorthand_property_identifier": "pair", "shorthand_property_identifier_pattern": "pair_pattern"}
# The grammar gives several parts of these the same name.
REPEATED_FIELDS = {("switch_case", "body"), ("switch_default", "body"), ("enum_body", "name")}
PROPERTY_MODIFIERS = {"accessibility_modifier", "override_modifier", "readonly"}
LISTS = {"array", "array_pattern", "arguments", "object", "object_pattern"}
ENDED_BY_A_NEWLINE = {
    "return_statement",
    "throw_statement",
    "break_statement",
    "continue_statement",
    "yield_expression",
}


class Eraser:
    """Makes `Syntax` of a tree.

    tree-sitter reads `a + b! * c` as `(a + b)! * c`, and `!f<T>(x)` as `(!f)<T>(x)`. So each such mark is noted in
    `misleading`, and the result holds only if there are none.
    """

    def __init__(self) -> None:
        self.misleading: list[Node] = []

    def required(self, node: Node, depth: int) -> Syntax:
        """The code of a node that is more than a type."""
        syntax = self._erased(node, depth)
        if syntax is None:
            raise Refusal("syntax error: a value is missing. Add it.", node)
        return syntax

    def _erased(self, node: Node, depth: int) -> Syntax | None:
        kind = node.type
        if kind == "string":
            return Syntax(kind, node, string_value(text_of(node)[1:-1], node))
        if kind in NAMES:
            return Syntax("identifier", node, string_value(text_of(node), node))
        if kind == "property_identifier":
            return Syntax("string", node, string_value(text_of(node), node))
        if kind in ERASED:
            return None
        if depth > DEEPEST:
            raise Refusal(f"this is nested more than {DEEPEST} deep. Split it up.", node)
        if kind in WRAPPERS:
            return self._unwrapped(node, depth)
        if kind in SHORTHANDS:
            return _written_in_full(node)
        if kind == "template_string":
            return self._template(node, depth)
        if not node.child_count:
            return Syntax(kind, node, text_of(node))
        syntax = self._with_parts(node, depth)
        return None if _is_only_types(syntax) else self._normalised(syntax)

    def _with_parts(self, node: Node, depth: int) -> Syntax:
        kind = node.type
        syntax = Syntax(SAME_AS.get(kind, kind), node)
        keywords = []
        previous = ""
        for index, child in enumerate(node.children):
            token = child.type
            if token == "comment":
                continue
            if token == "," and kind in LISTS and previous in (",", "[", "(", "{"):
                syntax.items.append(Syntax("hole", child))
            previous = token
            if token in PUNCTUATION:
                continue
            if token == "optional_chain":
                keywords.append("?.")
            elif not child.is_named:
                # Elsewhere, as in `let x!: T`, the mark is a promise to the type checker.
                if token != "!" or kind == "unary_expression":
                    keywords.append(token)
            elif part := self._erased(child, depth + 1):
                role = node.field_name_for_child(index)
                if role is None or role == "decorator" or role in syntax.fields or (kind, role) in REPEATED_FIELDS:
                    syntax.items.append(part)
                else:
                    syntax.fields[role] = part
        syntax.text = " ".join(keywords)
        return syntax

    def _unwrapped(self, node: Node, depth: int) -> Syntax:
        inner = next(child for child in node.named_children if child.type not in ERASED)
        if node.type == "non_null_expression":
            self.misleading.append(node.children[-1])
        if _is_ambiguous(node, inner):
            raise Refusal("it is unclear what this type applies to. Add parentheses.", node)
        return self.required(inner, depth + 1)

    def _template(self, node: Node, depth: int) -> Syntax:
        """Its items are text and values by turns. A tag sees the text as it was written."""
        is_tagged = _parent_kind(node) == "call_expression"
        written = node.text or b""
        items = []

        def add_text(start: int, end: int) -> None:
            text = written[start:end].decode().replace("\r\n", "\n")
            items.append(Syntax("string", node, text if is_tagged else string_value(text, node)))

        position = 1
        for child in node.named_children:
            if child.type == "template_substitution":
                add_text(position, child.start_byte - node.start_byte)
                items.append(self._unwrapped(child, depth + 1))
                position = child.end_byte - node.start_byte
        add_text(position, -1)
        if len(items) == 1 and not is_tagged:
            return items[0]
        return Syntax("template_string", node, items=items)

    def _normalised(self, syntax: Syntax) -> Syntax:
        """One form for the spellings that mean the same, and a mark on those that do not."""
        node = syntax.node
        fields = syntax.fields
        match syntax.kind:
            case "subscript_expression":
                if "property" in fields:
                    fields["index"] = fields.pop("property")
                _mark_optional_chain_end(syntax, "object")
            case "call_expression":
                _mark_optional_chain_end(syntax, "function")
                if type_arguments := node.child_by_field_name("type_arguments"):
                    self.misleading.append(type_arguments)
            case "new_expression":
                fields.setdefault("arguments", Syntax("arguments", node))
            case "arrow_function" if "parameter" in fields:
                parameter = Syntax("required_parameter", node, fields={"pattern": fields.pop("parameter")})
                fields["parameters"] = Syntax("formal_parameters", node, items=[parameter])
            case "update_expression" if node.children[0].is_named:
                syntax.text += " after"
            case "required_parameter":
                # `constructor(private x)` also assigns `this.x`.
                if any(child.type in PROPERTY_MODIFIERS for child in node.children):
                    syntax.text += " property"
            case kind if kind in ENDED_BY_A_NEWLINE:
                written = [child for child in node.named_children if child.type != "comment"]
                if written and line_of(written[0]) > line_of(node):
                    raise Refusal("JavaScript ends this statement at the line break. Join the lines.", node)
        return syntax


def _is_only_types(syntax: Syntax) -> bool:
    """Whether nothing is left of a node, such as `export interface A {}`, once its types are gone."""
    if syntax.kind in ERASING_KEYWORDS and ERASING_KEYWORDS[syntax.kind].intersection(syntax.text.split()):
        return True
    match syntax.kind:
        case "export_statement" | "expression_statement" | "class_heritage":
            return not syntax.parts
        case "internal_module" | "module":
            return "body" in syntax.fields and not syntax.fields["body"].items
        case "required_parameter":
            return "pattern" in syntax.fields and syntax.fields["pattern"].kind == "this"
    return False


def _is_ambiguous(wrapper: Node, inner: Node) -> bool:
    """Whether tsc may group an expression otherwise, as in `a && b as T === c`, `a as any.b` or `a < b > -c`."""
    if wrapper.type == "instantiation_expression":
        return _parent_kind(wrapper) in ACCESSES or _parent_kind(wrapper) == "binary_expression"
    if wrapper.type not in CASTS:
        return False
    parent = wrapper.parent
    if parent and parent.type in ACCESSES:
        return parent.start_byte == wrapper.start_byte
    return inner.type == _parent_kind(wrapper) == "binary_expression"


def _written_in_full(shorthand: Node) -> Syntax:
    name = string_value(text_of(shorthand), shorthand)
    fields = {"key": Syntax("string", shorthand, name), "value": Syntax("identifier", shorthand, name)}
    # Only the long form of this one key sets the prototype.
    return Syntax(SHORTHANDS[shorthand.type], shorthand, "own" if name == "__proto__" else "", fields)


def _mark_optional_chain_end(syntax: Syntax, role: str) -> None:
    """Keep the parentheses of `(a?.b).c`, which throws where `a?.b.c` does not."""
    written = syntax.node.child_by_field_name(role)
    if written is None or written.type != "parenthesized_expression" or syntax.text == "?.":
        return
    link = syntax.fields[role]
    while link.kind in ("subscript_expression", "call_expression"):
        if link.text == "?.":
            syntax.fields[role] = Syntax("optional_chain_end", written, items=[syntax.fields[role]])
            return
        link = link.fields.get("object") or link.fields["function"]


def _parent_kind(node: Node) -> str:
    return node.parent.type if node.parent else ""
