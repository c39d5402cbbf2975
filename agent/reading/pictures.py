"""Pictures and PDF pages as images for a model: upright, flat, without metadata, and no larger than needed.

Every function blocks, and is for a child process.
"""

import io
from contextlib import closing

from PIL import Image as Pillow
from PIL import ImageOps

from agent.accounting.image_tokens import LONGEST_SIDE
from agent.errors import ToolError
from agent.history.blobs import Blob, Image
from agent.reading.document import Document

MOST_MEGAPIXELS = 120
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_LARGEST_PNG = 700_000  # bytes: more means a photograph or a scan, which JPEG suits
_PAGE_PIXELS = 1_700_000  # on A4, about 130 dots an inch: a 6-point label is 11 pixels high
_NARROW = 700  # pixels, as a screenshot of a whole web page becomes
Box = tuple[float, float, float, float]  # left, top, right and bottom, as parts of the page

Pillow.MAX_IMAGE_PIXELS = None  # the limit is ours, so that the refusal can name it


def read_picture(data: bytes) -> Document:
    try:
        with Pillow.open(io.BytesIO(data), formats=_FORMATS) as picture:
            width, height = picture.size
            if width * height > MOST_MEGAPIXELS * 10**6:
                raise ToolError(
                    f"It has {width:,} × {height:,} pixels. The limit is {MOST_MEGAPIXELS} million."
                )
            is_animated = picture.format != "MPO" and getattr(picture, "is_animated", False)
            picture.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
            upright = _flat(ImageOps.exif_transpose(picture))
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise ToolError("It is a damaged or incomplete picture.") from error
    text = "the first frame of an animation" if is_animated else "a picture"
    if min(upright.size) < min(width / 2, height / 2, _NARROW):
        text += f", shrunk so far from {width:,} × {height:,} pixels that its print may be unreadable"
    return Document("", f"{text}.", picture=_encoded(upright))


def shrunk(data: bytes, size: tuple[int, int], page: int) -> Image:
    return _encoded(
        Pillow.open(io.BytesIO(data), formats=_FORMATS).resize(size, Pillow.Resampling.LANCZOS), page
    )


def draw_page(data: bytes, number: int, box: Box) -> tuple[Image, int]:
    """That part of the page, with as many pixels as a whole page gets; and the number of pages."""
    import pypdfium2 as pdfium

    try:
        with closing(pdfium.PdfDocument(data)) as pdf:
            if not 1 <= number <= len(pdf):
                raise ToolError(f"It has pages 1-{len(pdf)}, and not {number}.")
            pdf.init_forms()
            page = pdf[number - 1]
            (left, top, right, bottom), (width, height) = box, page.get_size()
            across, down = width * (right - left), height * (bottom - top)
            scale = min((_PAGE_PIXELS / (across * down)) ** 0.5, (LONGEST_SIDE - 2) / max(across, down))
            margins = left * width, (1 - bottom) * height, (1 - right) * width, top * height
            return _encoded(page.render(scale, crop=margins).to_pil().convert("RGB"), number), len(pdf)
    except pdfium.PdfiumError as error:
        raise ToolError("It is not a PDF whose pages can be drawn.") from error


def _flat(picture: Pillow.Image) -> Pillow.Image:
    """Services put black behind what is transparent. We put white, or grey if most of the ink is white."""
    if picture.mode.startswith("I"):  # 16 bits, which a plain conversion would clip
        picture = picture.convert("I").point(lambda value: value / 256)
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Pillow.Resampling.LANCZOS)
    if picture.mode == "RGB":
        return picture
    shades = picture.convert("L").histogram(picture.getchannel("A"))
    backing = Pillow.new("RGB", picture.size, "grey" if sum(shades[225:]) > sum(shades[:50]) else "white")
    backing.paste(picture, mask=picture)
    return backing


def _encoded(picture: Pillow.Image, page: int = 0) -> Image:
    picture.info.clear()
    file, kind = io.BytesIO(), "png"
    picture.save(file, kind, compress_level=3)
    if file.tell() > _LARGEST_PNG:
        file, kind = io.BytesIO(), "jpeg"
        picture.save(file, kind, quality=85, subsampling=0)
    return Image(Blob.of(file.getvalue()), f"image/{kind}", *picture.size, file.tell(), page)
