"""What every node shares: parameters, subscriptions, counting of errors, and diagnostics."""

import time
import traceback
from collections import Counter
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from ..core.errors import InputError
from ..head.config import HeadConfig
from ..head.joints import JointHistory
from ..head.urdf import stricter_limits
from ..settings import Settings
from . import wire
from .arguments import Arguments, Kind
from .memory import Memory
from .runtime import Hub, Inbox, Parked, Tick

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_REPEAT_S = 10.0


def best_effort(depth: int) -> QoSProfile:
    """Return a profile that suits any publisher."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


def set_request(name: str, text: str) -> Any:
    """Return a request that sets one text parameter of another node."""
    return SetParameters.Request(parameters=[Parameter(name, value=text).to_parameter_msg()])


class GazeNode(Node):
    """A node whose `settings` come from a configuration file, then from ROS parameters."""

    def __init__(
        self, name: str, hub: Hub | None, sections: tuple[str, ...], live: tuple[str, ...] = ()
    ) -> None:
        super().__init__(name, namespace="tva_gaze")
        self.hub, self.finished = hub, False
        self.inboxes: list[Inbox] = []
        self.ticks: list[Tick] = []
        self.counts = Counter(frames=0, skipped=0)
        self.problems: dict[str, str] = {}
        """What is wrong now, by kind; shown in the diagnostics."""
        self._parked, self._said = Parked(), dict[str, float]()
        # On simulated time, rclpy has subscribed to /clock.
        self._clocks = [Inbox(s, s.callback) for s in self.subscriptions]
        for clock in self._clocks:
            clock.subscription.callback_group = self._parked
        self._memory = Memory(name)
        self.remembered = self._memory.values
        self.settings = self._declare_settings(sections, live)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.every(1.0, self._diagnose)

    def declare(self, name: str, default: Any, description: str, live: bool = False) -> Any:
        """Declare a ROS parameter and return its value."""
        descriptor = ParameterDescriptor(
            description=description, read_only=not live, dynamic_typing=True
        )
        return self.declare_parameter(name, default, descriptor).value

    def declare_arguments(self, kind: type[Kind], *names: str, live: bool = False) -> Kind:
        """Declare some of a launch's arguments as ROS parameters; the rest keep their defaults."""
        # As text, since ROS reads `bag:=0` as a number.
        return kind.from_dict(
            {
                name: str(self.declare(name, default, declared.summary, live))
                for name, declared, default in kind().walk()
                if name in names
            }
        )

    def _declare_settings(self, sections: tuple[str, ...], live: tuple[str, ...]) -> Settings:
        settings = Settings.load(self.declare_arguments(Arguments, "config").config)
        values = {}
        for name, declared, value in settings.walk():
            if name.partition(".")[0] in sections:
                default = list(value) if isinstance(value, tuple) else value
                values[name] = self.declare(name, default, declared.summary, name in live)
        # A misspelt override would otherwise be dropped without a word.
        prefixes = tuple(f"{section}." for section in sections)
        given = {n: p.value for n, p in self._parameter_overrides.items() if n.startswith(prefixes)}
        return settings.updated(given | values)

    def accept_changes(
        self, handlers: dict[str, Callable[[Any], Any]], apply: Callable[[str, Any], None]
    ) -> None:
        """Let parameters change live. A handler checks a value; `apply` gets what it returned."""

        def on_set(parameters: list[Any]) -> Any:
            try:
                if fixed := [p.name for p in parameters if p.name not in handlers]:
                    raise InputError(f"{fixed[0]} cannot change while the node runs")
                checked = [(p.name, handlers[p.name](p.value)) for p in parameters]
            except InputError as error:
                self.get_logger().warning(f"refused: {error}")
                return SetParametersResult(successful=False, reason=str(error))
            for name, value in checked:
                apply(name, value)
            return SetParametersResult(successful=True)

        self.add_on_set_parameters_callback(on_set)
        self.set_parameters(
            [Parameter(n, value=v) for n, v in self.remembered.items() if n in handlers]
        )

    def remember(self, name: str, value: Any) -> None:
        """Keep a value for this node's next start under the same launch."""
        try:
            self._memory.keep(name, value)
        except OSError as error:
            self.warn(f"{name} will not survive a restart: {error}")

    def inform(self, text: str) -> None:
        """Log something that is no problem."""
        self.get_logger().info(text)

    def now_s(self) -> float:
        """Return the time on the ROS clock."""
        for clock in self._clocks:
            clock.take()
        return self.get_clock().now().nanoseconds / 1e9

    def warn(self, text: str, kind: str = "") -> None:
        """Log a warning, but one of each kind only now and then."""
        if time.monotonic() - self._said.get(kind or text, -_REPEAT_S) >= _REPEAT_S:
            self._said = dict(list(self._said.items())[-50:]) | {kind or text: time.monotonic()}
            self.get_logger().warning(text)

    def report(self, kind: str, text: str, when: bool = True) -> None:
        """State a lasting problem; or, unless there is a text and `when` holds, that it is over."""
        if text and when:
            self.warn(text, kind)
            self.problems[kind] = text
        else:
            self.problems.pop(kind, None)

    def guarded(self, callback: Callable[..., None]) -> Callable[..., None]:
        """Wrap a callback so that a bad message is skipped and counted, and the node lives on."""

        def call(*arguments: Any) -> None:
            try:
                callback(*arguments)
            except Exception as error:
                self.counts["skipped"] += 1
                cause = error if isinstance(error, InputError) else traceback.format_exc()
                self.warn(
                    f"skipped a message ({self.counts['skipped']} so far): {cause}",
                    type(error).__name__,
                )

        return call

    def listen(
        self,
        kind: Any,
        topic: str,
        qos: Any,
        callback: Callable[[Any], None],
        raw: bool = False,
        wake: bool = True,
    ) -> Inbox:
        """Subscribe. Unless `wake`, messages wait until the caller drains the inbox."""
        subscription = self.create_subscription(
            kind, topic, lambda _: None, qos, callback_group=self._parked, raw=raw
        )
        inbox = Inbox(subscription, self.guarded(callback))
        if wake:
            self.inboxes.append(inbox)
        return inbox

    def ignore(self, inbox: Inbox | None) -> None:
        """Unsubscribe."""
        if inbox:
            self.inboxes = [other for other in self.inboxes if other is not inbox]
            self.destroy_subscription(inbox.subscription)

    def every(self, period_s: float, callback: Callable[[], None]) -> Tick:
        """Call back at intervals of real time."""
        self.ticks.append(Tick(period_s, self.guarded(callback)))
        return self.ticks[-1]

    def follow_joints(self, joints: JointHistory, wake: bool = False) -> Inbox:
        """Subscribe to the joint states; draining the inbox brings `joints` up to date."""

        def on_state(data: bytes) -> None:
            stamp_s, names, positions = wire.unpack_joint_state(data)
            joints.add(stamp_s or self.now_s(), names, positions)

        topic = self.settings.topics.joint_states
        return self.listen(JointState, topic, best_effort(250), on_state, raw=True, wake=wake)

    def follow_limits(self, callback: Callable[[HeadConfig], None]) -> None:
        """Call back with the head's limits, once the robot's description has made them stricter."""

        def on_description(message: Any) -> None:
            try:
                head = stricter_limits(self.settings.head, message.data)
            except InputError as error:
                self.report("description", str(error))
                return
            if head != self.settings.head:
                limits = f"pan {head.pan_limits}, tilt {head.tilt_limits}, {head.max_speed:g} rad/s"
                self.inform(f"with the robot's description, the limits are {limits}")
            self.report("description", "")
            callback(head)

        self.listen(String, self.settings.topics.robot_description, LATCHED, on_description)

    def _diagnose(self) -> None:
        if self._diagnostics.get_subscription_count():
            status = DiagnosticStatus(
                level=DiagnosticStatus.WARN if self.problems else DiagnosticStatus.OK,
                name=self.get_fully_qualified_name(),
                message="; ".join(self.problems.values()) or "ok",
                values=[KeyValue(key=key, value=str(value)) for key, value in self.counts.items()],
            )
            self._diagnostics.publish(DiagnosticArray(header=self.header(), status=[status]))

    def header(self) -> Any:
        """Return a header for this moment."""
        return wire.Header.at(self.now_s()).message()

    def close(self) -> None:
        """Do what must be done before the process ends."""
