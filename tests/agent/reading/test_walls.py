import pytest

from agent.reading.extract import extract
from agent.reading.walls import Wall
from tests.fakes.web import article
from tests.shared_data import DATA, needs_shared_data

EXCUSE = "<p>This site has to review the security of your connection before it can go on.</p>" * 9


@pytest.mark.parametrize(
    "markup",
    [
        "<h1>Just a moment...</h1><p>Verify you are human.</p>",
        "<h1>Cookies must be enabled</h1><p>Enable cookies for pubmed.ncbi.nlm.nih.gov and reload.</p>",
        "<title>Client Challenge</title><noscript>No JavaScript.</noscript><script src=a.js></script>",
        "<title>OpenReview</title><h2>Verifying your browser</h2><script>location = '/solved'</script>",
        "<title>PMC</title><script src='https://www.google.com/recaptcha/api.js'></script>",
        f"<title>Making sure you&#39;re not a bot!</title>{EXCUSE}",
        f"<title>a.example</title>{EXCUSE}<script>window._cf_chl_opt = {{}}</script>",
    ],
)
def test_a_check_for_robots_is_a_failed_read(markup):
    with pytest.raises(Wall):
        extract(f"<html>{markup}</html>".encode(), url="https://a.example/paper.pdf")


@needs_shared_data
def test_the_recorded_wall_of_pmc_is_one():
    with pytest.raises(Wall):
        extract((DATA / "services/pmc/download-wall.html").read_bytes(), url="https://a.example/a.pdf")


@pytest.mark.parametrize(
    "markup",
    [
        article("Sites ask you to verify you are human, and it annoys people. " * 40, "Are you a robot?"),
        article(
            "Write to us about the weirs of the upper river, or ring.",
            head="<script src=recaptcha.js></script>",
        ),
    ],
)
def test_a_page_about_such_checks_or_with_a_guarded_form_is_read(markup):
    assert extract(markup.encode(), url="https://a.example/").text.endswith((" people.", " ring."))
