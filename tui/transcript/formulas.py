"""TeX as a terminal can show it. What has no plain form here stays as it was typed, so no symbol is lost."""

import re
import unicodedata

_COMMAND = re.compile(r"\\(mathbb\{[A-Z]\}|[A-Za-z]+|.)", re.DOTALL)
_GROUP = r"\s*\{([^{}]*)\}"
_WORDS = re.compile(rf"\\(?:text|textrm|mathrm|operatorname|mbox){_GROUP}")
_FRACTION = re.compile(rf"\\[dt]?frac{_GROUP}{_GROUP}")
_ROOT = re.compile(rf"\\sqrt{_GROUP}")
_SCRIPT = re.compile(r"(?<!\\)([_^])(?:\{([^{}]*)\}|([^\s\\{(]))")
_LAYOUT = re.compile(
    r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|limits|nonumber)(?![A-Za-z])\.?|&(?=\s*=)"
    r"|\\(?:begin|end)\{(?:equation|align|aligned|gather|split)\*?\}\n?"
)
_SPACES = {",": " ", ";": " ", ":": " ", " ": " ", "!": "", "quad": "  ", "qquad": "    ", "\\": "\n"}
_FUNCTIONS = {
    "sin",
    "cos",
    "tan",
    "tanh",
    "log",
    "ln",
    "exp",
    "min",
    "max",
    "lim",
    "det",
    "arg",
    "sup",
    "inf",
}
_SCRIPTS = {
    "^": dict(zip("0123456789+-=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱ", strict=True)),
    "_": dict(zip("0123456789+-=()", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎", strict=True)),
}
_DEEPEST = 4  # groups within groups


def readable(tex: str) -> str:
    text = _COMMAND.sub(_symbol, _LAYOUT.sub("", tex))
    for _ in range(_DEEPEST):
        text = _SCRIPT.sub(_script, _WORDS.sub(r"\1", text))
        text = _ROOT.sub(lambda root: f"√({root[1]})", text)
        text = _FRACTION.sub(_fraction, text)
    return re.sub(r"\s*\n\s*", "\n", re.sub(r"\\([{}_%$#&])", r"\1", text)).strip()


def _symbol(command: re.Match[str]) -> str:
    from latex2mathml.symbols_parser import convert_symbol

    name = command[1]
    if name in _SPACES:
        return _SPACES[name]
    if name in _FUNCTIONS:
        return f" {name}" if command.string[command.start() - 1 : command.start()].isalnum() else name
    code = convert_symbol(command[0]) if name[0].isalpha() and name != "sqrt" else None
    # An accent, such as \hat, would land on the wrong letter.
    return chr(int(code, 16)) if code and unicodedata.category(chr(int(code, 16))) != "Mn" else command[0]


def _script(found: re.Match[str]) -> str:
    sign, text = found[1], found[3] or found[2]
    if all(character in _SCRIPTS[sign] for character in text):
        return "".join(_SCRIPTS[sign][character] for character in text)
    return f"{sign}{text}" if len(text) == 1 else f"{sign}({text})"


def _fraction(found: re.Match[str]) -> str:
    """Bracketed wherever a neighbour could be read as part of it: 1/2x is not (1/2)x."""
    over, under = (part if len(part) == 1 or part.isdecimal() else f"({part})" for part in found.groups())
    before, after = found.string[: found.start()][-1:], found.string[found.end() :].lstrip()[:1]
    stands_alone = before in " \n=({" and after in "=+-),.}≈<>≤≥"
    return f"{over}/{under}" if stands_alone else f"({over}/{under})"
