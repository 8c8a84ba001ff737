"""A review over time, through the routes that the page uses."""

import io
import json
import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from triradius import load_model
from triradius.cli import main
from triradius.datasets import load_dataset
from triradius.patterns import PATTERNS
from triradius.synthesis import synthesize
from triradius.web.review.session import acceptable_classes


def test_decisions_and_undo_survive_a_kill_and_another_model(serve, folder, other_model):
    first = serve(folder)
    for name, verdict in ("arch.png", "arch"), ("blank.png", "unusable"), ("arch.png", "whorl"):
        first.decide(name, verdict)
    first.kill()

    second = serve(folder, "--model", other_model)
    assert second.decided() == {"arch.png": "whorl", "blank.png": "unusable"}
    second.decide("whorl.png", "whorl")
    models = {row["name"]: row["model"] for row in second.export()}
    assert models == {"arch.png": load_model().id, "whorl.png": load_model(other_model).id}
    assert [second.post("/review/undo").json()["print"]["verdict"] for _ in range(2)] == [None, "arch"]
    assert second.decided() == {"arch.png": "arch", "blank.png": "unusable"}
    second.process.send_signal(signal.SIGINT)
    assert second.process.wait() == 0
    assert "Traceback" not in second.log.read_text()


def test_a_decision_stays_with_its_image_as_files_change(reviewing, pngs):
    server = reviewing({f"{pattern}.png": data for pattern, data in pngs.items()})
    folder = server.folder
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
    assert [row["name"] for row in server.export()] == ["right_loop.png", "whorl.png"]
    assert server.get("/review/labels.csv").headers["Triradius-Changed-Files"] == "3"

    server.rescan()
    kept = {"renamed.png": "left_loop", "right_loop.png": "right_loop", "whorl.png": "whorl"}
    assert server.verdicts() == kept | dict.fromkeys(["arch.png", "added.png"])
    (folder / "arch.png").write_bytes(pngs["arch"])
    server.rescan()
    assert server.decided() == kept | {"arch.png": "arch"}


