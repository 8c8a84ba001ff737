"""How the default model copes with the files that people really have.

    TRIRADIUS_DATA=... python benchmarks/robustness.py FOLDS [PART...]

FOLDS holds the fold models that `triradius train --keep-folds` wrote: each SD4 print goes to the model
that held it out. Everything else goes to the bundled model. The photographs are those of scikit-image
and scikit-learn, so install scikit-image first.
"""

import io
import os
import sys
from collections import Counter
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

import triradius
from triradius.datasets import load_dataset, read_sample
from triradius.decision.wilson import wilson
from triradius.patterns import ARCH, LEFT_LOOP, LOOP, NATURAL_SHARES, RIGHT_LOOP, TENTED_ARCH
from triradius.ridges.flow import ridge_flow
from triradius.ridges.reference import reference_point
from triradius.training.packing import with_manifest

DATA = Path(os.environ["TRIRADIUS_DATA"])


@cache
def prints_of(name):
    return [(sample, read_sample(sample).pixels) for sample in load_dataset(DATA / name)]


def saved(image, kind, **options):
    buffer = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(buffer, kind, **options)
    return buffer.getvalue()


def at_ppi(pixels, ppi):
    return np.asarray(Image.fromarray(pixels).resize([round(512 * ppi / 500)] * 2, Image.LANCZOS))


def turned(pixels, degrees):
    return Image.fromarray(pixels).rotate(degrees, Image.BICUBIC, expand=True, fillcolor=255)


def card_lines(pixels, rng):
    card = np.pad(pixels, 40, constant_values=235)
    x, y = rng.integers(30, 130, 2)
    card[y : y + 4] = card[-y : -y + 4] = card[:, x : x + 4] = card[:, -x : -x + 4] = 20
    return cv2.putText(card, "3. R. MIDDLE", (int(x) + 10, int(y) + 28), 0, 0.9, 20, 2)


def sideways_with_exif(pixels, _):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(np.rot90(pixels), "JPEG", quality=90, exif=exif)


