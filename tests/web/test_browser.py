"""The review app in a real Chromium, as an examiner uses it."""

import base64
import csv
import json
import os
import re
import shutil
import threading
import unicodedata
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from triradius.cli import main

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

# Waits as an examiner does, until the picture has been on the screen long enough to be seen.
_LOOK = """async () => {
    const [{ seenBy }, end] = [await import("/static/js/seen.js"), performance.now() + 30_000];
    const pause = () => new Promise((go) => setTimeout(go, 30));
    while (!seenBy(performance.now()) && performance.now() < end) await pause();
}"""
# Keys from the page itself, so that no load on the machine can put time between them.
_BURST = """events => events.forEach((each) => document.activeElement.dispatchEvent(
    new KeyboardEvent("keydown", { bubbles: true, cancelable: true, ...each })
))"""
_CUT_SHORT = """selector => [...document.querySelectorAll(selector)].filter((node) => {
    const box = node.getBoundingClientRect();
    const tile = (node.closest(".tile") ?? document.body).getBoundingClientRect();
    const spills = box.right > tile.right || box.bottom > tile.bottom;
    return !box.width || node.scrollWidth > node.clientWidth + 1 || spills;
}).map((node) => node.textContent)"""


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


@pytest.fixture
def five(reviewing, pngs):
    """A server with a print of each class."""
    return reviewing({f"{pattern}.png": data for pattern, data in pngs.items()})


def look(page):
    page.evaluate(_LOOK)
    return page.locator("#name").inner_text()


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def press(page, key):
    """Look at the print in view, press a key, wait until that is saved, and give the print's name."""
    name = look(page)
    page.keyboard.press(key)
    saved(page)
    return name


def burst(page, *keys):
    page.evaluate(_BURST, [key if isinstance(key, dict) else {"key": key} for key in keys])


def open_print(page, server, name=None):
    page.goto(server.url)
    page.locator(f'#tiles [title="{name}"]' if name else "#tiles .tile").first.click()
    return look(page)


def open_cards(page, server):
    page.goto(server.url)
    expect(page.locator("#tiles .tile").first).to_be_visible()
    page.get_by_role("button", name="Cards").click()
    expect(page.locator("#card .finger")).to_have_count(10)


def drop(page, files):
    page.evaluate(_DROP, [[name, base64.b64encode(data).decode()] for name, data in files.items()])


def download(page, table):
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as arriving:
        page.get_by_role("button", name=table).click()
    with arriving.value.path().open(encoding="utf-8-sig") as file:
        return arriving.value.suggested_filename, list(csv.DictReader(file))


def test_upload_review_by_keyboard_restart_and_export(serve, page, folder, pngs):
    server = serve()
    page.goto(server.url)
    expect(page.get_by_text("Drop fingerprints here")).to_be_visible()
    page.locator("#files").set_input_files(
        [folder / "arch.png", folder / "left_loop.png", folder / "empty.wsq"]
    )
    expect(page.locator("#tiles .tile")).to_have_count(3)
    marked_up = "<img src=x onerror=alert(1)>.png"
    drop(page, {marked_up: pngs["whorl"], "right_loop.png": pngs["right_loop"]})
    expect(page.locator("#tiles .tile img")).to_have_count(4)
    expect(page.get_by_text(marked_up)).to_be_visible()
    labels = {row["name"]: row["label"] for row in server.prints()}

    page.locator("#tiles .tile").first.click()
    accepted, corrected, unusable, undone = (press(page, key) for key in ("Enter", "2", "x", "5"))
    expect(page.locator("#name")).to_have_text("empty.wsq")
    expect(page.locator("#panel")).to_contain_text("The file is empty")
    look(page)
    server.kill()

    # A decision that cannot be saved is taken back, and says so.
    page.keyboard.press("x")
    expect(page.locator("#lost")).to_contain_text("empty.wsq: unusable was not saved")
    expect(page.locator("#tally")).to_contain_text("4 of 5")
    page.get_by_role("button", name="Dismiss").click()

    server = serve(port=server.port)
    page.reload()
    expect(page.locator("#name")).to_have_text("empty.wsq")
    page.keyboard.press("u")
    expect(page.locator("#name")).to_have_text(undone)
    expected = {accepted: labels[accepted], corrected: "tented_arch"}
    assert server.verdicts() == expected | {unusable: "unusable", undone: None, "empty.wsq": None}

    (name, rows), (other_name, _) = download(page, "Reviewed prints"), download(page, "All usable prints")
    assert {row["name"]: row["label"] for row in rows} == expected
    assert (name, other_name) == ("labels-reviewed.csv", "labels-all.csv")


