"""The HTTP API, against a real server."""

import http.client
import io
import json
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psutil
import pytest
from PIL import Image

import triradius
from triradius.cli import main
from triradius.render.overlay_picture import encode_picture

PLACES = 6


@pytest.fixture(scope="module")
def api(serve_for_module, faulty_decoder):
    return serve_for_module("--max-upload", 3, "--max-requests", PLACES, **faulty_decoder)


def classify(api, data, **query):
    return api.post("/api/classify", content=data, params=query).raise_for_status().json()


def begin_upload(api, length):
    """A connection whose request the server has taken up, and which has sent none of its body."""
    connection = http.client.HTTPConnection("127.0.0.1", api.port, timeout=30)
    connection.putrequest("POST", "/api/classify")
    connection.putheader("Content-Length", length)
    connection.putheader("Expect", "100-continue")
    connection.endheaders()
    connection.sock.recv(1, socket.MSG_PEEK)
    return closing(connection)


@pytest.mark.parametrize("kind", ["application/x-www-form-urlencoded", "image/png", "application/json", None])
def test_a_body_is_a_file_under_any_content_type(api, pngs, kind):
    response = api.post(
        "/api/classify", content=pngs["whorl"], headers={"Content-Type": kind} if kind else {}
    )
    assert response.json() == [triradius.classify(pngs["whorl"]).to_dict()]


def test_a_form_gives_the_rows_of_the_command(api, folder, card, capsys, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "card.eft").write_bytes(card)
    (folder / "arch.png").rename("7__F_Left_ring_finger.png")
    names = ["7__F_Left_ring_finger.png", "blank.png", "card.eft", "empty.wsq"]
    main(["classify", *names, "--format", "jsonl", "--jobs", "1"])
    expected = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    rows = api.post("/api/classify", files=[("file", (name, (folder / name).read_bytes())) for name in names])
    assert len(expected) == 13
    for row, wanted in zip(rows.json(), expected, strict=True):
        # The command runs the network on batches, which can move the last digit.
        close = {name: pytest.approx(wanted[name], abs=1e-4) for name in ("confidence", "probabilities")}
        assert row == wanted | close


def test_options_come_from_the_query(api, pngs):
    options = {"classes": 4, "ppi": 480, "mirrored": True, "error_rate": 0.1}
    expected = triradius.classify(pngs["left_loop"], **options).to_dict() | {"source": "<é>.png"}
    assert classify(api, pngs["left_loop"], name="<é>.png", **options) == [expected]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("classes=7", "classes"),
        ("ppi=nan", "resolution"),
        ("error_rate=2", "error rate"),
        ("raw=big", "WIDTHxHEIGHT"),
        ("mirrored=maybe", "mirrored"),
        ("error-rate=0.1", "error-rate"),
    ],
)
def test_a_wrong_option_is_named(api, pngs, query, cause):
    response = api.post(f"/api/classify?{query}", content=pngs["arch"])
    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_a_bad_file_is_an_error_row(api, pngs):
    reasons = [classify(api, data)[0]["reason"] for data in (b"", b"a=b&c=d", pngs["arch"][:500])]
    assert reasons == ["empty", "not_an_image", "cut_off"]


def test_a_bad_form_is_refused(api, pngs):
    with_a_field = api.post("/api/classify", files={"file": pngs["arch"]}, data={"ppi": "500"})
    assert "options go in the query" in with_a_field.json()["detail"]
    for kind in "multipart/form-data", "multipart/form-data; boundary=x":
        assert api.post("/api/classify", content=b"junk", headers={"Content-Type": kind}).status_code == 400


def test_a_form_that_is_cut_short_is_refused(api, pngs):
    form = api.build_request("POST", "/api/classify", files=[("a", pngs["arch"]), ("b", pngs["whorl"])])
    body, headers = form.read(), {"Content-Type": form.headers["Content-Type"]}
    replies = [api.post("/api/classify", content=body[:end], headers=headers) for end in (-1000, -10, None)]
    assert [reply.status_code for reply in replies] == [400, 400, 200]


def test_a_slap_gives_a_row_and_a_picture_for_each_finger(api, slap):
    rows = classify(api, slap, name="ann_right_slap.png")
    assert [(row["part"], row["person"], row["finger"]) for row in rows] == [
        (n, "ann", n + 2) for n in range(4)
    ]
    assert [row["box"] for row in rows] == sorted(row["box"] for row in rows)
    replies = [api.post(f"/api/explain?format=png&part={part}", content=slap) for part in (1, 4)]
    assert [reply.status_code for reply in replies] == [200, 422]


