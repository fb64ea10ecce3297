"""The web viewer when its connection is cut, encrypted, or made anew."""

import ssl
import subprocess

from playwright.sync_api import expect


def test_a_silent_cut_is_noticed_within_five_seconds_and_mended(site, proxy, new_page):
    site.view(page := new_page(), (line := proxy()).origin)
    line.is_passing.clear()
    expect(page.locator("#state")).to_contain_text("not answering", timeout=5000)
    expect(page.get_by_role("button", name="Pause")).to_be_disabled()
    line.is_passing.set()
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#state")).to_have_text("paused")


def test_a_question_and_a_hand_off_outlast_a_reload_behind_tls(site, proxy, new_page, tmp_path):
    pem, tls = tmp_path / "proxy.pem", ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost".split()
    subprocess.run([*make, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls.load_cert_chain(pem)
    site.open_form()
    site.view(page := new_page(ignore_https_errors=True), proxy(tls).origin)
    for words, answer in [(["click", "Delete"], "Allow once"), (["ask", "Sign in", "--kind", "handoff"], "Done")]:
        call = site.begin(*words)
        expect(page.get_by_role("button", name=answer)).to_be_visible()
        page.reload()
        expect(page.locator("#state")).to_have_text("you have control" if answer == "Done" else "working")
        page.get_by_role("button", name=answer).click()
        assert site.end(call)["ok"]
    assert (site.got("click"), site.ok("status")["mode"]) == (["Delete"], "working")


def test_a_new_token_is_asked_for(site, new_page):
    site.view(page := new_page())
    site.stop_serving()
    site.serve("second")
    page.get_by_label("Viewer token").fill("second")
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("#state")).to_have_text("working")
