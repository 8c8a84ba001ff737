"""A review over time, through the routes that the page uses."""

import csv
import io
import json
import os
import shutil
import signal
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from triradius import load_model
from triradius.cli import main
from triradius.datasets import load_dataset
from triradius.patterns import PATTERNS
from triradius.synthesis import synthesize
from triradius.web.review.places import Places
from triradius.web.review.session import Review


def export(server, rows="reviewed"):
    text = server.get("/review/labels.csv", params={"rows": rows}).raise_for_status().text
    return list(csv.DictReader(io.StringIO(text)))


def decided(server):
    return {name: verdict for name, verdict in server.verdicts().items() if verdict}


def test_decisions_and_undo_survive_a_kill_and_another_model(serve, folder, other_model):
    first = serve(folder)
    for name, verdict in ("arch.png", "arch"), ("blank.png", "unusable"), ("arch.png", "whorl"):
        first.decide(name, verdict)
    first.kill()

    second = serve(folder, "--model", other_model)
    assert decided(second) == {"arch.png": "whorl", "blank.png": "unusable"}
    second.decide("whorl.png", "whorl")
    models = {row["name"]: row["model"] for row in export(second)}
    assert models == {"arch.png": load_model().id, "whorl.png": load_model(other_model).id}
    assert [second.post("/review/undo").json()["verdict"] for _ in range(2)] == [None, "arch"]
    assert decided(second) == {"arch.png": "arch", "blank.png": "unusable"}
    second.process.send_signal(signal.SIGINT)
    assert second.process.wait() == 0
    assert "Traceback" not in second.log.read_text()


def test_a_decision_stays_with_its_image_as_files_change(serve, folder, pngs):
    server = serve(folder)
    for pattern in PATTERNS:
        server.decide(f"{pattern}.png", pattern)
    replaced = server.id_of("arch.png")
    (folder / "arch.png").write_bytes(pngs["whorl"] + b" ")
    (folder / "tented_arch.png").unlink()
    (folder / "left_loop.png").rename(folder / "renamed.png")
    os.utime(folder / "right_loop.png", (1, 1))
    (folder / "added.png").write_bytes(pngs["whorl"])

    # Even before a scan, no other image is shown or exported under a decision.
    assert server.get(f"/review/prints/{replaced}/plain").status_code == 409
    assert [row["name"] for row in export(server)] == ["right_loop.png", "whorl.png"]
    assert server.get("/review/labels.csv").headers["Triradius-Changed-Files"] == "3"

    server.rescan()
    kept = {"renamed.png": "left_loop", "right_loop.png": "right_loop", "whorl.png": "whorl"}
    assert server.verdicts() == kept | dict.fromkeys(["arch.png", "added.png", "blank.png", "empty.wsq"])
    (folder / "arch.png").write_bytes(pngs["arch"])
    server.rescan()
    assert decided(server) == kept | {"arch.png": "arch"}


def test_the_folder_is_only_read_and_nothing_outside_it_is_served(
    serve, folder, examples, faulty_decoder, pngs
):
    (folder / "outside.png").symlink_to(examples / "arch.png")
    (folder / "elsewhere").symlink_to(examples)
    (folder / "inside.png").symlink_to("whorl.png")
    (folder / "crash.png").write_bytes(pngs["arch"] + b"CRASH")
    shutil.copy(folder / "arch.png", folder / os.fsdecode(b"\xff.png"))
    listing = sorted(folder.iterdir())
    folder.chmod(0o555)
    server = serve(folder, **faulty_decoder)
    rows = {row["name"]: row for row in server.prints()}
    folder.chmod(0o755)
    assert sorted(folder.iterdir()) == listing
    assert not [name for name in rows if name.startswith(("outside", "elsewhere"))]
    assert "links lead out" in server.get("/review/prints").json()["about"]["notes"][0]
    assert (rows["crash.png"]["reason"], rows["\\udcff.png"]["label"]) == (
        "crashed",
        rows["arch.png"]["label"],
    )

    def picture(view):
        return server.get(f"/review/prints/{rows['inside.png']['id']}/{view}")

    plain, overlay, small = (
        Image.open(io.BytesIO(picture(v).content)) for v in ("plain", "overlay", "thumbnail")
    )
    assert np.array_equal(plain, Image.open(examples / "whorl.png"))
    assert (overlay.mode, overlay.getextrema()[3], small.size) == ("RGBA", (0, 255), (256, 256))
    assert picture("plain").headers["Cache-Control"] == "no-store"
    (folder / "inside.png").unlink()
    (folder / "inside.png").symlink_to(examples / "whorl.png")
    assert picture("plain").status_code == 409


def test_dropped_files_are_kept_privately_and_never_replaced(serve, pngs):
    server = serve()
    added = [server.drop("scan.png", pngs[pattern])["added"] for pattern in ("arch", "whorl", "arch")]
    assert added == [1, 1, 0]
    for row, verdict in zip(server.prints(), ("arch", "whorl"), strict=True):
        server.post("/review/decisions", json={"id": row["id"], "verdict": verdict})
    store = serve.home / "triradius" / "reviews" / "inbox"
    assert str(store) in server.log.read_text()
    assert {path.stat().st_mode & 0o077 for path in [store, *store.rglob("*")]} == {0}
    server.kill()

    rows = export(serve())
    assert [(row["name"], row["label"]) for row in rows] == [("scan.png", "arch"), ("scan.png", "whorl")]
    assert all((store / row["file"]).read_bytes() == pngs[row["label"]] for row in rows)


