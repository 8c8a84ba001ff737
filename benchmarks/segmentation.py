"""How well slaps, cards and photographs are cut into fingers, and at what cost.

    TRIRADIUS_DATA=... python benchmarks/segmentation.py [slaps cards real singles photos inks speed]

Slaps and cards are composed from real single prints, so each finger's place is known, and so is the class
that it gets alone. Times are CPU time.
"""

import csv
import io
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import triradius
from triradius.decision.wilson import wilson
from triradius.fingers import BOTH_THUMBS, LEFT_SLAP, RIGHT_SLAP, ROLLED, SEVERAL_FINGERS, single_finger
from triradius.pipeline import Input, analyse
from triradius.reading import read_prints
from triradius.segmentation import segment
from triradius.synthesis.cards import SIDE, compose_card
from triradius.synthesis.slaps import Sheet, add_clutter, press_slap

DATA = Path(os.environ["TRIRADIUS_DATA"])
MODEL = triradius.load_model()
#: The thresholds in `segmentation/` were chosen on sheets from other seeds.
SEED = 2029


@cache
def pixels_of(path):
    return next(read_prints(path)).pixels


@cache
def class_alone(path):
    return MODEL.classify(pixels_of(path)).label


@cache
def files_in(folder):
    return sorted(path for path in (DATA / folder).iterdir() if path.suffix not in (".csv", ".txt"))


@cache
def minex_cards():
    """The eight plain fingers of each card that has them all, by position."""
    cards = {}
    for path in files_in("repeats/minex"):
        cards.setdefault(path.stem[:4], {})[int(path.stem[-2:])] = path
    return [card for card in cards.values() if len(card) == 8]


def pick(folder, rng):
    return files_in(folder)[rng.integers(len(files_in(folder)))]


def rows_of(source, position=None):
    def identify(image):
        return replace(image, finger=position) if image.part is None else image

    return [analysis.prediction for analysis in analyse(Input(source, identify), MODEL)]


def share(count, total):
    low, high = wilson(count / total, total)
    return f"{count}/{total} = {count / total:.1%} ({low:.1%} to {high:.1%})"


def tally(counts, sheet, rows, paths, zoom=1.0):
    """Match each placed finger with the row whose box is nearest. `paths` is keyed by finger and `rolled`."""
    counts["fingers"] += len(sheet.placed)
    matched = {}
    for row in rows:
        if row.box:
            middle = complex(row.box[0] + row.box[2], row.box[1] + row.box[3]) / 2 / zoom
            placed = min(sheet.placed, key=lambda one: abs(one.middle - middle))
            near = abs(placed.middle - middle) < 200
            right = (single_finger(row.finger), row.impression == ROLLED) == (placed.finger, placed.rolled)
            counts["wrong"] += row.finger is not None and not (right and near)
            counts["found"] += near
            if right and near:
                matched[placed] = row
    for placed in sheet.placed:
        alone, row = class_alone(paths[placed.finger, placed.rolled]), matched.get(placed)
        counts["placed"] += row is not None
        counts["classed alone"] += alone is not None
        counts["right"] += row is not None and alone in row.candidates


def report(title, counts):
    print(f"{title}:")
    print("  at the right position:", share(counts["placed"], counts["fingers"]))
    print("  and with its class alone among the candidates:", share(counts["right"], counts["classed alone"]))
    print("  given a wrong position:", share(counts["wrong"], counts["fingers"]))


def slap_of(paths, rng, inked, shape=(1500, 1600)):
    """Turned by up to 25°, spread or touching, and some with joints, clutter or tips beyond the edge."""
    sheet = Sheet(np.full(shape, 240 if inked else 255, np.uint8))
    middle = complex(shape[1] / 2, rng.uniform(400, 700))
    prints = {finger: pixels_of(path) for finger, path in paths.items()}
    angle, gap = rng.uniform(-0.44, 0.44), rng.uniform(-45, 50)
    press_slap(sheet, prints, middle, rng, angle=angle, gap=gap, joints=rng.random() < 0.6)
    if inked and rng.random() < 0.7:
        add_clutter(sheet, rng)
    return sheet


