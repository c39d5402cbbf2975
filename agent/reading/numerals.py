"""The numbers of a list's items, in letters."""

from string import ascii_lowercase

_LARGEST = 3999
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def roman(number: int) -> str:
    if not 0 < number <= _LARGEST:
        return str(number)
    numeral = ""
    for letters, worth in _ROMAN.items():
        times, number = divmod(number, worth)
        numeral += letters * times
    return numeral


def lettered(number: int, alphabet: str = ascii_lowercase) -> str:
    """After z come aa and bb, as in Word."""
    rounds, index = divmod(number - 1, len(alphabet))
    return alphabet[index] * (rounds + 1) if 0 < number <= _LARGEST else str(number)
