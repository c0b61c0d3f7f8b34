"""A tool's parameters as JSON Schema: short, and in the subset that every model provider takes.

Google's models reject `$ref`, `anyOf` and `const`; llama.cpp cannot compile most patterns.
"""

from typing import Any

from msgspec import inspect

SCALARS = {
    inspect.StrType: "string",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
}


def json_schema(parameters: type) -> dict[str, Any]:
    return _schema(inspect.type_info(parameters)) | {"additionalProperties": False}


def _schema(kind: inspect.Type) -> dict[str, Any]:
    match kind:
        case inspect.Metadata():
            return _schema(kind.type) | (kind.extra_json_schema or {})
        case inspect.UnionType():
            # `None` stands for a parameter that was left out.
            (given,) = (one for one in kind.types if not isinstance(one, inspect.NoneType))
            return _schema(given)
        case inspect.LiteralType():
            return {"type": "string", "enum": list(kind.values)}
        case inspect.ListType():
            return {"type": "array", "items": _schema(kind.item_type)}
        case inspect.StructType():
            properties = {field.encode_name: _schema(field.type) for field in kind.fields}
            required = [field.encode_name for field in kind.fields if field.required]
            schema = {"type": "object", "properties": properties}
            return schema | {"required": required} if required else schema
    return {"type": SCALARS[type(kind)]}
