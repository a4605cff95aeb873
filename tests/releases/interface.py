"""Prints the public interface of the aspectstream that runs it, one fact a line.

A release keeps its promise if it prints every line that an earlier one did.
"""

import dataclasses
import inspect
from enum import EnumType
from typing import get_args

import msgspec
import typer.main

import aspectmodels
from aspectstream.cli.main import app
from aspectstream.settings import Settings


def choices(kind):
    if isinstance(kind, EnumType):
        return [member.value for member in kind]
    return [kind] if isinstance(kind, str) else [each for inner in get_args(kind) for each in choices(inner)]


def commands(command, name):
    yield f"command {name}"
    for place, argument in enumerate(p for p in command.params if p.param_type_name == "argument"):
        yield f"{name} takes argument {place}" + " repeatedly" * (argument.nargs < 0)
    for parameter in command.params:
        is_flag = parameter.param_type_name == "option"
        for spelling in (*parameter.opts, *parameter.secondary_opts):
            title = f"{name} {spelling if is_flag else spelling.upper()}"
            if is_flag:
                yield f"{title} exists"
            if is_flag and parameter.multiple:
                yield f"{title} repeats"
            yield from (
                f"{title} accepts {choice}" for choice in choices(parameter.type_descriptor.annotation)
            )
    if not any(p.required for p in command.params):
        yield f"{name} needs nothing"
    for own, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {own}")


def settings():
    return (f"setting {each.name} defaults to {each.default!r}" for each in dataclasses.fields(Settings))


def parameters(function, name):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name} takes {parameter.name} in place {place}"
        yield f"{name} takes {parameter.name}"
        if parameter.default is not parameter.empty:
            yield f"{name} can do without {parameter.name}"


def library():
    for name in aspectmodels.__all__:
        public = getattr(aspectmodels, name)
        yield f"aspectmodels.{name} exists"
        if inspect.isfunction(public):
            yield from parameters(public, name)
        elif issubclass(public, Exception):
            yield from (f"{name} is a kind of {base.__name__}" for base in public.__mro__[1:])
        else:
            yield from parameters(public, name)
    for method in ("save", "load"):
        yield from parameters(getattr(aspectmodels.Model, method), f"Model.{method}")


def events():
    _, kinds = msgspec.json.schema_components([aspectmodels.AspectEvent, aspectmodels.TermEvent])
    for kind, schema in kinds.items():
        for field, shape in schema["properties"].items():
            yield f"{kind}.{field} is {shape.get('type', 'there')}"
            yield from (f"{kind}.{field} may be {value}" for value in shape.get("enum", ()))
        yield from (f"{kind}.{field} is always there" for field in schema["required"])


if __name__ == "__main__":
    root = typer.main.get_command(app)
    print(*commands(root, "aspectstream"), *settings(), *library(), *events(), sep="\n")
