"""Who is let in. Every request goes to the test's own server on loopback, whatever its headers say."""

import socket

import pytest

from triradius.cli import main
from triradius.errors import UsageError
from triradius.web.access import check_exposure

TOKEN = "a-long-secret-for-tests"


@pytest.fixture(scope="module")
def local(serve_for_module):
    return serve_for_module()


@pytest.fixture(scope="module")
def guarded(serve_for_module):
    return serve_for_module(TRIRADIUS_TOKEN=TOKEN)


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9000", "127.0.0.1:1", "[::1]:8000"])
def test_this_machine_is_let_in_by_any_of_its_names(local, host):
    assert local.get("/review/prints", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


@pytest.mark.parametrize(
    "host", ["other.test", "localhost.other.test", "127.0.0.1.test", "x@localhost", "localhost/x", "[", ""]
)
def test_a_name_that_was_pointed_at_this_machine_is_refused(local, host):
    for path in "/", "/review/prints", "/review/labels.csv", "/api/health":
        assert local.get(path, headers={"Host": host}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_other_pages_can_neither_read_nor_write(local, pngs, headers):
    for method, path in ("POST", "/review/files"), ("POST", "/api/classify"), ("GET", "/review/labels.csv"):
        response = local.request(method, path, headers=headers, content=pngs["arch"])
        assert response.status_code == 403
        assert "access-control-allow-origin" not in response.headers
    assert local.prints() == []


def test_a_link_from_another_page_opens_the_app_but_a_frame_does_not(local):
    def status(destination):
        return local.get(
            "/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": destination}
        ).status_code

    assert (status("document"), status("iframe")) == (200, 403)


def test_no_file_is_served_by_its_path(local):
    for path in "/static/%2e%2e/app.py", "/static/..%2fapp.py", "/static/%00", "/review/prints/1/plain":
        assert local.get(path).status_code == 404


@pytest.mark.parametrize("offered", ["", "Bearer wrong", f"Bearer {TOKEN}x", TOKEN, "Basic !", b"Basic \xe9"])
def test_a_token_guards_everything_but_health(guarded, offered):
    headers = {"Authorization": offered}
    for path in "/", "/review/prints", "/openapi.json", "/api/classify":
        assert guarded.get(path, headers=headers).status_code == 401
    assert guarded.get("/api/health", headers=headers).status_code == 200


def test_the_token_works_as_a_bearer_and_as_a_password_under_any_host_name(guarded, pngs):
    headers = {"Authorization": f"Bearer {TOKEN}", "Host": "lab.test"}
    assert guarded.post("/api/classify", content=pngs["arch"], headers=headers).status_code == 200
    assert guarded.get("/openapi.json", auth=("anyone", TOKEN)).json()["security"] == [{"token": []}]
    assert (
        guarded.post("/review/undo", auth=("", TOKEN), headers={"Origin": "http://a.test"}).status_code == 403
    )
    assert TOKEN not in guarded.log.read_text()


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "lab.test"])
def test_another_host_needs_a_long_token(host):
    """This check opens no socket."""
    with pytest.raises(UsageError, match="needs a token"):
        check_exposure(host, None)
    with pytest.raises(UsageError, match="16 or more"):
        check_exposure(host, "secret")
    check_exposure(host, TOKEN)


def test_a_wrong_call_gets_one_line(tmp_path, capsys):
    (tmp_path / "file").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        calls = {
            "Cannot listen": ["--port", taken.getsockname()[1]],
            "is not a folder": ["--port", 0, tmp_path / "missing"],
            "Cannot keep the review": ["--port", 0, "--store", tmp_path / "file"],
            "16 or more": ["--token", "short"],
            "leaves out the review app": ["--api-only", tmp_path],
        }
        for cause, arguments in calls.items():
            assert main(["serve", "--jobs", "1", *map(str, arguments)]) == 2
            [line] = capsys.readouterr().err.splitlines()
            assert cause in line
