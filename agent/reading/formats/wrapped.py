"""Text files that only wrap what a reader sees: RTF, a saved e-mail or web archive, a feed, and a drawing."""

import email
import email.policy
import re

from lxml import etree

from agent.reading.document import Document, with_notes
from agent.reading.formats.rtf import read_rtf
from agent.reading.html.fragment import read_fragment

_SAMPLE = 20_000  # characters
_HEADERS = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*?mime-version: *1\.0", re.I)
_ROOT = re.compile(r"\s*(?:<[?!][^>]*>\s*)*+<(rss|feed|rdf:RDF|svg)[\s>]")


def read_wrapped(text: str) -> Document | None:
    """None if it is none of them."""
    if text.startswith("{\\rtf"):
        return read_rtf(text)
    if _HEADERS.match(text[:_SAMPLE]) and "\ncontent-type:" in text[:_SAMPLE].lower():
        return _message(text)
    if (root := _ROOT.match(text[:_SAMPLE])) and f"</{root[1]}>" in text.rstrip()[-20:]:
        return _drawing(text) if root[1] == "svg" else _feed(text)
    return None


def _message(text: str) -> Document:
    message = email.message_from_bytes(text.encode(errors="replace"), policy=email.policy.default)
    words = ""
    if (body := message.get_body(("html", "plain"))) is not None:
        is_encoded = body.get("content-transfer-encoding", "").lower() in ("base64", "quoted-printable")
        if not is_encoded or not body.get_content_charset():
            body.set_param("charset", "utf-8")  # as it was encoded above, whatever it was saved in
        words = (
            read_fragment(body.get_content()) if body.get_content_subtype() == "html" else body.get_content()
        )
    headers = [
        f"{name}: {message[name]}" for name in ("From", "To", "Cc", "Date", "Subject") if message[name]
    ]
    files = ", ".join(filter(None, (part.get_filename() for part in message.walk())))
    notes = [f"Its attachments are not read: {files}."] if files else []
    return Document(str(message["Subject"] or ""), with_notes("\n".join([*headers, "", words]), notes))


def _drawing(text: str) -> Document:
    return Document(
        "", with_notes(read_fragment(text), ["It is a drawing, of which only the labels are read."])
    )


def _feed(text: str) -> Document | None:
    parser = etree.XMLParser(recover=True, resolve_entities=False, encoding="utf-8")
    if (feed := etree.fromstring(text.strip().encode(errors="replace"), parser)) is None:
        return None
    blocks = []
    for entry in feed.iter("{*}item", "{*}entry"):
        fields: dict[str, list[str]] = {}
        for each in entry.iterchildren("{*}*"):
            value = each.get("href") or each.get("term") or " ".join(each.itertext())
            is_html = each.tag.endswith(("description", "encoded")) or each.get("type") == "html"
            words = read_fragment(value) if is_html else " ".join(value.split())
            fields.setdefault(each.tag.rpartition("}")[2], []).append(words)
        blocks.append(f"## {' '.join(fields.pop('title', ()))}")
        blocks.append(
            "\n".join(f"{name}: {'; '.join(values)}" for name, values in fields.items() if any(values))
        )
    return Document(feed.findtext(".//{*}title", ""), "\n\n".join(blocks)) if blocks else None
