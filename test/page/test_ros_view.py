"""The live page, in real Chromium, on the virtual head."""

import os
import shutil

import psutil
import pytest
from graph import LATCHED, START_S, launched, page_status, wait_for
from playwright.sync_api import expect, sync_playwright

from tva_gaze.model import Task
from tva_gaze.msg import HeadState, Status

pytestmark = pytest.mark.ros
CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
QUIET = [
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
def test_the_page_shows_and_steers(peer, tmp_path):
    status = peer.record(Status, "status", LATCHED)
    head = peer.record(HeadState, "head_state", LATCHED)
    shots = os.environ.get("TVA_GAZE_SCREENSHOTS", tmp_path)
    arguments = "view:=true", "view_port:=0", "task:=red moving", "single_process:=true"
    with launched("launch", "sim", *arguments) as launch, sync_playwright() as playwright:
        url, errors = launch.page(), []
        wait_for(lambda: status and status[-1].state == "fixating", START_S)
        assert peer.node.count_subscribers("/tva_gaze/sim/image") == 1
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page(
            viewport={"width": 1280, "height": 860}
        )
        page.on("pageerror", errors.append)
        page.on(
            "request",
            lambda request: (
                request.url.startswith((url, "data:", "blob:")) or errors.append(request.url)
            ),
        )
        page.goto(url)
        expect(page.locator("#verdict")).to_contain_text("wins", timeout=20_000)
        expect(page.locator("#figures")).to_contain_text("Hz")
        page.wait_for_timeout(3000)
        page.screenshot(path=f"{shots}/priority.png")

        def type_task(text):
            page.fill("#words", text)
            page.press("#words", "Enter")

        type_task("<b>blue</b>")
        expect(page.locator("#error")).to_contain_text("unknown task word '<b>blue</b>'")
        type_task("{name: <i>x</i>, features: [{feature: color, mean: blue, sigma: 0.3}]}")
        expect(page.locator("#name")).to_have_text("<i>x</i>")
        type_task("red still")
        page.wait_for_timeout(2500)
        page.click("#pause")
        wait_for(lambda: not head[-1].enabled)
        expect(page.locator("#pause")).to_have_text("Resume head")

        area = page.locator("#camera").bounding_box()

        def at(x, y):
            return area["x"] + x * area["width"] / 640, area["y"] + y * area["height"] / 480

        page.mouse.click(*at(62, 152))  # the blue disc, seen from the red twin
        expect(page.locator("#verdict")).to_contain_text("does not match: color")
        page.mouse.move(*at(15, 105))
        page.mouse.down()
        page.mouse.move(*at(110, 200))
        page.mouse.up()
        expect(page.locator("#name")).to_have_text("example", timeout=20_000)
        page.locator("#entries input").first.fill("4.5")
        expect(page.locator("#entries tr").first).to_contain_text("4.5")
        with page.expect_download() as download:
            page.click("#save")
        colour = Task.from_yaml(download.value.path()).entries[0]
        assert (colour.feature, colour.pertinence, colour.mean[1] > 0.5) == ("color", 4.5, True)
        page.select_option("#behaviour", "scan")
        wait_for(lambda: status[-1].behaviour == "scan")
        page.select_option("#stage", "retina")
        page.wait_for_timeout(1500)
        page.screenshot(path=f"{shots}/retina.png")
        assert not errors
        page.close()
        wait_for(
            lambda: peer.node.count_subscribers("/tva_gaze/sim/image") == 1,
            what="the page to stop its work",
        )


def test_only_this_machines_own_page_is_answered():
    with launched("launch", "robot", "nodes:=head", "view:=true", "view_port:=0") as launch:
        url = launch.page()

        def status(path, data=None, **headers):
            return page_status(url + path, data, **headers)

        listening = [
            c.laddr.ip
            for c in launch.child("view").net_connections("tcp")
            if c.status == psutil.CONN_LISTEN
        ]
        assert listening == ["127.0.0.1"]
        wait_for(lambda: status("enable", b"false") == 200)
        assert status("frame", Host="localhost:9000") == 200  # through a tunnel
        assert status("frame", Host="robot.example") == 403
        assert status("enable", b"true", Origin="http://robot.example") == 403
        assert status("enable", b"true", Content_Type="text/plain") == 415
        assert [
            status("teach", b"{"),
            status("teach", b"[]"),
            status("task", b'"task.yaml"'),
            status("frame?stage=x"),
        ] == [400] * 4
