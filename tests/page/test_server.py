"""The command, its guard, and the whole page in a real browser."""

import http.client
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil
import pytest
from browsing import coin_flips, customers
from playwright.sync_api import expect, sync_playwright
from werkzeug.test import Client
from werkzeug.wrappers import Response

import ruleproof
from ruleproof import limits
from ruleproof.cli import opening
from ruleproof.web.guard import Guard

PATIENCE = 120_000  # milliseconds, as kernels may have to be compiled


@contextmanager
def served(folder, *arguments):
    (scratch := folder / "scratch").mkdir()
    command = [sys.executable, "-m", "ruleproof", "open", "--no-browser", *map(str, arguments)]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def status_of(address, path, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    try:
        connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        return connection.getresponse().status
    finally:
        connection.close()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_it_serves_only_its_owner_on_loopback_and_leaves_nothing(ending, write, tmp_path):
    with served(tmp_path, write(customers(50))) as (process, address):
        _, host, path, *_ = urlsplit(address)
        assert [each.laddr.ip for each in psutil.Process(process.pid).net_connections()] == ["127.0.0.1"]
        assert status_of(address, path) == status_of(address, path, Host=host.replace("127.0.0.1", "localhost")) == 200
        for without_token in ("/", "/static/page.js", "/model.json", path[:-2] + "/", "/%C3%A9/"):
            assert status_of(address, without_token) == 403
        assert status_of(address, path, Host="example.test") == 403
        assert status_of(address, path + "stop", "POST", Origin=f"http://{host}") == 303
        for origin in ("http://example.test", "http://127.0.0.1:1", "null"):
            assert status_of(address, path + "stop", "POST", Origin=origin) == 403
        assert status_of(address, path + "static/../app.py") == 404
        assert status_of(address, path + "upload", "POST", Content_Length=str(limits.UPLOAD_BYTES + 1)) == 413
        assert os.listdir(tmp_path / "scratch")
        process.send_signal(ending)
        assert "Traceback" not in process.communicate(timeout=60)[1] and process.returncode == 128 + ending
        assert not os.listdir(tmp_path / "scratch")


def test_the_address_given_to_a_browser_works_once():
    client = Client(Guard(Response("page"), "token", 8000, "ticket"))
    first, second = (client.get("/ticket/", base_url="http://127.0.0.1:8000") for _ in range(2))
    assert (first.location, second.status_code) == ("http://127.0.0.1:8000/token/", 403)


def test_what_cannot_be_served_is_refused_in_one_line(cli, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen on port" in cli("open", "--port", taken.getsockname()[1]).err
    assert "No such file" in cli("open", tmp_path / "absent.csv").err and "must be a file" in cli("open", "-").err
    assert cli("open", "--port", 70000).status == 2
    monkeypatch.setattr(opening, "find_spec", lambda name: None)
    assert "pip install '.[open]'" in cli("open").err


@pytest.fixture
def tab(tmp_path):
    """Any error of a script, and any request to another address, fails the test."""
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not installed")
    with served(tmp_path) as (_, address), sync_playwright() as playwright:
        page, troubles = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        page.on("pageerror", troubles.append)
        page.on("console", lambda message: "Content Security" in message.text and troubles.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or troubles.append(request.url))
        page.goto(address)
        yield page
        assert troubles == []


def step(tab, name):
    tab.get_by_role("navigation").get_by_role("link", name=name).press("Enter")
    expect(tab.locator("[aria-current]")).to_have_text(name)
    tab.wait_for_load_state()


def downloaded(tab, name):
    with tab.expect_download() as download:
        tab.get_by_role("link", name=name).press("Enter")
    return download.value.path()


def bring_in(tab, path):
    with tab.expect_navigation():
        tab.set_input_files("input[type=file]", path)


def test_a_rule_is_found_questioned_and_taken_away_by_keyboard(tab, write):
    table, main = write(customers(), "customers.csv"), tab.get_by_role("main")
    bring_in(tab, write("%PDF-1.4", "letter.csv"))
    expect(tab.get_by_role("alert")).to_contain_text("letter.csv: this is a PDF document")
    bring_in(tab, table)
    (joined := tab.get_by_label("Read joined as")).press("ArrowDown")
    expect(main).to_contain_text("left out, as you chose")
    expect(joined).to_be_focused()
    tab.get_by_role("button", name="Find the rule").press("Enter")
    found = ruleproof.learn(table, ignore=["joined"])
    expect(main).to_contain_text(f"({found.errors} errors)")
    tab.wait_for_load_state()
    tab.locator("img").scroll_into_view_if_needed()
    expect(tab.locator("img")).not_to_have_js_property("naturalWidth", 0)

    tab.get_by_label("Size against errors").press("Home")
    expect(main).to_contain_text("it never says yes")
    tab.get_by_label("Cut-off on risk").press("Home")
    expect(main).to_contain_text("flags 100% of the rows")

    step(tab, "Edit")
    tab.get_by_role("textbox").fill("cals > 4")
    expect(tab.locator("mark")).to_have_text("cals")
    tab.get_by_role("textbox").fill("calls > 4 or plan =")
    tab.locator("summary", has_text="plan").press("Enter")
    tab.get_by_role("button", name='"gold plan"').press("Enter")
    edited = ruleproof.check('calls > 4 or plan = "gold plan"', table)
    expect(tab.get_by_role("row", name="errors")).to_contain_text(str(edited.errors))
    tab.reload()
    expect(tab.get_by_role("textbox")).to_have_value('calls > 4 or plan = "gold plan" ')

    tab.get_by_role("row", name="errors").get_by_role("link").press("Enter")
    expect(tab.locator("#count")).to_have_text(f"{edited.errors} rows")
    tab.get_by_role("link", name="calls").press("Enter")
    expect(tab.locator("[aria-sort=ascending]")).to_have_text("calls")
    tab.get_by_role("link", name="Next").press("Enter")
    expect(main).to_contain_text("51 to 100 are shown")
    assert len(downloaded(tab, "Download as CSV").read_text().splitlines()) == edited.errors + 1

    step(tab, "Try a row")
    tab.get_by_label("plan").fill("plus")
    for calls, label in (("8", "yes"), ("1", "no")):
        tab.get_by_label("calls").fill(calls)
        expect(main).to_contain_text(f"The rule says {label}.")

    step(tab, "Segments")
    tab.get_by_role("button", name="Find segments").press("Enter")
    expect(main).to_contain_text("calls is above 5")

    step(tab, "Take away")
    model = downloaded(tab, "The model")
    assert ruleproof.load(model).rule == edited.rule and ruleproof.load(model).guarantee is None
    step(tab, "New file")
    tab.set_input_files("input[name=model]", model)
    tab.set_input_files("input[name=table]", later := write(customers(300, seed=1), "later.csv"))
    tab.get_by_role("button", name="Test it").press("Enter")
    expect(main).to_contain_text(f"{ruleproof.evaluate(edited, later).errors} errors on 300 rows")

    tab.set_viewport_size({"width": 360, "height": 640})
    for name in ("Table", "Answer", "Edit", "Try a row", "Segments", "New file", "Take away"):
        step(tab, name)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, name
    step(tab, "Answer")
    (chart := tab.get_by_role("img").first).scroll_into_view_if_needed()
    expect(chart).not_to_have_js_property("naturalWidth", 0)
    assert chart.bounding_box()["width"] > 360 >= tab.evaluate("document.documentElement.scrollWidth")
    for scheme, paper in (("light", "rgb(255, 255, 255)"), ("dark", "rgb(22, 26, 28)")):
        tab.emulate_media(color_scheme=scheme)
        expect(tab.locator("html")).to_have_css("background-color", paper)


@pytest.mark.slow
def test_a_long_search_shows_progress_and_stops_with_its_best(tab, write):
    bring_in(tab, write(coin_flips()))
    tab.get_by_text("What makes a rule the best").click()
    tab.get_by_label("Kind of rule").select_option("dnf")
    tab.get_by_label("Seconds to search").fill("3000")
    tab.get_by_role("button", name="Find the rule").click()
    expect(tab.get_by_role("main")).to_contain_text("dnf:")
    tab.reload()
    tab.get_by_role("button", name="Stop").click()
    expect(tab.get_by_role("main")).to_contain_text("nterrupted")
