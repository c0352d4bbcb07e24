"""How a resource is declared."""

from collections.abc import Callable, Mapping, Sized
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from refree.resources.context import BuildContext

Resources = Mapping[str, Any]
"""Built resources, by name."""


class TextHeld(Enum):
    """What someone who is given the model could recover from a resource."""

    NOTHING = auto()
    CORPUS = auto()
    """Words, n-grams or sentences of a corpus or treebank."""
    TRAINING_TERMS = auto()
    """Hashes of the labelled rows' n-grams."""


@dataclass(frozen=True)
class Resource:
    """Something that is built once at training time, from options and from other resources.

    A model keeps the resources that its feature families name. Any other resource is an
    intermediate step, and has no `stored_as`.
    """

    name: str
    build: Callable[..., object]
    """Called with the `BuildContext`, then the values of `built_from`, then those of `also_uses`.

    It returns None if the resource cannot be built. Resources with the same function and the same
    arguments are built once and shared.
    """
    built_from: tuple[str, ...] = ()
    """Options, such as "--tagged", and resources. If one is absent, so is this resource."""
    also_uses: tuple[str, ...] = ()
    """Options and resources that are passed as None when they are absent."""
    override: str | None = None
    """A resource to take instead of building this one, if it is present."""
    fallback: str | None = None
    """A resource to take if this one cannot be built."""
    stored_as: type | None = None
    """The `@stored` class of its value."""
    describe: Callable[[Any], str] = lambda value: type(value).__name__
    """One line for `refree info`."""
    holds: TextHeld = TextHeld.CORPUS
    sentences: Callable[[Any], Sized] | None = None
    """Returns the whole sentences that can be read back from it, if there are any."""
    hint: Callable[[BuildContext], str | None] | None = None
    """What to give if it is absent. By default, the hint of its first absent input."""
    learns_from_labels: bool = False
    """If so, a learning curve leaves it out, since it would have seen all the labels."""
    marks_spans: bool = False
    """Whether a model that has it can mark likely errors within a segment."""
