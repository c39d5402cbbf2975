"""Recognises a check for robots, which a site may send with any status in place of what was asked for."""

import re

from agent.errors import ToolError

_BARE = 400  # characters; a longer text that mentions such things may be about them
_LONGEST = 1500
_WORDING = re.compile(
    r"(verify|verifying|confirm|prove|sure) (that )?you(['’]re| are) (a |not a )?(human|robot|bot)"
    r"|(checking|verifying) (your (browser|connection)|if the site connection)|unusual traffic from your"
    r"|^\W{0,9}(just a moment|client challenge|preparing to download|security check|(re)?captcha"
    r"|(human|browser|bot) verification|ddos-guard|radware bot manager captcha)\W*$"
    r"|complete the (security check|captcha)|^\W{0,9}(access denied|attention required)"
    r"|(you have|you['’]ve|request has) been blocked|press (&|and) hold|are you a (ro)?bot"
    r"|cookies must be enabled|enable javascript and cookies to continue|incapsula incident"
    r"|pardon our interruption",
    re.I | re.M,
)
_CHALLENGE = re.compile(r"POW_CHALLENGE|_cf_chl_opt|anubis_challenge|captcha-delivery\.com/captcha")
# Ordinary pages load these too, so they count only where there is next to nothing else.
_GUARD = re.compile(r"captcha|_Incapsula_Resource|awswaf|/_fs-ch-|challenges\.cloudflare\.com", re.I)


class Wall(ToolError):
    """The site keeps programs out. It is never asked again in another way."""

    def __init__(self, cause: str = "The site showed a check for robots instead of the page.") -> None:
        super().__init__(cause)


def is_wall(title: str, text: str, markup: str = "") -> bool:
    if len(text) > _LONGEST:
        return False
    telling = text if len(text) <= _BARE else text.partition("\n")[0][: _BARE // 4]
    is_guarded = len(text) <= _BARE / 8 and _GUARD.search(markup)
    return bool(_WORDING.search(f"{title}\n{telling}") or _CHALLENGE.search(markup) or is_guarded)


def is_bare_wall(plain_text: bytes) -> bool:
    return len(plain_text) <= _BARE and is_wall("", plain_text.decode(errors="replace"))


def may_be_wall(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_WORDING.search(text))


def refusal_is_wall(markup: str) -> bool:
    """For the body of an error, which is not worth parsing."""
    return bool(
        _WORDING.search(re.sub(r"(\s|<[^<>]*>){2,}|<[^<>]*>", "\n", markup))
        or _CHALLENGE.search(markup)
        or _GUARD.search(markup)
    )
