"""What a restarted process does about its predecessor's shared memory."""

import fcntl
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tva_gaze.core.environment import PROFILE_VARIABLE, own_profile, prepare_transport
from tva_gaze.ros.memory import STATE_DIR, Memory
from tva_gaze.ros.shared_memory import NEEDED, note_segments, recover


@pytest.fixture
def lock(tmp_path, monkeypatch):
    monkeypatch.setenv(STATE_DIR, str(tmp_path))
    monkeypatch.setenv(PROFILE_VARIABLE, str(own_profile("node")))
    for name in ("segment", "segment_el"):
        (tmp_path / name).touch()
    Memory("tva.shm").keep("locks", [str(tmp_path / "segment_el")])
    return tmp_path / "segment_el"


def settings(profile):
    return [(e.tag, e.attrib, (e.text or "").strip()) for e in profile.iter()]


def over_udp():
    return ElementTree.parse(os.environ[PROFILE_VARIABLE]).find(".//{*}udpv4") is not None


def test_only_a_dead_owners_segment_is_freed(lock):
    with lock.open() as owner:
        fcntl.flock(owner, fcntl.LOCK_EX)
        recover("tva", ["tva"])
        assert len(list(lock.parent.glob("segment*"))) == 2
    recover("tva", ["tva"])
    assert not list(lock.parent.glob("segment*"))


def test_only_a_restart_turns_to_udp(lock):
    recover("fusion", ["fusion"])
    assert not over_udp()
    recover("tva", ["tva"])
    assert over_udp()


def test_large_images_keep_shared_memory(lock):
    Memory("tva").keep(NEEDED, True)
    recover("tva", ["tva"])
    assert not over_udp()


def test_a_users_own_profile_stays(lock, monkeypatch):
    monkeypatch.setenv(PROFILE_VARIABLE, "mine.xml")
    prepare_transport(sends_images=False)
    recover("tva", ["tva"])
    assert Path(os.environ[PROFILE_VARIABLE]).name == "mine.xml"


def test_a_full_disk_does_not_prevent_a_restart(lock):
    (lock.parent / "tva.shm.tmp").symlink_to("/dev/full")
    recover("tva", ["tva"])
    note_segments("tva")
    assert not lock.exists()
    assert over_udp()


def test_only_a_sender_of_images_has_a_large_segment(monkeypatch):
    monkeypatch.setenv(PROFILE_VARIABLE, str(own_profile()))
    sizes = []
    for sends_images in (True, False):
        prepare_transport(sends_images)
        profile = ElementTree.parse(os.environ[PROFILE_VARIABLE])
        sizes.append(int(profile.findtext(".//{*}segment_size")) >> 20)
    assert sizes == [64, 4]


def test_the_profiles_differ_only_in_size_and_in_how_they_receive():
    first, node, restart = (ElementTree.parse(own_profile(k)) for k in ("shm", "node", "restart"))
    for size in (".//{*}segment_size", ".//{*}maxMessageSize"):
        first.find(size).text = node.findtext(size)
    rtps = restart.find(".//{*}rtps")
    rtps.remove(rtps.find("{*}defaultUnicastLocatorList"))
    assert settings(first) == settings(node) == settings(restart)
