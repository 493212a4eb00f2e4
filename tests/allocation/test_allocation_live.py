"""Live campaigns, run as people run them: print a batch, score it, feed it back."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from boards import HOSTILE_NAMES, board

import analysis
from analysis import InputError
from analysis.allocation.policies import POLICIES
from analysis.readers.campaign import load_campaign, load_items

ITEMS = [f"q{item}" for item in range(30)]
ITEM_LIST = "\n".join(["item", *ITEMS])


@pytest.fixture
def next_(mdad, tmp_path):
    """Runs the command on these file contents."""

    def run(ratings, *options, items=ITEM_LIST):
        ratings_file, items_file = tmp_path / "ratings.csv", tmp_path / "items.csv"
        ratings_file.write_text(ratings, encoding="utf-8")
        items_file.write_text(items, encoding="utf-8")
        return mdad(
            "allocate", "next", ratings_file, "--items", items_file, "--format", "csv", *options
        )

    return run


def cells(result):
    assert result.exit_code == 0, result.stderr
    return [tuple(row) for row in csv.reader(io.StringIO(result.stdout))][1:]


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("ratings", ["", "\n", "\ufeff", "model,item,score\n", "model,item\n"])
def test_a_first_run_spreads_the_batch_over_shared_items(next_, ratings):
    result = next_(ratings, "--models", "a,b,c", "--batch", 24)
    batch = pd.DataFrame(cells(result), columns=["model", "item"])
    assert result.stdout.startswith("model,item\n")
    assert batch.groupby("item")["model"].nunique().tolist() == [3] * 8
    assert "not settled" in result.stderr


def test_guarded_output_can_be_scored_and_fed_back_until_nothing_is_left(next_):
    names = ["007", "7", "-1", "@home", "'=quoted", "a, b", "NA", "1.0"]
    items = pd.DataFrame({"item": names}).to_csv(index=False).replace("'", "''")
    ratings, seen = "", []
    while batch := cells(
        result := next_(ratings, "--models", ",".join(HOSTILE_NAMES), "--batch", 13, items=items)
    ):
        header, *rows = result.stdout.splitlines()
        ratings += f"{header},score\n" + "".join(f"{row},{len(row) % 3}\n" for row in rows)
        seen += batch
        assert len(seen) == len(set(seen))
    assert len(seen) == len(names) * len(HOSTILE_NAMES)
    assert not any(cell.startswith(("=", "-", "@")) for row in seen for cell in row)
    assert "No more are still open" in result.stderr


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("policy", [name for name in POLICIES if name != "oracle"])
def test_every_policy_copes_with_skips_lost_rows_and_a_latecomer(policy):
    rng, ratings, models = np.random.default_rng(0), None, ["a", "b", "c"]
    for turn in range(30):
        campaign = load_campaign(ratings, ITEMS, models=models + ["late"] * (turn > 1))
        batch = analysis.next_ratings(campaign, batch=25, policy=policy, budget=1).table
        if batch.empty:
            break
        assert turn != 2 or (batch["model"] == "late").sum() >= 5
        batch["score"] = np.where(rng.random(len(batch)) < 0.1, np.nan, rng.normal(size=len(batch)))
        ratings = pd.concat([ratings, batch[rng.random(len(batch)) < 0.9]], ignore_index=True)
    assert len(ratings) == len(ratings.drop_duplicates(["model", "item"])) == 4 * len(ITEMS)


def test_a_skipped_cell_is_offered_again_only_on_request(next_):
    first = cells(next_("", "--models", "a,b", "--batch", 2))
    ratings = "model,item,score\n" + "".join(f"{model},{item},\n" for model, item in first)
    assert not set(first) & set(cells(next_(ratings, "--batch", 100)))
    assert cells(next_(ratings, "--batch", 2, "--retry-skipped")) == first


def test_the_batch_depends_on_the_seed_but_not_on_the_order_of_rows():
    rng = np.random.default_rng(0)
    ratings = pd.DataFrame({"model": list("abc") * 8, "item": np.repeat(ITEMS[:8], 3)})
    ratings["score"] = rng.normal(size=24)

    def batch(ratings, items, seed=0):
        return analysis.next_ratings(load_campaign(ratings, items), batch=20, rng=seed).table

    assert batch(ratings, ITEMS).equals(batch(ratings[::-1].reset_index(drop=True), ITEMS[::-1]))
    assert not batch(ratings, ITEMS).equals(batch(ratings, ITEMS, seed=1))


PRICED = "item,cost,difficulty,utility\nx,1,1,3\ny,4,3,4\nz,5,2,10\n"


@pytest.mark.parametrize(("order", "expected"), [("difficulty", "yzx"), ("utility", "xzy")])
def test_items_follow_the_users_order(next_, order, expected):
    batch = cells(next_("", "--models", "a,b", "--order", order, items=PRICED))
    assert "".join(item for model, item in batch if model == "a") == expected


def test_a_batch_stops_at_the_budget(next_):
    options = ("--order", "difficulty", "--budget", 0.65, "--models", "b")
    result = next_("model,item,score\na,y,1\n", *options, items=PRICED)
    assert [item for _, item in cells(result)] == ["y", "z"]
    assert "Only 2 more fit in the budget" in result.stderr


def test_nothing_is_settled_under_a_sorted_order():
    ratings = pd.DataFrame({"model": list("ab") * 30, "item": np.repeat(ITEMS, 2)})
    items = pd.DataFrame({"item": ITEMS, "difficulty": range(30)})
    campaign = load_campaign(ratings.assign(score=[1, 0] * 30), items)
    assert analysis.next_ratings(campaign).settled
    assert not analysis.next_ratings(campaign, order="difficulty").settled


def test_ids_may_recur_across_tasks(next_):
    items = "task,item\nsums,1\nsums,2\nwords,1\n"
    ratings = "model,item,task,score\na,1,sums,1\na,1,words,\nb,2,sums,0\n"
    expected = {("a", "2", "sums"), ("b", "1", "sums"), ("b", "1", "words")}
    assert set(cells(next_(ratings, items=items))) == expected
    assert "no task column" in next_("model,item,score\na,1,1\n", items=items).stderr


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        ("x\ny\n", ".txt"),
        ("Item\r\nx\r\n\r\ny\r\n", ".txt"),
        ("item\tcost\nx\t1\ny\t2\n", ".txt"),
        ("x\ny\nx\n", ".csv"),
        ("seg_id;Cost\nx;0,5\ny;1\nTotal;1,5\n", ".csv"),
        ('{"id": "x"}\n{"id": "y"}\n', ".jsonl"),
        ('["x", "y"]', ".json"),
    ],
)
def test_item_lists_as_people_save_them(tmp_path, text, suffix):
    (path := tmp_path / f"items{suffix}").write_text(text)
    assert load_items(path).ids == ("x", "y")


def test_an_unknown_heading_is_not_taken_for_an_item(next_):
    result = next_("", "--models", "a,b", items="\n".join(["source", *ITEMS]))
    assert result.exit_code == 2
    assert "'source' may be a heading" in result.stderr


def test_models_can_come_from_a_file_and_match_in_any_case(next_, tmp_path):
    (path := tmp_path / "models.txt").write_text("GPT\nother, with a comma\n")
    batch = cells(next_("System,ID,Rating\ngpt,q1,1\n", "--models", path))
    assert {model for model, _ in batch} == {"gpt", "other, with a comma"}


def test_raters_are_averaged_and_low_scores_can_be_good():
    ratings = pd.DataFrame({"model": list("aab"), "item": "x", "rater": [1, 2, 1]})
    campaign = load_campaign(ratings.assign(score=[2, 6, 3]), ["x"], lower_is_better=True)
    ranking = analysis.next_ratings(campaign).ranking
    assert ranking[["model", "score"]].to_numpy().tolist() == [["b", 3], ["a", 4]]


def test_the_ranking_intervals_cover_the_mean_over_all_items():
    rng, covered = np.random.default_rng(0), []
    for _ in range(100):
        full = rng.normal(0, 0.5, (6, 1)) + rng.normal(size=200) + rng.normal(size=(6, 200))
        rated = np.arange(200) < np.array([[150], [100], [50], [30], [20], [20]])
        scores = board(np.where(rated, full, np.nan))
        ranking = analysis.next_ratings(scores, batch=1).ranking.sort_values("model")
        covered.append(pd.Series(full.mean(axis=1)).between(*ranking.iloc[:, 3:5].to_numpy().T))
    assert 0.93 < np.mean(covered) < 0.995


HEADER = "model,item,score\n"


@pytest.mark.parametrize(
    ("ratings", "options", "message"),
    [
        ("", (), "Name the models with --models"),
        ("", ("--models", "a"), "at least 2 models"),
        ("", ("--models", "absent.txt"), "absent.txt: No such file"),
        ("a,q1,1\n", ("--models", "a,b"), "header should be model,item,score"),
        ("model,item\na,q1\n", (), "no score column"),
        (f"{HEADER}a,q1,1\nb,q1,good\nb,q2,1\n", (), "line 3"),
        (f"{HEADER}a,q1,1\nb,q1,1\na,q1,0\n", (), "conflicting"),
        (f"{HEADER}a,q1,1\nb,q99,1\n", (), "does not list: q99"),
        (f"{HEADER}a,q1,1\nb,q1,7\n", ("--range", "1,5"), "b has 7 on item q1"),
        (f"{HEADER}a,q1,1e300\nb,q1,7\n", (), "the limit"),
        ("", ("--models", "a,b", "--range", "5"), "two numbers"),
        ("", ("--models", "a,b", "--batch", 0), "batch must be"),
        ("", ("--models", "a,b", "--policy", "oracle"), "only be replayed"),
        ("", ("--models", "a,b", "--policy", "successive-halving"), "give --budget"),
    ],
)
def test_bad_input_gets_one_clear_message(next_, ratings, options, message):
    result = next_(ratings, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"item": ["x", "y"], "cost": [1, 0]}, "above 0, and that of item y"),
        ({"item": ["x", "y"], "utility": [None, 1]}, "that of item x"),
        ({"item": ["x", "x"], "cost": [1, 2]}, "disagree about the item x"),
        ({"item": []}, "no items"),
    ],
)
def test_bad_item_lists_are_refused(table, message):
    with pytest.raises(InputError, match=message):
        load_items(pd.DataFrame(table))


def test_an_outsized_campaign_is_refused_before_it_is_built():
    with pytest.raises(InputError, match="too large"):
        load_campaign(None, ITEMS, models=list(map(str, range(2001))))
