import io
import json

import pytest
from PIL import Image

from agent.accounting.image_tokens import image_rule
from agent.claims.legend import retrieval
from agent.errors import SatchelError
from agent.importing.request import inspect_body
from agent.loop import run_turn
from agent.reading.pictures import read_picture
from agent.steering.actions import choose, toggle
from agent.tools.attachment import read_attachment
from tests.fakes.server import Call, Reply
from tests.fakes.web import Reply as Page
from tests.fakes.web import pdf
from tests.scripted import notices
from tests.shared_data import DATA, needs_shared_data
from tests.support import CLAUDE, COMPAT, GPT, ask, conversing, launch
from tui.workspace import open_workspace


def picture(size=(60, 30), kind="PNG", mode="RGB", colour="red", **options):
    Image.new(mode, size, colour).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def view(source, page=1, **more):
    return Call("view_page", {"source": source, "page": page, **more})


async def attach(chat, path, data):
    path.write_bytes(data)
    async for _ in run_turn(chat, "What is it?", attached=[await read_attachment(path, path.name)]):
        pass


@pytest.mark.parametrize(
    ("model", "flavour"),
    [(CLAUDE, ""), (GPT, ""), (COMPAT, "llama.cpp"), (COMPAT, "mistral"), (COMPAT, "ollama")],
)
async def test_a_page_is_sent_for_its_turn_and_can_be_seen_again(server, web, model, flavour):
    web.routes["/a.pdf"], server.flavour, server.has_vision = (
        Page(pdf("One", "Two"), "application/pdf"),
        flavour,
        True,
    )
    server.script = [Reply(calls=[view(web.url("/a.pdf"), 2), Call("recall", {"query": "x"})]), "Seen."]
    server.script += [Reply(calls=[view("r1", region="bottom-left"), Call("recall", {"id": "r1"})]), "Again."]
    async with conversing(server, model=model) as chat:
        await ask(chat, "Look.")
        await ask(chat, "And?")
    sent = [each for each in server.received if not each.rejection]
    assert [len(each.images) for each in sent] == [0, 1, 0, 2]
    assert sent[3].images[1] == sent[1].images[0] and 1_400 < max(opened(sent[1].images[0]).size) <= 2_000
    assert 'recall id "r1"' in str(sent[2].messages)
    first, second = (record for _, record in chat.log.requests[:2])
    assert second.estimate.images == pytest.approx(second.usage.input - first.usage.input, rel=0.1)
    assert second.estimate.total == sum(second.estimate.parts)


async def test_a_picture_can_be_viewed_by_its_address(server, web):
    web.routes["/chart"] = Page(picture(), "image/png")
    server.script = [Reply(calls=[view(web.url("/chart"))]), "Seen."]
    async with conversing(server, model=CLAUDE) as chat:
        await ask(chat, "Look.")
    assert [opened(each).size for each in server.received[-1].images] == [(60, 30)]


async def test_a_scan_in_the_folder_can_be_viewed_and_a_page_that_it_lacks_is_named(server, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "scan.pdf").write_bytes(pdf(""))
    unknown = map(view, ("../secret.pdf", "r99", "1", "Smith 2020"))
    server.script = [Reply(calls=[view("Scan.pdf"), view("scan.pdf", 9), *unknown]), "Seen."]
    async with open_workspace(launch(server, CLAUDE, docs=docs), print) as workspace:
        chat = await workspace.first_conversation()
        await workspace.documents(chat).refresh(lambda done, due: None)
        await ask(chat, "Look.")
    assert len(server.received[-1].images) == 1
    assert "It has pages 1-1, and not 9." in chat.log.result("r2").text
    assert all("is no document" in chat.log.result(f"r{number}").text for number in range(3, 7))


@pytest.mark.parametrize(
    ("pages", "looked_at", "said"),
    [
        (("", "", ""), (2, 2), "1 of 3 pages, as images"),
        (("", "", ""), (), "0 of 3 pages, as images"),
        (("Weirs stop fish.", ""), (), "all but its scanned pages"),
    ],
)
async def test_a_reference_says_how_much_of_a_scan_was_seen(server, web, pages, looked_at, said):
    web.routes["/a.pdf"], url = Page(pdf(*pages), "application/pdf"), web.url("/a.pdf")
    calls = [Call("fetch_page", {"url": url}), *(view(url, page) for page in looked_at)]
    server.script = [Reply(calls=calls), f"Weirs stop fish [1].\n\n[1] {url}"]
    async with conversing(server, model=CLAUDE) as chat:
        await ask(chat, "Look.")
    [turn] = chat.log.turns
    assert retrieval(chat.log, turn, turn.end.references[0]) == f"the model saw {said}"