CHANGES = {
    "unchanged": lambda p, _: p,
    "1-bit": lambda p, _: Image.fromarray(p > cv2.blur(p, (25, 25))),
    "1-bit, one threshold": lambda p, _: Image.fromarray(cv2.threshold(p, 0, 1, cv2.THRESH_OTSU)[1] > 0),
    "1-bit, dithered": lambda p, _: Image.fromarray(p).convert("1"),
    "16-bit": lambda p, _: p.astype(np.uint16) * 257,
    "palette of 16": lambda p, _: Image.fromarray(p).quantize(16),
    "blue ink": lambda p, _: np.dstack([p, p, p // 4 + 190]),
    "ink in alpha": lambda p, _: np.dstack([0 * p, 0 * p, 0 * p, 255 - p]),
    "inverted": lambda p, _: 255 - p,
    "faint (a fifth of the contrast)": lambda p, _: p // 5 + 200,
    "dark (a fifth of the light)": lambda p, _: p // 5,
    "sideways with EXIF": sideways_with_exif,
    "black frame": lambda p, _: np.pad(p, 30),
    "card lines": card_lines,
    "off centre on a page": lambda p, _: np.pad(p, ((90, 1100), (830, 60)), constant_values=245),
    "800×750": lambda p, _: np.pad(p, ((119, 119), (144, 144)), constant_values=255),
    **{f"{ppi} ppi, untagged": lambda p, _, ppi=ppi: at_ppi(p, ppi) for ppi in (200, 250, 350, 700, 1000)},
    "1000 ppi, tagged 500": lambda p, _: saved(at_ppi(p, 1000), "TIFF", dpi=(500, 500)),
    "500 ppi, tagged 300": lambda p, _: saved(p, "TIFF", dpi=(300, 300)),
    "sideways": lambda p, rng: np.rot90(p, rng.choice([1, 3])),
    "upside down": lambda p, _: np.rot90(p, 2),
    "any turn": lambda p, rng: turned(p, rng.uniform(0, 360)),
}


def window(pixels, middle, width, height=None):
    left, top = (
        int(np.clip(at - side / 2, 0, 512 - side))
        for at, side in zip(middle, (width, height or width), strict=True)
    )
    return pixels[top : top + (height or width), left : left + width]


def scar(pixels, centre, rng):
    half = 150 * np.exp(1j * rng.uniform(0, np.pi))
    ends = [(round(centre[0] + z.real), round(centre[1] + z.imag)) for z in (half, -half)]
    return cv2.line(pixels.copy(), *ends, int(np.percentile(pixels, 90)), 24)


def blot(pixels, centre, _):
    return cv2.circle(
        pixels.copy(), centre.astype(int).tolist(), 50, int(np.percentile(pixels, 3)), cv2.FILLED
    )


#: Each takes the pixels, the pattern's centre there, and a generator.
PARTS_OF_A_PRINT = {
    "central 280×380": lambda p, *_: window(p, (256, 256), 280, 380),
    **{
        f"{side} {name}": lambda p, *_, part=part: p[part]
        for name, n in (("half", 256), ("third", 171))
        for side, part in {
            "left": np.s_[:, :n],
            "right": np.s_[:, -n:],
            "top": np.s_[:n],
            "bottom": np.s_[-n:],
        }.items()
    },
    **{f"{n} px on the core": lambda p, c, _, n=n: window(p, c, n) for n in (160, 224, 288)},
    **{
        f"{n} px below the core": lambda p, c, _, n=n: window(p, c + np.array([0, n / 2]), n)
        for n in (160, 224)
    },
    **{
        f"{n} px off the core": lambda p, c, rng, n=n: window(p, c + rng.uniform(-n / 2, n / 2, 2), n)
        for n in (160, 224, 288)
    },
    "scar through the core": scar,
    "blot on the core": blot,
    "squeezed to 70% across": lambda p, *_: cv2.resize(p, (358, 512), interpolation=cv2.INTER_AREA),
    "squeezed to 70% down": lambda p, *_: cv2.resize(p, (512, 358), interpolation=cv2.INTER_AREA),
}


def percent(hits):
    low, high = wilson(np.mean(hits), len(hits))
    return f"{np.mean(hits):.1%} ({low:.1%}–{high:.1%})"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def held_out(folds):
    return [(folds[s.fold], s, pixels) for s, pixels in prints_of("sd4-rolled") if s.fold in folds]


def first_answer(model, image):
    """Of the fingers that an image is cut into, the first that gets a class, if any does."""
    return max(model.classify_many([image]), key=lambda part: bool(part.label))


def changes(folds, _):
    row("Change", "Accuracy", "Loss, points", "Refused", "`classified` and wrong")
    clean = None
    for name, change in CHANGES.items():
        rng = np.random.default_rng(0)
        answers = [(first_answer(model, change(pixels, rng)), s) for model, s, pixels in held_out(folds)]
        right = np.array([bool(a.label) and a.label in (s.label, s.second_label) for a, s in answers])
        status = np.array([a.status for a, _ in answers])
        clean = right.mean() if clean is None else clean
        refused, wrong = np.mean(status == "refused"), np.mean((status == "classified") & ~right)
        row(
            name,
            f"{right.mean():.1%}",
            f"{100 * (clean - right.mean()):.1f}",
            f"{refused:.1%}",
            f"{wrong:.1%}",
        )


def centre_of(pixels):
    """By the reference point, which is the same whatever the model."""
    point = reference_point(ridge_flow(pixels, 500), angle=0.0)
    return np.array([point.x, point.y])


def partial(folds, _):
    row("Part", "Refused", "`classified`", "`classified` and wrong", "Candidates hold a true class")
    prints = [(model, sample, pixels, centre_of(pixels)) for model, sample, pixels in held_out(folds)]
    for name, cut in PARTS_OF_A_PRINT.items():
        rng = np.random.default_rng(0)
        answers = [(model.classify(cut(pixels, centre, rng)), s) for model, s, pixels, centre in prints]
        status = np.array([a.status for a, _ in answers])
        held = np.array([bool({s.label, s.second_label} & set(a.candidates)) for a, s in answers])
        classified, answered = status == "classified", status != "refused"
        shares = (~answered, classified, classified & ~held)
        covered = f"{held[answered].mean():.1%} of {answered.sum()}" if answered.any() else ""
        row(name, *(f"{share.mean():.1%}" for share in shares), covered)


def confidence(folds, _):
    """With each print weighted so that the classes have their natural shares."""
    answers = [(model.classify(s.path), s) for model, s, _ in held_out(folds)]
    counts = Counter(s.label for _, s in answers)
    sure, right, weight, arch = np.array(
        [
            (
                a.confidence,
                a.label in (s.label, s.second_label),
                NATURAL_SHARES[s.label] / counts[s.label],
                "arch" in a.label,
            )
            for a, s in answers
            if a.label
        ]
    ).T
    bins = np.digitize(sure, (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99))
    error = np.abs(np.bincount(bins, weight * (sure - right))).sum() / weight.sum()
    print(f"Expected calibration error at natural shares: {error:.1%}")
    for name, own in ("arches", weight * arch), ("loops and whorls", weight * (1 - arch)):
        expected, found = (np.average(values, weights=own) for values in (sure, right))
        print(f"  {name}: confidence {expected:.1%}, right {found:.1%}")


def second_opinion(folds, _):
    """Over all three forms of SD4, leaving out the prints that are refused."""
    alone = {
        fold: triradius.Model(with_manifest(model.data, replace(model.manifest, second_opinion=None)))
        for fold, model in folds.items()
    }
    samples = [s for form in ("rolled", "skeletons", "small") for s in load_dataset(DATA / f"sd4-{form}")]
    for name, models in ("The field alone", alone), ("With the second opinion", folds):
        labels = [(models[s.fold].classify(s.path).label, s) for s in samples]
        print(f"{name}: {sum(label not in (None, s.label, s.second_label) for label, s in labels)} wrong")


def fingertips(folds, _):
    answers = [
        model.classify(pixels[:170], classes=4)
        for model, s, pixels in held_out(folds)
        if "arch" not in s.label
    ]
    arches = [a.status == "classified" and a.label == "arch" for a in answers]
    print("Top 170 rows, classified as an arch:", percent(arches), dict(Counter(a.reason for a in answers)))


def repeats(_, model):
    """Over every pair of answered impressions, in four classes. A search takes each print whose
    candidates meet the probe's."""
    row("Set", "Prints", "`classified`", "Refused", "Mate missed", "Searched", "Arch, left, right, whorl")
    classes = model.decider(classes=4).classes
    for folder in sorted(path for path in (DATA / "repeats").iterdir() if path.is_dir()):
        answers = [(s.finger_id, model.classify(s.path, classes=4)) for s in load_dataset(folder)]
        status = np.array([answer.status for _, answer in answers])
        answered = [(finger, set(answer.candidates)) for finger, answer in answers if answer.label]
        mates, meet = np.array([(f == g, bool(a & b)) for (f, a), (g, b) in combinations(answered, 2)]).T
        given = Counter(answer.label for _, answer in answers if answer.status == "classified")
        row(
            folder.name,
            len(answers),
            *(f"{np.mean(status == name):.1%}" for name in ("classified", "refused")),
            f"{np.mean(~meet[mates]):.1%} of {mates.sum()}",
            f"{meet[~mates].mean():.0%}",
            ", ".join(f"{given[label] / given.total():.0%}" for label in classes),
        )


def labelled(_, model):
    """Neither set gives a loop's side, and the live scans have one label for both arches."""
    row("Set", "Prints", "Right", "Refused", "`classified`", "`classified` and wrong", "Candidates hold it")
    loops = {LEFT_LOOP: LOOP, RIGHT_LOOP: LOOP}
    for name, known_as in ("fbi-figures", loops), ("live-labelled", loops | {TENTED_ARCH: ARCH}):
        answers = [(model.classify(s.path), s) for s in load_dataset(DATA / name)]
        hits = [[s.label == known_as.get(c, c) for c in a.candidates] for a, s in answers]
        status = np.array([answer.status for answer, _ in answers])
        right, held = np.array([(any(own[:1]), any(own)) for own in hits]).T
        classified, refused = status == "classified", status == "refused"
        shares = right, refused, classified, classified & ~right, held[~refused]
        row(name, len(answers), *(f"{share.mean():.1%}" for share in shares))


def socofing(_, model):
    answers = [model.classify(pixels) for _, pixels in prints_of("socofing")]
    print("SOCOFing, classified:", percent([a.status == "classified" for a in answers]))
    print("  arches among them:", percent(["arch" in a.label for a in answers if a.status == "classified"]))
    print("  refusals:", dict(Counter(a.reason for a in answers if a.reason)))


def varied_non_prints():
    """200 images, made otherwise than those that the model trains on."""
    rng = np.random.default_rng(1)
    folders = [Path(find_spec("skimage").origin).parent / "data", Path(find_spec("sklearn").origin).parent]
    paths = sorted(p for folder in folders for p in folder.rglob("*") if p.suffix in (".png", ".jpg"))
    photographs = [Image.open(path).convert("L") for path in paths]
    for i in range(100):
        yield photographs[i % len(photographs)].resize(rng.integers(200, 900, 2).tolist())
    for _ in range(30):
        page = Image.new("L", rng.integers(300, 900, 2).tolist(), 255)
        words = sys.copyright.split() * 60
        text = "\n".join(" ".join(rng.choice(words, 30)) for _ in range(90))
        ImageDraw.Draw(page).text((5, 5), text, 0, ImageFont.load_default(int(rng.integers(7, 40))))
        yield page.rotate(rng.choice([0, 0, 90, 20]), fillcolor=255)
    y, x = np.mgrid[-256:256, -256:256]
    for i in range(50):
        angle, period = rng.uniform(0, np.pi), rng.uniform(5, 20)
        along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        wavy, spiral = (
            along + 12 * np.sin(across / 25),
            np.hypot(x, y) + np.arctan2(y, x) * period / 2 / np.pi,
        )
        distance = [along, along, wavy, np.hypot(x, y), spiral][i % 5]
        yield (128 + 100 * np.sin(2 * np.pi * distance / period)).astype(np.uint8)
    for i in range(20):
        noise = cv2.GaussianBlur(rng.normal(size=(512, 512)), (0, 0), 0.2 + i / 4)
        yield (128 + 40 * noise / noise.std()).clip(0, 255).astype(np.uint8)


def non_prints(_, model):
    answers = [first_answer(model, image) for image in varied_non_prints()]
    print(
        "Non-prints given a class:",
        percent([bool(a.label) for a in answers]),
        dict(Counter(a.reason for a in answers)),
    )


PARTS = {
    part.__name__: part
    for part in (
        changes,
        partial,
        confidence,
        second_opinion,
        fingertips,
        repeats,
        labelled,
        socofing,
        non_prints,
    )
}

if __name__ == "__main__":
    paths = Path(sys.argv[1]).glob("fold-*.onnx")
    fold_models = {int(path.stem.removeprefix("fold-")): triradius.load_model(path) for path in paths}
    for part in sys.argv[2:] or PARTS:
        PARTS[part](fold_models, triradius.load_model())
        print()
