"""Claims that people judged, and true sentences with one thing changed."""

import gzip
import json
import random
import re
import zlib

from tests.shared_data import DATA

NUMBER = re.compile(r"(?<![\w.,-])\d+(?![\w]|[.,]\d)")
# Written apart from the checker's own lists, and longer than they are.
UNITS = """mg/g kg/lb km/miles metres/feet meters/yards cm/mm ml/dl mmol/mg hours/minutes days/weeks
    months/years million/billion percent/points MHz/kHz mmHg/kPa acres/hectares tons/pounds inches/feet
    seconds/hours"""
DIRECTIONS = """increased/decreased increase/decrease higher/lower more/less rose/fell before/after
    larger/smaller improved/worsened positive/negative won/lost first/last opened/closed accepted/rejected
    with/without above/below most/least best/worst early/late began/ended bought/sold reduced/raised
    high/low longer/shorter supported/opposed included/excluded similar/different strong/weak safe/dangerous
    north/south new/old"""
HEDGES = """may/will might/does could/must can/will usually/always often/always some/all most/all many/all
    likely/certain probably/definitely suggests/proves approximately/exactly sometimes/always several/all
    possibly/certainly rarely/never nearly/fully generally/invariably partly/wholly appears/proves"""


def records(name):
    with gzip.open(DATA / "qa" / f"{name}-dev.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def is_held_out(text):
    """Half of the sources, by their text. No rule was chosen with these in view."""
    return zlib.crc32(text.encode()) % 2 == 1


def attributions(held_out):
    return [each for each in records("attribution") if is_held_out(each["source"]) == held_out]


def sentences_with_sources(held_out):
    """Whole sentences of web pages and of reports of trials."""
    texts = dict.fromkeys(each["source"] for each in attributions(held_out) if each["set"] != "ExpertQA")
    trials = [each["text"][:6_000] for each in records("trials") if is_held_out(each["text"]) == held_out]
    for text in (*texts, *trials):
        found = re.findall(
            r"(?:^|(?<=[a-z]{3}\. ))[A-Z][^.\n\[\]|*]{50,220}[a-z]{3}(?=\.(?: [A-Z]|$))", text, re.M
        )
        for sentence in random.Random(text).sample(found, min(len(found), 3)):
            yield sentence, text


def changes(sentence, text, pick):
    """By what was changed. A new figure or name comes from the same source, if that has another."""
    name = r"(?<=[a-z] )[A-Z][a-z]{3,}\b"
    for kind, pattern, spare in (("figure", NUMBER, "37"), ("name", name, "Halvorsen")):
        if found := list(re.finditer(pattern, sentence)):
            others = sorted({each for each in re.findall(pattern, text) if each not in sentence})
            yield kind, _replaced(pick.choice(found), pick.choice(others or [spare]))
    for kind, pairs, before in (
        ("unit", UNITS, r"(?<=\d )"),
        ("direction", DIRECTIONS, ""),
        ("hedge", HEDGES, ""),
    ):
        others = dict(pair.split("/") for pair in pairs.split())
        others |= {new: old for old, new in others.items() if kind != "hedge"}
        if found := list(re.finditer(rf"{before}\b(?:{'|'.join(others)})\b", sentence)):
            chosen = pick.choice(found)
            yield kind, _replaced(chosen, others[chosen[0]])


def _replaced(found, new):
    return found.string[: found.start()] + new + found.string[found.end() :]