async def test_a_picture_goes_upright_bare_and_no_larger_than_the_service_uses(server, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "SecretCam"
    async with conversing(server, model="anthropic:claude-haiku-4-5") as chat:
        await attach(chat, tmp_path / "a.jpg", picture((4_000, 1_000), "JPEG", exif=exif))
        await attach(
            chat, tmp_path / "b.webp", picture(kind="WEBP", mode="RGBA", colour=(0, 0, 0, 0), lossless=True)
        )
    [photo], [clear] = (each.images for each in server.received)
    assert opened(photo).size == (392, 1_568) and b"SecretCam" not in photo
    assert opened(clear).getpixel((0, 0)) == (255, 255, 255)


def test_white_ink_on_nothing_stays_visible_and_a_long_screenshot_is_called_small():
    chart = Image.new("RGBA", (300, 9_000))
    chart.paste("white", (0, 0, 300, 900))
    chart.save(file := io.BytesIO(), "png")
    document = read_picture(file.getvalue())
    assert opened(document.picture.blob.unstored).convert("L").getextrema() == (128, 255)
    assert "300 × 9,000" in document.text


@pytest.mark.parametrize(
    ("data", "said"),
    [(picture()[:60], "damaged"), (picture((20_000, 20_000), mode="1", colour=0), "limit is 120")],
)
async def test_a_bad_picture_is_refused_by_name(tmp_path, data, said):
    (path := tmp_path / "bad.png").write_bytes(data)
    with pytest.raises(SatchelError, match=f"bad.png.*{said}"):
        await read_attachment(path, path.name)


async def test_a_model_that_takes_no_images_gets_neither_the_tool_nor_a_pinned_picture(server, tmp_path):
    async with conversing(server, model=CLAUDE) as chat:
        await attach(chat, tmp_path / "a.png", picture())
        await toggle(chat, "pin", 0, "r1")
        await ask(chat, "Still there?")
        choose(chat, model=COMPAT)
        await ask(chat, "And now?")
        with pytest.raises(SatchelError, match=r"b\.png is a picture.*Nothing was sent"):
            await attach(chat, tmp_path / "b.png", picture())
    assert [(len(each.images), "view_page" in each.tools) for each in server.received] == [
        (1, True),
        (1, True),
        (0, False),
    ]
    assert "takes no images" in str(server.received[-1].messages)


async def test_a_server_that_refuses_images_is_asked_once_more_without(server, tmp_path):
    async with conversing(server, images="on") as chat:
        await attach(chat, tmp_path / "a.png", picture())
    assert [len(each.images) for each in server.received] == [1, 0]
    assert "takes no images" in notices(chat) and chat.log.turns[0].answer


async def test_the_ceiling_gives_up_the_oldest_image(server, tmp_path):
    async with conversing(server, model=GPT, policy="all", ceiling=4_000) as chat:
        for colour in ("red", "blue"):
            await attach(chat, tmp_path / f"{colour}.png", picture((1_400, 1_400), colour=colour))
    assert [opened(each).getpixel((0, 0)) for each in server.received[-1].images] == [(0, 0, 255)]


async def test_of_a_steps_images_the_ceiling_keeps_those_that_fit(server, web):
    web.routes["/a.png"] = Page(picture((1_400, 1_400)), "image/png")
    server.script = [Reply(calls=[view(web.url(f"/a.png?{number}")) for number in range(3)]), "Seen."]
    async with conversing(server, model=GPT, ceiling=8_000) as chat:
        await ask(chat, "Look.")
    assert len(server.received[-1].images) == 2


@pytest.mark.parametrize(
    ("model", "size", "tokens"),
    [
        (CLAUDE, (800, 600), 641),
        (GPT, (1_024, 1_024), 1_229),
        (GPT, (2_000, 2_000), 3_000),
        ("gemini:gemini-3.8-flash", (800, 600), 1_120),
        ("mistral:mistral-small-latest", (2_000, 2_000), 3_025),
        ("groq:qwen/qwen3.8-27b", (60, 30), 2_048),
    ],
)
def test_an_image_costs_what_its_service_publishes(model, size, tokens):
    assert image_rule(model).tokens(*size) == tokens


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "billed"), [("anthropic-user", 26), ("openai-responses", 19), ("openrouter", 8_512)]
)
def test_a_recorded_request_with_an_image_is_estimated_closely(name, billed):
    _, estimate = inspect_body(json.loads((DATA / f"services/images/{name}.request.json").read_text()))
    assert estimate.images and estimate.total == pytest.approx(billed, rel=0.1, abs=8)
