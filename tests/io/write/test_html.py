import base64
import io
import re
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.helpers import make_prediction, needs_program
from tests.io.write.test_writers import EVERY_TASK, render, table

pytestmark = needs_program("chromedriver")
ATTACK = "</script><img/src=x/onerror=document.title='hit'><!--"
BARREL = "S" * 21 + "I" * 4 + ("B" * 9 + "O" * 6 + "B" * 9 + "I" * 6) * 4


@pytest.fixture
def show(browser, tmp_path):
    def show(page):
        (tmp_path / "page.html").write_text(page, "utf-8")
        browser.get((tmp_path / "page.html").as_uri())
        return lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)

    yield show
    assert [entry for entry in browser.get_log("browser") if entry["source"] == "javascript"] == []


@pytest.fixture
def press(browser):
    def press(*keys):
        webdriver.ActionChains(browser).send_keys(*keys).perform()
        return browser.switch_to.active_element

    return press


@pytest.fixture
def save(browser, tmp_path):
    options = {"behavior": "allow", "downloadPath": str(tmp_path)}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", options)

    def save(button, name):
        browser.find_element(By.ID, button).click()
        path = tmp_path / name
        return WebDriverWait(browser, 30).until(lambda _: path.exists() and path.read_bytes())

    return save


def proteome(count):
    return [make_prediction({"ss3": "HEC" * (n % 199 + 1)}, f"p{n}") for n in range(count)]


def test_a_proteome_can_be_sorted_filtered_and_browsed(show):
    titin = make_prediction({"ss3": "HHEC" * 9000}, "titin", description="Binding of maltose")
    find = show(render("html", *proteome(3000), titin))
    assert (find("#count")[0].text, len(find("tbody tr"))) == ("1 to 100 of 3001", 100)
    find("#next")[0].click()
    assert find("td")[0].text == "p100"
    headings = {heading.text: heading for heading in find("th")}
    assert list(headings)[:5] == ["Protein", "Description", "Length", "Helix", "Strand"]
    headings["Length"].click()
    find("tbody tr")[0].click()
    assert find("h2")[0].text == "titin" and "36000" in find("#tracks svg:last-child")[0].text
    find("#search")[0].send_keys("maltose  binding")
    assert find("#count")[0].text == "1 to 1 of 1"


def test_the_keyboard_reaches_everything(show, press, browser):
    find = show(render("html", *proteome(150)))
    stops = [press(Keys.TAB) for _ in range(len(find("th")) + 11)]
    assert len(set(stops)) == len(stops) and stops[-1] == find("#tracks")[0]
    find("tbody tr")[99].click()
    assert press(Keys.DOWN, Keys.DOWN).text.startswith("p101") and find("h2")[0].text == "p101"
    assert press(Keys.UP, Keys.UP).text.startswith("p99")
    assert press(Keys.HOME).text.startswith("p0")

    browser.execute_script("onkeydown = (event) => { window.wasKept = !event.defaultPrevented }")
    webdriver.ActionChains(browser).key_down(Keys.CONTROL).send_keys("c").perform()
    webdriver.ActionChains(browser).key_up(Keys.CONTROL).perform()
    assert browser.execute_script("return wasKept")
    press(Keys.PAGE_DOWN)
    WebDriverWait(browser, 9).until(lambda _: find(".scroll")[0].get_property("scrollTop") > 100)


def test_the_chosen_protein_survives_a_reload(show, browser):
    twin = make_prediction({"ss3": "HHHH"}, "p3", description="the second")
    find = show(render("html", *proteome(120), twin))
    find("#next")[0].click()
    find("tbody tr")[-1].click()
    browser.refresh()
    assert find("#about")[0].text.startswith("the second") and find(".chosen")[0].text[:2] == "p3"


def test_one_can_go_to_a_residue_and_step_on(show, press, browser):
    find = show(render("html", make_prediction({"topology": BARREL * 20}, sequence="MKTAY" * 580)))
    find("#position")[0].send_keys("2001", Keys.ENTER)
    assert find("#residue")[0].text == "M2001 topology: membrane strand (B), 75%"
    top = browser.execute_script("return $('#tracks .cursor').getBoundingClientRect().top")
    assert 0 < top < 900
    press(Keys.RIGHT, Keys.RIGHT, Keys.LEFT)
    assert find("#residue b")[0].text == "K2002"
    press(Keys.END, Keys.RIGHT)
    assert find("#residue b")[0].text == "Y2900"


