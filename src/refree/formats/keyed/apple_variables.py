"""Apple's plural variables, such as `%#@files@`, which stand for one of several forms."""

import re
from collections.abc import Iterator, Mapping

from refree.formats.keyed.entries import MAX_FORMS, Entry
from refree.formats.keyed.plurals import general_form
from refree.records import MAX_CHARACTERS

Variables = Mapping[str, Mapping[str, Entry]]
"""By a variable's name, its forms."""

_VARIABLE = re.compile(r"%(\d+\$)?#@([^@\s]+)@")
_UNNUMBERED = re.compile(r"%(?=[-+#0-9.']*(?:hh?|ll?|[qzt])?[diuxXf])")
_MAX_NESTING = 3


def whole_sentences(message: Entry, variables: Variables) -> Iterator[Entry]:
    """Yield the message once for each form, since languages move words into and out of the forms.

    The other variables have their general form meanwhile.
    """
    variables = {name: forms for name, forms in variables.items() if forms}
    if not variables:
        yield message
        return
    general = {name: general_form(forms) for name, forms in variables.items()}
    choices = [(name, form) for name, forms in variables.items() for form in forms]
    # One past the limit is enough for the file to be refused.
    for name, form in choices[: MAX_FORMS + 1]:
        entry = variables[name][form]
        prefix = f"{name}:" if len(variables) > 1 else ""
        yield message._replace(
            key=f"{message.key}[{prefix}{form}]",
            text=_filled(message.text, general, name, entry),
            line=entry.line,
            group=message.group or message.key,
            form=form,
            selector=message.selector + name,
        )


def _filled(text: str, general: Mapping[str, Entry], name: str, chosen: Entry) -> str:
    room = MAX_CHARACTERS

    def form_of(variable: re.Match[str]) -> str:
        nonlocal room
        entry = chosen if variable[2] == name else general.get(variable[2])
        # A text that is too long is not scored, so there is no use in making it any longer.
        if entry is None or room < 0:
            return variable[0]
        room -= len(entry.text)
        return _UNNUMBERED.sub(f"%{variable[1] or ''}", entry.text)

    for _ in range(_MAX_NESTING):
        text = _VARIABLE.sub(form_of, text)
    return text