def test_filters_refusals_and_the_api_page_behind_a_token(serve, page, folder):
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
    page.get_by_text("All classes").click()
    page.locator("#status-filter").get_by_text("Refused").click()
    page.get_by_role("button", name="Review 1 doubtful").click()
    expect(page.locator("#answer")).to_contain_text("The image is blank")
    press(page, "Enter")
    assert server.decided() == {"blank.png": "unusable"}

    page.goto(f"{server.url}docs")
    classify = page.locator("section", has=page.get_by_role("heading", name="POST /api/classify"))
    for text in "Authorization: Bearer $TRIRADIUS_TOKEN", "5 or 4 or 3", '"status": "classified"':
        expect(classify).to_contain_text(text)
    expect(page.locator("main")).to_contain_text("json or png, by default json")


def test_a_decision_needs_its_picture_to_have_been_seen(five, page):
    page.goto(five.url)
    expect(page.locator("#tiles .tile")).to_have_count(5)
    burst(page, "Enter", "Enter")
    expect(page.locator("#last")).to_contain_text("Nothing was decided")
    first = look(page)
    assert five.decided() == {}

    # The second click counts for nothing, however slowly it follows.
    page.locator(".choice").nth(4).hover()
    for count in 1, 2:
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        second = look(page)
    saved(page)
    assert five.decided() == {first: "whorl"}

    page.locator("#accept").focus()
    for _ in range(3):
        page.keyboard.down("Enter")
        third = look(page)
    page.keyboard.up("Enter")
    burst(page, "1", "2", "3")
    saved(page)
    assert five.decided() == {first: "whorl", second: second.removesuffix(".png"), third: "arch"}


def test_no_key_counts_while_the_picture_is_on_its_way(five, page):
    held = []
    page.route("**/plain?*", lambda route: held.append(route))
    page.goto(five.url)
    page.locator("#tiles .tile").first.click()
    page.wait_for_timeout(400)
    page.keyboard.press("5")
    expect(page.locator("#last")).to_contain_text("Nothing was decided")
    assert five.decided() == {}


def test_enter_keeps_a_correction(reviewing, page, pngs):
    server = reviewing({"a.png": pngs["whorl"], "b.png": pngs["whorl"]})
    open_print(page, server, "a.png")
    press(page, "1")
    press(page, "2")
    expect(page.locator("#accept")).to_contain_text("Keep tented arch")
    assert press(page, "Enter") == "b.png"
    page.keyboard.press("ArrowLeft")
    assert press(page, "Enter") == "a.png"
    assert server.decided() == {"a.png": "arch", "b.png": "tented_arch"}


def test_typing_searches_by_name_finger_and_accent_and_owns_up_to_filters(reviewing, page, pngs):
    decomposed = unicodedata.normalize("NFD", "müller_03.png")
    server = reviewing({decomposed: pngs["arch"], "smith_07.png": pngs["whorl"]})
    server.decide("smith_07.png", "whorl")
    page.goto(server.url)
    names = page.locator("#tiles .name")
    expect(names).to_have_count(2)
    page.keyboard.type("muller_03")
    expect(page.locator("#search")).to_have_value("muller_03")
    expect(names).to_have_text([decomposed])
    assert server.decided() == {"smith_07.png": "whorl"}
    for text, name in ("left index", "smith_07.png"), ("Müller", decomposed):
        page.locator("#search").fill(text)
        expect(names).to_have_text([name])

    page.locator("#class-filter").get_by_text("Whorl").click()
    expect(page.locator("#nothing")).to_contain_text("The filters hide 1 matching print")
    page.reload()
    page.get_by_role("button", name="Clear the filters").click()
    expect(names).to_have_text([decomposed])
    page.locator("#search").fill("nobody")
    expect(page.locator("#nothing")).to_have_text("No print matches.")


