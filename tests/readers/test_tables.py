import gzip
import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from analysis import InputError, load
from analysis.readers import files, loaded, read_names, read_table

LONG = "model,item,score\nNA,007,1\nNA,008,0.25\nModèle,007,0\nModèle,008,0.85\n"
WIDE = "item,NA,Modèle\n007,1,0\n008,0.25,0.85\n"
HEADER, *ROWS = LONG.splitlines()


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        for title, rows in sheets.items():
            pd.DataFrame(rows).to_excel(writer, sheet_name=title, header=False, index=False)
    return buffer.getvalue()


GRID = [["item", "NA", "Modèle"], ["007", True, 0], ["008", 0.25, 0.85]]
SAVED = {
    "long": LONG,
    "wide": WIDE,
    "models in rows": "Model,007,008\nNA,1,0.25\nModèle,0,0.85\n",
    "numbered header": ",007,008\nNA,1,0.25\nModèle,0,0.85\n",
    "decimal commas": LONG.replace(",", ";").replace(".", ","),
    "wide decimal commas": WIDE.replace(",", ";").replace(".", ","),
    "tabs": LONG.replace(",", "\t"),
    "two-word names": LONG.replace(HEADER, "Model ID,Question ID,Is Correct").replace(",", "\t"),
    "BOM": LONG.encode("utf-8-sig"),
    "UTF-16": LONG.encode("utf-16"),
    "Windows": LONG.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": LONG.replace("\n", "\r"),
    "decomposed accent": LONG.replace("è", "e\u0300", 1),
    "gzip": gzip.compress(LONG.encode()),
    "title": f"Results, final\n\n{LONG}",
    "padded title": f"Results,,\nExported:,2025,\n,,\n{WIDE}",
    "blank rows": LONG.replace("\n", "\n\n,,\n  \n"),
    "spaces": LONG.replace(",", " , "),
    "space before quotes": LONG.replace(",007", ', "007"'),
    "letter case": LONG.replace(HEADER, "MODEL,Item,SCORE").replace("NA,008", "na,008"),
    "words": LONG.replace(",1\n", ",TRUE\n").replace(",0\n", ",false\n"),
    "percent": LONG.replace("0.25", "25%").replace("0.85", "85 %"),
    "pandas index": "\n".join([f",{HEADER}", *(f"{n},{row}" for n, row in enumerate(ROWS))]),
    "wide pandas index": ",item,NA,Modèle\n0,007,1,0\n1,008,0.25,0.85\n",
    "R row names": '"NA" "Modèle"\n"007" 1 0\n"008" 0.25 0.85\n'.replace(" ", "\t"),
    "totals": f"{LONG}Total,,2.1\n",
    "wide totals": "item,NA,Modèle,Mean\n007,1,0,.5\n008,0.25,0.85,.55\nAverage,.6,.4,.5\n",
    "concatenated": f"{LONG}{LONG}",
    "row ids": "id,model,question,score\n" + "".join(f"{n},{r}\n" for n, r in enumerate(ROWS)),
    "xlsx": workbook(notes=[["Read me"]], scores=[["Title", None, None], [None] * 3, *GRID]),
    "py-irt": '{"subject_id": "NA", "responses": {"007": 1, "008": 0.25}}\n'
    '{"subject_id": "Modèle", "responses": {"008": 0.85, "007": 0}}\n',
    "JSON": pd.read_csv(io.StringIO(LONG), dtype=str, na_filter=False).to_json(orient="records"),
    "MQM": "system mqm_avg_score seg_id\nNA\t1 007\nNA\t0.25 008\nModèle 0 007\nModèle\t.85\t008\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(write, form):
    scores = load(write(SAVED[form]))
    assert (scores.models, scores.items) == (("NA", "Modèle"), ("007", "008"))
    assert_array_equal(scores.values, [[1, 0.25], [0, 0.85]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "scores.csv: the file is empty"),
        (HEADER, "no scores below the header"),
        (LONG[:-8], "line 5: .* has 2 fields.*cut short"),
        (gzip.compress(LONG.encode())[:-12], "cut short or corrupt"),
        (b"PAR1 nonsense", "Parquet file is cut short or corrupt"),
        (workbook(scores=GRID)[:-40], "cut short or corrupt"),
        (workbook(one=GRID, two=GRID), "choose among one and two with --sheet"),
        (b"\x80\x04\x95", "pickle"),
        (f"Title\n\n{LONG}NA,009,oops\n", "line 8, column score: 'oops' is not a number"),
        (WIDE.replace("0.25", "#DIV/0!"), "line 3, column NA: '#DIV/0!' is not a number"),
        (LONG.replace("0.25", "inf"), "line 3.*not a number"),
        (f"{LONG}NA,007,0\n", "line 6: .*NA the conflicting score 0 on item 007; line 2 gives 1"),
        (f"{WIDE}007,0,0\n", "line 4: a duplicate of 007 on line 2"),
        (f"{LONG},009,1\n", "line 6: the model is blank"),
        (LONG.replace(".", ","), "line 3: .* has 4 fields.*decimal comma"),
        (f'{HEADER}\na,1,"1,234"\n', "could be 1234 or 1.234"),
        (f"{HEADER}\na,1,85%\na,2,85\n", "line 3.*no % sign"),
        (f'{HEADER},note\na,1,1,"open\na,2,0,x\n', "line 2: a quotation mark is never closed"),
        ("model,item,acc,f1\na,1,1,0.5\n", "acc and f1 could each be the score"),
        ("model,item,metric,value\na,1,em,1\na,2,f1,0\n", "em and f1. Choose one with --metric"),
        ("model,item,run,score\na,1,x,1\na,1,y,0\n", "Choose a run with --run"),
        ("model,score\na,0.5\nb,0.6\n", "no item column.*mdad check"),
        (",left,right\nup,1,0\ndown,0,1\n", "--rows items or --rows models"),
        ("0,1,1,0\n1,1,0,0\n", "the first row holds scores"),
        ("model,item,group,score\na,1,x,1\nb,1,y,0\n", "line 2: item 1 is in group 'x'"),
        (f"{HEADER}\na,1,\n", "every score is missing"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_bad_input_names_its_place_and_cause(write, content, message):
    with pytest.raises(InputError, match=message):
        load(write(content))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["0,5", "1,234"], [0.5, 1.234]),
        (["1\u202f234,5", "−2"], [1234.5, -2]),
        (["7.3%", "n/a"], [0.073, np.nan]),
    ],
)
def test_a_column_settles_what_its_commas_mean(write, cells, expected):
    path = write("item\tm\n" + "".join(f"q{n}\t{cell}\n" for n, cell in enumerate(cells)))
    assert_array_equal(load(path).values[0], expected)


