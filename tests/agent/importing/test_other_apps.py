import json
import zipfile

import pytest

from agent.errors import SatchelError
from store.importing import read_conversation

SAID = {"role": "user", "content": "Hello"}
LOGS = [
    ("ChatGPT", [{"title": "Hi", "mapping": {"a": {"message": {"author": {"role": "user"}}}}}]),
    ("Claude.ai", [{"uuid": "a", "name": "Hi", "chat_messages": [{"sender": "human", "text": "Hello"}]}]),
    ("Claude Code", [{"type": "queue-operation"}, {"type": "user", "parentUuid": None, "message": SAID}]),
    ("Claude Code", [{"type": "system", "subtype": "init"}, {"type": "assistant", "message": SAID}]),
    ("Codex", [{"type": "session_meta", "payload": {}}, {"type": "response_item", "payload": SAID}]),
    ("Codex", [{"id": "a", "instructions": None}, {"record_type": "state"}, {"type": "message", **SAID}]),
    ("Codex", [{"type": "thread.started", "thread_id": "a"}, {"type": "turn.started"}]),
]
WAYS = {
    "lines": lambda records: "".join(json.dumps(each) + "\r\n" for each in records),
    "list": json.dumps,
    "slurped list": lambda records: json.dumps([records], indent=2),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("app", "records"), LOGS, ids=[app for app, _ in LOGS])
def test_another_apps_log_is_refused_by_name(tmp_path, app, records, way):
    (path := tmp_path / "log.json").write_text(WAYS[way](records))
    with pytest.raises(SatchelError, match=f"log.json: This is a log of {app},"):
        read_conversation(path)


def test_an_export_that_is_still_zipped_is_not_taken_for_bad_text(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
        archive.writestr("conversations.json", "[]")
    with pytest.raises(SatchelError, match="zip archive"):
        read_conversation(path)


def test_messages_that_carry_such_fields_beside_their_own_are_read(tmp_path):
    (path := tmp_path / "log.json").write_text(json.dumps([SAID | {"parentUuid": None, "mapping": {}}]))
    assert read_conversation(path).title == "Hello"
