"""Write a copy of a workbook in which only the edited pieces differ."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from typing import IO
from xml.sax.saxutils import quoteattr

from refree.errors import OutputError
from refree.formats.excel.archive import MAX_SHEET_BYTES, Archive
from refree.formats.excel.cells import xml_text
from refree.formats.office import MAX_PART_BYTES, relationships_part
from refree.formats.xml_text import Node, XmlText

WORKBOOK_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml",
    "xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
}

_CONTENT_TYPES = "[content_types].xml"
_MACROS = ("vbaProject", "xlMacrosheet", "xlIntlMacrosheet")
# The schema fixes the order of a workbook's elements.
_WORKBOOK_ORDER = ("sheets", "functionGroups", "externalReferences", "definedNames", "calcPr")


class Copy:
    def __init__(self, archive: Archive, extension: str) -> None:
        self.archive = archive
        self._edited: dict[str, XmlText] = {}
        self._dropped: set[str] = set()
        self._set_type(extension)

    def _set_type(self, extension: str) -> None:
        """Excel refuses a file whose content type is not that of its extension."""
        archive = self.archive
        links = archive.relationships(archive.workbook_part)
        if extension == "xlsx" and any(link.kind in _MACROS for link in links):
            raise OutputError(
                f"{archive.name} has macros, which an .xlsx file cannot hold. Give -o a name that "
                "ends in .xlsm."
            )
        xml = self.xml(_CONTENT_TYPES)
        for entry in xml.elements(["Types"], ["Override", "Default"]):
            stated = entry.get("ContentType")
            if stated.endswith(".main+xml") and stated != WORKBOOK_TYPES[extension]:
                entry.attributes["ContentType"] = WORKBOOK_TYPES[extension]
                rewrite(xml, entry)

    def xml(self, part: str, max_bytes: int = MAX_PART_BYTES) -> XmlText:
        """Return a part for editing."""
        if part not in self._edited:
            data = b"".join(self.archive.chunks(part, max_bytes))
            self._edited[part] = XmlText(data, f"{self.archive.name}, part {part}")
        return self._edited[part]

    def sheet_xml(self, part: str) -> XmlText:
        return self.xml(part, MAX_SHEET_BYTES)

    def workbook_element(self, name: str) -> "tuple[Node, int, int]":
        """Return an element of the workbook part, or a new one, and the bytes that it replaces."""
        xml = self.xml(self.archive.workbook_part)
        wanted = _WORKBOOK_ORDER[: _WORKBOOK_ORDER.index(name) + 1]
        nodes = [node for node in xml.elements(["workbook"], wanted) if is_top_level(node)]
        for node in nodes:
            if node.name == name:
                return node, node.start, xml.end(node)
        end = xml.end(nodes[-1])
        return element(nodes[-1].prefix + name, {}), end, end

    def drop(self, kind: str) -> None:
        """Leave out the workbook's part of one kind."""
        workbook = self.archive.workbook_part
        self._dropped.update(self.archive.related(workbook, kind))
        links = self.xml(relationships_part(workbook))
        for link in links.elements(["Relationships"], ["Relationship"]):
            if link.get("Type").endswith(f"/{kind}"):
                remove(links, link)
        types = self.xml(_CONTENT_TYPES)
        for entry in types.elements(["Types"], ["Override"]):
            if entry.get("PartName").lstrip("/").lower() in self._dropped:
                remove(types, entry)

    def save(self, stream: IO[bytes]) -> None:
        # zipfile seeks backwards, which a gzip stream or a file opened for appending cannot do.
        packed = io.BytesIO()
        with self.archive.reporting_damage(), zipfile.ZipFile(packed, "w") as new:
            for part, old_entry in self.archive.parts.items():
                if part in self._dropped:
                    continue
                entry = zip_entry(old_entry.filename)
                with new.open(entry, "w", force_zip64=old_entry.file_size > 1 << 29) as output:
                    if part in self._edited:
                        self._edited[part].write(output)
                    else:
                        output.writelines(self.archive.chunks(part))
        stream.write(packed.getbuffer())


def zip_entry(name: str) -> zipfile.ZipInfo:
    """Its date is fixed, so that the same input gives the same bytes."""
    entry = zipfile.ZipInfo(name)
    entry.compress_type = zipfile.ZIP_DEFLATED
    return entry


def is_top_level(node: Node) -> bool:
    return node.parent is not None and node.parent.parent is None


def element(tag: str, attributes: Mapping[str, str], text: str = "") -> Node:
    return Node(tag, dict(attributes), None, 0, 0, children=[text] if text else [])


def children(node: Node) -> Iterator[Node]:
    return (child for child in node.children if isinstance(child, Node))


def serialised(node: Node | str) -> str:
    if isinstance(node, str):
        return xml_text(node)
    start = f"<{node.tag}"
    for name, value in node.attributes.items():
        # A sheet has millions of plain values, and quoteattr is slow.
        start += f' {name}="{value}"' if value.isalnum() else f" {name}={quoteattr(value)}"
    if not node.children:
        return f"{start}/>"
    return f"{start}>{''.join(map(serialised, node.children))}</{node.tag}>"


def rewrite(xml: XmlText, node: Node) -> None:
    """Write an element again after its attributes or children were changed."""
    xml.replace(node.start, xml.end(node), serialised(node))


def remove(xml: XmlText, node: Node) -> None:
    xml.replace(node.start, xml.end(node))
