# ROS's wheels have no build for Python 3.15 yet.
PYTHON ?= $(firstword $(shell command -v python$(file <.python-version)) python3)
# With a TASK, the demos show coloured things; without, a crowd in which one figure is boxed.
CROWD := $(if $(filter scene:=% footage:=% world:=% bridge:=%,$(ARGS)),,scene:=crowd)
SCENE := $(if $(TASK),task:="$(TASK)",$(CROWD))
BIN := .venv/bin
# Real footage for the benchmarks and for more tests: see docs/benchmarks.md.
DATA ?= $(TVA_GAZE_DATA)
INTERFACES := pyproject.toml setup.py CMakeLists.txt package.xml $(wildcard action/* msg/* srv/* scripts/*)
SOURCES := $(shell find tva_gaze config launch resource -type f -not -path '*/__pycache__/*' \
	-not -path 'tva_gaze/action/*' -not -path 'tva_gaze/msg/*' -not -path 'tva_gaze/srv/*' \
	-not -name '*.so')
GAZEBO := micromamba run -p $(CURDIR)/.gazebo
# Its bindings come for Python 3.11. Without the pin on sqlite, Gazebo runs and sends no frames.
GAZEBO_PACKAGES := python=3.11 pip gz-sim9 gz-transport14-python gz-msgs11-python mesa-llvmpipe 'sqlite>=3.50'
# Other ROS releases' libraries. Outside the checkout, where CMake refuses a Python's headers.
STACKS ?= $(HOME)/.cache/tva_gaze
HUMBLE := $(STACKS)/humble
KILTED := $(STACKS)/kilted
IN_KILTED := PATH="$(KILTED)/bin:$$PATH" AMENT_PREFIX_PATH=$(KILTED) CMAKE_PREFIX_PATH=$(KILTED) \
	ROS_DISTRO=kilted

.PHONY: demo test lint bench docs soak setup setup-gazebo gazebo test-gazebo \
	setup-humble test-humble setup-kilted test-kilted

demo: .venv/installed
	$(BIN)/tva-gaze launch sim $(SCENE) duration:=24 video:=out/demo.mp4 view:=true view_port:=0 $(ARGS)

# The tests of the live graph measure real time, so they run alone.
test: setup
	$(BIN)/pytest -q -n auto --dist worksteal -m "not ros and not gazebo"
	$(BIN)/pytest -q -m ros

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: setup
	PYTHONPATH=.venv/contrib $(BIN)/python -m benchmarks $(if $(DATA),--data "$(DATA)") $(ARGS)

docs: setup
	$(BIN)/python docs/generate.py

soak: setup
	TVA_GAZE_SOAK_S=1800 $(BIN)/pytest -q -s test/nodes/test_soak.py

setup: .venv/installed .venv/contrib
	$(BIN)/python test/support/vision_types.py
.venv/installed: $(INTERFACES)
	@$(PYTHON) -c 'import sys; sys.exit("ROS has no wheels for this Python: give PYTHON=python3.14" if sys.version_info >= (3, 15) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@
# OpenCV with its trackers and face cascade, for the benchmarks and an example.
.venv/contrib: | .venv/installed
	$(BIN)/python -m pip install -q --no-deps --target $@ opencv-contrib-python-headless

gazebo: setup-gazebo
	$(GAZEBO) tva-gaze launch gazebo $(SCENE) view:=true $(ARGS)

test-gazebo: setup-gazebo
	$(GAZEBO) pytest -q test/sim/test_gazebo.py

setup-gazebo: .gazebo/installed
.gazebo/created:
	@command -v micromamba >/dev/null || { echo "Gazebo comes from conda-forge: install micromamba first"; exit 1; }
	micromamba create -y -q -p $(CURDIR)/.gazebo -c conda-forge $(GAZEBO_PACKAGES)
	touch $@
.gazebo/installed: .gazebo/created $(INTERFACES) $(SOURCES)
	$(GAZEBO) python -m pip install -q . pytest hypothesis psutil
	touch $@

test-humble: setup setup-humble
	PYTHONPATH=$(CURDIR) TVA_GAZE_NEWEST_PYTHON=$(CURDIR)/$(BIN)/python $(HUMBLE)/bin/pytest -q \
		-m "not ros and not gazebo and not slow" -k "not panorama" $(or $(ARGS),-n auto --dist worksteal)

test-kilted: setup-kilted
	$(IN_KILTED) bash -c '. $(KILTED)/ws/install/local_setup.bash && pytest -q test/ros \
		test/nodes/test_ros_head.py::test_the_demo_follows_the_red_mover $(ARGS)'

setup-humble: $(HUMBLE)/installed
setup-kilted: $(KILTED)/ws/built
$(HUMBLE)/bin/python:
	micromamba create -y -q -p $(HUMBLE) -c conda-forge python=3.10 pip
$(KILTED)/bin/python:
	micromamba create -y -q -p $(KILTED) -c conda-forge python=3.12 pip
$(HUMBLE)/installed $(KILTED)/installed: $(STACKS)/%/installed: .ci/stacks/%.txt | $(STACKS)/%/bin/python
	$(@D)/bin/python -m pip install -q -r $<
	touch $@
$(KILTED)/ws/built: $(KILTED)/installed $(INTERFACES) $(SOURCES)
	mkdir -p $(@D)
	cd $(@D) && $(IN_KILTED) colcon build --base-paths $(CURDIR) \
		--cmake-args -GNinja -Wno-dev -DBUILD_TESTING=OFF
	touch $@
