import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

import pytest

import zoo
from tests.helpers import DATA, needs_data, run_zoo
from zoo.cli.data import data
from zoo.data.sources import SOURCES, data_folder, fetch

CONTENT = b"id,len,input,expected\n1,3,MKT,LHL\n"


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """A loopback server that is the only source, holding `set/a.csv`."""
    (tmp_path / "a.csv").write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.delenv("ZOO_DATA", raising=False)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        url = f"http://127.0.0.1:{server.server_port}/a.csv"
        source = {"url": url, "sha256": hashlib.sha256(CONTENT).hexdigest()}
        own = {"set/a.csv": source, "private/b.npz": {"url": None, "sha256": ""}}
        with patch.dict(SOURCES, own, clear=True):
            yield tmp_path / "a.csv"
        server.shutdown()


def test_a_file_is_downloaded_once(upstream):
    assert fetch("set/a.csv").read_bytes() == CONTENT
    upstream.unlink()
    assert fetch("set/a.csv").read_bytes() == CONTENT


@pytest.mark.parametrize("spoil", [lambda path: path.write_text("other"), lambda p: p.unlink()])
def test_a_failed_download_leaves_nothing(upstream, spoil):
    spoil(upstream)
    with pytest.raises(zoo.ZooError, match=r"cannot download set/a\.csv"):
        fetch("set/a.csv")
    assert not [path for path in data_folder().rglob("*") if path.is_file()]


def test_a_changed_file_is_refused_and_kept(upstream):
    path = fetch("set/a.csv")
    path.write_text("edited")
    with pytest.raises(zoo.ZooError, match="checksum is wrong"):
        fetch("set/a.csv")
    assert path.read_text() == "edited"


def test_the_command_fetches_all_that_is_public_into_zoo_data(
    upstream, tmp_path, monkeypatch, capsys, caplog
):
    monkeypatch.setenv("ZOO_DATA", str(tmp_path / "mine"))
    data()
    assert capsys.readouterr().out == f"{tmp_path / 'mine/set/a.csv'}\n"
    assert "private/b.npz has no public download" in caplog.text
    with pytest.raises(zoo.ZooError, match="--arrays"):
        data(["private"])


@needs_data
def test_the_real_files_match_their_checksums():
    present = [name for name in SOURCES if (DATA / name).exists()]
    assert present
    assert run_zoo("data", *present).stdout.splitlines() == [str(DATA / name) for name in present]