def test_a_rescan_says_what_it_found_and_a_copy_takes_no_decision(reviewing, page, pngs):
    server = reviewing({})
    page.goto(server.url)
    for name in "092_01.png", "204_01.png":
        (server.folder / name).write_bytes(pngs["whorl"])
    rescan = page.get_by_role("button", name="Look for changed files")
    rescan.click()
    expect(page.locator("#toast")).to_have_text("2 files added.")
    server.decide("092_01.png", "arch")
    (server.folder / "092_01.png").rename(server.folder / "092_02.png")
    rescan.click()
    expect(page.locator("#toast")).to_have_text("1 file renamed.")
    expect(page.locator(".tile", has_text="Corrected")).to_have_attribute("title", "092_02.png")
    (server.folder / "092_02.png").unlink()
    rescan.click()
    expect(page.locator("#toast")).to_have_text("1 file removed.")
    assert server.verdicts() == {"204_01.png": None}


def test_undo_and_redo_say_what_they_do_even_when_the_file_has_gone(five, page):
    five.decide("arch.png", "whorl")
    five.decide("whorl.png", "left_loop")
    (five.folder / "whorl.png").unlink()
    five.rescan()
    page.goto(five.url)
    expect(page.locator("#tiles .tile")).to_have_count(4)
    page.keyboard.press("Control+z")
    expect(page.locator("#toast")).to_contain_text("Undone: left loop for whorl.png, whose file is not")
    assert five.decided() == {"arch.png": "whorl"}
    page.keyboard.press("Control+z")
    expect(page.locator("#last")).to_have_text("Undone: whorl for arch.png")
    assert five.decided() == {}
    page.keyboard.press("Control+Shift+z")
    expect(page.locator("#last")).to_have_text("Redone: whorl for arch.png")
    assert five.decided() == {"arch.png": "whorl"}


def test_after_an_undo_from_the_gallery_the_doubtful_prints_follow(reviewing, page, blank):
    server = reviewing({f"{name}.png": blank for name in "abc"})
    server.decide("a.png", "unusable")
    page.goto(server.url)
    expect(page.locator("#tiles .tile")).to_have_count(3)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#tally")).to_contain_text("0 of 3")
    assert (press(page, "x"), look(page)) == ("a.png", "b.png")


def test_a_print_whose_file_has_changed_takes_no_decision(five, page, pngs):
    name = open_print(page, five)
    (five.folder / name).write_bytes(pngs["whorl"] + b" ")
    page.keyboard.press("Enter")
    expect(page.locator("#lost")).to_contain_text("The file has changed")
    page.get_by_role("button", name="Dismiss").click()
    page.reload()
    expect(page.locator("#no-picture")).to_contain_text("The file has changed")
    page.wait_for_timeout(300)
    page.keyboard.press("Enter")
    expect(page.locator("#last")).to_contain_text("Nothing was decided. The file has changed")
    assert five.decided() == {}


def test_a_key_means_what_it_types_on_any_layout(five, page):
    name = open_print(page, five)
    burst(page, {"key": "+", "code": "Digit1"})
    expect(page.locator("#zoom-fit")).to_have_text("1.4×")
    assert five.decided() == {}
    burst(page, {"key": "é", "code": "Digit2"})
    saved(page)
    assert five.decided() == {name: "tented_arch"}


def test_every_lost_decision_is_named_until_it_is_made_good(five, page):
    page.set_viewport_size({"width": 375, "height": 700})
    held, lost = [], page.locator("#lost li")
    page.route("**/decisions?*", lambda route: route.abort() if held else held.append(route))
    first = open_print(page, five)
    page.keyboard.press("1")
    second = look(page)
    page.keyboard.press("2")
    held[0].abort()
    expect(lost).to_contain_text([f"{first}: arch was not saved", f"{second}: tented arch was not saved"])
    expect(page.locator("#saved")).to_have_text("2 not saved")
    expect(page.locator("#saved")).to_be_in_viewport()

    page.unroute_all()
    assert look(page) == first
    page.keyboard.press("1")
    expect(page.locator("#saved")).to_have_text("1 not saved")
    expect(lost).to_contain_text([second])
    assert press(page, "2") == second
    expect(page.locator("#lost")).to_be_hidden()
    assert five.decided() == {first: "arch", second: "tented_arch"}