def test_the_export_holds_what_it_says(serve, folder, tmp_path, pngs):
    (folder / "labels.csv").write_text("file,person,finger,fold\nwhorl.png,017,3,2\n")
    server = serve(folder, "--store", folder / "store")
    server.drop("=cmd().png", pngs["arch"])
    server.rescan()
    for name, verdict in ("whorl.png", "left_loop"), ("arch.png", "unusable"), ("=cmd().png", "arch"):
        server.decide(name, verdict)
    assert server.post("/review/decisions", json={"id": 1, "verdict": "arch"}).status_code == 404
    assert server.post("/review/decisions", json={"id": 1, "verdict": "ark"}).status_code == 422

    assert [(row["name"], row["label"], row["decided_by"]) for row in export(server)] == [
        ("'=cmd().png", "arch", "examiner"),
        ("whorl.png", "left_loop", "examiner"),
    ]
    (tmp_path / "saved.csv").write_bytes(server.get("/review/labels.csv").content)
    sample = load_dataset(tmp_path / "saved.csv")[1]
    assert (sample.path, sample.person, sample.finger, sample.fold) == (folder / "whorl.png", "017", 3, 2)

    left = {row["name"]: row for row in server.prints() if row["label"] and not row["verdict"]}
    assert len(left) == 3
    assert {row["name"]: (row["label"], row["decided_by"]) for row in export(server, "all")[1:-1]} == {
        name: (row["label"], "model") if row["status"] == "classified" else ("", "")
        for name, row in left.items()
    }


def test_cards_follow_the_examiner_and_agree_with_tenprint(serve, card, pngs, tmp_path, capsys):
    server = serve()
    server.drop("card.eft", card)
    server.drop("card.eft", card.replace(b"TEST", b"NEXT"))
    for name in "ann/right_thumb.png", "ann/right_index.png":
        server.drop(name, pngs["whorl"])
    cards = {}
    for row in server.prints():
        cards.setdefault(row["card"], {})[row["finger"]] = row["id"]
    first, second, ann = cards.values()
    assert (len(first), len(second), list(ann)) == (10, 10, [1, 2])

    def describe(fingers, verdicts):
        for finger, key in fingers.items():
            server.post("/review/decisions", json={"id": key, "verdict": verdicts.get(finger, "arch")})
        return server.post("/review/card", json={"ids": list(fingers.values())}).json()

    shown = [describe(first, {2: "whorl", 7: "whorl"}), describe(second, {2: "whorl"})]
    assert [each["henry_primary"] for each in shown] == ["17/3", "17/1"]
    assert shown[0]["prints"] == [[key] for key in first.values()]
    assert describe(ann, {1: "unusable", 2: "unusable"})["classified"] == 0
    assert describe(ann, {1: "unusable"})["classes"][:2] == [None, "arch"]

    (tmp_path / "labels.csv").write_bytes(server.get("/review/labels.csv?rows=all").content)
    assert main(["tenprint", str(tmp_path / "labels.csv"), "--format", "jsonl"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [row["henry_primary"] for row in rows] == [None, "17/3", "17/1"]
    assert (rows[0]["person"], rows[0]["classes"][:2]) == ("ann", [None, "arch"])


@pytest.fixture
def people(tmp_path):
    """A folder of four right hands, and the class of each file."""
    folder, rng, classes = tmp_path / "people", np.random.default_rng(8), {}
    folder.mkdir()
    for person in range(1, 5):
        for finger, pattern in enumerate(PATTERNS, 1):
            name = f"{person:03}_{finger:02}.png"
            Image.fromarray(synthesize(pattern, rng, wear=0.1).pixels).save(folder / name, compress_level=1)
            classes[name] = pattern
    return folder, classes


def test_the_export_feeds_train_calibrate_evaluate_and_tenprint(serve, people, tmp_path, monkeypatch, capsys):
    folder, classes = people
    server = serve(folder)
    for name, pattern in classes.items():
        server.decide(name, pattern)
    downloads = tmp_path / "downloads"
    downloads.mkdir()
    monkeypatch.chdir(downloads)
    (downloads / "labels.csv").write_bytes(server.get("/review/labels.csv").content)

    def run(verb, *arguments):
        code, output = main([verb, "labels.csv", *arguments, "--jobs", "1"]), capsys.readouterr()
        assert code == 0, output.err
        return output.out

    run(
        "train", "--recipe", "sparse-autoencoder", "--set", "epochs=2", "--set", "layers=16", "-o", "own.onnx"
    )
    run("calibrate", "--output", "calibrated.onnx")
    assert (
        sum(own.count for own in load_model("calibrated.onnx").manifest.calibration.scores[5].values()) == 20
    )
    assert "20" in run("evaluate", "--model", "calibrated.onnx")
    rows = [json.loads(line) for line in run("tenprint", "--format", "jsonl").splitlines()]
    assert {row["person"]: row["classes"][:5] for row in rows} == {
        f"00{n}": list(PATTERNS) for n in range(1, 5)
    }

    # The trained model has one name for both arches, which is no label.
    with closing(Review(Places.prepare(None, tmp_path / "store"), load_model("own.onnx"), {}, 1)) as merged:
        assert merged.acceptable == ["left_loop", "right_loop", "whorl"]
