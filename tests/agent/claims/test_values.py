import pytest

from agent.claims.values import check_value

TEXT = """[Page 1]
A randomised trial of walking. Each arm had 206.

[Page 2]
We enrolled 412 adults in Austria. Assessors did not know the allocation. The dose was 50 mg."""


@pytest.mark.parametrize(
    ("value", "quotation", "mark"),
    [
        ("412", "We enrolled 412 adults", "confirmed"),
        ("412 adults", "we enrolled 412  adults.", "confirmed"),
        ("Austria", "412 adults in Austria", "confirmed"),
        ("Yes", "Assessors did not know the allocation.", "unconfirmed"),
        ("No", "Assessors did not know the allocation.", "unconfirmed"),
        ("Outcome raters were masked throughout every visit", "Assessors did not know", "unconfirmed"),
        ("412 (206 in each arm)", "We enrolled 412 adults", "unconfirmed"),
        ("421", "We enrolled 412 adults", "wrong"),
        ("206", "We enrolled 412 adults", "wrong"),
        ("50 g", "The dose was 50 mg", "wrong"),
    ],
)
def test_a_value_is_marked_by_its_quotation(value, quotation, mark):
    checked = check_value(TEXT, value, quotation)
    assert (checked.mark, checked.page) == (mark, 2)
    assert checked.span.of(TEXT).lower().split() == quotation.lower().rstrip(".").split()


def test_a_quotation_that_the_document_lacks_is_wrong():
    checked = check_value(TEXT, "412", "We recruited 412 adults")
    assert (checked.mark, checked.span, checked.page) == ("wrong", None, None)
