"""Lets Basic use Python objects as it would COM's, whose members are named without regard to case."""

import inspect
from collections.abc import Iterable
from importlib import import_module
from typing import Any

# The modules are imported this way because they have no type annotations.
uno: Any = import_module("uno")
Base: Any = import_module("unohelper").Base
NamedArgument: Any = uno.getClass("com.sun.star.bridge.oleautomation.NamedArgument")


def implementing(*interfaces: str) -> Any:
    return type("Interfaces", (Base, *(uno.getClass(f"com.sun.star.{name}") for name in interfaces)), {})


def from_basic(value: Any) -> Any:
    if isinstance(value, uno.ByteSequence):
        return bytes(value.value)
    if isinstance(value, NamedArgument):
        return from_basic(value.Value)
    return tuple(map(from_basic, value)) if isinstance(value, tuple) else value


def to_basic(value: Any) -> Any:
    # Basic takes UNO's bytes for signed, so it gets small integers.
    return uno.Any("[]short", tuple(value)) if isinstance(value, bytes) else value


def as_bytes(value: Any) -> bytes:
    if isinstance(value, tuple):
        return bytes(int(number or 0) & 255 for number in value)
    return value if isinstance(value, bytes) else str(value).encode("cp1252", "replace")


Enumerable: Any = implementing("container.XEnumeration")


class Enumeration(Enumerable):  # type: ignore[misc]
    def __init__(self, items: Iterable[Any]) -> None:
        self.items = list(items)

    def hasMoreElements(self) -> bool:
        return bool(self.items)

    def nextElement(self) -> Any:
        return self.items.pop(0)


Inspectable: Any = implementing("beans.XIntrospectionAccess")


class Introspection(Inspectable):  # type: ignore[misc]
    """When Basic passes an object back, pyuno asks this for the Python object behind it, and crashes without one."""

    def __init__(self, target: object) -> None:
        self.target = target

    def queryAdapter(self, kind: object) -> object:
        return self.target


Invocable: Any = implementing("script.XInvocation2", "script.XDefaultMethod", "container.XEnumerationAccess")


class Automation(Invocable):  # type: ignore[misc]
    """A method `do_name` is the member `Name`. `values` holds the properties, by their names in lower case."""

    # Basic asks whether a name is a property before it says how it is used. These are the names that the code assigns.
    assigned: set[str] = set()

    def __init__(self, **values: Any) -> None:
        self.values = values

    def unknown(self, name: str, arguments: tuple[Any, ...]) -> Any:
        """Answers for a member that has no method or value."""
        return ""

    def members(self) -> Iterable[Any]:
        return ()

    def hasProperty(self, name: str) -> bool:
        return name.lower() in self.assigned and not hasattr(self, f"do_{name.lower()}") or name.lower() == "text"

    def hasMethod(self, name: str) -> bool:
        return True

    def getValue(self, name: str) -> Any:
        return self.invoke(name, (), (), ())[0]

    def setValue(self, name: str, value: Any) -> None:
        self.values[name.lower()] = from_basic(value)

    def invoke(self, name: str, given: tuple[Any, ...], *_: object) -> tuple[Any, tuple[()], tuple[()]]:
        arguments = from_basic(given)
        if method := getattr(self, f"do_{name.lower()}", None):
            wanted = inspect.signature(method).parameters.values()
            takes_all = any(it.kind == it.VAR_POSITIONAL for it in wanted)
            result = method(*(arguments if takes_all else arguments[:len(wanted)]))
        elif name.lower() in self.values:
            result = self.values[name.lower()]
        else:
            result = self.unknown(name, arguments)
        return to_basic(result), (), ()

    def getIntrospection(self) -> Introspection:
        return Introspection(self)

    def getDefaultMethodName(self) -> str:
        return "Item"

    def createEnumeration(self) -> Enumeration:
        return Enumeration(self.members())
