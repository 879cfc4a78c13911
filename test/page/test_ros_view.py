"""The live page, in real Chromium, on one launch. The last test ends that launch."""

import os
import re
import shutil
import socket
import time
from contextlib import contextmanager
from types import SimpleNamespace

import cv2
import numpy as np
import psutil
import pytest
import vision_types
from goals import Detector
from graph import LATCHED, START_S, Peer, launched, page_status, wait_for
from playwright.sync_api import expect, sync_playwright
from robot import Robot
from std_srvs.srv import Trigger

from tva_gaze.model import InputError, Task
from tva_gaze.msg import HeadState, Status
from tva_gaze.page.node import ViewNode
from tva_gaze.ros.memory import STATE_DIR, Memory
from tva_gaze.ros.runtime import ros_context
from tva_gaze.sim.head import Build
from tva_gaze.sim.world import DEMO, DEMO_THINGS, World

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
pytestmark = [pytest.mark.ros, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")]
QUIET = [
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SIZES = {
    "laptop": {"width": 1366, "height": 768},
    "tablet": {"width": 820, "height": 1180},
    "phone": {"width": 390, "height": 844},
    "sideways": {"width": 844, "height": 390},
}
NOTICED_S = 3  # two seconds, and one for a busy machine
NOTHING = "purple"
BLUE = DEMO["blue disc"]
NOTE_CANVAS_TEXT = """{
    const pen = CanvasRenderingContext2D.prototype, { fillText } = pen;
    window.written = new Set();
    pen.fillText = function (...given) { written.add(given[0]); fillText.apply(this, given); };
}"""


class Rig:
    """A robot, its launch, and a browser."""

    def __init__(self, peer, robot, launch, browser, vision):
        self.vision = vision
        self.peer, self.robot, self.launch, self.browser = peer, robot, launch, browser
        self.status = peer.record(Status, "status", LATCHED)
        self.head = peer.record(HeadState, "head_state", LATCHED)
        self.url, self.errors = launch.page(), []
        wait_for(lambda: self.status and self.head and not self.head[-1].fault, START_S)

    @property
    def task(self):
        return Task.from_text(self.status[-1].task_yaml)

    def open(self, size="laptop", **options):
        page = self.browser.new_page(viewport=SIZES[size], **options)
        page.on("pageerror", self.errors.append)
        own = self.url, "data:", "blob:"
        page.on("request", lambda sent: sent.url.startswith(own) or self.errors.append(sent.url))
        page.add_init_script(NOTE_CANVAS_TEXT)
        page.goto(self.url)
        expect(page.locator("#cover")).to_be_hidden(timeout=20_000)
        return page

    def set_task(self, words):
        assert self.peer.set("task", words).successful
        wait_for(lambda: self.status[-1].task == words)

    def centre(self):
        self.set_task(NOTHING)
        assert self.peer.set("gaze.behaviour", "hold").successful
        self.peer.enable(False)
        self.peer.enable(True)
        wait_for(lambda: self.peer.call(Trigger, "home").success)
        wait_for(lambda: np.abs(self.robot.head.bearing).max() < 1 and self.head[-1].settled)
        self.peer.enable(False)

    def find(self, page, colour):
        """Return where on the screen the leftmost disc of a colour is."""
        pixels = np.frombuffer(self.robot.images[-1].data, np.uint8).reshape(480, 640, 3)
        mask = np.abs(pixels.astype(int) - colour).max(axis=2) < 35
        _, _, stats, centres = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
        x, y = min(centres[1:][stats[1:, cv2.CC_STAT_AREA] > 200].tolist())
        area = page.locator("#camera").bounding_box()
        return np.array([area["x"], area["y"]]) + np.array([x, y]) * area["width"] / 640

    def looks_at(self, thing):
        wait_for(lambda: self.robot.error_deg(thing) < 2, what="the head to arrive")

    @contextmanager
    def stalled(self, node):
        process = self.launch.child(node)
        process.suspend()
        try:
            yield
        finally:
            process.resume()


@pytest.fixture(scope="module")
def vision_if_any():
    with pytest.MonkeyPatch.context() as patch:
        try:
            types = vision_types.provide(patch)
        except pytest.skip.Exception:
            types = None
        yield types


@pytest.fixture(scope="module")
def rig(vision_if_any):
    peer, arguments = Peer(), ["view:=true", "view_port:=0", "single_process:=true"]
    arguments += ["topics.detections:=/detections"] if vision_if_any else []
    with (
        Robot(peer, World(DEMO_THINGS), Build(frame_rate_hz=15)) as robot,
        launched("launch", "robot", f"task:={NOTHING}", *arguments) as launch,
        sync_playwright() as playwright,
    ):
        expect.set_options(timeout=10_000)
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield Rig(peer, robot, launch, browser, vision_if_any)
    peer.close()


@pytest.fixture
def page(rig):
    """A new page, with the head centred and paused, and nothing that matches the task."""
    rig.robot.spoil = unspoilt
    rig.centre()
    yield rig.open()
    for context in rig.browser.contexts:
        context.close()
    assert not rig.errors


def unspoilt(image):
    return image


def draws(page, pattern):
    """Wait until a text is written on the picture."""
    page.evaluate("written.clear()")
    wait_for(
        lambda: any(re.fullmatch(pattern, text) for text in page.evaluate("[...written]")),
        what=pattern,
    )


def says(page, name, text, **options):
    expect(page.locator(name)).to_contain_text(text, **options)


def resume(page):
    page.click("#resume")
    says(page, "#state", "running")


def type_task(page, text):
    page.fill("#words", text)
    page.press("#words", "Enter")


def drag(page, centre, button="left", meanwhile=lambda: None):
    page.mouse.move(*centre - 42)
    page.mouse.down(button=button)
    page.mouse.move(*centre + 42, steps=3)
    meanwhile()
    page.mouse.up(button=button)


def is_not_live(page, state):
    start_s = time.monotonic()
    wait_for(lambda: page.text_content("#state") == state, NOTICED_S, state)
    print(f"{state} after {time.monotonic() - start_s:.2f} s")
    expect(page.locator("#cover")).to_be_visible()
    expect(page.locator("#figures")).to_be_empty()
    expect(page.locator("#follow")).to_be_disabled()
    says(page, "#target", "unknown")


def test_a_taken_port_is_refused_at_the_first_start_only(tmp_path, monkeypatch):
    monkeypatch.setenv(STATE_DIR, str(tmp_path))
    monkeypatch.setattr("os.nice", int)
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        arguments = ["test", "--ros-args", "-p", f"view_port:={taken}"]
        with ros_context(arguments), pytest.raises(InputError, match=f"{taken}, so set view_port"):
            ViewNode(None)
        Memory("view").keep("port", taken)
        with ros_context(arguments):
            node = ViewNode(None)
            assert page_status(f"http://localhost:{Memory('view').values['port']}/") == 200
            node.close()
            node.destroy_node()


def test_only_this_machines_own_page_is_answered(rig):
    def status(path, data=None, **headers):
        return page_status(rig.url + path, data, **headers)

    listening = [
        c.laddr.ip
        for c in rig.launch.child("view").net_connections("tcp")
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
        status("teach", b'{"stamp_s": 1, "box": [1, 1, 50, 50]}'),
        status("look", b'{"stamp_s": 1, "point": [NaN, 1]}'),
        status("task", b'"task.yaml"'),
        status("frame?stage=x"),
        status("why?index=x"),
    ] == [400] * 7


def test_a_request_that_was_held_up_cannot_move_the_head(rig):
    def enable(data, seen_s):
        return page_status(rig.url + "enable", data, Robot_Clock=str(seen_s))

    before_s = time.monotonic()
    assert enable(b"false", before_s - 60) == 200
    assert enable(b"true", before_s) == 400  # overtaken by that pause
    assert page_status(rig.url + "task", b'"red"', Robot_Clock=str(before_s - 4)) == 400
    assert not rig.head[-1].enabled
    assert enable(b"true", time.monotonic()) == 200


def test_a_stopped_camera_covers_the_picture_and_ends_a_drag(rig, page):
    resume(page)
    says(page, "#figures", "Hz")

    def stop_the_camera():
        rig.robot.spoil = lambda _: None
        is_not_live(page, "no images")

    page.click("#follow")
    drag(page, rig.find(page, BLUE.colour), meanwhile=stop_the_camera)
    says(page, "#error", "Follow this… was cancelled")
    says(page, "#warnings", "no images on /camera/image_raw")
    rig.robot.spoil = unspoilt
    says(page, "#state", "running")
    assert rig.task.name == NOTHING


def test_a_stalled_link_is_named_and_a_pause_gets_through_in_the_end(rig, page):
    resume(page)
    with rig.stalled("view"):
        is_not_live(page, "disconnected")
        type_task(page, "blue")
        page.click("#pause")
        says(page, "#unpaused", "Pause has not arrived")
        says(page, "#error", "Setting the task failed: the robot did not answer")
    says(page, "#state", "paused")
    expect(page.locator("#unpaused")).to_be_hidden()
    assert (rig.head[-1].enabled, rig.task.name) == (False, NOTHING)


def test_silent_nodes_are_named(rig, page):
    with rig.stalled("all_in_one"):
        is_not_live(page, "disconnected")
        says(page, "#why", "pan_tilt, does not answer")
        says(page, "#warnings", "tva has fallen silent")
        expect(page.locator("#resume")).to_be_hidden()


def test_a_fault_is_shown_with_its_cause_and_can_be_resumed_from(rig, page, monkeypatch):
    resume(page)
    publish = rig.robot._joints.publish

    def in_ticks(message):
        message.position[0] = 512
        publish(message)

    with monkeypatch.context() as patch:
        patch.setattr(rig.robot, "_joints", SimpleNamespace(publish=in_ticks))
        says(page, "#why", "far outside its limits")
    page.wait_for_timeout(1500)
    says(page, "#state", "stopped")
    expect(page.locator("#pause")).to_be_enabled()
    resume(page)


def test_pause_stays_a_pause_and_in_its_place(rig, page):
    def by_key_while_typing():
        page.press("#words", "Escape")

    def by_the_space_bar_on_resume():
        page.keyboard.press("Space")
        says(page, "#state", "paused")
        page.press("#resume", "Space")

    def by_a_slow_double_click():
        page.click("#pause")
        says(page, "#state", "paused")
        page.mouse.down()
        page.mouse.up()

    place = page.locator("#pause").bounding_box()
    for pause in (
        lambda: page.dblclick("#pause"),
        by_a_slow_double_click,
        by_key_while_typing,
        by_the_space_bar_on_resume,
    ):
        resume(page)
        assert page.locator("#pause").bounding_box() == place
        pause()
        says(page, "#state", "paused")
        page.wait_for_timeout(300)
        assert not rig.head[-1].enabled
    for size in SIZES.values():
        page.set_viewport_size(size)
        place = page.locator("#pause").bounding_box()
        page.locator("#entries").scroll_into_view_if_needed()
        assert page.locator("#pause").bounding_box() == place
        expect(page.locator("#pause")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def test_slips_and_swipes_teach_nothing(rig, page):
    blue = rig.find(page, BLUE.colour)
    drag(page, blue)
    page.click("#follow")
    drag(page, blue, button="right")
    page.mouse.click(*blue)
    drag(page, blue, meanwhile=lambda: page.mouse.move(1300, 700))
    drag(page, blue, meanwhile=lambda: page.keyboard.press("Escape"))
    page.click("#follow")
    page.click("#cancel")
    drag(page, blue)
    page.close()
    phone = rig.open("phone", has_touch=True)
    touch = phone.context.new_cdp_session(phone)
    for kind, x, y in [("Start", 200, 480), *(("Move", 190, y) for y in range(450, 300, -30))]:
        point = {"type": f"touch{kind}", "touchPoints": [{"x": x, "y": y}]}
        touch.send("Input.dispatchTouchEvent", point)
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    phone.wait_for_timeout(500)
    assert phone.evaluate("scrollY") > 50
    assert rig.task.name == NOTHING


def test_follow_this_with_two_viewers_then_lost_then_undone(rig, page):
    def taught():  # on a busy machine the page may cancel a drag, or ask for a confirmation
        page.click("#follow")
        drag(page, rig.find(page, BLUE.colour))
        if page.is_visible("#confirm"):
            page.click("#confirm")
        page.wait_for_timeout(500)
        return rig.task.example or "cancelled" not in page.text_content("#error")

    other = rig.open("phone")
    wait_for(taught, 30)
    for viewer in (page, other):
        expect(viewer.locator("#taught")).to_be_visible()
        says(viewer, "#target", "in view")
    other.close()
    resume(page)
    rig.looks_at(BLUE)

    def covered(image):
        np.frombuffer(image.data, np.uint8).reshape(480, 640, 3)[140:340, 220:420] = 120
        return image

    rig.robot.spoil = covered
    says(page, "#target", "Target lost")
    draws(page, "Target lost")
    page.click("#undo")
    wait_for(lambda: rig.task.name == NOTHING)
    expect(page.locator("#taught")).to_be_hidden()


def test_a_slow_drag_teaches_the_thing_although_the_head_has_turned(rig, page):
    def dawdle():
        rig.set_task("red still")
        rig.peer.enable(True)
        page.wait_for_timeout(3500)
        assert rig.robot.head.bearing[0] > 5

    page.click("#follow")
    drag(page, rig.find(page, BLUE.colour), meanwhile=dawdle)
    assert not rig.task.example
    page.click("#confirm")
    wait_for(lambda: rig.task.example)
    rig.looks_at(BLUE)


def test_look_there_and_home(rig, page):
    expect(page.locator("#look")).to_be_disabled()
    resume(page)
    page.click("#look")
    page.mouse.click(*rig.find(page, BLUE.colour))
    rig.looks_at(BLUE)
    says(page, "#hint", "Click an object")
    expect(page.locator("#error")).to_be_hidden()
    assert rig.task.name == NOTHING
    assert rig.robot.error_deg(BLUE) < 2
    page.click("#home")
    wait_for(lambda: np.abs(rig.robot.head.bearing).max() < 1, 3)


def test_a_click_explains_in_every_stage_and_the_explanation_stays(rig, page):
    rig.set_task("blue moving")
    says(page, "#name", "blue moving")
    for stage in ("retina", "static", "dynamic", "fused", "priority"):
        page.select_option("#stage", stage)
        page.wait_for_timeout(500)
        page.evaluate("document.getElementById('verdict').textContent = ''")
        page.mouse.click(*rig.find(page, BLUE.colour))
        says(page, "#verdict", re.compile("clicked .* does not match: it is not moving$"))
    says(page, "#reasons", "square degrees")
    red, _, blue = bytes.fromhex(page.get_attribute("#reasons .swatch", "title")[1:])
    assert blue > 2 * red
    text = page.inner_text("#explanation")
    page.wait_for_timeout(2000)
    assert page.inner_text("#explanation") == text
    type_task(page, "blue")
    says(page, "#verdict", re.compile("clicked .* wins"))


def test_a_click_hits_the_ellipse_and_a_mover_is_explained_by_what_it_became(rig):
    page = rig.open()
    hits = page.evaluate("""async () => {
        const { objectAt } = await import("./geometry.js");
        const wall = { x: 100, y: 100, major: 90, minor: 80, axis: 0 };
        const rod = { x: 100, y: 100, major: 50, minor: 5, axis: 45 }, objects = [wall, rod];
        const points = [[130, 70], [120, 120], [180, 180]];
        const hits = (outlines) => points.map((point) => objectAt({ objects, outlines }, point, 2));
        return [hits([]), hits([{ ...rod, minor: 30 }])];
    }""")
    page.close()
    assert hits == [[1, 0, -1], [1, 1, -1]]


def test_the_motion_stage_gives_figures_and_explains_a_mover(rig, page):
    rig.set_task("red moving")
    resume(page)
    says(page, "#target", "in view")
    page.select_option("#stage", "dynamic")
    draws(page, r"\d+% energy, \d+°")

    def explained():  # the head keeps the ball near the centre
        page.click("#camera")
        page.wait_for_timeout(300)
        return re.search("clicked .* wins", page.text_content("#verdict"))

    wait_for(explained, 20)
    says(page, "#reasons", re.compile(r"Direction\d+°, (left|right|up|down)"))


def test_labels_are_shown_as_text_and_can_be_asked_for(rig, page):
    if not rig.vision:
        pytest.skip("needs vision_msgs")
    name = "<b>cup</b>"
    detector = Detector(rig.peer, rig.robot, rig.vision, {name: BLUE.colour})
    try:
        draws(page, name)
        type_task(page, "label:person")
        says(page, "#warnings", name)
        page.mouse.click(*rig.find(page, BLUE.colour))
        says(page, "#verdict", "no detector calls it person")
        says(page, "#reasons", name)
        type_task(page, f"label:{name}")
        for place in ("#target", "#entries"):
            says(page, place, name)
        draws(page, f"Target {name}")
        assert not page.locator("b", has_text="cup").count()
    finally:
        detector.alive = False


def test_tasks_are_typed_tuned_saved_and_loaded(rig, page, tmp_path):
    def save():
        with page.expect_download() as download:
            page.click("#save")
        return download.value.path()

    type_task(page, "<b>blue</b> movng")
    says(page, "#error", "unknown task word '<b>blue</b>'")
    says(page, "#error", "'movng'")
    type_task(page, "{name: <i>x</i>, features: [{feature: color, mean: blue, sigma: 0.3}]}")
    expect(page.locator("#name")).to_have_text("<i>x</i>")
    page.locator("#entries input").focus()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
        page.wait_for_timeout(400)
    wait_for(lambda: rig.task.entries[0].pertinence == 1.3)
    tuned = save().read_text()
    assert Task.from_text(tuned) == rig.task

    page.click("text=Task words")
    for word in ("green", "round"):
        page.click(f"#vocabulary >> text={word}")
    assert Task.from_yaml(save()) == Task.from_words("green round")
    assert rig.task.name == "<i>x</i>"

    page.select_option("#behaviour", "scan")
    wait_for(lambda: rig.status[-1].behaviour == "scan")
    page.focus("#behaviour")
    rig.peer.set("gaze.behaviour", "paper")
    says(page, "#meaning", "as in the papers")
    file = tmp_path / "task.yaml"
    for encoding in ("utf-8-sig", "utf-16"):
        rig.set_task("yellow")
        says(page, "#name", "yellow")
        file.write_text(tuned, encoding, newline="\r\n")
        page.set_input_files("#file", file)
        wait_for(lambda: rig.task == Task.from_text(tuned))


def test_a_padded_camera_loses_no_frames(rig, page):
    sent = []

    def padded(image):
        if len(sent) % 3:
            image.data = sent[-1]
        sent.append(image.data)
        return image

    rig.robot.spoil = lambda _: None
    says(page, "#state", "no images")
    page.wait_for_timeout(200)
    rig.robot.spoil = padded
    says(page, "#figures", re.compile(r"^[56] Hz .* 1?\d% of frames lost"))


def test_the_page_shows_its_work_and_rests_when_closed(rig, page, tmp_path):
    shots = os.environ.get("TVA_GAZE_SCREENSHOTS", tmp_path)
    type_task(page, "red moving")
    resume(page)
    says(page, "#verdict", "wins")
    says(page, "#target", "in view")
    for name, size in SIZES.items():
        page.set_viewport_size(size)
        page.wait_for_timeout(300)
        page.screenshot(path=f"{shots}/{name}.png")
    assert rig.peer.node.count_subscribers("/camera/image_raw") == 2
    page.close()
    wait_for(lambda: rig.peer.node.count_subscribers("/camera/image_raw") == 1, what="its rest")


def test_an_ended_launch_is_disconnected(rig, page):
    rig.launch.interrupt()
    is_not_live(page, "disconnected")
    page.click("#pause")
    says(page, "#unpaused", "Pause has not arrived")
