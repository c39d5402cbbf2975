"""PDFs with each piece of text at a given place, in points from the page's top left corner."""

# Codes from 128 up are glyphs that stand for other letters, or for several.
GLYPHS = dict(enumerate(["س", "لا", "م", "ﻼ", "ﻡ", "ﺳ", "ffi", "ﬁ", "´", "ש", "ל", "ו", "ם"], 128))
_WIDTH = 0.5  # ems, of every glyph


def glyphs(*letters):
    codes = {text: chr(code) for code, text in GLYPHS.items()}
    return "".join(codes[each] for each in letters)


def width(words, size=10):
    return len(words) * size * _WIDTH


def text(x, y, words, size=10, bold=False):
    return f"BT /{'B' if bold else 'R'} {size} Tf {x} {792 - y} Td <{words.encode('latin-1').hex()}> Tj ET\n"


def lines(x, y, *texts):
    return "".join(text(x, y + 12 * index, each) for index, each in enumerate(texts))


def row(y, places, *cells):
    return "".join(text(x, y, cell) for x, cell in zip(places, cells, strict=True) if cell)


def rule(y, left=72, right=540):
    return f"{left} {792 - y} m {right} {792 - y} l S\n"


def box(x, y, wide, tall):
    return f"{x} {792 - y - tall} {wide} {tall} re f\n"


def picture(x=0, y=0, wide=612, tall=792):
    return f"q {wide} 0 0 {tall} {x} {792 - y - tall} cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q\n"


def printed(*pages, info="", catalog="", annotations="", bold="Times-Bold"):
    pairs = " ".join(f"<{code:x}> <{each.encode('utf-16-be').hex()}>" for code, each in GLYPHS.items())
    meanings = (
        "1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <20> <7e> <0020> endbfrange "
        f"{len(GLYPHS)} beginbfchar {pairs} endbfchar"
    )
    # If the tilde were as wide as the rest, the font would pass for a typewriter's.
    each_width = " ".join("600" if chr(code) == "~" else f"{_WIDTH * 1000:.0f}" for code in range(32, 256))
    widths = f"/FirstChar 32/LastChar 255/Widths[{each_width}]"
    font = f"<</Type/Font/Subtype/Type1/Encoding/WinAnsiEncoding/ToUnicode 3 0 R{widths}/BaseFont/"
    kids = " ".join(f"{7 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        _stream(meanings),
        f"{font}Times-Roman>>",
        f"{font}{bold}>>",
        f"<<{info}>>",
    ]
    for page in pages:
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</R 4 0 R/B 5 0 R>>>>"
            f"/Annots[{annotations}]/Contents {len(objects) + 2} 0 R>>",
            _stream(page),
        ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 6 0 R>>\n%%EOF\n".encode()


def _stream(content):
    return f"<</Length {len(content)}>>stream\n{content}\nendstream"
