"""Read the cues of SRT and WebVTT files."""

import html
import re
from collections.abc import Iterable, Iterator

from refree.errors import InputError
from refree.formats.documents.passages import Cue, unwrapped

_TIME = r"(?:([0-9]{1,4}):)?([0-9]{1,2}):([0-9]{1,2})(?:[,.:]([0-9]{1,3}))?"
_TIMING = re.compile(rf"{_TIME}\s*+-->\s*+{_TIME}(?!\S)")
_MEANT_AS_TIMING = re.compile(r"[0-9]++:[0-9][^>]{0,40}(?:>|[0-9]:[0-9]{2}[,.][0-9]{3})")
_WEBVTT_BLOCK = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?!\S)")
# Styles, speakers and positions are the subtitler's choice in each language.
_MARKUP = re.compile(
    r"<rt>[^<]{0,200}|</?(?:[biusvc]|font|lang|ruby|rt|span)(?:[\s.][^<>]{0,200})?>"
    r"|<[0-9:.]{5,14}>|\{\\[^{}]{0,200}\}|\{/?[biu]\}",
    re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"<br ?/?>|\\N")

_Block = list[tuple[int, str]]


def read_cues(lines: Iterable[str], name: str) -> list[Cue]:
    """Return the cues that have text, in order of time."""
    cues: list[Cue] = []
    texts: list[list[str]] = []
    is_webvtt = False
    for block in _blocks(lines, name):
        number, first = block[0]
        timing = next((n for n, (_, line) in enumerate(block) if _TIMING.match(line)), None)
        is_webvtt = is_webvtt or (not cues and first.startswith("WEBVTT"))
        if timing is not None:
            cues.append(_cue(*block[timing]))
            texts.append([line for _, line in block[timing + 1 :]])
        elif is_webvtt and _WEBVTT_BLOCK.match(first):
            continue
        elif not cues or (first.isdigit() and len(block) > 1):
            raise _timing_error(name, number)
        else:
            # Many SRT files have an empty line inside a cue.
            texts[-1] += (line for _, line in block)
    filled = (cue._replace(text=_plain(text)) for cue, text in zip(cues, texts, strict=True))
    return sorted((cue for cue in filled if cue.text), key=lambda cue: cue.start)


def _blocks(lines: Iterable[str], name: str) -> Iterator[_Block]:
    """Yield runs of numbered lines. A timing starts a new one even with no empty line before it."""
    block: _Block = []
    for number, written in enumerate(lines, 1):
        line = written.strip().strip("\ufeff\x1a")
        if _TIMING.match(line):
            has_identifier = bool(block) and _is_identifier(block)
            identifier = [block.pop()] if has_identifier else []
            if block:
                yield block
            block = [*identifier, (number, line)]
        elif _MEANT_AS_TIMING.match(line) and (not block or block[-1][1].isdigit()):
            raise _timing_error(name, number)
        elif line:
            block.append((number, line))
        elif block:
            yield block
            block = []
    if block:
        yield block


def _is_identifier(block: _Block) -> bool:
    """Tell whether the last line, which stands before a timing, names that cue."""
    line = block[-1][1]
    return line.isdigit() or (len(block) == 1 and "-->" not in line and line != "WEBVTT")


def _timing_error(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line}: a cue has no readable times. Write them as "
        "00:01:02,500 --> 00:01:04,000."
    )


def _cue(line: int, timing: str) -> Cue:
    found = _TIMING.match(timing)
    assert found
    parts = found.groups("0")
    start, end = _milliseconds(*parts[:4]), _milliseconds(*parts[4:])
    return Cue(start, max(start, end), line, "")


def _milliseconds(hours: str, minutes: str, seconds: str, fraction: str) -> int:
    whole_seconds = 3600 * int(hours) + 60 * int(minutes) + int(seconds)
    return 1000 * whole_seconds + int(fraction.ljust(3, "0"))


def _plain(lines: list[str]) -> str:
    text = _MARKUP.sub("", _LINE_BREAK.sub("\n", "\n".join(lines)))
    return unwrapped(html.unescape(text).split("\n"))


def timestamp(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"
