"""The process that runs llama.cpp's server.

It reads one line of settings, prints the address that it listens on, and lives until its input closes. The
system closes that pipe however the parent ends.
"""

import json
import os
import sys
import threading
import time
from typing import Any


def _exit_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def _start(settings: dict[str, Any]) -> Any:
    # The threads wait for each other by spinning, which all but stops them when one loses its core.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = settings["path"]
    params.hostnames = ["127.0.0.1"]
    params.port = 0  # any free one
    params.api_keys = [settings["api_key"]]
    params.ui = False
    params.n_ctx = settings["window"]
    params.n_parallel = 1
    # One busy core would hold up every token written, so writing leaves some free. Reading waits less.
    cores = os.cpu_count() or 1
    params.cpuparams.n_threads, params.cpuparams_batch.n_threads = max(cores // 2, 1), cores
    params.cache_prompt = True
    params.cache_ram_mib = 1024  # keeps a conversation's prompt while a summary has the slot
    params.use_jinja = True
    params.chat_template = settings["chat_template"]
    params.sampling.temp = 0.2  # names and addresses must be copied exactly
    # Otherwise a temperature in the model's file wins.
    params.sampling.user_sampling_config = int(
        xllamacpp.common_params_sampling_config.COMMON_PARAMS_SAMPLING_CONFIG_TEMP
    )
    return xllamacpp.Server(params)


def _main() -> None:
    settings = json.loads(sys.stdin.readline())
    to_parent = os.dup(1)
    os.dup2(2, 1)  # whatever llama.cpp prints belongs in the log
    watcher = threading.Thread(target=_exit_with_parent)
    watcher.start()
    try:
        server = _start(settings)
    except Exception as error:
        time.sleep(0.3)  # llama.cpp logs the reason from a thread, and has no call to wait for that
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os.write(to_parent, f"{server.listening_address}\n".encode())
    watcher.join()


if __name__ == "__main__":
    _main()