def slaps():
    rng = np.random.default_rng(SEED)
    titles = "Inked slaps, hand stated", "Inked slaps, hand from the shape", "Live slaps, hand stated"
    stated, shaped, live, thumbs, absent = (Counter() for _ in range(5))
    for number, card in enumerate(minex_cards() * 2):
        for position in RIGHT_SLAP, LEFT_SLAP:
            paths = {finger: card[finger] for finger in SEVERAL_FINGERS[position]}
            sheet, keyed = (
                slap_of(paths, rng, True),
                {(finger, False): path for finger, path in paths.items()},
            )
            tally(stated, sheet, rows_of(sheet.pixels, position), keyed)
            tally(shaped, sheet, rows_of(sheet.pixels), keyed)
            if number % 2:
                del paths[rng.choice(list(paths))]
                sheet = slap_of(paths, rng, True)
                tally(absent, sheet, rows_of(sheet.pixels, position), keyed)
    for position, counts in [(RIGHT_SLAP, live), (LEFT_SLAP, live), (BOTH_THUMBS, thumbs)] * 25:
        folder = "repeats/crossmatch" if counts is thumbs else "repeats/fvc2004-db2"
        paths = {finger: pick(folder, rng) for finger in SEVERAL_FINGERS[position]}
        sheet = slap_of(paths, rng, False)
        tally(
            counts,
            sheet,
            rows_of(sheet.pixels, position),
            {(key, False): path for key, path in paths.items()},
        )
    for title, counts in zip((*titles, "Live thumb pairs"), (stated, shaped, live, thumbs), strict=True):
        report(title, counts)
    print("Slaps that lack a finger: found", share(absent["found"], absent["fingers"]))
    print("  given a wrong position:", share(absent["wrong"], absent["fingers"]))


def real_form():
    """The blank FD-258, stretched so that its boxes lie where the drawn form's do."""
    form = cv2.imread(str(DATA / "cards/fd258-blank.jpg"), cv2.IMREAD_GRAYSCALE)
    return cv2.warpAffine(form, np.array([[2.2, 0, 0], [0, 2.21, 25]]), (SIDE, SIDE), borderValue=255)


def card_of(number, rng):
    """At any quarter turn and up to 3° of skew, with empty boxes, and a third with prints on the lines."""
    plain = dict(minex_cards()[number % len(minex_cards())])
    plain |= {1: pick("repeats/minex", rng), 6: pick("repeats/minex", rng)}
    rolled = {finger: pick("sd4-rolled", rng) for finger in range(1, 11) if rng.random() > 0.08}
    prints = ({finger: pixels_of(path) for finger, path in own.items()} for own in (rolled, plain))
    sheet = compose_card(*prints, rng, real_form() if number % 2 else None, 60 if number % 3 else 190)
    paths = {(finger, own is rolled): path for own in (rolled, plain) for finger, path in own.items()}
    return sheet.turned(rng.integers(4) * np.pi / 2 + rng.uniform(-0.052, 0.052)), paths


def cards():
    rng = np.random.default_rng(SEED)
    for ppi, count in (500, 30), (300, 15):
        counts = Counter()
        for number in range(count):
            sheet, paths = card_of(number, rng)
            scan = cv2.resize(sheet.pixels, None, fx=ppi / 500, fy=ppi / 500, interpolation=cv2.INTER_AREA)
            tally(counts, sheet, rows_of(scan), paths, ppi / 500)
        report(f"{count} cards at {ppi} ppi", counts)


