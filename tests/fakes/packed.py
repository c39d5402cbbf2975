"""Small Word, Excel and EPUB files."""

import io
import zipfile

_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def run(words):
    return f'<w:r><w:t xml:space="preserve">{words}</w:t></w:r>'


def word(body, **others):
    parts = {"document": f"<w:document {_NAMESPACES}><w:body>{body}</w:body></w:document>"}
    parts |= {name: f"<w:{name} {_NAMESPACES}>{xml}</w:{name}>" for name, xml in others.items()}
    return zipped({f"word/{name}.xml": xml for name, xml in parts.items()})


def excel(rows, change=lambda sheet: None):
    import openpyxl

    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file := io.BytesIO())
    return file.getvalue()


def epub(chapters, spine=None, others=None):
    items = "".join(f'<item id="{name}" href="{name}.xhtml"/>' for name in sorted(spine or chapters))
    order = "".join(f'<itemref idref="{name}"/>' for name in spine or chapters)
    package = (
        '<package xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata><dc:title>On Weirs</dc:title>'
        "<dc:creator>Émile Roux</dc:creator><dc:date>2017</dc:date></metadata>"
        f"<manifest>{items}</manifest><spine>{order}</spine></package>"
    )
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="text/book.opf"/></container>',
            "text/book.opf": package,
            **{
                f"text/{name}.xhtml": f'<?xml version="1.0"?><html><title/><body>{body}</body></html>'
                for name, body in chapters.items()
            },
            **(others or {}),
        }
    )
