import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from analysis import InputError, load
from analysis.readers.catalogue import catalogue

STAND_INS = {
    "bbh": b'a__x,b__y,subtask_range,subset\n1,0,"(0, 1)",dates\n1,1,"(1, 2)",logic\n',
    "mmlu-pro": b"a__x,b__y,scores_subset\n1,0,dates\n1,1,logic\n",
    "mmlu": b'details_a__x,details_b__y,subtask_range,subset\n1.0,0.0,"(0, 1)",dates\n'
    b'1.0,1.0,"(1, 2)",logic\n',
}


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A loopback server, at which the catalogue's three large sets now point."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content = STAND_INS[self.path[1:]]
            self.send_response(served.status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(served.damage(content))

        def log_message(self, *_):
            served.requests += 1

    served = HTTPServer(("127.0.0.1", 0), Handler)
    served.status, served.damage, served.requests = 200, bytes, 0
    monkeypatch.setenv("MDAD_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, content in STAND_INS.items():
        blob = hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()
        url = f"http://127.0.0.1:{served.server_port}/{name}"
        monkeypatch.setitem(catalogue(), name, replace(catalogue()[name], url=url, blob=blob))
    threading.Thread(target=served.serve_forever, args=[0.01]).start()
    yield served
    served.shutdown()
    served.server_close()


@pytest.mark.parametrize("name", STAND_INS)
def test_a_set_is_downloaded_once_and_read_in_its_layout(server, monkeypatch, name):
    monkeypatch.setenv("MDAD_PROGRESS", "1")
    load(name)
    scores = load(name)
    assert server.requests == 1
    assert (scores.models, scores.groups) == (("a__x", "b__y"), ("dates", "logic"))
    assert scores.values.tolist() == [[1, 1], [0, 1]]
    assert scores.origin.positional_ids
    assert (scores.origin.name, scores.origin.licence) == (name, "MIT")


@pytest.mark.parametrize(
    ("status", "damage"), [(404, bytes), (200, bytes.upper), (200, lambda content: content[:9])]
)
def test_a_failed_download_leaves_nothing_and_says_what_to_put_where(
    server, tmp_path, status, damage
):
    server.status, server.damage = status, damage
    with pytest.raises(InputError, match=r"Fetch http.* save it as .*bbh.model_scores\.csv"):
        load("bbh")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_cached_file_is_checked_too(server, tmp_path):
    load("bbh")
    (tmp_path / "bbh/model_scores.csv").write_text("a,b\n1,0\n")
    with pytest.raises(InputError, match="hash differs"):
        load("bbh")


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean gpqa"):
        load("gqpa")
    with pytest.raises(InputError, match="mdad balance"):
        load("benchmark-matrix")


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("gpqa", (420, 448)),
        ("swebench-verified", (134, 500)),
        ("wmt21-ende", (17, 1002)),
        ("red-team", (77, 1000)),
        ("constat/gsm8k-normal", (67, 659)),
    ],
)
def test_public_sets(reference_data, name, shape):
    scores = load(name)
    assert scores.shape == shape
    assert scores.origin.credit
    if name == "swebench-verified":
        assert scores.groups.count("django__django") == 231
