"""Checks a call's arguments against the tool's JSON Schema, and mends the slips that small models make.

A value that fits the schema is never changed. Imports jsonschema: load it off the event loop.
"""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from jsonschema.protocols import Validator
from referencing import Registry
from referencing.exceptions import Unresolvable

from agent.errors import ToolError
from agent.history.messages import Json, ToolSchema
from agent.text.unicode import mended

_ROUNDS = 4  # one mend can uncover another: a quoted list of quoted numbers
_MOST_COMPLAINTS = 5
_LONGEST_COMPLAINT = 300
_UNIONS = ("anyOf", "oneOf")
_ADMITS_OTHER_NAMES = {"additionalProperties", "patternProperties", "$ref", "allOf", "if", *_UNIONS}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def checked(given: Json | None, tool: ToolSchema, *, drop_unknown: bool = True) -> Json:
    """`given` is None if the model wrote something other than a JSON object.

    An argument that the schema does not know is left out, or with `drop_unknown` off is an error.
    """
    names = ", ".join(tool.parameters.get("properties") or ()) or "no named arguments"
    if given is None:
        raise ToolError(f"The arguments are not a JSON object. {tool.name} takes: {names}.")
    given = dict(json.loads(mended(json.dumps(given, ensure_ascii=False))))  # an escape may be half a pair
    renamed = _under_known_names(given, tool.parameters)
    unknown = _unknown_names(renamed, tool.parameters)
    if unknown and not drop_unknown:
        raise ToolError(f"{tool.name} has no argument {unknown[0][:100]!r}. It takes: {names}.")
    try:
        validator = _validator(json.dumps(tool.parameters))
        arguments: Json = _corrected(
            {name: renamed[name] for name in renamed if name not in unknown}, validator
        )
        errors = list(islice(validator.iter_errors(arguments), _MOST_COMPLAINTS))
    except (SchemaError, Unresolvable):  # no call could mend the schema, so the tool is left to judge
        return given
    if errors:
        raise ToolError(" ".join(dict.fromkeys(_complaint(error, tool.name) for error in errors)))
    return arguments


@lru_cache(maxsize=64)
def _validator(schema_text: str) -> Validator:
    """Making one takes far longer than using it."""
    schema = json.loads(schema_text)
    dialect = validators.validator_for(schema, default=Draft202012Validator)
    dialect.check_schema(schema)
    types = dialect.TYPE_CHECKER.redefine("integer", lambda _, value: type(value) is int)  # so 3.0 becomes 3
    strict: type[Validator] = validators.extend(dialect, type_checker=types)  # type: ignore[no-untyped-call]
    return strict(schema, registry=Registry())  # the default registry would download a $ref


def _under_known_names(given: Json, schema: Json) -> Json:
    """`dry_run` means `dryRun`."""
    if schema.get("additionalProperties", False) is not False:
        return given
    unused = {_bare(name): name for name in schema.get("properties") or () if name not in given}
    return {unused.get(_bare(name), name): value for name, value in given.items()}


def _unknown_names(given: Json, schema: Json) -> list[str]:
    """None, if the schema has a rule for other names, or names no argument at all."""
    if not schema.get("properties") or _ADMITS_OTHER_NAMES & schema.keys():
        return []
    return [name for name in given if name not in (*schema["properties"], *(schema.get("required") or ()))]


def _bare(name: str) -> str:
    return re.sub(r"[-_ ]", "", name).casefold()


def _corrected(value: Any, validator: Validator) -> Any:
    holder = [deepcopy(value)]  # so that the value itself can be replaced, like any of its parts
    for _ in range(_ROUNDS):
        errors = {(0, *error.path): error for error in reversed(list(validator.iter_errors(holder[0])))}
        if not errors:
            break
        for path in sorted(errors, key=len, reverse=True):  # a part, before what holds it
            parent: Any = holder
            for key in path[:-1]:
                parent = parent[key]
            if isinstance(parent, dict) and parent[path[-1]] in (None, ""):  # meant as "not given"
                del parent[path[-1]]
            else:
                parent[path[-1]] = next(_readings(errors[path], validator), parent[path[-1]])
    return holder[0]


def _readings(error: ValidationError, validator: Validator) -> Iterator[Any]:
    """What the model may have meant by a value that breaks one rule."""
    value: Any = error.instance
    rule: Any = error.validator_value
    if error.validator in _UNIONS:
        for branch in (validator.evolve(schema=each) for each in rule):
            if branch.is_valid(reading := _corrected(value, branch)):
                yield reading
    elif error.validator in ("enum", "const"):
        choices = rule if error.validator == "enum" else [rule]
        yield from (each for each in choices if str(each).casefold() == str(value).strip().casefold())
    elif error.validator == "type":
        for reading in _in_other_types(value):
            if any(validator.is_type(reading, kind) for kind in _listed(rule)):
                yield reading


def _in_other_types(value: Any) -> Iterator[Any]:
    unquoted = value
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            unquoted = json.loads(value)
    elif isinstance(value, int | float):
        yield json.dumps(value)
    if not isinstance(unquoted, float) or math.isfinite(unquoted):
        yield unquoted
    if isinstance(unquoted, float) and unquoted.is_integer():
        yield int(unquoted)
    if (word := str(value).strip().lower()) in _TRUTHS:
        yield _TRUTHS[word]
    if not (isinstance(value, str) and value.lstrip().startswith("[")):  # a broken list is not one item
        yield [value]


def _complaint(error: ValidationError, tool: str) -> str:
    rule: Any = error.validator_value
    if error.validator == "required":
        missing = [repr(_place(*error.absolute_path, name)) for name in rule if name not in error.instance]  # type: ignore[operator]
        return f"{tool} needs the argument {' and '.join(missing)}."
    subject = f"The argument {_place(*error.absolute_path)!r}" if error.absolute_path else "The call"
    if error.validator == "type":
        return f"{subject} must be {' or '.join(_with_article(kind) for kind in _listed(rule))}."
    if error.validator == "enum":
        return f"{subject} must be one of: {', '.join(map(str, rule))}."
    if error.context:
        forms = {each.relative_schema_path[0]: each for each in reversed(error.context)}
        options = " Or: ".join(_complaint(forms[index], tool) for index in sorted(forms)[:_MOST_COMPLAINTS])
        return f"{subject} fits none of its forms. Either: {options}"
    # The message starts with the value, which may be a whole document, and ends with the rule.
    return f"{subject} is not valid: {error.message[-_LONGEST_COMPLAINT:]}."


def _place(*path: str | int) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).removeprefix(".")


def _listed(kinds: str | list[str]) -> list[str]:
    return [kinds] if isinstance(kinds, str) else kinds


def _with_article(kind: str) -> str:
    return kind if kind == "null" else f"an {kind}" if kind[0] in "aio" else f"a {kind}"