def real():
    files = [DATA / "formats/an2k" / name for name in ("type-4-14-slaps.an2", "type-4-tpcard.an2")]
    plain = {row.finger: row for row in rows_of_file(files[0])}
    rolled = {row.finger: row for row in rows_of_file(files[1]) if row.part is None}
    both = [finger for finger in range(1, 11) if finger in plain and plain[finger].candidates]
    clashes = [
        finger for finger in both if not set(plain[finger].candidates) & set(rolled[finger].candidates)
    ]
    print(f"Real slaps: {len(both)} fingers with a class, and {len(clashes)} contradict the rolled card")
    print("  primaries:", *(triradius.tenprints([path], jobs=1).people[0].henry_primary for path in files))


def rows_of_file(path):
    return list(MODEL.classify_many([path]))


def singles():
    folders = [path for path in (*DATA.iterdir(), *(DATA / "repeats").iterdir()) if path.is_dir()]
    skipped = {"cards", "faults", "formats", "photos", "repeats"}
    counts = Counter()
    for folder in [*(path for path in folders if path.name not in skipped), DATA / "photos/contact"]:
        for path in sorted(folder.rglob("*")):
            if path.suffix.lower() in (".png", ".wsq", ".jpg", ".bmp", ".tif"):
                images = [analysis.image for analysis in analyse(path, MODEL)]
                counts.update(prints=1, cut=len(images) > 1)
                counts.update(flipped=images[0].mirrored, unsure=images[0].mirror_unsure)
    for what in "cut", "flipped", "unsure":
        print(f"Single prints {what}:", share(counts[what], counts["prints"]))


def photos():
    with (DATA / "photos/labels.csv").open() as table:
        labels = list(csv.DictReader(table))
    rows = {own["file"]: rows_of_file(DATA / "photos" / own["file"]) for own in labels}
    contact = {own["finger_id"]: rows[own["file"]][0].label for own in labels if "contact/" in own["file"]}
    fingers = [own for own in labels if "finger/" in own["file"]]
    pairs = [
        (rows[own["file"]][0], contact[own["finger_id"]]) for own in fingers if contact.get(own["finger_id"])
    ]
    print("Fingers mirrored:", share(sum(rows[own["file"]][0].mirrored for own in fingers), len(fingers)))
    print("  the contact print's class:", share(sum(row.label == label for row, label in pairs), len(pairs)))
    print(
        "  it is among the candidates:",
        share(sum(label in row.candidates for row, label in pairs), len(pairs)),
    )
    other = sum(row.status == "classified" and row.label != label for row, label in pairs)
    print("  classified as another:", share(other, len(pairs)))
    hands = [
        (rows[own["file"]], SEVERAL_FINGERS[int(own["finger"])]) for own in labels if "hand/" in own["file"]
    ]
    named = [(tuple(row.finger for row in own), truth) for own, truth in hands if own[0].finger]
    print("Hands with four fingers found:", share(sum(len(own) == 4 for own, _ in hands), len(hands)))
    print("  named rightly by their shape:", share(sum(own == truth for own, truth in named), len(hands)))
    print("  named wrongly:", share(sum(own != truth for own, truth in named), len(hands)))
    print("  their fingers:", dict(Counter(row.status for own, _ in hands for row in own)))
    greys = [cv2.imread(str(DATA / "photos" / own["file"]), cv2.IMREAD_GRAYSCALE) for own in fingers]
    unsure = sum(next(analyse(grey, MODEL)).image.mirror_unsure for grey in greys)
    print("Fingers in grey that get both loops:", share(unsure, len(greys)))


