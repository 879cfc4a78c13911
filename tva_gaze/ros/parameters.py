"""How a node is configured: by a file, by ROS parameters, and by its last start."""

from collections.abc import Callable
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from ..core.errors import InputError
from ..settings import Settings
from .arguments import Arguments, Kind
from .fast_path import parameter_overrides
from .memory import Memory
from .reporting import ReportingNode
from .wire import plain


def set_request(name: str, text: str) -> Any:
    """Return a request that sets one text parameter of another node."""
    return SetParameters.Request(parameters=[Parameter(name, value=text).to_parameter_msg()])


class ConfiguredNode(ReportingNode):
    """A node whose `settings` come from a configuration file, then from ROS parameters."""

    def __init__(self, name: str, sections: tuple[str, ...], live: tuple[str, ...]) -> None:
        super().__init__(name)
        self._memory = Memory(name)
        self.remembered = self._memory.values
        self.settings = self._declare_settings(sections, live)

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
        given = {n: v for n, v in parameter_overrides(self).items() if n.startswith(prefixes)}
        return settings.updated(given | values)

    def accept_changes(
        self, handlers: dict[str, Callable[[Any], Any]], apply: Callable[[str, Any], None]
    ) -> None:
        """Let text parameters change live. A handler checks a value; `apply` gets its result."""

        def on_set(parameters: list[Any]) -> Any:
            try:
                if fixed := [p.name for p in parameters if p.name not in handlers]:
                    raise InputError(f"{fixed[0]} cannot change while the node runs")
                checked = [(p.name, handlers[p.name](p.value)) for p in parameters]
                for name, value in checked:
                    apply(name, value)
            except Exception as error:  # whatever the cause, the caller gets an answer
                reason = plain(str(error) if isinstance(error, InputError) else repr(error))
                self.get_logger().warning(f"refused: {reason}")
                return SetParametersResult(successful=False, reason=reason)
            return SetParametersResult(successful=True)

        self.add_on_set_parameters_callback(on_set)
        for name in handlers:
            if (value := self.remembered.get(name)) is not None:
                # Forgotten until `apply` has remembered it again: it can spoil one start at most.
                self.remember(name, None)
                self.set_parameters([Parameter(name, value=plain(str(value)))])

    def remember(self, name: str, value: Any) -> None:
        """Keep a value for this node's next start under the same launch."""
        try:
            self._memory.keep(name, value)
        except OSError as error:
            self.warn(f"{name} will not survive a restart: {error}")
