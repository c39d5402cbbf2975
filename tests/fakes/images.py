"""The images in a request: what each service refuses of them, and what it bills."""

import base64
import io
from math import ceil

from PIL import Image

from tests.fakes.rules import Rejected


def images_in(value):
    """Each one's bytes, in order."""
    match value:
        case {"type": "base64", "data": data, "media_type": kind}:
            yield from images_in(f"data:{kind};base64,{data}")
        case str() if value.startswith("data:image/"):
            kind, data = value.removeprefix("data:").split(";base64,")
            data = base64.b64decode(data)
            if Image.MIME[Image.open(io.BytesIO(data)).format] != kind:
                raise Rejected("Image does not match the provided media type")
            yield data
        case dict() | list():
            for each in value.values() if isinstance(value, dict) else value:
                yield from images_in(each)


def tokens(api, data):
    width, height = Image.open(io.BytesIO(data)).size
    if api == "responses":
        return ceil(1.2 * min(ceil(width / 32) * ceil(height / 32), 2_500))
    return ceil(width / 28) * ceil(height / 28) + 3


def check(api, body, fake):
    if not (images := list(images_in(body))):
        return
    if api == "chat" and not fake.has_vision:
        if fake.flavour == "openrouter":
            raise Rejected("No endpoints found that support image input", 404)
        raise Rejected("image input is not supported - hint: you may need to provide the mmproj", 500)
    if api == "chat" and any(list(images_in(each)) for each in body["messages"] if each["role"] != "user"):
        raise Rejected("Invalid content part type: image_url. Images are only allowed for role 'user'.")
    if fake.flavour == "groq" and len(images) > 3:
        raise Rejected("Too many images provided. This model supports up to 3 images")
    longest = max(max(Image.open(io.BytesIO(each)).size) for each in images)
    if api == "anthropic" and longest > (2_000 if len(images) > 20 else 8_000):
        raise Rejected("At least one of the image dimensions exceed max allowed size")
    for before, message in zip(body["messages"], body["messages"][1:], strict=False) if api == "chat" else ():
        if fake.flavour == "mistral" and (before["role"], message["role"]) == ("tool", "user"):
            raise Rejected("Unexpected role 'user' after role 'tool'")
