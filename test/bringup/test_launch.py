"""What each launch would start, and what it refuses before starting anything."""

import pytest
import yaml

from tva_gaze.bringup.graph import describe
from tva_gaze.model import InputError
from tva_gaze.settings import Settings

PERCEPTION = ["static_features", "motion_energy", "fusion", "tva"]


@pytest.mark.parametrize(
    ("launch", "given", "names"),
    [
        ("robot", {}, [*PERCEPTION, "pan_tilt"]),
        ("robot", {"nodes": "Head", "view": "TRUE"}, ["pan_tilt", "view"]),
        ("robot", {"nodes": "perception", "single_process": "true"}, ["perception"]),
        ("sim", {"single_process": "true"}, ["virtual_head", "all_in_one"]),
        ("replay", {}, PERCEPTION),
        ("replay", {"bag": "/dev/video7"}, ["player", *PERCEPTION]),
        ("replay", {"bag": "/dev/null"}, ["player", *PERCEPTION]),  # a device by any other name
    ],
)
def test_processes(tmp_path, launch, given, names):
    assert [process.name for process in describe(launch, given, tmp_path).processes] == names


def test_a_simulator_never_commands_the_configured_head(tmp_path):
    pan_tilt = describe("sim", {"config": "flir_ptu", "command": "/real"}, tmp_path).processes[-1]
    with open(pan_tilt.argv[-1]) as file:
        settings = Settings.from_yaml(yaml.safe_load(file)["/**"]["ros__parameters"]["config"])
    assert list(settings.command_topics.values()) == ["sim/joint_trajectory"]


@pytest.mark.parametrize(
    ("launch", "given", "cause"),
    [
        ("robot", {"tsak": "red"}, "did you mean task"),
        ("robot", {"task": "rde"}, "did you mean red"),
        ("robot", {"enabled": "maybe"}, "enabled must be true or false"),
        ("robot", {"namespace": "two words"}, "not a valid namespace"),
        ("robot", {"view_port": "80.5"}, "view_port must be a whole number"),
        ("robot", {"fov": "wide"}, "camera.fov_deg must be a number"),
        ("sim", {"delay": "100"}, "delay must lie between 0 and 2"),
        ("sim", {"bag": "x"}, "unknown argument 'bag'"),
        ("sim", {"footage": "a.jpg", "scene": "crowd"}, "not both"),
        ("sim", {"follow": "0:1,1,9,9"}, "give footage:= too"),
        ("gazebo", {"scene": "crowd", "world": "a.sdf"}, "has its own world"),
        ("gazebo", {"video": "a.mp4"}, "need scene:=crowd"),
        ("replay", {"bag": "missing"}, "missing: no such file"),
    ],
)
def test_a_bad_argument_is_named(tmp_path, launch, given, cause):
    with pytest.raises(InputError, match=cause):
        describe(launch, given, tmp_path)


@pytest.mark.parametrize(
    ("distro", "command"), [("humble", ["ign", "gazebo"]), ("jazzy", ["gz", "sim"])]
)
def test_each_ros_starts_its_own_gazebo(tmp_path, monkeypatch, distro, command):
    for program in ("gz", "ign"):
        (tmp_path / program).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("ROS_DISTRO", distro)
    server = describe("gazebo", {}, tmp_path).processes[0]
    assert server.argv[:2] == [str(tmp_path / command[0]), command[1]]
