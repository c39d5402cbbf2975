"""Why the header's figure for `all` can differ from a replay's."""

from itertools import pairwise

from agent.accounting.prices import cache_seconds
from agent.analysis.recording import Recording
from agent.history.entries import Withdrawal
from agent.history.log import Log


def differences(log: Log, recording: Recording) -> list[str]:
    """What the header counts as it happened, and a replay does not."""
    records = [record for _, record in log.requests]
    answers = [record for record in records if record.purpose == "answer"]
    paid_turns = {each.turn for each in records if each.cost and each.purpose in ("answer", "table")}
    whole = recording.whole
    causes = {
        "the requests that were sent with caching off": any(each.cache == "off" for each in answers),
        "the pauses in which the cache expired": any(
            after.cache != "off" and after.sent_at - before.sent_at > cache_seconds(after.model, after.cache)
            for before, after in pairwise(answers)
        ),
        "the answers that were retried or edited": any(isinstance(each, Withdrawal) for each in log.entries),
        "the prices of the other models that answered": any(
            each.model != whole.choices.model for each in answers
        ),
        "what verifying claims cost": any(each.purpose == "verify" for each in records),
        "what the provider's searches cost": any(each.purpose == "search" for each in records),
        "what tables cost": any(each.purpose == "table" for each in records),
        "only the turns that were paid for in this conversation": len(paid_turns) < len(whole.turns),
        "the requests that brought no bill, at their worst": any(each.is_worst_case for each in records),
        "what you dropped": any(turn.dropped for turn in whole.turns),
    }
    return [cause for cause, applies in causes.items() if applies]