def test_columns_and_rows_that_are_not_scores_are_set_aside_whatever_their_name(write):
    rng = np.random.default_rng(0)
    models = pd.DataFrame(rng.integers(0, 2, (30, 5)), columns=list("abcde"))
    table = models.astype(float)
    table["nr."], table["budget"] = range(1, 31), rng.integers(50, 900, 30)
    table["Schnitt"] = models.mean(axis=1)
    table.loc[30] = [*models.mean().round(2), None, None, models.mean(axis=None)]
    table.insert(0, "item", [*(f"q{n}" for n in range(30)), "Ø"])
    scores = load(write(table.to_csv(index=False)))
    assert_array_equal(scores.values, models.T)
    assert "line 32" in scores.notes[0]
    assert "nr., budget and Schnitt" in scores.notes[1]


@pytest.mark.parametrize("row", ["agent,1,0", "agent,pass,fail", "a,correct,fail"])
def test_a_row_with_a_known_word_is_not_taken_for_the_header(write, row):
    assert load(write(f",q1,q2\n{row}\nb,0,0\n")).values.tolist() == [[1, 0], [0, 0]]


def test_an_id_column_with_gaps_is_no_model(write):
    rows = "".join(f"{n * n},{n % 2},1\n" for n in range(9))
    assert load(write(f"qnum,a,b\n{rows}")).models == ("a", "b")


def test_an_item_may_be_called_sum_or_n(write):
    assert load(write("item,a,b\nsum,1,0\nm,0,0\nn,1,1\n")).items == ("sum", "m", "n")


def test_repeats_are_averaged_within_an_item(write):
    scores = load(write("model,item,epoch,score\na,1,1,1\na,1,2,0\na,1,3,\na,2,1,1\n"))
    assert_array_equal(scores.values, [[0.5, 1]])


def test_ids_that_restart_in_each_group_are_different_items(write):
    scores = load(write("model,subject,id,score\na,law,0,1\na,art,0,0\nb,art,0,1\n"))
    assert scores.item_keys == (("law", "0"), ("art", "0"))
    assert_array_equal(scores.values, [[1, 0], [np.nan, 1]])


