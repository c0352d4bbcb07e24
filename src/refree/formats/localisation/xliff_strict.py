"""Tell whether a file may be valid against the strict schema of XLIFF 1.2."""

from collections.abc import Collection

from refree.formats.xml_text import Node

_XLIFF = "urn:oasis:names:tc:xliff:document:1.2"
_SCHEMA_INSTANCE = "http://www.w3.org/2001/XMLSchema-instance"

_ELEMENTS = """
    alt-trans bin-source bin-target bin-unit body bpt bx context context-group count count-group ept
    ex external-file file g glossary group header internal-file it mrk note ph phase phase-group
    reference seg-source skl source sub target tool trans-unit x xliff
"""
_ATTRIBUTES = """
    alttranstype annotates approved assoc build-num category charclass clone comment company-name
    contact-email contact-name contact-phone context-type coord count-type crc css-style ctype
    datatype date equiv-text equiv-trans exstyle extradata extype font form from help-id href id
    job-id match-mandatory match-quality maxbytes maxheight maxwidth menu menu-name menu-option
    merged-trans mid mime-type minbytes minheight minwidth mtype name origin original phase-name pos
    priority process-name product-name product-version purpose reformat resname restype rid
    size-unit source-language state state-qualifier style target-language tool-company tool-id
    tool-name tool-version translate uid unit version xid
"""
_OF_XML_ITSELF = "xmlns lang space base type schemaLocation noNamespaceSchemaLocation"
_STRICT_NAMES = frozenset(f"{_ELEMENTS} {_ATTRIBUTES} {_OF_XML_ITSELF}".split())
_REQUIRED_NAMES = ("version", "original", "source-language", "datatype")


def may_be_strict(root: Node, names: Collection[str]) -> bool:
    """False only if it cannot be. `names` are those of all its elements and attributes."""
    namespaces = {
        name.partition(":")[2]: value
        for name, value in root.attributes.items()
        if name.partition(":")[0] == "xmlns"
    }
    if namespaces.get(root.prefix.rstrip(":")) != _XLIFF:
        return False
    # The strict schema admits an extension whose own schema the file names as well.
    locations = [value for name, value in root.attributes.items() if name.endswith("Location")]
    if any("strict" in location for location in locations):
        return True
    for name in names:
        prefix, _, local_name = name.rpartition(":")
        is_extension = namespaces.get(prefix or ":", _XLIFF) not in (_XLIFF, _SCHEMA_INSTANCE)
        if prefix != "xmlns" and (is_extension or local_name not in _STRICT_NAMES):
            return False
    return all(name in names for name in _REQUIRED_NAMES)
