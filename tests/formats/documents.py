"""Read and write localisation files with made-up scores, so that no model is needed."""

import io
import re

from refree.formats.inputs import read_rows
from refree.formats.rows import Opening
from refree.records import Span
from refree.scale import Scale
from tests.helpers import ROOT

CASES = ROOT / "tests" / "data" / "cases"
ADDED_BY_US = re.compile(
    r' (?:xmlns:(?:its|refree)|its:(?:version|locQualityRating\w+)|refree:\w+)=("[^"]*"|\'[^\']*\')'
    r'|<context-group purpose="information"><context context-type="x-refree.*?</context-group>'
    r'|<prop type="x-refree-\w+">[^<]*</prop>|# refree[^\r\n]*(?:\r\n|\r|\n)'
)
_OUR_MARKER = re.compile('<mrk id="refree[^>]*>(.*?)</mrk></target>', re.DOTALL)


def without_scores(text):
    return ADDED_BY_US.sub("", _OUR_MARKER.sub(r"\1</target>", text))


def saved(folder, name, text, encoding="utf-8"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding, "surrogateescape"))
    return path


def rows_of(path, **how):
    return list(read_rows(path, ("source", "target"), Opening(**how)))


def texts_of(path, **how):
    return [(row.fields["source"], row.fields["target"]) for row in rows_of(path, **how)]


def with_scores(path, score=50.0, **how):
    """Return the file as it is written when each word of each target is a span."""
    rows = rows_of(path, **how)
    if not rows:
        return path.read_bytes()
    results = []
    for row in rows:
        words = re.finditer(r"\w+", row.text_to_score("target"))
        spans = [Span(*word.span(), word[0], 0.5) for word in words]
        added = {"score": None if row.skip else score, "flags": ["tags", "numbers"], "spans": spans}
        results.append((row, added))
    written = io.BytesIO()
    rows[0].origin.document.write(results, written, Scale(0, 100, 50, 20, False))
    return written.getvalue()


def version_1(units, root="", header=""):
    return (
        f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"{root}>\n'
        '<file original="a" datatype="html" source-language="en" target-language="de">'
        f"{header}<body>\n{units}\n</body></file></xliff>"
    )


def version_2(units, file=""):
    return (
        '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" '
        f'trgLang="de">\n<file id="f"{file}>\n{units}\n</file></xliff>'
    )


def memory(units):
    return f'<tmx version="1.4"><header srclang="en"/>\n<body>\n{units}\n</body></tmx>'


def pair(source, target):
    return f"<source>{source}</source><target>{target}</target>"


def unit_1(source, target, name="u", attributes=""):
    return f'<trans-unit id="{name}"{attributes}>{pair(source, target)}</trans-unit>'


def unit_2(source, target, name="u", attributes=""):
    return f'<unit id="{name}"{attributes}><segment>{pair(source, target)}</segment></unit>'


def memory_unit(source, target, name="u", attributes=""):
    return (
        f'<tu tuid="{name}"{attributes}><tuv xml:lang="en"><seg>{source}</seg></tuv>'
        f'<tuv xml:lang="de"><seg>{target}</seg></tuv></tu>'
    )


XML_FORMATS = {
    "1.xlf": (version_1, unit_1),
    "2.xlf": (version_2, unit_2),
    "a.tmx": (memory, memory_unit),
}
"""By file name, what makes a file of units, and what makes a unit."""