def test_an_upload_holds_back_the_export_and_a_reload_says_what_it_cut_short(five, page, pngs):
    page.goto(five.url)
    expect(page.locator("#tiles .tile")).to_have_count(5)
    page.route("**/files?name=slow*", lambda route: None)
    drop(page, {"quick.png": pngs["arch"], "slow.png": pngs["whorl"]})
    expect(page.locator("#activity")).to_contain_text("1 of 2 files")
    page.get_by_role("button", name="Export").click()
    expect(page.locator("#export-wait")).to_be_visible()
    expect(page.get_by_role("button", name="All usable prints")).to_be_disabled()
    page.get_by_role("button", name="Close").click()
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    page.reload()
    expect(page.locator("#toast")).to_contain_text("The upload stopped after 1 of 2 files")
    assert asked == ["beforeunload"]


def test_a_dropped_file_can_be_removed_and_an_abandoned_drag_leaves_no_trace(five, page, pngs):
    five.drop("mistake.png", pngs["arch"])
    five.decide("mistake.png", "arch")
    [copy] = [row["file"] for row in five.export()]
    open_print(page, five, "mistake.png")
    page.locator("#facts").get_by_role("button", name="Remove").click()
    page.locator("#remove-confirm").click()
    expect(page.locator("#tiles .tile")).to_have_count(5)
    assert not os.path.exists(copy)  # noqa: PTH110

    drag = """() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([], "a.png"));
        document.body.dispatchEvent(new DragEvent("dragover", { dataTransfer, bubbles: true }));
        return document.querySelector("#dropping").hidden;
    }"""
    assert page.evaluate(drag) is False
    expect(page.locator("#dropping")).to_be_hidden()


def test_a_card_shows_its_warnings_its_codes_and_never_another_persons(reviewing, page, pngs, blank):
    # Left loops on a right hand are radial, and so many of them suggest a mirror.
    files = {f"ann_{finger:02}.png": pngs["left_loop"] for finger in (1, 3, 4)}
    server = reviewing(files | {"ann_05.png": blank, "bob_01.png": pngs["arch"]})
    open_cards(page, server)
    for _ in range(2):
        page.wait_for_event("response", lambda response: "/prints?" in response.url)
    expect(page.locator("#card .notes")).to_contain_text("mirror")
    expect(page.locator(".finger").nth(4)).to_contain_text("refused")
    expect(page.locator("#codes")).to_contain_text("UCNot classified")
    page.locator("#primaries summary").click()
    expect(page.locator("#primaries li")).to_have_count(2**7)
    expect(page.locator("#primaries li").last).to_be_visible()

    page.route("**/card?*", lambda route: route.abort())
    page.locator("#card-list").get_by_text("bob").click()
    expect(page.locator("#card")).to_have_text(re.compile(r"^bobThis card cannot be shown"))
    page.unroute_all()
    page.reload()
    expect(page.locator("#card header h2")).to_have_text("bob")
    page.keyboard.press("Escape")
    expect(page.locator("#gallery")).to_be_visible()


