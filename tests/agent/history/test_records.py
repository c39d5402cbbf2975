import pytest

from agent.history.records import Name, Record, merged
from agent.history.sources import Source


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Megan S Lee", Name("Lee", "Megan S")),
        ("Lee,  Megan S", Name("Lee", "Megan S")),
        ("Ada van der Berg", Name("van der Berg", "Ada")),
        ("Martin King, Jr.", Name("King", "Martin", "Jr.")),
        ("World Health Organization", Name(literal="World Health Organization")),
        ("King, Jr., Martin", Name("King", "Martin", "Jr.")),
        ("van der Berg AJ", Name("van der Berg", "AJ")),
        ("Lee M. S.", Name("Lee", "M. S.")),
        ("ROUX Émile", Name("ROUX", "Émile")),
        ("山田 太郎", Name("山田", "太郎")),
        ("Dr. Megan Lee, MD, PhD", Name("Lee", "Megan")),
        ("Lee, Megan, 1970-", Name("Lee", "Megan")),
        ("William H. Press", Name("Press", "William H.")),
        ("MIT Press", Name(literal="MIT Press")),
        ("OpenAI", Name(literal="OpenAI")),
    ],
)
def test_a_name_is_a_person_or_an_organisation(written, name):
    assert Name.parse(written) == name


@pytest.mark.parametrize(
    ("byline", "cited"),
    [
        ("By Megan Lee, Ann Roux and Bo Li", ["Lee", "Roux", "Li"]),
        ("Lee, Megan and Roux, Ann", ["Lee", "Roux"]),
        ("Lee MS, Roux A", ["Lee", "Roux"]),
        ("García Márquez, Gabriel José; Li B", ["García Márquez", "Li"]),
        ("Food and Drug Administration", ["Food and Drug Administration"]),
    ],
)
def test_a_byline_may_name_several(byline, cited):
    assert [name.cited_as for name in Name.parse_list(byline)] == cited


def test_the_users_record_beats_the_pages_which_beats_a_guess():
    guess = Record(title="Journal of Weirs", year=2016, doi="10.1/a")
    stated = Record(origin="stated", title="On weirs", year=2017)
    own = Record(origin="user", title="On Weirs", key="webb17")
    expected = Record(origin="user", title="On Weirs", year=2017, doi="10.1/a", key="webb17")
    assert merged(guess, own, stated) == merged(stated, guess, own) == expected
    assert Source("a.pdf", "a.pdf", record=guess).described(own).title == "On Weirs"
