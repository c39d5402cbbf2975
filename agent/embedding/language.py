"""The model knows English. Its opinion of anything else would only be noise among the matching words."""

from agent.text.terms import split_words

_COMMONEST = "the of and to is that for with are was this by from which be it as on at have not"
_COMMON = frozenset(_COMMONEST.split())
_SHARE = 0.08  # of the words: English prose has three times this, and its neighbours half
_TOO_FEW = 40  # words to go by
_SAMPLES, _SAMPLE = 20, 500  # characters


def is_english(text: str) -> bool:
    stride = max(len(text) // _SAMPLES, _SAMPLE)
    words, runs = split_words(" ".join(text[at : at + _SAMPLE] for at in range(0, len(text), stride)))
    words = [word for word in words if not word.isdecimal()]
    if len(words) < _TOO_FEW and not runs:
        return may_be_english(text[:_SAMPLE])
    return sum(word in _COMMON for word in words) > _SHARE * (len(words) + sum(map(len, runs)))


def may_be_english(query: str) -> bool:
    """A few keywords have no common words to go by, only their script."""
    letters = [letter for letter in query if letter.isalpha()]
    return sum(map(str.isascii, letters)) > 0.8 * len(letters)
