"""The IRT fitter against its peers, adaptive tests against the others, and the command's speed.

python -m benchmarks.irt peers      (needs requirements-irt.txt)
python -m benchmarks.irt lengths
python -m benchmarks.irt timing
"""

import sys
import tempfile
import time
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner
from scipy.special import expit

import analysis
from analysis.cli import main
from analysis.irt import count_items, replay_adaptive
from benchmarks.measure import cpu_seconds, in_fresh_process, load

HELD_OUT = 0.1
RIVALS = ["adaptive", "fisher", "horizon", "random"]
SIZES = [3, 5, 10, 15, 25, 35, 50, 75, 100, 150, 200, 250, 350, 440, 500]
SHAPES = [(400, 12_000), (4_000, 12_000), (400, 120_000)]
COMMANDS = ["", "--show items", "--show adaptive", "--dimensions 10"]


def by_us(scores):
    return analysis.fit_irt(scores).expected()


def by_girth(scores):
    """Marginal maximum likelihood with its defaults, then posterior mean abilities."""
    import girth

    answers = np.nan_to_num(scores.values.T, nan=girth.INVALID_RESPONSE).astype(int)
    fit = girth.twopl_mml(answers)
    return expit(fit["Discrimination"] * (fit["Ability"][:, None] - fit["Difficulty"]))


def by_py_irt(scores):
    """Its default 2,000 epochs, with hierarchical priors."""
    import torch
    from py_irt.config import IrtConfig
    from py_irt.dataset import Dataset
    from py_irt.training import IrtModelTrainer

    torch.set_num_threads(1)
    torch.manual_seed(0)
    frame = pd.DataFrame(scores.values, columns=scores.item_labels).assign(model=scores.models)
    dataset = Dataset.from_pandas(frame, subject_column="model")
    config = IrtConfig(model_type="2pl", priors="hierarchical", seed=0)
    trainer = IrtModelTrainer(data_path=None, config=config, dataset=dataset, verbose=False)
    trainer.train()
    found = {name: np.array(values) for name, values in trainer.best_params.items()}
    chances = expit(found["disc"] * (found["ability"][:, None] - found["diff"]))
    rows = [dataset.subject_id_to_ix[model] for model in scores.models]
    return chances[np.ix_(rows, [dataset.item_id_to_ix[item] for item in scores.item_labels])]


def judged(fit, scores):
    """Processor seconds, and the mean log-likelihood of cells that the fit did not see."""
    hidden = np.random.default_rng(0).random(scores.shape) < HELD_OUT
    training, fits = replace(scores, values=np.where(hidden, np.nan, scores.values)), []
    seconds = cpu_seconds(lambda: fits.append(fit(training)), repeats=3 if fit is by_us else 1)
    chances = np.clip(fits[0][hidden], 1e-6, 1 - 1e-6)
    return seconds, np.log(np.where(scores.values[hidden] == 1, chances, 1 - chances)).mean()


def peers():
    import girth  # noqa: F401  (imported before the clock starts)
    import py_irt.training  # noqa: F401

    warnings.simplefilter("ignore")
    for name in ["gpqa", "ifeval", "swebench-verified", "red-team"]:
        scores = load(name)
        ours, likelihood = judged(by_us, scores)
        print(f"{name}: ours {ours:.3f} s, held-out log-likelihood {likelihood:.4f}")
        for peer, fit in [("girth", by_girth), ("py-irt", by_py_irt)]:
            seconds, likelihood = judged(fit, scores)
            print(
                f"  {peer}: {seconds:.1f} s ({seconds / ours:.0f}×), {likelihood:.4f}", flush=True
            )


def lengths():
    for name in ["red-team", "ifeval"]:
        scores = load(name)
        sizes = [size for size in [*SIZES, 650, 800, 950] if size < scores.shape[1]]
        for split in ["random", "family", "frontier"]:
            options = {"split": split, "n_resamples": 100, "jobs": 1, "cache": False}
            study = analysis.study(scores, methods=RIVALS, sizes=sizes, **options)
            print(f"{name}, {split}: {count_items(study).summary()}")
            print("  MDAD at 50 items:", study.rows(50)["mdad"].round(1).to_dict(), flush=True)
        replay = replay_adaptive(scores)
        print(f"{name}: {replay.summary()} {replay.notes[-1]}")


def write_simulated(path, models, items):
    scores = analysis.simulate(models, items)
    frame = pd.DataFrame(scores.values.T.astype(np.int8), columns=scores.models)
    frame.assign(item=scores.items).to_parquet(path)


def command_seconds(*arguments):
    start = time.process_time()
    result = CliRunner().invoke(main, list(arguments), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return time.process_time() - start


def timing():
    """Each command in a fresh process, from the file to the printed table."""
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "scores.parquet"))
        for models, items in SHAPES:
            in_fresh_process(write_simulated, path, models, items)
            baseline, _ = in_fresh_process(command_seconds, "summary", path, "--format", "csv")
            print(f"{models:,} × {items:,}: mdad summary, the baseline, takes {baseline:.1f} s")
            for options in COMMANDS:
                arguments = ["irt", path, "--format", "csv", *options.split()]
                seconds, peak = in_fresh_process(command_seconds, *arguments)
                cost = f"{seconds:.1f} s ({seconds / baseline:.1f}×), {peak / 1000:.1f} GB"
                print(f"  mdad irt {options}: {cost}", flush=True)


if __name__ == "__main__":
    parts = {"peers": peers, "lengths": lengths, "timing": timing}
    for part in sys.argv[1:] or parts:
        parts[part]()
