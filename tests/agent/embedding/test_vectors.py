import pytest

from agent.embedding.language import is_english
from agent.embedding.vectors import Vectors, digest, forget_results
from agent.text.passages import passages
from tests.agent.embedding.thesaurus import Thesaurus, english

NEEDLE = "The keeper earned 412 crowns."
TEXT = english(40, NEEDLE)


def closeness(vectors, query="salary"):
    return next(vectors.closeness(query, [digest(TEXT)]))


def test_a_passage_is_embedded_once_however_the_work_is_divided():
    first, second = Thesaurus(), Thesaurus()
    assert Vectors(first).learn(TEXT, 1_000) <= 0
    assert 0 < len(first.embedded) < 10
    for _ in range(2):
        Vectors(second).learn_whole(TEXT)
    assert first.embedded + second.embedded == [span.of(TEXT) for span in passages(TEXT)]


def test_the_passages_that_are_asked_for_first_are_embedded_first():
    vectors, spans = Vectors(Thesaurus()), list(passages(TEXT))
    vectors.learn(TEXT, 1, spans[20:21])
    assert closeness(vectors)[TEXT.index(NEEDLE)] == pytest.approx(1)


def test_a_record_that_a_full_disk_tore_is_made_again(own_home):
    vectors = Vectors(Thesaurus())
    vectors.learn(TEXT, 1)
    [path] = own_home.rglob(digest(TEXT))
    path.write_bytes(path.read_bytes()[:-7])
    vectors.learn_whole(TEXT)
    assert list(closeness(vectors)) == [span.start for span in passages(TEXT)]


def test_forgetting_results_spares_the_vectors_of_documents():
    results, documents = Vectors(Thesaurus()), Vectors(Thesaurus(), "folder")
    for each in (results, documents):
        each.learn_whole(TEXT)
    forget_results()
    assert closeness(documents) and not closeness(results)


@pytest.mark.parametrize(
    "sentence",
    [
        "Der Wärter des Leuchtturms verdiente in jenem Jahr, was man ihm an Kronen gab. ",
        "Le gardien du phare a gagné, on le sait, quatre cents couronnes par an. ",
        "灯塔看守人每年挣四百一十二克朗。",
    ],
)
def test_another_language_is_left_to_its_words(sentence):
    embedder = Thesaurus()
    Vectors(embedder).learn_whole(sentence * 50)
    assert not embedder.embedded and is_english(TEXT)


def test_a_query_in_another_script_is_left_to_its_words():
    (vectors := Vectors(Thesaurus())).learn_whole(TEXT)
    assert closeness(vectors, "看守人的工资") == {}
