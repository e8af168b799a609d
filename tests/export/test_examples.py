import json
import re
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import numpy as np
import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import zoo
from tests.helpers import EXAMPLES, GLYCOPHORIN, INSULIN, UBIQUITIN, ZIPPER, needs_program
from zoo import decoding
from zoo_export.export import export

CLIENTS = Path(__file__).parents[2] / "export" / "examples"
SEQUENCE = EXAMPLES[1].sequence
WITHOUT_ZOO = (
    "import runpy, sys; sys.modules['zoo'] = None; del sys.argv[0];"
    "runpy.run_path(sys.argv[0], run_name='__main__')"
)


LONG = INSULIN + GLYCOPHORIN + ZIPPER * 3 + "".join(protein.sequence for protein in EXAMPLES) * 3


def run_client(client, folder, *arguments):
    command = [sys.executable, "-c", WITHOUT_ZOO, client, folder, *arguments]
    return subprocess.check_output(command, cwd=CLIENTS, text=True).strip()


def assert_agrees(labels, name):
    expected = zoo.load(name).predict(SEQUENCE).labels["ss8"]
    differences = sum(a != b for a, b in zip(labels, expected, strict=True))
    # zoo runs a language model in int8, and these clients in float32.
    assert differences <= (0.05 * len(SEQUENCE) if name == "esm2_8m" else 0)


@pytest.mark.parametrize(
    ("name", "sequences"),
    [
        ("esm2_35m", [LONG, GLYCOPHORIN]),
        ("multitask", [LONG, GLYCOPHORIN]),
        ("conditioned_cnn", [SEQUENCE]),
        ("cnn_ensemble", [SEQUENCE]),
        ("conditioned_cnn_ensemble", [SEQUENCE]),
    ],
)
def test_the_onnx_client_gives_every_task_as_zoo_does(tmp_path, name, sequences):
    assert len(LONG) > 1022
    export(name, tmp_path / "model", "onnx")
    for expected in zoo.load(name, device="cpu").predict_many(sequences):
        text = run_client("onnx_client.py", tmp_path / "model", expected.sequence, "--json")
        results = json.loads(text)
        assert results["labels"] == expected.labels
        for kind in ("probabilities", "values"):
            assert results[kind].keys() == getattr(expected, kind).keys()
            for task, numbers in getattr(expected, kind).items():
                np.testing.assert_allclose(results[kind][task], numbers, atol=1e-4, err_msg=task)


@pytest.mark.parametrize("name", ["cnn", "conditioned_cnn", "esm2_8m"])
def test_the_saved_model_client_agrees_with_zoo(tmp_path, name):
    export(name, tmp_path / "model", "savedmodel")
    assert_agrees(run_client("saved_model_client.py", tmp_path / "model", SEQUENCE), name)


def test_the_decoders_need_only_numpy():
    sources = [path.read_text() for path in Path(decoding.__file__).parent.glob("*.py")]
    imported = set(re.findall(r"(?m)^ *(?:from|import) (\w+)", "\n".join(sources)))
    assert imported - sys.stdlib_module_names == {"numpy"}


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


def status_after(browser, old="Loading the model…"):
    status = browser.find_element(By.CSS_SELECTOR, "[role=status]")
    WebDriverWait(browser, 60).until(lambda _: status.text != old)
    return status.text


def open_page(browser, site, name):
    folder, address = site
    shutil.rmtree(folder / "model", ignore_errors=True)
    export(name, folder / "model", "onnx")
    browser.execute_cdp_cmd("Network.clearBrowserCache", {})
    browser.get(address)
    assert status_after(browser) == f"{name} is ready"


def paste(browser, text):
    find = partial(browser.find_element, By.CSS_SELECTOR)
    before = find("[role=status]").text
    find("textarea").clear()
    find("textarea").send_keys(text)
    find("button").click()
    return status_after(browser, before)


@needs_program("npm")
@needs_program("chromedriver")
@pytest.mark.parametrize("name", ["cnn", "esm2_8m"])
def test_the_web_page_agrees_with_zoo(site, browser, name):
    open_page(browser, site, name)
    done = paste(browser, f">mutant 1 A>G\n{SEQUENCE[:50]}\n{SEQUENCE[50:].lower()}*\n")
    assert done == f"ss8 by {name}, for {len(SEQUENCE)} residues"
    words = browser.find_element(By.CSS_SELECTOR, "pre").text.split()
    assert words[:3] == ["1", SEQUENCE, str(len(SEQUENCE))]
    assert_agrees("".join(words[3::4]), name)
    assert "H alpha helix, G 3-10 helix" in browser.find_element(By.ID, "key").text


@needs_program("npm")
@needs_program("chromedriver")
def test_the_web_page_refuses_what_is_not_one_protein(site, browser):
    open_page(browser, site, "cnn")
    for text, reason in [
        (">a\nMKT\n>b\nMKT", "one sequence at a time"),
        ("ubiquitin\n" + UBIQUITIN, "looks like a name"),
        (">gene\nATGCAGATCTTCGTGAAGACCCTGACCGGC", "DNA or RNA"),
        ("Ubiquitin", "looks like a name"),
        ("MKT<b>", "made of letters"),
    ]:
        assert reason in paste(browser, text)
        assert not browser.find_element(By.CSS_SELECTOR, "pre").text


@needs_program("npm")
@needs_program("chromedriver")
@pytest.mark.parametrize("name", ["node_modules", "page.js", "model/weights.safetensors"])
def test_the_web_page_names_what_is_missing(site, browser, name):
    open_page(browser, site, "cnn")
    hidden = (site[0] / name).rename(site[0] / "hidden")
    try:
        browser.execute_cdp_cmd("Network.clearBrowserCache", {})
        browser.get(site[1])
        missing = name.replace("node_modules", "onnxruntime-web")
        assert f"{missing} is missing" in status_after(browser)
    finally:
        hidden.rename(site[0] / name)
