# Keep nothing else here: under colcon, rosidl's empty __init__.py can win over this one.
from pkgutil import extend_path

# A source checkout may have no generated interfaces: find them in the installed package.
__path__ = extend_path(__path__, __name__)
