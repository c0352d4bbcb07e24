"""A small source and translation in each keyed format, and helpers to read them."""

from pathlib import Path

import refree
from refree.formats.inputs import read_rows

ANDROID = r"""<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE resources [<!ENTITY app "Paperwing">]>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <!-- A button [CHAR LIMIT=12] -->
    <string name="start">Start &app;</string>
    <string name="escapes">  It\'s \"on\"\n\u00e9\@   now "  kept  " </string>
    <string name="styled">Hi <b><xliff:g id="name">%1$s</xliff:g></b>, <a href="x">go</a></string>
    <string name="data" formatted="false"><![CDATA[<i>5% off</i>]]></string>
    <string name="url" translatable="false">https://example.com</string>
    <string name="alias">@string/start</string>
    <plurals name="rides">
        <item quantity="one">One ride</item>
        <item quantity="other">%d rides</item>
    </plurals>
    <string-array name="modes">
        <item>Eco</item>
        <item>Sport</item>
    </string-array>
    <color name="brand">#fff</color>
</resources>
"""
STRINGS = r"""/* A button. Max length: 12 */
"start" = "Start \"now\"\n\U00e9\UD83D\UDEB2";
// "not" = "this";
plain = "Two
lines; /* text */";
"Its own text";
"""
STRINGSDICT = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "PropertyList-1.0.dtd">
<plist version="1.0"><dict>
<key>rides</key><dict>
  <key>NSStringLocalizedFormatKey</key><string>%1$@ took %2$#@n@</string>
  <key>n</key><dict>
    <key>NSStringFormatSpecTypeKey</key><string>NSStringPluralRuleType</string>
    <key>NSStringFormatValueTypeKey</key><string>d</string>
    <key>one</key><string>one ride</string>
    <key>other</key><string>%d rides</string>
  </dict>
</dict>
</dict></plist>
"""
XCSTRINGS = """{"sourceLanguage": "en", "strings": {
"Start ride": {"localizations": {
  "de": {"stringUnit": {"state": "translated", "value": "Fahrt starten"}},
  "de-AT": {"stringUnit": {"state": "translated", "value": "Fahrt beginnen"}}}},
"Paperwing": {"shouldTranslate": false},
"Lock": {},
"rides": {"localizations": {
  "en": {"variations": {"plural": {
    "one": {"stringUnit": {"value": "%lld ride"}},
    "other": {"stringUnit": {"value": "%lld rides"}}}}},
  "de": {"stringUnit": {"value": "Schon %#@n@"}, "substitutions": {"n": {
    "formatSpecifier": "lld", "variations": {"plural": {
    "one": {"stringUnit": {"value": "%arg Fahrt"}},
    "other": {"stringUnit": {"value": "%arg Fahrten"}}}}}}}}},
"Tap": {"localizations": {"de": {"variations": {"device": {
  "mac": {"stringUnit": {"value": "Klicken"}},
  "other": {"stringUnit": {"value": "Tippen"}}}}}}}
}}
"""
JSON = r"""{
  "a": {"b": "Say \"{x}\"", "size": 3, "on": true,
        "steps": ["One",
                  "Two"]},
  // a comment
  "url": "http://example.com/*"
}
"""
ARB = """{"@@locale": "en",
"rides": "{n, plural, one{One ride} other{{n} rides}}",
"@rides": {"description": "[CHAR_LIMIT=30]", "placeholders": {"n": {"type": "int"}}}}
"""
PROPERTIES = r"""# A comment
start = Start \
        now\u00e9\n
! Another
two\ words:Größe {0}
"""
RESX = """<root>
<resheader name="version"><value>2.0</value></resheader>
<data name="Start" xml:space="preserve"><value> Start {0} </value>
  <comment>{MaxLength=12}</comment></data>
<data name="Brand"><value>Paperwing</value><comment>{Locked}</comment></data>
<data name="Logo" type="System.Drawing.Bitmap, System.Drawing"><value>logo.png</value></data>
<data name="&gt;&gt;Start.Name"><value>start</value></data>
</root>
"""
QT = """<?xml version="1.0" encoding="utf-8"?><!DOCTYPE TS>
<TS version="2.1" language="ru_RU"><context><name>Main</name>
<message><source>&amp;Open</source><comment>verb</comment>
  <translation>&amp;Открыть</translation></message>
<message numerus="yes"><source>%n ride(s)</source><translation>
  <numerusform>%n поездка</numerusform>
  <numerusform>%n поездки</numerusform>
  <numerusform>%n поездок</numerusform></translation></message>
<message><source>Lock</source><translation type="unfinished"></translation></message>
<message><source>Old</source><translation type="vanished">Старый</translation></message>
</context></TS>
"""
YAML = """en:
  shared: &shared
    save: Save
    answer: No
  form:
    <<: *shared
    save: 'It''s saved'
    hint: >-
      Two
      lines
    size: 3
  time:
    formats:
      short: "%d %b"
"""
FLUENT = """# A comment
start = Start { $bike }
-brand = Paperwing
    .gender = masculine
rides = You took { $n ->
        [one] one ride
       *[other] { $n } rides
    } today
field =
    .label = Two
        lines
last = { NUMBER($n) }{" "}km
"""
SAMPLES = {
    "xml": ANDROID,
    "strings": STRINGS,
    "stringsdict": STRINGSDICT,
    "xcstrings": XCSTRINGS,
    "json": JSON,
    "arb": ARB,
    "properties": PROPERTIES,
    "resx": RESX,
    "ts": QT,
    "yml": YAML,
    "ftl": FLUENT,
}


def write(files):
    """Write texts or bytes under the current folder."""
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def rows_of(data):
    return list(read_rows(data, ("source", "target")))


def paired(extension, source, target, language="de"):
    write({f"en.{extension}": source, f"{language}.{extension}": target})
    return list(refree.read_aligned(f"en.{extension}", [f"{language}.{extension}"]))


def brief(rows):
    """Return each row's key, with its source or else why it gets no score."""
    return [(row.fields["key"], row.skip or row.fields["source"]) for row in rows]
