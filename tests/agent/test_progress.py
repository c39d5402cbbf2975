from types import SimpleNamespace

from agent import progress


def test_reports_are_paced_but_the_last_always_arrives(monkeypatch):
    clock = SimpleNamespace(monotonic=iter([5.0, 5.05, 5.11, 5.12, 5.13]).__next__)
    monkeypatch.setattr(progress, "time", clock)
    seen = []
    advance = progress.paced("Downloading", seen.append)
    for done in range(5):
        advance(done, 4)
    assert [report.done for report in seen] == [0, 2, 4]
