"""Code as a Markdown block."""

import re


def fenced(code: str, language: str = "") -> str:
    code = code.strip("\n").rstrip()
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}" if code else ""