@pytest.mark.parametrize("width", [375, 1280])
def test_nothing_is_cut_short_or_out_of_reach(reviewing, page, pngs, blank, width):
    files = {f"ann_{finger:02}.png": data for finger, data in enumerate([*pngs.values(), blank], 1)}
    page.set_viewport_size({"width": width, "height": 720})
    page.goto(reviewing(files).url)
    expect(page.locator("#tiles .tile").first).to_be_visible()
    assert page.evaluate(_CUT_SHORT, ".filter, .rescan:not(#welcome *), #top button") == []
    for opening, arrived in ("#show-cards", "#card .hands"), ("#card .tile", "#frame img"):
        assert page.evaluate(_CUT_SHORT, "section:not([hidden]) .caption strong") == []
        page.locator(opening).first.click()
        expect(page.locator(arrived)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate(_CUT_SHORT, "#undo, #redo, .choice, #tools button") == []


def test_marks_stay_small_under_zoom_and_the_keyboard_pans(five, page):
    open_print(page, five, "left_loop.png")
    expect(page.locator("#legend")).to_contain_text("Delta")
    core, picture = page.locator("#marks .cores use").last, page.locator("#frame img")

    def state():
        mark, frame = core.bounding_box(), picture.bounding_box()
        return mark["width"], (mark["x"] + mark["width"] / 2 - frame["x"]) / frame["width"], frame["x"]

    size, place, _ = state()
    page.keyboard.type("++++")
    left = state()[2]
    page.keyboard.press("Shift+ArrowRight")
    assert state() == (pytest.approx(size, abs=0.1), pytest.approx(place, abs=1e-3), pytest.approx(left - 60))
    page.keyboard.press("o")
    expect(page.locator("#marks")).to_be_hidden()


def test_the_count_follows_the_points(five, page):
    open_print(page, five, "left_loop.png")
    count, field = page.locator("#marks text"), page.locator("#set-ridge_count")
    found = int(count.text_content())
    expect(field).to_have_attribute("placeholder", f"{found} (measured)")
    core, delta = (
        complex(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        for box in (page.locator(f"#marks .{kind} .reach").bounding_box() for kind in ("cores", "deltas"))
    )
    halfway = (core + delta) / 2
    page.mouse.move(delta.real, delta.imag)
    page.mouse.down()
    page.mouse.move(halfway.real, halfway.imag, steps=2)
    page.mouse.up()
    saved(page)
    fewer = int(count.text_content())
    assert 0.25 * found <= fewer <= 0.75 * found
    [row] = [row for row in five.export("all") if row["name"] == "left_loop.png"]
    assert (row["ridge_count"], row["decided_by"], five.decided()) == (str(fewer), "model", {})

    page.get_by_role("button", name="delta 1").click()
    page.keyboard.press("Delete")
    expect(field).to_have_attribute("placeholder", "Not measured")
    page.keyboard.press("d")
    page.mouse.click(delta.real, delta.imag)
    expect(field).to_have_attribute("placeholder", re.compile(f"^({found - 1}|{found}|{found + 1}) "))
    for _ in range(2):
        page.keyboard.press("u")
    expect(count).to_have_text(str(fewer))
    page.get_by_role("button", name="Reset").click()
    expect(count).to_have_text(str(found))


def test_an_examiner_finishes_a_card_and_the_export_carries_it(reviewing, page, pngs, tmp_path, capsys):
    # Figure 352 of the FBI's manual, but for a whorl on finger 4, and the fingers that are set below.
    counts = {1: 24, 2: 13, 3: 31, 5: 17, 6: 18, 7: 16, 8: 13, 9: 18}
    slants = {finger: "right_loop" if finger in (1, 3, 5, 7) else "left_loop" for finger in counts}
    files = {f"ann_{finger:02}.png": pngs[label] for finger, label in slants.items()}
    server = reviewing(files | {"ann_10.png": pngs["whorl"]})
    for finger in counts.keys() - {1}:
        server.decide(f"ann_{finger:02}.png", slants[finger], ridge_count=counts[finger])

    open_print(page, server, "ann_01.png")
    page.get_by_label("Ridge count").press_sequentially("24")
    page.keyboard.press("Enter")
    page.get_by_label("Second class").select_option("whorl")
    saved(page)
    page.keyboard.press("c")
    page.locator(".finger").nth(9).locator(".tile").click()
    for name, value in ("Subtype", "double_loop"), ("Tracing", "O"), ("Finger", "4"):
        page.locator("#details").get_by_label(name).select_option(value)
    press(page, "5")
    page.get_by_role("button", name="Back").click()
    page.get_by_label("Mark the left little").select_option("missing")
    expect(page.locator("#ncic strong")).to_have_text("246331dO1718661318XX")
    page.locator(".finger").nth(8).locator(".tile").click()
    look(page)
    page.get_by_role("button", name="Scarred").click()
    page.keyboard.press("Escape")
    expect(page.locator("#ncic strong")).to_have_text("246331dO17186613SRXX")

    (tmp_path / "all.csv").write_bytes(server.get("/review/labels.csv?rows=all").content)
    assert main(["tenprint", str(tmp_path / "all.csv"), "--format", "jsonl", "--jobs", "1"]) == 0
    row = json.loads(capsys.readouterr().out)
    expect(page.locator("#henry strong")).to_have_text(row["henry"])
    assert (row["ncic"], row["candidates"][0]) == ("246331dO17186613SRXX", ["right_loop", "whorl"])
    assert row["henry"].startswith("24 L 9 R OOO 17 /")


def test_another_page_can_neither_write_nor_show_a_print(reviewing, page, pngs, tmp_path):
    server = reviewing({"arch.png": pngs["arch"]})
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
