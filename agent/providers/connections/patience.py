"""How long a model may be silent before its request is given up."""

from agent.providers.base import ProviderError
from agent.providers.endpoint import Endpoint
from agent.providers.readers.base import StreamReader

# Seconds before an answer begins, and within it. A hosted model may think unseen, and a processor may need
# most of an hour to read a long prompt.
_HOSTED = (300.0, 120.0)
_OWN_HARDWARE = (3_600.0, 600.0)
_FOR_THE_BILL = 5.0  # it follows the reply's last word


class Patience:
    def __init__(self, endpoint: Endpoint, chosen: float | None) -> None:
        self._host = endpoint.host
        self._seconds = (chosen, chosen) if chosen else _OWN_HARDWARE if endpoint.is_local else _HOSTED
        self._has_run_out = False

    def seconds(self, reader: StreamReader) -> float:
        seconds = self._seconds[reader.has_begun]
        return min(seconds, _FOR_THE_BILL) if reader.stop else seconds

    def run_out(self, reader: StreamReader) -> ProviderError:
        """A stall is worth one more try, not several: each is a long wait, and may be billed."""
        self._has_run_out = is_first = not self._has_run_out
        return ProviderError(
            "transient" if is_first else "fatal",
            f"{self._host} sent nothing for {self.seconds(reader):g} s.",
            "Try again. If the model is only slow, raise --stall-timeout.",
        )

    def renew(self) -> None:
        self._has_run_out = False
