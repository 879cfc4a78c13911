"""The model as a library: its parameters, its stages, and what it refuses."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from displays import (
    BLUE,
    CAMERA,
    RED,
    YELLOW,
    angle_between,
    blank,
    draw,
    leaves,
    miss_deg,
    place,
    watch,
)
from numba.core.dispatcher import Dispatcher

from tva_gaze.model import AttentionModel, Camera, Config, InputError, Task, warmup
from tva_gaze.model.static.labelling import robust_means
from tva_gaze.model.tasks.explanation import explain


def objects_with(image=None, **values):
    config = Config.from_dict({"static": values})
    return (
        AttentionModel(CAMERA, None, config)
        .step(leaves() if image is None else image, 0)
        .objects.records
    )


def test_the_size_filter_has_four_bounds():
    every = objects_with()
    assert every["size"].min() < 1 < objects_with(min_size_deg2=2)["size"].min()
    assert every["cells"].max() > 151 > objects_with(max_cell_share=0.02)["cells"].max()
    disc = draw(blank(), place(0, 0), RED, 9)  # a tenth of the view
    assert [len(objects_with(disc, max_view_share=share)) for share in (0.08, 0.12)] == [0, 1]
    assert len(objects_with(blank())) == 0


def test_the_robust_mean_rejects_the_colours_far_from_it():
    def parent(m_iter, c_min):
        colours = np.array([[100] * 3, [104] * 3, [102] * 3, [190] * 3, [0] * 3], np.float32)
        valid, first_child = np.ones(5, bool), np.array([0] * 5 + [4], np.uint32)
        children = np.arange(4, dtype=np.uint32)
        robust_means(colours, valid, first_child, children, 4, 51.0, c_min, m_iter)
        return colours[4, 0], valid[4]

    assert [parent(0, 0.5), parent(5, 0.5), parent(5, 0.8)] == [(124, 1), (102, 1), (102, 0)]


def test_k_and_the_layer_set_how_many_cells_a_thing_covers():
    def cells(**retina):
        model = AttentionModel(CAMERA, Task.from_words("red"), Config.from_dict({"retina": retina}))
        return model.step(draw(blank(), place(15, 0), RED, 3), 0).winner.cells

    assert cells(k=0.2) / cells(k=0.4) == pytest.approx((7 / 4) ** 2, rel=0.3)
    assert cells(layer=7) / cells(layer=6) == pytest.approx(4, rel=0.3)


def test_the_size_exponent_favours_the_fovea():
    image = draw(draw(blank(), place(0, 0), RED), place(15, 0), RED)
    for exponent in (0, 0.2, 1):
        config = Config.from_dict({"tva.size_exponent": exponent})
        one, other = watch(lambda _: image, "red", 1, config=config)[0].objects
        assert one.weight / other.weight == pytest.approx(
            (one.cells / other.cells) ** exponent, rel=0.15
        )


def test_each_orientation_layer_sees_its_own_period():
    stripes = 1 + 0.25 * np.sin(np.arange(480) * 2 * np.pi / 36)[:, None, None]
    image = np.where(draw(blank(0), place(7, 20), (1, 1, 1), 6), stripes * (40, 40, 190), 128)

    def coherence(layer):
        values = {"retina.orientation_layers": layer, "static.d_max": 0.5}
        scene = watch(lambda _: image.astype(np.uint8), "red", 1, config=Config.from_dict(values))
        return scene[0].winner.coherence

    assert coherence(3) > 2 * coherence(6)


def test_clustering_parameters_act_as_table_1_says():
    assert (
        len(objects_with(d_max=0.1)) > len(objects_with(d_max=0.2)) > len(objects_with(d_max=0.4))
    )
    assert len(objects_with(m_thr=4)) > 1.2 * len(objects_with(m_thr=0.5))
    disc = draw(blank(), place(12, 0), RED, 3)
    assert (
        objects_with(disc, c_min=0.9)["size"].max()
        < 0.85 * objects_with(disc, c_min=0.5)["size"].max()
    )
    assert len(objects_with(m_iter=1)) == pytest.approx(len(objects_with(m_iter=9)), rel=0.15)
    assert objects_with(m_iter=0)["cells"].tolist() != objects_with(m_iter=5)["cells"].tolist()
    assert objects_with(min_cells=40)["cells"].min() >= 40


@pytest.mark.parametrize("k", [0.1, 0.4, 1.5])
@pytest.mark.parametrize("layer", range(1, 9))
def test_every_layer_runs(layer, k):
    k = max(k, 0.3) if layer == 8 else k
    config = Config.from_dict(
        {"retina": {"layer": layer, "k": k, "orientation_layers": [1, layer]}}
    )
    scene = AttentionModel(CAMERA, Task.from_words("red"), config).step(
        draw(blank(), place(0, 0), RED, 9), 0
    )
    assert miss_deg(scene.winner, place(0, 0)) < 2 or layer < 3


@pytest.mark.parametrize("angle", [0, 45, 90, 150])
def test_texture_has_its_orientation(angle):
    y, x = np.indices((480, 640))
    stripes = 1 + 0.25 * np.sin(
        (x * np.sin(np.radians(angle)) + y * np.cos(np.radians(angle))) * 2 * np.pi / 9
    )
    image = np.where(
        draw(blank(0), place(7, 20), (1, 1, 1), 4), stripes[..., None] * (40, 40, 190), 128
    )
    winner = watch(lambda _: image.astype(np.uint8), "red", 1)[0].winner
    assert angle_between(winner.orientation, angle, 180) < 12
    assert winner.coherence > 0.25


@pytest.mark.parametrize("grey", [0, 255])
def test_black_and_white_frames_give_finite_numbers(grey):
    scene = watch(lambda _: blank(grey), noise=0)[-1]
    assert scene.winner is None
    assert np.isfinite(scene.motion_saliency).all()


@pytest.mark.parametrize(
    ("size", "fov"),
    [
        ((64, 48), 60),
        ((333, 201), 100),
        ((480, 640), 45),
        ((3840, 2160), 80),
        ((640, 480), 8),
        ((1000, 64), 150),
    ],
)
def test_any_size_finds_the_mover(size, fov):
    model = AttentionModel(Camera.from_fov(*size, fov), Task.from_words("red moving"))
    half = max(min(size) // 12, 4)
    for index in range(8):
        frame = np.full((*size[::-1], 3), 120, np.uint8)
        x = size[0] // 2 + index * max(size[0] // 200, 1)
        y = size[1] // 2
        frame[y - half : y + half, x - half : x + half] = RED
        scene = model.step(frame, index / 30)
    assert np.hypot(scene.winner.x - x, scene.winner.y - y) < half


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((blank().astype(float), 0), "uint8"),
        ((None, 0), "NoneType"),
        ((np.zeros((480, 640, 4), np.uint8), 0), "grey or BGR"),
        ((blank()[:100], 0), "640x100"),
        ((blank(), float("nan")), "stamp"),
        ((blank(), 0, np.eye(3)), "Rotation"),
    ],
)
def test_a_bad_frame_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        AttentionModel(CAMERA).step(*arguments)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"retina": {"layr": 3}}, "did you mean retina.layer"),
        ({"retina": {"layer": 9}}, "retina.layer must lie between 1 and 8"),
        ({"retina": {"layer": 2.5}}, "whole number"),
        ({"retina": 6}, "pairs"),
        ({"motion": {"normalisation": "none"}}, "divisive"),
        ({"retina": {"layer": 8, "k": 0}}, "lower layer"),
    ],
)
def test_a_bad_parameter_is_named(values, cause):
    with pytest.raises(InputError, match=cause):
        AttentionModel(CAMERA, None, Config.from_dict(values))


def test_nothing_compiles_after_the_warm_up():
    def compiled():
        modules = [m for name, m in sys.modules.items() if name.startswith("tva_gaze.model.")]
        return {
            (n, s)
            for m in modules
            for n, f in vars(m).items()
            if isinstance(f, Dispatcher)
            for s in f.signatures
        }

    warmup.warm_up(print)
    before, model = compiled(), AttentionModel(CAMERA)
    for index in range(6):
        frame = draw(np.roll(leaves(), 3 * index, 1), place(index / 2, 0), RED)
        frame.flags.writeable = False
        model.step([frame, frame[:, :, ::-1], frame[..., 1]][index // 4 + index // 5], index / 30)
    assert compiled() == before


def test_two_models_in_two_threads_agree():
    def run(_):
        return list(
            watch(lambda t: draw(leaves().copy(), place(5 + 9 * t, 0), RED), noise=0)[-1].objects
        )

    with ThreadPoolExecutor() as pool:
        one, other = pool.map(run, range(2))
    assert one == other


def test_runs_where_numba_has_no_cache():
    script = (
        "import tempfile\n"
        "def refuse(*a, **k): raise PermissionError\n"
        "tempfile.TemporaryFile = refuse\n"  # how numba probes each folder
        "from tva_gaze.model.camera import Camera, project_rays\n"
        "print(Camera.from_fov(65, 49, 60).pixels([[0, 0, "
        "1]]).tolist(), project_rays.stats.cache_path)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True).strip()
        == "[[32.0, 24.0]] None"
    )


def test_a_taught_task_finds_its_target_elsewhere_and_not_its_absence():
    def scene(target):
        image = draw(draw(leaves().copy(), place(12, 200), RED), place(8, 100), YELLOW, 3)
        return draw(image, target[0], BLUE, target[1]) if target else image

    x, y = place(10, 0)
    task = Task.from_example(watch(lambda _: scene(((x, y), 2)))[-1], (x - 22, y - 22, 44, 44))
    assert Task.from_text(task.to_yaml()) == task
    assert (
        miss_deg(watch(lambda _: scene((place(20, 300), 3)), task, 1)[0].winner, place(20, 300)) < 1
    )
    assert watch(lambda _: scene(None), task, 1)[0].winner is None


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ((5, 5, 0, 9), "empty"),
        ((700, 5, 9, 9), "outside"),
        ((50, 50, 60, 60), "nothing in it"),
        ((1, 2), "four"),
    ],
)
def test_a_bad_box_is_refused(box, cause):
    with pytest.raises(InputError, match=cause):
        Task.from_example(watch(lambda _: draw(blank(), place(0, 0), RED), frames=1)[0], box)


def test_an_explanation_names_the_feature_that_failed():
    scene = watch(
        lambda t: draw(draw(blank(), place(9, 180), RED), place(9 + 9 * t, 0), RED), "red moving"
    )[-1]
    verdicts = [explain(scene.objects.records, i, scene.winner_index, scene.task) for i in (0, 1)]
    assert verdicts[0][0].startswith("wins")
    assert [reason.feature for reason in verdicts[1][1] if reason.failed] == ["energy"]
    assert sum(reason.share for reason in verdicts[0][1]) == pytest.approx(1)
