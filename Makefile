PYTHON ?= python3
TASK ?= red moving
BIN := .venv/bin
# Real footage for the benchmarks and for more tests: see docs/benchmarks.md.
DATA ?= $(TVA_GAZE_DATA)
INTERFACES := pyproject.toml setup.py CMakeLists.txt package.xml $(wildcard action/* msg/* srv/* scripts/*)
SOURCES := $(shell find tva_gaze config launch resource -type f -not -path '*/__pycache__/*' \
	-not -path 'tva_gaze/action/*' -not -path 'tva_gaze/msg/*' -not -path 'tva_gaze/srv/*' \
	-not -name '*.so')
GAZEBO := micromamba run -p $(CURDIR)/.gazebo
# Without the pin on sqlite, Gazebo runs and sends no frames.
GAZEBO_PACKAGES := python=3.11 pip gz-sim9 gz-transport14-python gz-msgs11-python mesa-llvmpipe 'sqlite>=3.50'

.PHONY: demo test lint bench docs soak setup setup-gazebo gazebo test-gazebo

demo: setup
	$(BIN)/tva-gaze launch sim task:="$(TASK)" duration:=20 video:=out/demo.mp4 view:=true view_port:=0 $(ARGS)

# The tests of the live graph measure real time, so they run alone.
test: setup
	$(BIN)/pytest -q -n auto -m "not ros and not gazebo"
	$(BIN)/pytest -q -m ros

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: setup
	$(BIN)/python -m benchmarks $(if $(DATA),--data "$(DATA)") $(ARGS)

docs: setup
	$(BIN)/python docs/generate.py

soak: setup
	TVA_GAZE_SOAK_S=1800 $(BIN)/pytest -q -s test/nodes/test_soak.py

setup: .venv/installed
.venv/installed: $(INTERFACES)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@

gazebo: setup-gazebo
	$(GAZEBO) tva-gaze launch gazebo task:="$(TASK)" view:=true $(ARGS)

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
