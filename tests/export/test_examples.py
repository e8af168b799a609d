import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import zoo
from tests.helpers import EXAMPLES, needs_program
from zoo_export.export import export

CLIENTS = Path(__file__).parents[2] / "export" / "examples"
SEQUENCE = EXAMPLES[1].sequence
WITHOUT_ZOO = (
    "import runpy, sys; sys.modules['zoo'] = None; del sys.argv[0];"
    "runpy.run_path(sys.argv[0], run_name='__main__')"
)


def run_client(client, folder):
    command = [sys.executable, "-c", WITHOUT_ZOO, client, folder, SEQUENCE]
    return subprocess.check_output(command, cwd=CLIENTS, text=True).strip()


def assert_agrees(labels, name):
    expected = zoo.load(name).predict(SEQUENCE).labels["ss8"]
    differences = sum(a != b for a, b in zip(labels, expected, strict=True))
    # zoo runs a language model in int8, and the clients in float32.
    assert differences <= (0.05 * len(SEQUENCE) if name == "esm2_8m" else 0)


@pytest.mark.parametrize("name", ["cnn", "conditioned_cnn", "esm2_8m"])
@pytest.mark.parametrize(
    ("client", "format"), [("onnx_client.py", "onnx"), ("saved_model_client.py", "savedmodel")]
)
def test_a_python_client_agrees_with_zoo(tmp_path, name, client, format):
    export(name, tmp_path / "model", format)
    assert_agrees(run_client(client, tmp_path / "model"), name)


@pytest.mark.parametrize("name", ["cnn_ensemble", "conditioned_cnn_ensemble"])
def test_a_client_runs_an_exported_ensemble(tmp_path, name):
    export(name, tmp_path / "model", "onnx")
    assert_agrees(run_client("onnx_client.py", tmp_path / "model"), name)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    for name in ("index.html", "page.js", "package.json"):
        shutil.copy(CLIENTS / "web" / name, folder)
    subprocess.run(["npm", "install", "--no-audit", "--ignore-scripts"], cwd=folder, check=True)
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@needs_program("npm")
@needs_program("chromedriver")
@pytest.mark.parametrize("name", ["cnn", "esm2_8m"])
def test_the_web_page_agrees_with_zoo(site, browser, name):
    folder, address = site
    shutil.rmtree(folder / "model", ignore_errors=True)
    export(name, folder / "model", "onnx")
    browser.execute_cdp_cmd("Network.clearBrowserCache", {})
    browser.get(address)
    find = partial(browser.find_element, By.CSS_SELECTOR)

    def status_after(old):
        WebDriverWait(browser, 60).until(lambda _: find("[role=status]").text != old)
        return find("[role=status]").text

    assert status_after("Loading the model…") == f"{name} is ready"
    find("textarea").send_keys(f">pasted 1\n{SEQUENCE[:50]}\n{SEQUENCE[50:].lower()}*\n")
    find("button").click()
    done = status_after(f"{name} is ready")
    assert done == f"ss8 by {name}, for {len(SEQUENCE)} residues"
    assert_agrees("".join(find("pre").text.split()[1::2]), name)
    find("textarea").send_keys("<b>")
    find("button").click()
    assert status_after(done) == "Paste one sequence at a time."
