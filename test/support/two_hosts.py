"""A robot on one host and perception on another. Runs inside a new, empty network namespace.

It is a script because Fast DDS lists the network interfaces once in a process.
"""

import os
import subprocess
import time
from contextlib import closing

import numpy as np
from graph import START_S, Peer, launched, wait_for
from robot import Robot

from tva_gaze.sim.head import Build
from tva_gaze.sim.world import DEMO_THINGS, World


def ip(prefix, words):
    subprocess.run([*prefix, "ip", *words.split()], check=True)


def cut_the_link(peer, far):
    remote = "nodes:=perception", "compressed:=true", "single_process:=true", "task:=red moving"
    with (
        Robot(peer, World(DEMO_THINGS[:1]), Build(), compressed=True) as robot,
        launched("launch", "robot", "nodes:=head"),
        launched("launch", "robot", *remote, prefix=far),
    ):
        wait_for(lambda: robot.commands > 12, START_S, "pursuit")
        ip(far, "link set far down")
        time.sleep(1.2)
        resting, count = robot.head.bearing, robot.commands
        time.sleep(2)
        assert np.abs(robot.head.bearing - resting).max() < 0.1
        assert robot.commands == count
        ip(far, "link set far up")
        wait_for(
            lambda: robot.commands > count + 8 and robot.error_deg(DEMO_THINGS[0]) < 2,
            12,
            "pursuit again",
        )
    assert not robot.unsafe


with subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE) as holder:
    wait_for(lambda: os.readlink(f"/proc/{holder.pid}/ns/net") != os.readlink("/proc/self/ns/net"))
    enter = ["nsenter", "--net", "--target", str(holder.pid)]
    ip([], f"link add near type veth peer name far netns {holder.pid}")
    for side, link, address in (([], "near", "192.0.2.1"), (enter, "far", "192.0.2.2")):
        for words in (f"addr add {address}/24 dev {link}", f"link set {link} up", "link set lo up"):
            ip(side, words)
    time.sleep(1.2)  # until both ends report a carrier
    os.environ.update(
        ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET", ROS_STATIC_PEERS="192.0.2.1;192.0.2.2"
    )
    with closing(Peer()) as node:
        cut_the_link(node, enter)
