"""Recognises a page that is not the content: a pointer, a wall, a stub, or only a part."""

import re

from agent.errors import ToolError
from agent.reading.document import Elsewhere, NeedsBrowser
from agent.reading.html.links import absolute
from agent.reading.html.publication import Declared
from agent.reading.html.tree import Element, names
from agent.reading.walls import Wall, is_wall, may_be_wall

_STUB = 400  # characters; a longer text that mentions such things is about them
_WALL = 1500
_REFRESH = re.compile(r"""\s*([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_SCRIPTED_MOVE = re.compile(
    r"""\blocation(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*["']([^"']+)["']\s*(?![\s+])"""
)
_SAYS_IT_MOVED = re.compile(
    r"redirect|\bmoved\b|forward(ed|ing)\b|weitergeleitet|redirig|if nothing happens|download (will|should)",
    re.I,
)
_ASKS_FOR_SCRIPTS = re.compile(
    r"(enable|turn on|requires?|without|activate|aktivieren|activer)\W+(\w+\W+){0,2}(javascript|js)\b"
    r"|javascript\W+(\w+\W+){0,3}(enabled|disabled|required|aktiv|activ)|^\W*loading\b[^.]{0,30}\W*$",
    re.I | re.M,
)
_CONSENT = re.compile(
    r"^\W*before you continue|(we|site) uses? cookies|(accept|enable|allow) (all )?cookies|value your privacy"
    r"|(verwenden|nutzen) cookies|utilisons des cookies|utilizamos cookies",
    re.I | re.M,
)
_PAYWALL = re.compile(
    r"\b(subscribe|(log|sign) ?(in|up)|register|create an? (free )?account|logged in|signed in)\b[^.\n]{0,40}"
    r" to (continue|keep reading|read|view|see|access|unlock)\b|already a (subscriber|member)\?"
    r"|(for|to) (paid |paying )?(subscribers|members) only|is for (paid |paying )?subscribers"
    r"|preview of subscription content|(purchase|buy|rent) (this article|access)"
    r"|reached your [^.\n]{0,30}limit"
    r"|um weiterzulesen|nur für abonnenten|réservé aux abonnés|para (seguir|continuar) leyendo|登录后",
    re.I,
)
_PREVIEW = re.compile(
    r"preview of subscription content|you do not (currently )?have access to this|get full access to this",
    re.I,
)
_MISSING = re.compile(
    r"^\W*(error )?404\b|^\W*not found\W*$|\b(page|article|file) (was |could |can)?not (be )?found"
    r"|page (you .{0,30})?(does not|doesn.t|no longer) exists?|domain (is|may be) for sale",
    re.I | re.M,
)
_UNAVAILABLE = re.compile(
    r"(not |un)available (in|from|to) (your|visitors)|(temporarily|currently|service) unavailable"
    r"|(down for|under|undergoing) (\w+ )?(maintenance|construction)|too many requests|rate limit exceeded"
    r"|are you (over|at least) \d\d|(confirm|verify) your age|something went wrong|session (has )?expired"
    r"|^\W*(403|50\d|forbidden|please wait|internal server error|zugriff verweigert|accès refusé)\W*$",
    re.I | re.M,
)
_COMMENT_SERVICES = (
    "//*[@id = 'disqus_thread' or @id = 'commento' or @id = 'coral_thread' or @class = 'giscus'"
    " or @class = 'utterances' or @class = 'fb-comments']"
)
_MORE_POSTS = re.compile(
    r"\b(load|show|view) (\d+ )?(more|all|older) (\d+ )?(replies|comments|answers|posts)", re.I
)
_NUMBERED_PAGE = re.compile(r"(page|seite|start|offset)[-=/_]?\d+|/\d{1,2}/?$", re.I)


class Signs:
    """What the markup gives away, noted before the page is cut down to its content."""

    def __init__(self, tree: Element, declared: Declared, url: str, base: str) -> None:
        self._declared, self._url, self._base = declared, url, base
        self._scripts = [each.text or "" for each in tree.iter("script", "noscript")]
        self.has_scripts = bool(self._scripts)
        self._loads_scripts = bool(tree.xpath("//script[@src]"))
        self._refreshes = tree.xpath(
            "//meta[translate(@http-equiv, 'REFSH', 'refsh') = 'refresh'][not(ancestor::noscript)]/@content"
        )
        frames = sorted(tree.iter("frame"), key=_is_main_frame)
        self._frames = [each.get("src", "") for each in reversed(frames)]
        self._embedded = tree.xpath(
            "//*[self::iframe or self::embed or self::object][not(ancestor::noscript or @hidden"
            " or @width = '0' or @width = '1' or contains(@style, 'none'))]"
            "/@*[name() = 'src' or name() = 'data']"
        )
        self._next = tree.xpath("//*[self::a or self::link][@rel = 'next']/@href")
        self._asks_for_password = bool(tree.xpath("//input[@type = 'password']"))
        self._loads_comments = bool(tree.xpath(_COMMENT_SERVICES))
        self._has_paywall = bool(tree.xpath("//*[contains(@class, 'paywall') or contains(@id, 'paywall')]"))

    def refuse_pointer(self, text: str) -> None:
        if frames := self._addresses(self._frames):
            others = f" Its other frames, not read: {', '.join(frames[1:])}" if frames[1:] else ""
            raise Elsewhere(
                f"The page is a set of frames, with its content at {frames[0]}.{others}", frames[0]
            )
        refreshes = [found for each in self._refreshes if (found := _REFRESH.match(each))]
        hrefs = [found[2] for found in refreshes if len(text) <= _STUB or found[1] in ("0", "1")]
        if len(text) <= _STUB and (not text or _SAYS_IT_MOVED.search(text)):
            hrefs += [
                href
                for script in self._scripts
                if len(script) < _WALL
                for href in _SCRIPTED_MOVE.findall(script)
            ]
        if len(text) <= _STUB / 4:
            hrefs += self._embedded[:1]
        if targets := self._addresses(hrefs):
            raise Elsewhere(f"The page only points to {targets[0]}.", targets[0])
        if self._frames or (hrefs and not self._url):
            raise ToolError(f"The page only points to {', '.join(self._frames or hrefs)}.")

    def refuse_wall(self, text: str) -> None:
        if is_wall("".join(self._declared["title"]), text):
            raise Wall
        if self.has_scripts and (not text or (len(text) <= _STUB and _ASKS_FOR_SCRIPTS.search(text))):
            raise NeedsBrowser("The page needs JavaScript to show its text.")

    def is_paywalled(self, text: str, everything: str) -> bool:
        is_paid = self._has_paywall or "false" in str(self._declared.get("ld:isAccessibleForFree")).lower()
        if len(text) <= 2 * _WALL and (is_paid or _PAYWALL.search(everything)):
            return True
        is_paper = bool(self._declared.get("citation_title"))  # whose references make even a preview long
        return bool(_PAYWALL.search(text[-_STUB:]) or (is_paper and _PREVIEW.search(everything)))

    @property
    def paper_url(self) -> str:
        return "".join(self._addresses(self._declared.get("citation_pdf_url", []))[:1])

    def notes(self, text: str, everything: str) -> list[str]:
        """Wording can mislead, so what is only likely is said beside the text."""
        shown = "\n".join((*self._declared["title"], text))
        is_short = len(text) <= _WALL
        notes = []
        if may_be_wall(shown):
            notes.append("This looks like a check for robots, not the page that was asked for.")
        elif is_short and _MISSING.search(shown):
            notes.append("This looks like a notice that the page was not found.")
        elif self.is_paywalled(text, everything):
            notes.append(
                "The page asks for a login or a subscription (a paywall), so this may be only part of it."
            )
        elif len(text) <= _STUB and self._asks_for_password:
            notes.append("This looks like a login page, not the page that was asked for.")
        elif is_short and _CONSENT.search(shown):
            notes.append("This looks like a cookie consent wall, not the page that was asked for.")
        elif len(text) <= _STUB and _SAYS_IT_MOVED.search(shown) and "<http" in text:
            notes.append("This looks like a pointer to the real page, which was not read.")
        elif len(text) <= _STUB and _UNAVAILABLE.search(shown):
            notes.append("This looks like a notice that stands in for the page, which was not shown.")
        elif len(text) <= _STUB / 2 and (self._loads_scripts or _ASKS_FOR_SCRIPTS.search(text)):
            notes.append("The page has little text, and may need JavaScript to show the rest.")
        if self._loads_comments or _MORE_POSTS.search(everything):
            notes.append("Replies or comments that only a browser would load are not read.")
        if self.paper_url:
            notes.append(f"If this is only the abstract, the full paper is at <{self.paper_url}>.")
        if pages := [each for each in self._addresses(self._next) if _NUMBERED_PAGE.search(each)]:
            notes.append(f"It continues on another page, not read: <{pages[0]}>.")
        return notes

    def _addresses(self, hrefs: list[str]) -> list[str]:
        urls = (absolute(href, self._base) for href in hrefs if href)
        return [url for url in urls if url and url.partition("#")[0] != self._url.partition("#")[0]]


def _is_main_frame(frame: Element) -> bool:
    label = f"{frame.get('name')} {frame.get('src')} {names(frame)}".lower()
    return any(word in label for word in ("main", "content", "body", "text")) and "contents" not in label