def test_a_sensor_dump_is_read_at_its_size(api, pngs):
    image = Image.open(io.BytesIO(pngs["whorl"])).convert("L")
    assert classify(api, image.tobytes(), raw="{}x{}".format(*image.size))[0]["label"] == "whorl"


def test_no_person_is_named_for_a_folder_of_the_server(api, pngs, card):
    [row] = classify(api, pngs["arch"], name="../right_index.png")
    assert (row["person"], row["finger"], classify(api, card)[0]["person"]) == (None, 2, None)


def test_tenprint_gives_the_row_of_the_command_and_names_what_it_left_out(api, card, pngs, tmp_path, capsys):
    (tmp_path / "card.eft").write_bytes(card)
    main(["tenprint", str(tmp_path / "card.eft"), "--format", "jsonl", "--jobs", "1"])
    assert api.post("/api/tenprint", content=card).json() == [json.loads(capsys.readouterr().out)]
    files = [("file", ("017_03.png", pngs["whorl"])), ("file", ("017_04.png", b"junk"))]
    [row] = api.post("/api/tenprint", files=files).json()
    assert (row["person"], row["classes"][2], row["message"][:11]) == ("017", "whorl", "017_04.png:")
    nobody = api.post("/api/tenprint", content=pngs["arch"])
    assert (nobody.status_code, "whose finger" in nobody.json()["detail"]) == (422, True)


def test_explain_gives_the_numbers_and_the_picture(api, pngs):
    expected = triradius.explain(pngs["left_loop"])
    assert api.post("/api/explain", content=pngs["left_loop"]).json() == [expected.to_dict()]
    picture = api.post("/api/explain?format=png", content=pngs["left_loop"])
    assert Image.open(io.BytesIO(picture.content)).format == "PNG"
    assert picture.content == encode_picture(expected)
    assert api.post("/api/explain?format=png&index=1", content=pngs["arch"]).status_code == 422


def test_the_description_matches_the_replies(api, pngs):
    described = api.get("/openapi.json").json()
    assert set(described["paths"]) == {"/api/classify", "/api/explain", "/api/tenprint", "/api/health"}
    [row] = api.post("/api/explain", content=pngs["whorl"]).json()
    replies = {
        "Prediction": classify(api, pngs["arch"])[0],
        "Explanation": row,
        "Point": row["cores"][0],
        "RidgeCount": row["counts"][0],
        "Tenprint": api.post("/api/tenprint?name=ann_01.png", content=pngs["arch"]).json()[0],
        "Health": api.get("/api/health").json(),
    }
    for name, reply in replies.items():
        assert set(described["components"]["schemas"][name]["properties"]) == set(reply)
    for path, name in {"classify": "Prediction", "explain": "Explanation", "tenprint": "Tenprint"}.items():
        reply = described["paths"][f"/api/{path}"]["post"]["responses"]["200"]
        assert set(reply["content"]["application/json"]["example"][0]) == set(replies[name])
    assert replies["Health"]["model"] == triradius.load_model().id


def test_an_upload_past_the_limit_gets_413(api):
    with begin_upload(api, 10**12) as connection:
        assert connection.getresponse().status == 413
    chunked = api.post("/api/classify", content=(bytes(100_000) for _ in range(31)))
    assert (chunked.status_code, "3 MB" in chunked.json()["detail"]) == (413, True)
    form = api.build_request("POST", "/api/classify", files={"file": bytes(3_100_000)})
    headers = {"Content-Type": form.headers["Content-Type"]}
    assert api.post("/api/classify", content=iter([form.read()]), headers=headers).status_code == 413
    assert classify(api, (bytes(100_000) for _ in range(30)))[0]["reason"] == "not_an_image"


def test_overload_gets_503_and_stalled_uploads_lose_their_places(api, pngs):
    with ExitStack() as stack:
        stalled = [stack.enter_context(begin_upload(api, 10)) for _ in range(PLACES)]
        busy = api.post("/api/classify", content=b"")
        assert api.get("/api/health").status_code == 200
        assert (busy.status_code, busy.headers["Retry-After"]) == (503, "1")
        assert api.post("/review/undo").json() == {"detail": "There is nothing to undo."}
        assert {connection.getresponse().status for connection in stalled} == {408}
    assert classify(api, pngs["arch"])[0]["label"]