def test_the_folder_is_only_read_and_nothing_outside_it_is_served(
    serve, folder, examples, faulty_decoder, pngs, tmp_path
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

    plain, small = (Image.open(io.BytesIO(picture(view).content)) for view in ("plain", "thumbnail"))
    assert np.array_equal(plain, Image.open(examples / "whorl.png"))
    assert small.size == (256, 256)
    server.decide("\\udcff.png", "arch")
    (tmp_path / "saved.csv").write_bytes(server.get("/review/labels.csv").content)
    assert load_dataset(tmp_path / "saved.csv")[0].path.read_bytes() == pngs["arch"]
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

    rows = serve().export()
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

    assert [(row["name"], row["label"], row["decided_by"]) for row in server.export()] == [
        ("'=cmd().png", "arch", "examiner"),
        ("whorl.png", "left_loop", "examiner"),
    ]
    (tmp_path / "saved.csv").write_bytes(server.get("/review/labels.csv").content)
    sample = load_dataset(tmp_path / "saved.csv")[1]
    assert (sample.path, sample.person, sample.finger, sample.fold) == (folder / "whorl.png", "017", 3, 2)

    left = {row["name"]: row for row in server.prints() if row["label"] and not row["verdict"]}
    assert len(left) == 3
    assert {row["name"]: (row["label"], row["decided_by"]) for row in server.export("all")[1:-1]} == {
        name: (row["label"], "model") if row["status"] == "classified" else ("", "")
        for name, row in left.items()
    }


def test_a_review_that_the_first_release_stored_opens_whole(serve, tmp_path):
    copy = shutil.copytree(Path(__file__).with_name("released-review"), tmp_path / "review")
    server = serve(copy / "prints", "--store", copy / "store")
    assert {(row["name"], row["index"]): row["verdict"] for row in server.prints()} == {
        ("017_01.png", 0): "whorl",
        ("017_02.png", 0): "left_loop",  # Decided as a right loop, under --mirrored.
        ("017_03.png", 0): None,  # Decided and undone.
        ("new-name.png", 0): "right_loop",
        ("pages.tif", 0): None,
        ("pages.tif", 1): "unusable",
        ("zoë/right_thumb.png", 0): "left_loop",
    }
    assert {row["model"] for row in server.export()} == {"henry@f9551d94336f"}
    assert server.post("/review/undo").json()["print"]["verdict"] == "arch"
    (copy / "gone.png").rename(copy / "prints" / "gone.png")
    server.rescan()
    assert server.decided()["gone.png"] == "tented_arch"


def test_a_scan_that_is_asked_for_during_another_follows_it(reviewing, pngs):
    server = reviewing({})
    for number in range(12):
        (server.folder / f"{number}.png").write_bytes(pngs["arch"])
        server.post("/review/scan")
    assert len(server.prints()) == 12


def test_a_changed_table_changes_whose_finger_a_print_is_and_keeps_its_decision(reviewing, pngs):
    server = reviewing({"a.png": pngs["left_loop"], "labels.csv": b"file,person,finger\na.png,ann,3\n"})
    server.decide("a.png", "left_loop")
    (server.folder / "labels.csv").write_text("file,person,finger,mirrored\na.png,bob,4,true\n")
    server.rescan()
    [row] = server.export()
    assert [row[name] for name in ("person", "finger", "mirrored", "label")] == [
        "bob",
        "4",
        "true",
        "right_loop",
    ]


def test_each_finger_of_a_slap_has_its_row_its_pictures_and_its_decision(reviewing, slap):
    server = reviewing({"ann_right_slap.png": slap})
    rows = server.prints()
    assert [(row["part"], row["person"], row["finger"]) for row in rows] == [
        (n, "ann", n + 2) for n in range(4)
    ]
    views = {
        view: [server.get(f"/review/prints/{row['id']}/{view}").raise_for_status() for row in rows]
        for view in ("plain", "page", "marks")
    }
    assert [len({reply.content for reply in replies}) for replies in views.values()] == [4, 4, 4]

    # Points are in the file's pixels, and the marks say where those lie in the picture.
    left, top, right, bottom = rows[2]["box"]
    middle = [(left + right) / 2, (top + bottom) / 2]
    change = {"verdict": "whorl", "finger": 9, "points": {"cores": [middle], "deltas": []}}
    server.post("/review/decisions", json={"id": rows[2]["id"], **change}).raise_for_status()
    marks = server.get(f"/review/prints/{rows[2]['id']}/marks").json()
    in_picture = [*marks["cores"][0], 1] @ np.reshape(marks["from_file"], (3, 2))
    assert in_picture == pytest.approx([marks["width"] / 2, marks["height"] / 2], abs=30)
    [row] = server.export()
    assert (row["part"], row["finger"], json.loads(row["cores"]), row["ridge_count"]) == (
        "2",
        "9",
        [middle],
        "",
    )


def test_a_cut_finger_without_a_position_counts_once_it_is_given_one(reviewing, slap):
    two = io.BytesIO()
    page = Image.open(io.BytesIO(slap))
    page.paste(255, (1000, 0, 2000, 1000))
    page.save(two, "PNG", compress_level=1, dpi=(500, 500))
    server = reviewing({"ann_right_slap.png": two.getvalue()})
    rows = server.prints()
    assert {(row["card"], row["finger"]) for row in rows} == {("ann", None)}
    server.post("/review/decisions", json={"id": rows[1]["id"], "finger": 4}).raise_for_status()
    card = server.post("/review/card", json={"ids": [row["id"] for row in rows]}).json()
    assert card["classes"][:5] == [None, None, None, rows[1]["label"], None]


def test_a_word_on_a_finger_without_a_print_stays_with_its_person(reviewing, pngs):
    server = reviewing({"ann_01.png": pngs["whorl"]})
    server.decide("ann_01.png", absent={"7": "missing"})
    assert [(row["person"], row["finger"]) for row in server.export("all")] == [("ann", "1"), ("ann", "7")]
    (server.folder / "ann_01.png").rename(server.folder / "bob_01.png")
    server.rescan()
    assert [(row["person"], row["finger"]) for row in server.export("all")] == [("bob", "1")]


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
    assert acceptable_classes(load_model("own.onnx").classes) == ["left_loop", "right_loop", "whorl"]
