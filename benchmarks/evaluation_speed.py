"""What `evaluate` costs: beside `classify` on the same prints, and as the number of prints grows.

Usage: python benchmarks/evaluation_speed.py [MODEL], with TRIRADIUS_DATA set. Times are CPU seconds.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from triradius.evaluation.assessment import assess
from triradius.evaluation.trials import Trial, run_trials, samples_in
from triradius.model.model import BUNDLED, load_model


def command_seconds(*arguments: object) -> float:
    before = os.times()
    command = [sys.executable, "-m", "triradius", *map(str, arguments), "--jobs", "1"]
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    model = Path(sys.argv[1]) if sys.argv[1:] else BUNDLED
    data = Path(os.environ["TRIRADIUS_DATA"])
    for name in ("sd4-as-released", "repeats/minex"):
        baseline = command_seconds("classify", data / name, "--model", model)
        plain = command_seconds("evaluate", data / name, "--model", model)
        print(f"{name}: classify {baseline:.2f} s, evaluate {plain:.2f} s ({plain / baseline:.2f}×)")
    with tempfile.TemporaryDirectory() as folder:
        arguments = "evaluate", data / "sd4-as-released", "--model", model
        report = command_seconds(*arguments, "--report", Path(folder, "report.html"))
        print(f"--report adds {report - command_seconds(*arguments):.2f} s")

    # The figures alone, on the same inferences repeated under new people.
    (trial,), _ = run_trials([load_model(model)], samples_in(data / "sd4-as-released"), {}, jobs=1)
    for copies in (10, 250):
        observations = [
            replace(seen, sample=replace(s, path=s.path / str(i), person=f"{i}-{s.person}"))
            for i in range(copies)
            for seen in trial.observations
            for s in [seen.sample]
        ]
        start = time.process_time()
        assess([Trial(trial.model, observations)])
        seconds = time.process_time() - start
        print(
            f"figures for {len(observations):,} prints: {seconds / len(observations) * 1000:.2f} ms a print"
        )


if __name__ == "__main__":
    main()
