import io
import zipfile

ENGLISH = [
    "The pump moves up to 40 litres a minute. It was designed in Hamburg for small gardens.",
    "Keep children away.",
    "Before the first use, rinse the hose with clean water and check every seal for cracks. "
    "A damaged seal must be replaced. Never run the motor dry!",
    "Do you have questions? Our service team answers on weekdays from 9 to 17.",
    "The warranty lasts for 24 months, and covers all parts except the filter.",
]
GERMAN = [
    "Die Pumpe fördert bis zu 40 Liter pro Minute. Sie wurde in Hamburg für kleine Gärten gebaut.",
    "Kinder fernhalten.",
    "Spülen Sie den Schlauch vor dem ersten Gebrauch mit klarem Wasser und prüfen Sie alle "
    "Dichtungen. Eine beschädigte Dichtung ist zu ersetzen. Der Motor darf nie trocken laufen!",
    "Haben Sie Fragen? Unser Serviceteam antwortet werktags von 9 bis 17 Uhr.",
    "Die Garantie gilt 24 Monate und umfasst alle Teile mit Ausnahme des Filters.",
]

MARKDOWN = """\
---
title: Pump
---

# The *pump*

It moves
40 litres.

```sh
pump --start
```

- First
- Second

| Part | Size |
| --- | --- |
| Hose | |

<!-- not
for readers -->

<p align="center"><img src="a.png"></p>

> Take [care](https://example.org).

[manual]: https://example.org/manual
"""


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(content)}</w:p>"


def _links(**parts):
    links = (f'<Relationship Id="{k}" Type="x/{k}" Target="{part}"/>' for k, part in parts.items())
    return f"<Relationships>{''.join(links)}</Relationships>"


_TEXT_BOX = f"<w:txbxContent>{paragraph(run('In a box'))}</w:txbxContent>"
WORD_BODY = "".join(
    [
        paragraph(run("Pump"), run("3"), properties='<w:pStyle w:val="Verzeichnis1"/>'),
        paragraph(run("Pump"), properties='<w:pStyle w:val="berschrift1"/>'),
        paragraph(),
        paragraph(
            run("It mo"),
            run("ves "),
            "<w:del><w:r><w:delText>30</w:delText><w:tab/></w:r></w:del>",
            f"<w:ins>{run('40')}</w:ins><w:moveFrom>{run('moved')}</w:moveFrom>",
            run("secret", "<w:vanish/>"),
            "<w:r><w:instrText>REF unit</w:instrText><w:tab/></w:r>",
            f"<w:hyperlink>{run('litres.')}</w:hyperlink>",
            '<w:r><w:footnoteReference w:id="2"/></w:r>',
        ),
        paragraph(run("Two halves "), properties="<w:rPr><w:del/></w:rPr>"),
        paragraph(
            run("joined."),
            f"<w:r><mc:Choice>{_TEXT_BOX}</mc:Choice><mc:Fallback>{_TEXT_BOX}</mc:Fallback></w:r>",
        ),
        f"<w:tbl><w:tr><w:tc>{paragraph(run('Hose'))}</w:tc><w:tc>{paragraph()}</w:tc></w:tr></w:tbl>",
        f"<w:sdt><w:sdtContent>{paragraph(run('In a form'))}</w:sdtContent></w:sdt>",
    ]
)


def docx(body):
    body = body if isinstance(body, bytes) else body.encode()
    styles = {"berschrift1": "heading 1", "Verzeichnis1": "toc 1"}
    parts = {
        "_rels/.rels": _links(officeDocument="word/document.xml"),
        "word/_rels/document.xml.rels": _links(
            styles="styles.xml", footnotes="footnotes.xml", footer="footer1.xml"
        ),
        "word/document.xml": b"<w:document><w:body>%b</w:body></w:document>" % body,
        "word/styles.xml": "<w:styles>{}</w:styles>".format(
            "".join(
                f'<w:style w:styleId="{key}"><w:name w:val="{name}"/></w:style>'
                for key, name in styles.items()
            )
        ),
        "word/footnotes.xml": (
            f'<w:footnotes><w:footnote w:id="2">{paragraph(run("At most."))}</w:footnote>'
            "</w:footnotes>"
        ),
        "word/footer1.xml": f"<w:ftr>{paragraph(run('Acme'))}{paragraph(run('7'))}</w:ftr>",
    }
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, text in parts.items():
            package.writestr(name, text)
    return packed.getvalue()
