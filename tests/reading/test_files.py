import io
import os
from itertools import count

from triradius.reading import read_print
from triradius.reading.files import find_files


def tree(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_folders_are_searched_in_order_and_other_files_counted(tmp_path, monkeypatch):
    tree(
        tmp_path,
        "p/z.WSQ",
        "p/b/c.Png",
        "p/a.eft",
        "p/labels.csv",
        "p/other.csv",
        "p/._a.png",
        "p/.trash/d.png",
        "notes",
    )
    os.mkfifo(tmp_path / "p/pipe.png")
    monkeypatch.chdir(tmp_path)
    found = find_files(["./p/", "notes", "gone.png"])
    assert list(found) == ["./p/a.eft", "./p/b/c.Png", "./p/z.WSQ", "notes", "gone.png"]
    assert found.passed_over == 4


def test_links_are_followed_but_not_round_a_loop(tmp_path):
    tree(tmp_path, "p/a/1.png", "elsewhere/2.png")
    for link, target in ("a/up", "p"), ("b", "elsewhere"), ("broken.png", "gone"), ("self.png", "p/self.png"):
        (tmp_path / "p" / link).symlink_to(tmp_path / target)
    found = [os.path.relpath(path, tmp_path / "p") for path in find_files([tmp_path / "p"])]
    assert found == ["a/1.png", "b/2.png", "broken.png", "self.png"]


def test_a_folder_that_cannot_be_listed_becomes_an_error_row(tmp_path, monkeypatch):
    tree(tmp_path, "locked/1.png", "open/2.png")
    scandir = os.scandir

    def guarded(path):
        if path.endswith("locked"):
            raise PermissionError
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", guarded)
        locked, second = find_files([tmp_path])
    assert (read_print(locked).reason, second) == ("unreadable", str(tmp_path / "open/2.png"))


def test_stdin_gives_a_path_a_line(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"\xef\xbb\xbfa b.png\r\n\n\xff.png")))
    assert list(find_files(["-"])) == ["a b.png", os.fsdecode(b"\xff.png")]


def test_paths_are_taken_only_as_needed():
    assert next(find_files(f"{n}.png" for n in count())) == "0.png"


def test_a_drive_that_numbers_no_file(tmp_path, monkeypatch):
    tree(tmp_path, "1.png", "a/2.png", "a/b/3.png")
    (tmp_path / "a/up").symlink_to(tmp_path)
    stat = os.stat

    def unnumbered(path, **options):
        mode, _, *rest = stat(path, **options)
        return os.stat_result((mode, 0, *rest))

    monkeypatch.setattr(os, "stat", unnumbered)
    assert [os.path.relpath(path, tmp_path) for path in find_files([tmp_path])] == [
        "1.png",
        "a/2.png",
        "a/b/3.png",
    ]


def test_suffixes_that_other_kinds_of_file_share(tmp_path, files):
    tree(tmp_path, "a.raw", "b.RAW", "disc.iso", "notes.jane-doe")
    (tmp_path / "record.iso").write_bytes(files["iso-2005"])
    found = find_files([tmp_path])
    assert found.note() is None
    assert list(found) == [str(tmp_path / "record.iso")]
    assert all(words in found.note() for words in ("4 other files", "2 .raw", "1 .iso", "--raw"))
    assert "jane" not in found.note()
    assert len(list(find_files([tmp_path], raw=True))) == 3