def inks():
    """Prints in coloured inks on tinted papers: cropped, on a page, or photographed on a desk."""
    colours = (190, 30, 40), (225, 70, 75), (150, 40, 50), (110, 60, 40), (90, 40, 140), (25, 25, 25)
    papers = (
        (250, 250, 248),
        (250, 250, 248),
        (235, 228, 210),
        (228, 200, 150),
        (180, 135, 95),
        (245, 200, 200),
    )
    rng, counts = np.random.default_rng(SEED), Counter()
    for number in range(300):
        grey = pixels_of(
            pick(("repeats/minex", "sd4-rolled", "repeats/crossmatch", "photos/contact")[number % 4], rng)
        )
        cover = np.pad(
            np.maximum(0, 1 - grey / np.percentile(grey, 97)), number % 3 and rng.integers(40, 300)
        )
        picture = (rng.choice(papers) * (1 - cover[..., None] * (1 - rng.choice(colours) / 255))).astype(
            np.float32
        )
        if number % 3 == 2:
            desk = rng.choice([(120, 80, 50), (40, 40, 45), (170, 110, 80)]).tolist()
            picture = cv2.copyMakeBorder(picture, 90, 60, 120, 70, cv2.BORDER_CONSTANT, value=desk)
            picture *= np.linspace(0.65, 1, len(picture))[:, None, None]
            picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 1.5))
        image = segment(next(read_prints(saved(picture.astype(np.uint8), "JPEG", quality=85))))[0]
        counts.update(flipped=image.mirrored, unsure=image.mirror_unsure)
    for what in "flipped", "unsure":
        print(f"Coloured ink {what}:", share(counts[what], 300))


def saved(pixels, kind, **options):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, kind, **options)
    return buffer.getvalue()


def timed(jobs, inputs, rounds=5):
    """The least mean time of each job over some rounds, in milliseconds. The jobs take turns."""
    times = np.zeros((rounds, len(jobs)))
    for turn, column in np.ndindex(times.shape):
        start = time.process_time()
        for one in inputs:
            jobs[column](one)
        times[turn, column] = 1000 * (time.process_time() - start) / len(inputs)
    return times.min(0)


def speed():
    rng = np.random.default_rng(SEED)
    hands = [{finger: card[finger] for finger in (2, 3, 4, 5)} for card in minex_cards()[:8]]
    live = [slap_of(hand, rng, False).pixels for hand in hands]
    grain = [cv2.add(pixels, rng.normal(-12, 2, pixels.shape), dtype=cv2.CV_8U) for pixels in live]
    for title, sheets in ("a white ground", live), ("grainy paper", grain):
        pngs = [saved(pixels, "PNG", dpi=(500, 500)) for pixels in sheets]
        pillow, own, whole = timed([lambda png: Image.open(io.BytesIO(png)).load(), decoded, rows_of], pngs)
        print(f"A 1600×1500 slap on {title}, cut and classified: {whole:.1f} ms")
        print(f"  {whole / pillow:.1f}× Pillow's decoding, and {whole / own:.1f}× ours")
    print(f"A real WSQ slap: {timed([rows_of_file], [DATA / 'formats/wsq/a001_75.wsq'] * 4)[0]:.1f} ms")
    for title, paths in (
        ("PNG", sorted((DATA / "sd4-as-released").rglob("*.png"))),
        ("WSQ", files_in("sd4-rolled")[:80]),
    ):
        images = {path: next(read_prints(path)) for path in paths}
        whole, stage = timed([MODEL.classify, lambda path, images=images: segment(images[path])], paths)
        print(
            f"A single {title} print: {whole:.2f} ms, {whole / (whole - stage):.2f}× that without this stage"
        )
    card = card_of(1, rng)[0].pixels
    print(f"A card at 500 ppi: {timed([rows_of], [saved(card, 'JPEG', quality=90)], 2)[0]:.0f} ms")
    for title in "finger", "hand":
        print(
            f"A {title}'s photograph: {timed([rows_of_file], files_in(f'photos/{title}')[:8], 2)[0]:.0f} ms"
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "card.jpg")
        Image.fromarray(card).resize([2 * side for side in card.shape[::-1]]).convert("RGB").save(
            path, dpi=(1000, 1000)
        )
        subprocess.run([sys.executable, "-m", "triradius", "classify", path], check=True, capture_output=True)
    print(
        f"A colour card at 1000 ppi: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB"
    )


def decoded(data):
    return next(read_prints(data)).pixels


if __name__ == "__main__":
    parts = {part.__name__: part for part in (slaps, cards, real, singles, photos, inks, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