def test_one_protein_has_its_findings_in_words_and_no_empty_tracks(show):
    labels = {"topology": BARREL, "dna_binding": "." * len(BARREL)}
    find = show(render("html", make_prediction(labels)))
    assert find("#findings")[0].text.replace("\N{EN DASH}", "-") == (
        "Signal peptide 1-21; barrel of 8 strands at 26-139."
    )
    assert "periplasmic side" in find("#legend")[0].text
    assert "topology" in find("#tracks")[0].text and "dna" not in find("#protein")[0].text


def test_hovering_gives_every_task_of_a_residue(show, browser):
    find = show(render("html", make_prediction(EVERY_TASK, sequence="MKTAYIAKQRQI")))
    (letters,) = [text for text in find("#tracks text") if text.text == "MKTAYIAKQRQI"]
    webdriver.ActionChains(browser).move_to_element_with_offset(letters, -25, 0).perform()
    details = find("#tooltip")[0].text.splitlines()
    assert details[0] == "A4" and len(details) == 10
    assert "topology: membrane helix (M), 75%" in details


def test_figures_and_tables_can_be_saved(show, save):
    labelled = make_prediction(EVERY_TASK, "=a|b", description='say "hi"\x01')
    protein = replace(labelled, values={"phi": np.linspace(-170, 170, 12, dtype=np.float32)})
    other = replace(protein, id="other", description="")
    find = show(render("html", protein, other))
    texts = list(ElementTree.fromstring(save("save-svg", "_a_b.svg")).itertext())
    assert {"=a|b", "membrane helix", protein.sequence} <= set(texts)
    pixels = np.rint(255 * imread(io.BytesIO(save("save-png", "_a_b.png")))[..., :3])
    assert pixels.shape[1] > 2000 and (pixels == [0xD5, 0x5E, 0]).all(axis=-1).any()

    saved, written = (
        table(save("save-residues", "_a_b.tsv").decode()),
        table(render("tsv", protein)),
    )
    for own, expected in zip(saved, written, strict=True):
        assert own.keys() == expected.keys()
        for key, text in expected.items():
            if re.fullmatch(r"-?\d+\.\d+", text):
                assert float(own[key]) == pytest.approx(
                    float(text), abs=0.06 if key == "phi" else 0
                )
            else:
                assert own[key] == text
    find("#search")[0].send_keys("hi")
    (row,), (expected,) = (
        table(save("save-table", "proteins.tsv").decode()),
        table(render("summary", protein)),
    )
    assert list(row) == list(expected)
    assert all(row[key] == expected[key] for key in ("id", "description", "class", "helix"))


@needs_program("pdftotext")
def test_a_long_protein_prints_whole_and_in_colour(show, browser, tmp_path):
    protein = make_prediction({"ss3": "HHEC" * 1750})
    show(render("html", protein))
    (tmp_path / "p.pdf").write_bytes(base64.b64decode(browser.print_page()))
    pages = subprocess.check_output(["pdftotext", tmp_path / "p.pdf", "-"], text=True).split("\f")
    assert all(page.strip() for page in pages[:-1]) and "7000" in pages[-2]
    # Only the legend has a solid square of a helix's colour beside the word.
    words = subprocess.check_output(["pdftotext", "-bbox", tmp_path / "p.pdf", "-"], text=True)
    x, y = map(float, re.search(r'xMin="([\d.]+)" yMin="([\d.]+)".*>helix<', words).groups())
    subprocess.run(["pdftoppm", "-r", "288", "-singlefile", "-png", "p.pdf", "p"], cwd=tmp_path)
    swatch = imread(tmp_path / "p.png")[round(4 * y) + 12, round(4 * x) - 18, :3]
    assert np.rint(255 * swatch).tolist() == [0xD5, 0x5E, 0]


def test_headers_stay_text(show, browser):
    hostile = make_prediction({"ss3": "HEC"}, ATTACK, description=ATTACK)
    find = show(render("html", hostile, hostile))
    assert find("h2")[0].text == find("td")[0].get_attribute("textContent") == ATTACK
    assert not find("img") and browser.title == "zoo predictions"


def test_the_notebook_view(show, browser):
    find = show(make_prediction({"ss3": "HEC"}, '"' + ATTACK)._repr_html_())
    browser.switch_to.frame(find("iframe")[0])
    WebDriverWait(browser, 20).until(lambda _: find("svg path"))
    assert find("h2")[0].text == '"' + ATTACK
    find("#position")[0].send_keys("2", Keys.ENTER)
    assert "strand" in find("#residue")[0].text
