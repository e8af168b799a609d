import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.helpers import make_prediction, needs_program
from tests.io.write.test_writers import EVERY_TASK, render

pytestmark = needs_program("chromedriver")
ATTACK = "</script><img/src=x/onerror=document.title='hit'><!--"


@pytest.fixture
def show(browser, tmp_path):
    def show(page):
        (tmp_path / "page.html").write_text(page, "utf-8")
        browser.get((tmp_path / "page.html").as_uri())
        return lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)

    return show


def test_a_proteome_can_be_sorted_filtered_and_browsed(show, browser):
    proteins = [make_prediction({"ss3": "HEC" * (n % 199 + 1)}, f"p{n}") for n in range(6000)]
    find = show(render("html", *proteins, make_prediction({"ss3": "HHEC" * 9000}, "titin")))
    assert (find("#count")[0].text, len(find("tbody tr"))) == ("1 to 100 of 6001", 100)
    find("#next")[0].click()
    assert find("td")[0].text == "p100"
    find("th")[1].click()
    find("th")[1].click()
    find("tbody tr")[0].click()
    assert find("h2")[0].text == "titin"
    assert not find("svg:last-child rect")
    browser.execute_script("scrollTo(0, document.body.scrollHeight)")
    WebDriverWait(browser, 20).until(lambda _: find("svg:last-child rect"))
    find("#search")[0].send_keys("P599")
    assert find("#count")[0].text == "1 to 11 of 11"


def test_hovering_gives_every_task_of_a_residue(show, browser):
    find = show(render("html", make_prediction(EVERY_TASK, sequence="MKTAYIAKQRQI")))
    assert len(find("svg path")) == 3  # Two helices and a strand.
    webdriver.ActionChains(browser).move_to_element(find("svg rect[opacity]")[3]).perform()
    details = find("#tooltip")[0].text.splitlines()
    assert details[0] == "A4" and len(details) == 10
    assert "topology: membrane helix (M), 75%" in details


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
