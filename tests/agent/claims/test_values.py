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
    assert " ".join(quotation.lower().split()).rstrip(".") in checked.span.of(TEXT).lower()


@pytest.mark.parametrize(
    ("value", "quotation", "mark"),
    [
        ("24", "Twenty four patients left.", "confirmed"),
        ("20", "Twenty four patients left.", "wrong"),
        ("142", "One hundred and forty-two were seen.", "confirmed"),
        ("8.5%", "There was a significant decrease of restraint from 10.8 to 8.5%.", "confirmed"),
        ("9.3", "No difference was found in the stay (9.3 vs. 9.9).", "confirmed"),
        ("400", "We saw more than 400 adults.", "unconfirmed"),
        ("0.058 ± 0.030", "Cotinine 0.058 ± 0.030 1.179 ± 0.738", "confirmed"),
        ("1.179 ± 0.030", "Cotinine 0.058 ± 0.030 1.179 ± 0.738", "unconfirmed"),
        ("656.25", "Cotinine 0.058 ± 0.030 1.179 ± 0.738", "unconfirmed"),
    ],
)
def test_a_figure_is_confirmed_by_the_quotation_itself(value, quotation, mark):
    text = f"A trial.\n\n{quotation}{'' if quotation.endswith('.') else ' Tocotrienol 656.25 12.5'}"
    assert check_value(text, value, quotation).mark == mark


def test_a_quotation_that_the_document_lacks_is_wrong():
    checked = check_value(TEXT, "412", "We recruited 412 adults")
    assert (checked.mark, checked.span, checked.page) == ("wrong", None, None)