def test_options_name_columns_and_choose_rows(write):
    path = write("who,what,kind,metric,x\na,1,p,em,1\na,1,p,f1,.5\na,2,q,f1,0\nb,2,q,f1,1\n")
    columns = {"model": "WHO", "item": "what", "score": "x"}
    scores = load(path, columns=columns, metric="f1", group_by="kind", ignore="b")
    assert (scores.models, scores.groups) == (("a",), ("p", "q"))
    assert_array_equal(scores.values, [[0.5, 0]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrc": "acc"}, "Did you mean 'metric'"),
        ({"metric": "acc"}, "--metric does not apply"),
        ({"rows": "columns"}, "items, models"),
        ({"columns": {"grade": "x"}}, "column role"),
        ({"ignore": "nobody"}, "matches no model"),
    ],
)
def test_an_option_is_never_ignored(write, options, message):
    with pytest.raises(InputError, match=message):
        load(write(WIDE), **options)


def test_frames_and_arrays():
    wide = pd.DataFrame({"a": [True, False], "b": pd.array([1, None])}, index=["q1", "q2"])
    assert_array_equal(load(wide).values, [[1, 0], [1, np.nan]])
    assert load(wide.astype(float).T).digest == load(wide).digest
    long = wide.astype(float).rename_axis(index="item", columns="model").T.stack().rename("score")
    assert load(long.to_frame()).digest == load(wide).digest
    assert load([[1, 0, 1], [0, 0, 1]]).shape == (2, 3)
    assert load(np.zeros((5, 2)), rows="items").shape == (2, 5)
    assert load(wide.reset_index(drop=True)).origin.positional_ids
    with pytest.raises(InputError, match="models × items"):
        load(np.zeros(3))


def test_sources_are_joined_by_id_and_never_by_position(write):
    first = write("item,score\nq1,1\nq2,0\n", "runs/a.csv")
    second = write("item,score\nq3,1\nq2,1\nq1,0\n", "runs/b.csv")
    for source in ([first, second], first.parent):
        assert load(source).models == ("a", "b")
        assert_array_equal(load(source).values, [[1, 0, np.nan], [0, 1, 1]])
    with pytest.raises(InputError, match=r"a scores 0 on item q1, but 1 in a\.csv"):
        load([first, write("item,a\nq1,0\n")])
    with pytest.raises(InputError, match="only row positions"):
        load([first, np.ones((1, 2))])


def test_segment_scores_take_their_documents_as_groups(write):
    write("news doc1\nnews doc2\n", "wmt/documents/en-de.docs")
    scores = load(write("A\t-1\nA\tNone\nB 0\nB -5\n", "wmt/human-scores/en-de.mqm.seg.score"))
    assert scores.groups == ("doc1", "doc2")
    assert_array_equal(scores.values, [[-1, np.nan], [0, -5]])


def test_sizes_past_the_limits_are_refused(write, monkeypatch):
    monkeypatch.setattr(loaded, "MOST_CELLS", 3)
    with pytest.raises(InputError, match="over the limit of 3 cells"):
        load(write(LONG))
    monkeypatch.setattr(files, "MOST_FILE_BYTES", 10**6)
    with pytest.raises(InputError, match="larger than 1 MB"):
        load(write(gzip.compress(b"a,b\n" * 10**6)))
    with pytest.raises(InputError, match="nested too deeply"):
        load(write("[" * 10**5, "deep.json"))


def test_auxiliary_tables_and_lists(write):
    wanted = {"required": {"model": (), "full": ("truth",)}, "optional": {"trial": ()}}
    path = write("Title\nSystem;Truth\n'=x;0,5\n\n007;\nTotal;0,5\n")
    table = read_table(path, **wanted, numbers=["full"])
    assert table["model"].to_dict() == {3: "=x", 5: "007"}
    assert_array_equal(table["full"], [0.5, np.nan])
    for empty in ("", "model,full", "model,full\n"):
        assert read_table(write(empty), **wanted, numbers=["full"], allow_empty=True).empty
    with pytest.raises(InputError, match="no full column"):
        read_table(write("model,x\na,1\n"), **wanted)
    assert read_names(write("\ufeff007\r\n\r\n a, b \r\n")) == ["007", "a, b"]
