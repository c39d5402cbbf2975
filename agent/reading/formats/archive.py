"""Unpacks a zipped document within limits. Parsers get only what came through here."""

import io
import re
import zipfile

from agent.errors import ToolError

Parts = dict[str, bytes]

_MOST_BYTES = 50_000_000
_MOST_PARTS = 20_000
_MEDIA = re.compile(
    r"\.(png|jpe?g|gif|tiff?|bmp|webp|svg|[ew]mf|wdp|mp[34]|m4[av]|mov|wav|ttf|otf|odttf|woff2?|bin|pdf)$"
    r"|/embeddings/|/pivotCacheRecords|/calcChain",
    re.I,
)


def unpack(archive: zipfile.ZipFile, what: str, most_tags: int) -> Parts:
    """Pictures and the like are never inflated: they come back empty, and count for nothing."""
    members = archive.infolist()
    wanted = [each for each in members if not _MEDIA.search(each.filename)]
    if len(members) > _MOST_PARTS:
        raise ToolError(f"This {what} has {len(members):,} parts. The limit is {_MOST_PARTS:,}.")
    if (size := sum(each.file_size for each in wanted)) > _MOST_BYTES:
        raise ToolError(
            f"This {what} unpacks to {size / 1e6:,.0f} MB. The limit is {_MOST_BYTES // 10**6} MB."
        )
    if any(each.flag_bits & 1 for each in wanted):
        raise ToolError(f"This {what} is encrypted, and needs a password.")
    parts = dict.fromkeys(archive.namelist(), b"")
    for member in wanted:
        # A member may lie about its size. Only deflate, and only a read with a size, stops inflating there.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("a compression method that the format does not allow")
        with archive.open(member) as stream:
            parts[member.filename] = stream.read(member.file_size + 1)
    if (tags := sum(content.count(b"<") for content in parts.values())) > most_tags:  # they take the time
        raise ToolError(f"This {what} has {tags:,} XML tags. The limit is {most_tags:,}.")
    return parts


def repack(parts: Parts) -> io.BytesIO:
    """For a library that wants a file."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file
