import pytest

from agent.catalogues.identifiers import identifier_in, identifier_named

NAMES = {
    (
        "doi",
        "10.1016/s0140-6736(97)11096-0",
    ): """10.1016/S0140-6736(97)11096-0 DOI:10.1016/S0140-6736(97)11096-0.
        (10.1016/S0140-6736(97)11096-0) http://dx.doi.org/10.1016%2FS0140-6736%2897%2911096-0?via=ihub""",
    ("pmid", "9500320"): """9500320 PMID:9500320 https://pubmed.ncbi.nlm.nih.gov/9500320/
        www.ncbi.nlm.nih.gov/pubmed/9500320 https://europepmc.org/article/MED/9500320""",
    ("pmcid", "PMC77"): """pmc77 https://pmc.ncbi.nlm.nih.gov/articles/PMC77/pdf/main.pdf
        https://www.ncbi.nlm.nih.gov/pmc/articles/77 https://europepmc.org/articles/pmc77?pdf=render""",
    ("arxiv", "2312.07559"): "2312.07559 arXiv:2312.07559 https://doi.org/10.48550/arXiv.2312.07559",
    ("arxiv", "hep-th/9711200v2"): "hep-th/9711200v2 https://arxiv.org/abs/hep-th/9711200v2",
}


@pytest.mark.parametrize("identifier", NAMES)
def test_an_identifier_is_known_however_it_is_written(identifier):
    assert {identifier_named(each) for each in NAMES[identifier].split()} == {identifier}


@pytest.mark.parametrize(
    ("address", "value"),
    [
        ("https://link.springer.com/content/pdf/10.1007/s1-2.pdf", "10.1007/s1-2"),
        ("https://www.frontiersin.org/articles/10.3389/fonc.2022.1/full#h3", "10.3389/fonc.2022.1"),
        ("https://journals.plos.org/plosone/article?id=10.1371/journal.pone.1&x=y", "10.1371/journal.pone.1"),
        ("https://www.biorxiv.org/content/10.1101/2020.03.22.002386v3.full.pdf", "10.1101/2020.03.22.002386"),
        ("https://arxiv.org/pdf/2312.07559v2.pdf", "2312.07559v2"),
    ],
)
def test_the_address_of_one_copy_holds_an_identifier_but_is_none(address, value):
    assert (identifier_in(address).value, identifier_named(address)) == (value, None)


@pytest.mark.parametrize(
    "address", ["https://a.example/2312.07559", "https://pmc.ncbi.nlm.nih.gov/articles/PMC77/bin/data.xls"]
)
def test_other_addresses_hold_none(address):
    assert identifier_in(address) is None
