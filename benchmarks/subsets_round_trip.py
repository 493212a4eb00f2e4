"""Select, export, run the printed command in the real harness on mock models, and predict."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import analysis

KNOWN = [f"known-{number}" for number in range(8)]
SIZE = 12

LM_EVAL_TASK = """
task: {task}
dataset_path: json
dataset_kwargs: {{data_files: {{test: {task}.jsonl}}}}
test_split: test
output_type: multiple_choice
doc_to_text: question
doc_to_choice: choices
doc_to_target: answer
metric_list: [{{metric: acc}}]
"""

# Its ids hold glob signs, colons, spaces and quotes, and recur in both tasks.
INSPECT_TASKS = """
import random
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.solver import solver

FORMS = ["{}", "q{}*", "q[{}]", "it's $({})", "ns:{}?"]

@solver
def silent():
    async def solve(state, generate):
        return state
    return solve

@scorer(metrics=[accuracy()])
def chance():
    async def score(state, target):
        draw = random.Random(f"{state.model} {state.input}").random()
        return Score(value="C" if draw < random.Random(str(state.model)).random() else "I")
    return score

def quiz(name):
    samples = [Sample(f"{name} {n}", id=form.format(n)) for n in range(1, 5) for form in FORMS]
    return Task(samples, solver=silent(), scorer=chance())

@task
def sums():
    return quiz("sums")

@task
def words():
    return quiz("words")
"""


def shell(command, folder, **variables):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / "cache")}
    environment = os.environ | offline | variables
    done = subprocess.run(["sh", "-c", command], cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        sys.exit(f"{command}\n{done.stdout.decode()}{done.stderr.decode()}")
    return done.stdout.decode() + done.stderr.decode()


def exported_command(harness, folder):
    said = shell(
        f'mdad select known --size {SIZE} --out "my subset.json" --export {harness}', folder
    )
    return said.splitlines()[-1]


def through_lm_eval(folder):
    for task in ("sums", "words"):
        docs = [{"question": f"{task} {n}?", "choices": ["a", "b"], "answer": 0} for n in range(30)]
        (folder / f"{task}.jsonl").write_text("\n".join(map(json.dumps, docs)))
        (folder / f"{task}.yaml").write_text(LM_EVAL_TASK.format(task=task))
    mock = "--model dummy --include_path ."
    for seed, model in enumerate(KNOWN):
        whole = f"--model_args pretrained={model} --tasks sums,words --seed {seed}"
        shell(f"lm_eval run {mock} {whole} --log_samples --output_path known", folder)
    shell(f"{exported_command('lm-eval', folder)} {mock}", folder, MODEL="new")


def through_inspect(folder):
    (folder / "quiz.py").write_text(INSPECT_TASKS)
    models = ",".join(f"mockllm/{model}" for model in KNOWN)
    shell(f"inspect eval quiz.py --model {models} --log-dir known --display none", folder)
    command = f"{exported_command('inspect', folder)} --log-dir out --display none"
    shell(command, folder, MODEL="mockllm/new", TASK_FILE="quiz.py")


def round_trips():
    for run in (through_inspect, through_lm_eval):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            run(folder)
            chosen = analysis.Subset.load(folder / "my subset.json").table
            ran = analysis.load(folder / "out").item_keys
            if set(ran) != set(zip(chosen["task"], chosen["id"], strict=True)):
                sys.exit(f"{run.__name__}: the harness ran {ran}, not\n{chosen}")
            # Reading old and new logs together compares each id's question by its content.
            analysis.load([folder / "known", folder / "out"])
            print(f"{run.__name__}: ran exactly the {len(ran)} chosen items")
            print(shell('mdad predict "my subset.json" out', folder))
