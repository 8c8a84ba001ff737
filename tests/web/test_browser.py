"""The review app in a real Chromium, as an examiner uses it."""

import base64
import csv
import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)

TOKEN = "a-long-secret-for-tests"
_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) {
        dataTransfer.items.add(new File([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs chromium on PATH")
    assert chromium, "CI must install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_OFFLINE)


@pytest.fixture
def page(browser):
    """A page on which a script's error, or a breach of the content policy, fails the test."""
    context = browser.new_context(http_credentials={"username": "", "password": TOKEN})
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield page
    context.close()
    assert faults == []


def press(page, key):
    """Press a key on the print in view, wait until it is saved, and give that print's name."""
    name = page.locator("#name").inner_text()
    page.keyboard.press(key)
    expect(page.locator("#saved")).to_have_text("Saved")
    return name


def test_upload_review_by_keyboard_restart_and_export(serve, page, folder, pngs):
    server = serve()
    page.goto(server.url)
    expect(page.get_by_text("Drop fingerprints here")).to_be_visible()
    page.locator("#files").set_input_files(
        [folder / "arch.png", folder / "left_loop.png", folder / "empty.wsq"]
    )
    expect(page.locator("#tiles .tile")).to_have_count(3)
    marked_up = "<img src=x onerror=alert(1)>.png"
    dropped = {marked_up: pngs["whorl"], "right_loop.png": pngs["right_loop"]}
    page.evaluate(_DROP, [[name, base64.b64encode(data).decode()] for name, data in dropped.items()])
    expect(page.locator("#tiles .tile img")).to_have_count(4)
    expect(page.get_by_text(marked_up)).to_be_visible()
    labels = {row["name"]: row["label"] for row in server.prints()}

    page.locator("#tiles .tile").first.click()
    accepted, corrected, unusable, undone = (press(page, key) for key in ("Enter", "2", "x", "5"))
    expect(page.locator("#name")).to_have_text("empty.wsq")
    expect(page.locator("#panel")).to_contain_text("The file is empty")
    server.kill()

    # A decision that cannot be saved is taken back, and says so.
    page.keyboard.press("x")
    expect(page.locator("#toast")).to_contain_text("was not saved")
    expect(page.locator("#tally")).to_contain_text("4 of 5")

    server = serve(port=server.port)
    page.reload()
    expect(page.locator(".badge.reviewed")).to_have_count(3)
    page.keyboard.press("u")
    expect(page.locator("#name")).to_have_text(undone)
    expected = {accepted: labels[accepted], corrected: "tented_arch"}
    assert server.verdicts() == expected | {unusable: "unusable", undone: None, "empty.wsq": None}

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Reviewed prints").click()
    with download.value.path().open() as table:
        assert {row["name"]: row["label"] for row in csv.DictReader(table)} == expected


def test_filters_zoom_overlay_and_refusals_behind_a_token(serve, page, folder):
    server = serve(folder, TRIRADIUS_TOKEN=TOKEN)
    server.auth = ("", TOKEN)
    page.goto(server.url)
    tiles = page.locator("#tiles .tile")
    expect(tiles).to_have_count(7)
    rows = {str(row["id"]): row for row in server.prints()}
    shown = [rows[tile.get_attribute("data-id")] for tile in tiles.all()]
    sure = [row["confidence"] for row in shown if row["status"] == "classified"]
    assert sure == sorted(sure)
    assert [row["status"] for row in shown[-len(sure) - 2 :]] == [
        "refused",
        *["classified"] * len(sure),
        "error",
    ]

    page.locator("#class-filter").get_by_text("Whorl").click()
    expect(tiles).to_have_count(sum(row["label"] == "whorl" for row in shown))
    tiles.first.click()
    expect(page.locator("#frame img")).to_have_count(2)
    expect(page.locator(".choice.candidate").last).to_contain_text("%")
    page.keyboard.press("o")
    expect(page.locator("#frame img")).to_have_count(1)
    width = page.locator("#frame").bounding_box()["width"]
    page.keyboard.press("+")
    assert page.locator("#frame").bounding_box()["width"] == pytest.approx(1.4 * width)
    page.keyboard.press("Escape")

    page.get_by_text("All classes").click()
    page.locator("#status-filter").get_by_text("Refused").click()
    page.get_by_role("button", name="Review 1 doubtful").click()
    expect(page.locator("#answer")).to_contain_text("The image is blank")
    press(page, "Enter")
    assert server.verdicts()["blank.png"] == "unusable"

    page.goto(f"{server.url}docs")
    expect(page.get_by_role("heading", name="POST /api/classify")).to_be_visible()


def test_a_card_on_a_narrow_screen_follows_decisions(serve, page, card):
    server = serve()
    server.drop("card.eft", card)
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(server.url)
    expect(page.locator("#tiles .tile").first).to_be_visible()
    page.get_by_role("button", name="Cards").click()
    expect(page.locator("#card .tile")).to_have_count(10)
    page.locator("#card .tile").first.click()
    # A key that is held down decides one print, not all that follow.
    for _ in range(3):
        page.keyboard.down("4")
    page.keyboard.up("4")
    page.keyboard.type("51111511")
    expect(page.locator("#name")).to_have_text("card.eft · Left little")
    # A key that follows an undo at once is for the print that comes back.
    page.keyboard.type("5u")
    page.keyboard.type("u1")
    expect(page.locator("#tally")).to_contain_text("9 of 10")
    expect(page.locator("#name")).to_have_text("card.eft · Left little")
    page.locator(".choice").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_role("button", name="Back").click()
    expect(page.locator(".code").first).to_contain_text("17/3")
    expect(page.locator(".finger").first).to_contain_text("RS · ulnar")

    # A decision from another window arrives by itself.
    server.post("/review/undo")
    server.post("/review/decisions", json={"id": server.prints()[9]["id"], "verdict": "whorl"})
    expect(page.locator(".code").first).to_contain_text("18/3")


def test_another_page_can_neither_write_nor_show_a_print(serve, page, pngs, tmp_path):
    server = serve()
    server.drop("arch.png", pngs["arch"])
    server.decide("arch.png", "arch")
    script = """async ([app, id]) => {
        for (const path of ["undo", "files?name=a"]) {
            await fetch(`${app}review/${path}`, { method: "POST", mode: "no-cors" }).catch(() => {});
        }
        const image = Object.assign(new Image(), { src: `${app}review/prints/${id}/plain` });
        return image.decode().then(() => "shown", () => "blocked");
    }"""
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as other:
        thread = threading.Thread(target=other.serve_forever, args=(0.02,))
        thread.start()
        try:
            page.goto(f"http://127.0.0.1:{other.server_port}/")
            assert page.evaluate(script, [server.url, server.id_of("arch.png")]) == "blocked"
            assert server.verdicts() == {"arch.png": "arch"}
            # The same script is let in on the app's own page.
            page.goto(server.url)
            assert page.evaluate(script, [server.url, server.id_of("arch.png")]) == "shown"
            assert server.verdicts() == {"arch.png": None, "a": None}
        finally:
            other.shutdown()
            thread.join()