def test_clients_at_once_each_get_their_own_rows(api, pngs):
    bodies = [*pngs.values(), b"junk"] * 4
    with ThreadPoolExecutor(PLACES) as threads:
        answers = list(threads.map(lambda body: classify(api, body), bodies))
    assert answers == [[triradius.classify(body).to_dict()] for body in bodies]


@pytest.mark.parametrize(("ending", "reason"), [(b"CRASH", "crashed"), (b"HANG", "timed_out")])
def test_a_decoder_that_fails_costs_one_row(api, serve, faulty_decoder, pngs, ending, reason):
    api = serve("--api-only", PATIENCE="3", **faulty_decoder) if ending == b"HANG" else api
    files = [("file", ("bad.png", pngs["arch"] + ending)), ("file", ("good.png", pngs["arch"]))]
    bad, good = api.post("/api/explain" if ending == b"CRASH" else "/api/classify", files=files).json()
    assert (bad["source"], bad["status"], bad["reason"]) == ("bad.png", "error", reason)
    assert good["label"] == triradius.classify(pngs["arch"]).label
    assert bad.keys() == good.keys()


def test_a_worker_that_is_killed_while_idle_costs_nothing(api, pngs):
    before = classify(api, pngs["arch"])
    [worker] = psutil.Process(api.process.pid).children()
    worker.kill()
    assert classify(api, pngs["arch"]) == before


def test_nothing_is_stored_or_logged(api, serve_for_module, pngs):
    def stored():
        return {path: path.read_bytes() for path in serve_for_module.home.rglob("*") if path.is_file()}

    assert api.prints() == []
    before = stored()
    classify(api, pngs["whorl"], name="jane-doe.png")
    api.post("/api/classify?name=jane-doe&ppi=1", files={"file": ("jane-doe.png", b"junk")})
    with begin_upload(api, 10) as abandoned:
        abandoned.send(b"half")
    assert api.prints() == []
    assert stored() == before
    assert len(api.log.read_text().splitlines()) == 2


def test_the_pages_load_nothing_from_elsewhere(api):
    for page in "/", "/docs":
        response = api.get(page)
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert "unsafe" not in response.headers["Content-Security-Policy"]
        for address in re.findall(r'(?:src|href)="([^"]*)"', response.text):
            assert "//" not in address
            assert api.get(address).status_code == 200


def test_the_api_alone_writes_nothing_and_its_workers_end_with_it(serve, pngs):
    server = serve("--api-only", "--mirrored")
    assert classify(server, pngs["left_loop"]) == [
        triradius.classify(pngs["left_loop"], mirrored=True).to_dict()
    ]
    assert server.get("/review/prints").status_code == 404
    assert list(serve.home.iterdir()) == [server.log]
    [worker] = psutil.Process(server.process.pid).children()
    server.kill()
    deadline = time.monotonic() + 20
    with pytest.raises(psutil.NoSuchProcess):
        while time.monotonic() < deadline:
            if worker.status() == psutil.STATUS_ZOMBIE:
                raise psutil.ZombieProcess(worker.pid)
            time.sleep(0.02)


def test_search_gives_the_rows_of_the_gallery_under_the_index_s_own_model(
    api, serve, folder, pngs, blank, other_model, tmp_path
):
    assert api.post("/api/search", content=pngs["arch"]).status_code == 404
    (folder / "whorl.png").rename(folder / "017_03.png")
    gallery = triradius.Gallery.build([folder], tmp_path / "gallery.index", jobs=1)
    server = serve("--api-only", "--index", tmp_path / "gallery.index", "--model", other_model)
    reply = server.post("/api/search?top=2", content=pngs["whorl"])
    assert reply.json() == [match.to_dict() for match in gallery.search(pngs["whorl"], top=2)]
    assert (reply.json()[0]["match_person"], reply.headers["Triradius-Undescribed"]) == ("017", "2")
    [person] = server.post(
        "/api/search?top=1&by_person=true", files={"f": ("ann_03.png", pngs["whorl"])}
    ).json()
    assert (person["person"], person["match_person"]) == ("ann", "017")
    [refused] = server.post("/api/search", content=blank).json()
    assert (refused["status"], refused["rank"]) == ("refused", None)
    assert server.post("/api/search?top=0", content=blank).status_code == 422
    assert "/api/search" in server.get("/openapi.json").json()["paths"]
