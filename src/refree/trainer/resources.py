"""Build resources from their declarations, each after those that it is built from."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from refree._util.progress import bar
from refree.model.resources import RESOURCES
from refree.resources.context import BuildContext
from refree.resources.resource import Resource


class _Built(NamedTuple):
    value: Any = None
    """None if the resource or option is absent."""
    options: frozenset[str] = frozenset()
    """The options that went into it."""


class ResourceBuilder:
    """Builds a resource when it is first asked for, and remembers it."""

    def __init__(self, context: BuildContext) -> None:
        self._context = context
        self._built = {
            option: _Built() if value is None else _Built(value, frozenset([option]))
            for option, value in context.given.options.items()
        }
        self._calls: dict[tuple[Callable[..., object], tuple[int, ...]], Any] = {}

    def build(self, names: Collection[str]) -> dict[str, Any]:
        """Return those of the named resources that can be built, in the registry's order."""
        ordered = sorted(names, key=list(RESOURCES).index)
        with self._context.cleanup:
            for name in bar("Building resources", ordered, unit="resources"):
                self._resolve(name)
        return {name: self.built(name) for name in ordered if self.built(name) is not None}

    def built(self, name: str) -> Any:
        """Return a resource if it has been built, and otherwise None."""
        return self._built.get(name, _Built()).value

    def options_used_by(self, names: Collection[str]) -> set[str]:
        return {option for name in names for option in self._built[name].options}

    def hint(self, name: str) -> str | None:
        """Say what the user could give to get an absent resource."""
        resource = RESOURCES.get(name)
        if resource is None:
            return None
        if resource.hint:
            return resource.hint(self._context)
        if resource.fallback:
            return self.hint(resource.fallback)
        for other in (*resource.built_from, *resource.also_uses):
            if self.built(other) is None:
                return self.hint(other)
        return None

    def _resolve(self, name: str | None) -> _Built:
        if name is None:
            return _Built()
        if name not in self._built:
            resource = RESOURCES[name]
            built = self._resolve(resource.override)
            if built.value is None:
                built = self._run(resource)
            if built.value is None:
                built = self._resolve(resource.fallback)
            self._built[name] = built
        return self._built[name]

    def _run(self, resource: Resource) -> _Built:
        if any(self._resolve(name).value is None for name in resource.built_from):
            return _Built()
        inputs = [self._resolve(name) for name in (*resource.built_from, *resource.also_uses)]
        arguments = [built.value for built in inputs]
        call = resource.build, tuple(map(id, arguments))
        if call not in self._calls:
            self._calls[call] = resource.build(self._context, *arguments)
        if self._calls[call] is None:
            return _Built()
        options = frozenset(option for built in inputs for option in built.options)
        return _Built(self._calls[call], options)


def required_options(name: str) -> set[str]:
    """Return the options that a resource is built from, directly or through other resources."""
    if name not in RESOURCES:
        return {name}
    return {option for other in RESOURCES[name].built_from for option in required_options(other)}
