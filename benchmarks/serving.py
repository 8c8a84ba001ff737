"""The figures of `triradius serve`, on loopback: one request's time, a minute of load, and key presses.

python benchmarks/serving.py latency [FOLDER] [--requests 1000]    (PNG files; examples/ by default)
python benchmarks/serving.py load [--seconds 60]
python benchmarks/serving.py keys [--prints 20000] [--keep FOLDER]    (needs chromium on PATH)
"""

import argparse
import http.client
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, median, quantiles

import cv2
import psutil

import triradius

EXAMPLES = Path(__file__).parents[1] / "examples"
CLIENTS = 32
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# From the key's own time stamp until a frame with the next print's picture in it has been drawn.
STOPWATCH = """() => {
    const frame = document.querySelector("#frame");
    addEventListener("keydown", ({ timeStamp }) => {
        const before = frame.dataset.id;
        window.shown = new Promise((resolve) => {
            const look = () => {
                if (!frame.dataset.id || frame.dataset.id === before) return requestAnimationFrame(look);
                setTimeout(() => resolve(performance.now() - timeStamp));
            };
            requestAnimationFrame(look);
        });
    }, { capture: true });
}"""


@contextmanager
def server(*arguments):
    command = [sys.executable, "-m", "triradius", "serve", "--host", "127.0.0.1", "--port", "0", *arguments]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        try:
            greeting = process.stderr.readline()
            if not (address := re.search(r"127.0.0.1:(\d+)", greeting)):
                raise SystemExit(greeting)
            yield psutil.Process(process.pid), int(address[1])
        finally:
            process.terminate()


def connect(port):
    return closing(http.client.HTTPConnection("127.0.0.1", port))


def ask(connection, path, body=None):
    connection.request("GET" if body is None else "POST", path, body)
    response = connection.getresponse()
    return response.status, json.loads(response.read())


def timed(work, *arguments):
    """The result, the seconds that passed, and the seconds of CPU time."""
    wall, cpu = time.perf_counter(), time.process_time()
    return work(*arguments), time.perf_counter() - wall, time.process_time() - cpu


def latency(folder, count):
    """The two take turns on each file, so that both meet the same load and the same cold caches."""
    cv2.setNumThreads(1)
    bodies = [path.read_bytes() for path in sorted(folder.rglob("*.png"))[:100]]
    times = []
    with server("--api-only") as (process, port), connect(port) as connection:

        def take_turns(count):
            for body in islice(cycle(bodies), count):
                row, *direct = timed(triradius.classify, body)
                reply, *served = timed(ask, connection, "/api/classify", body)
                assert reply == (200, [row.to_dict()])
                times.append((*direct, *served))
            return [sum(each.cpu_times()[:2]) for each in [process, *process.children()]]

        warm = take_turns(20)
        times.clear()
        own_cpu, *workers_cpu = (
            (now - then) / len(times) for now, then in zip(take_turns(count), warm, strict=True)
        )
    direct, direct_cpu, served, client_cpu = zip(*times, strict=True)
    for name, alone, remote in (
        ("Median time", median(direct), median(served)),
        ("Mean CPU time, all processes", fmean(direct_cpu), fmean(client_cpu) + own_cpu + sum(workers_cpu)),
    ):
        print(f"{name}: Python API {alone * 1e3:.2f} ms, HTTP {remote * 1e3:.2f} ms, {remote / alone:.2f}×")
    shares = {"client": fmean(client_cpu), "server": own_cpu, "workers": sum(workers_cpu)}
    print("Of that:", ", ".join(f"{name} {seconds * 1e3:.2f} ms" for name, seconds in shares.items()))


def load(seconds):
    good = [path.read_bytes() for path in sorted(EXAMPLES.glob("*.png"))]
    noise = random.Random(0).randbytes(2_000_000)
    bad = [b"", b"not an image", good[0][:5000], good[1][:100] + noise[:50_000], b"\xff\xa0\xff" + noise]
    cases = [(body, [triradius.classify(body).to_dict()]) for body in good + bad]
    with server("--api-only") as (process, port), ThreadPoolExecutor(CLIENTS) as threads:
        end = time.monotonic() + seconds

        def client(seed):
            rng, tally = random.Random(seed), Counter()
            with connect(port) as connection:
                while time.monotonic() < end:
                    body, expected = rng.choice(cases)
                    status, rows = ask(connection, "/api/classify", body)
                    tally["wrong row" if status == 200 and rows != expected else status] += 1
            return tally

        clients, memory = threads.map(client, range(CLIENTS)), []
        for _ in range(6):
            time.sleep(seconds / 6)
            memory.append(sum(each.memory_info().rss for each in [process, *process.children()]) // 10**6)
        tally = sum(clients, Counter())
    print(f"{CLIENTS} clients, {seconds} s: {dict(tally)}; {tally.total() / seconds:.0f} requests a second")
    print(f"Resident memory of the server and its workers after each sixth: {memory} MB")
    if set(tally) != {200}:
        raise SystemExit("Some replies were wrong.")


def keys(count, scratch):
    from playwright.sync_api import sync_playwright

    folder = scratch / "prints"
    if not folder.exists():
        folder.mkdir(parents=True)
        originals = [Path(shutil.copy(path, folder)).name for path in sorted(EXAMPLES.glob("*.png"))]
        for number, original in zip(range(len(originals), count), cycle(originals)):
            (folder / f"{number // 10:05}_{number % 10 + 1:02}.png").symlink_to(original)
    started = time.perf_counter()
    with server(folder, "--store", scratch / "store") as (_, port), sync_playwright() as playwright:
        with connect(port) as connection:
            while ask(connection, f"/review/prints?after={2**62}")[1]["about"]["progress"]:
                time.sleep(1)
        print(f"Start and scan: {time.perf_counter() - started:.1f} s")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        started = time.perf_counter()
        page.goto(f"http://127.0.0.1:{port}/")
        page.locator("#tiles img").first.wait_for()
        first = time.perf_counter() - started
        page.get_by_text(f"{count:,} prints").wait_for()
        print(f"First picture: {first:.2f} s; all {count:,} prints: {time.perf_counter() - started:.2f} s")
        page.locator("#tiles .tile").first.click()
        page.locator("#frame img").first.wait_for()
        page.evaluate(STOPWATCH)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def page_cpu():
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration") * 1e3

        # The app takes no decision within a quarter of a second of a picture's coming up.
        for pause, pressed in (300, ["Enter", "3", "x", "5"]), (0, ["ArrowRight"]):
            page.wait_for_timeout(1000)
            times, cpu = [], page_cpu()
            for key in islice(cycle(pressed), 50):
                page.wait_for_timeout(pause)
                page.keyboard.press(key)
                times.append(page.evaluate("shown"))
            print(
                f"{'/'.join(pressed)} to next print, {pause} ms apart: median {median(times):.0f} ms, "
                f"95% {quantiles(times, n=20)[-1]:.0f} ms; "
                f"the page's CPU time a key, with loading ahead, {(page_cpu() - cpu) / len(times):.0f} ms"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("figure", choices=["latency", "load", "keys"])
    parser.add_argument("folder", nargs="?", type=Path, default=EXAMPLES)
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--prints", type=int, default=20_000)
    parser.add_argument(
        "--keep", type=Path, help="keep the links and their answers here, for a quicker rerun"
    )
    given = parser.parse_args()
    if given.figure == "latency":
        latency(given.folder, given.requests)
    elif given.figure == "load":
        load(given.seconds)
    else:
        with tempfile.TemporaryDirectory() as temporary:
            keys(given.prints, given.keep or Path(temporary))
