from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import includes, match
from inspect_ai.solver import solver


@solver
def answer(skill):
    async def solve(state, generate):
        n = int(state.sample_id)
        if n == 4 and skill == 2:
            raise RuntimeError("mock failure")
        state.output = ModelOutput.from_content(
            "mock", str(2 * n if (n + state.epoch) % skill else -1)
        )
        return state

    return solve


def task(skill):
    return Task(
        name="add",
        dataset=[
            Sample(
                id=n,
                input=f"{n} plus {n}?",
                target=str(2 * n),
                metadata={"topic": ["even", "odd"][n % 2]},
            )
            for n in range(1, 5)
        ],
        solver=answer(skill),
        scorer=[match(), includes()],
        epochs=2,
    )


eval(task(3), model="mockllm/a", log_dir="inspect", display="none", log_realtime=False)
eval(
    task(2),
    model="mockllm/b",
    log_dir="inspect",
    display="none",
    log_format="json",
    fail_on_error=False,
    log_realtime=False,
)
