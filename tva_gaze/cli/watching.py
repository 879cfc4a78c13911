"""What `run` makes of each frame: with the model alone, with the gaze, or with the virtual head."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from ..core.schema import as_number
from ..core.yaml_io import user_path
from ..gaze.detection import Detection
from ..gaze.observer import Observer
from ..gaze.selection import Decision
from ..media.cues import Cue, RecordedDetector, taught_decision
from ..media.frames import Frame, Source
from ..media.overlay import MAX_WIDTH, beside, canvas, draw_priority, draw_stages, draw_target
from ..media.results import head_fields, json_line, target_fields
from ..model import InputError, Scene, Task
from ..model.records import Array
from ..settings import Settings
from ..sim.cards import outline
from ..sim.steering import Glance, Steering
from .footage import observe, read_ahead, scenes, warmed

_STILL_S, _MAX_STILL_S = 10.0, 3600.0


@dataclass(frozen=True)
class Brief:
    """What the user has asked of a run."""

    task: Task
    cue: Cue | None
    detector: RecordedDetector | None
    chooses: bool
    """Whether there is a behaviour."""
    steer: bool
    stills: bool
    duration_s: float | None

    @classmethod
    def of(cls, arguments: Namespace) -> "Brief":
        """Check the options, and read the files that they name."""
        task, follow, table = Task.parse(arguments.task), arguments.follow, arguments.detections
        cue = None if follow is None else Cue.parse("--follow", follow)
        detector = None if table is None else RecordedDetector(user_path(table))
        if not detector and (asked := [e.label for e in task.label_entries if e.required]):
            raise InputError(f"label:{asked[0]} needs a detector: give its boxes with --detections")
        if arguments.steer and arguments.stills:
            raise InputError("--steer cannot take --stills: give each picture as an input")
        if (duration_s := arguments.duration) is not None:
            duration_s = as_number("--duration", duration_s, 0.5, _MAX_STILL_S)
        chooses = bool(arguments.behaviour or cue or detector or arguments.steer)
        return cls(task, cue, detector, chooses, arguments.steer, arguments.stills, duration_s)

    def detect(self, frame: int) -> list[Detection] | None:
        """Return a frame's detections; None if no detector saw it."""
        return self.detector(frame) if self.detector else None


@dataclass(frozen=True, eq=False)
class Result:
    """One frame's result, in that frame's pixels."""

    frame: Frame
    scene: Scene
    decision: Decision | None = None
    """None without a behaviour."""
    labelled: bool = False
    glance: Glance | None = None

    @property
    def posed(self) -> bool:
        """Tell whether the head's angles are known."""
        return bool(self.glance) or self.frame.angles is not None

    @property
    def ranking(self) -> tuple[Array, int]:
        """Return the objects, and the winner's index among them."""
        if self.decision:
            return self.decision.objects, self.decision.winner_index
        return self.scene.objects.records, self.scene.winner_index

    def line(self) -> str:
        """Return its line of attention.jsonl."""
        fields, labels = target_fields(self.decision) if self.decision else {}, None
        if self.decision and self.labelled:
            fields["target_label"], labels = self.decision.target_label, self.decision.labels
        if self.glance:
            fields |= head_fields(self.glance.bearing, self.glance.fovea)
        return json_line(self.frame.index, self.frame.stamp_s, *self.ranking, fields, labels)

    def picture(self, stages: bool) -> Array:
        """Return its picture for the overlay."""
        glance, camera = self.glance, self.scene.camera
        image = glance.image if glance else self.frame.image
        if stages:
            return draw_stages(image, self.scene)
        width = camera.width
        while width > MAX_WIDTH:  # halving is OpenCV's fast case
            width //= 2
        picture, seen = canvas(image, width), glance.decision if glance else self.decision
        if seen is None:
            return draw_priority(picture, camera, *self.ranking)
        draw_priority(picture, camera, seen.objects, seen.winner_index, seen.target_id)
        draw_target(picture, camera, seen.box, seen.state, seen.target_id, seen.target_label)
        if glance is None:
            return picture
        return beside(self.frame.image, outline(glance.to_footage, image.shape[1::-1]), picture)


def _chosen(frames: Iterable[Frame], brief: Brief, observer: Observer) -> Iterator[Result]:
    def see(frame: Frame) -> tuple[Scene, Decision]:
        if brief.stills:
            observer.reset()
        found = brief.detect(frame.index)
        decision = observer.step(frame.image, frame.stamp_s, frame.camera, frame.angles, found)
        assert observer.scene is not None
        return observer.scene, decision

    result = None
    for frame, seen in observe(frames, observer, see):
        scene, decision = seen
        if result and result.decision and scene is result.scene:  # the frame only pads the rate
            decision = result.decision
            if found := brief.detect(frame.index):
                observer.gaze.detect(found, scene.stamp)
        if brief.cue and brief.cue.frame == frame.index:
            decision = taught_decision(observer.gaze, brief.cue, frame.camera, decision)
        yield (result := Result(frame, scene, decision, brief.detector is not None))


def _steered(
    frames: Iterable[Frame], source: Source, brief: Brief, settings: Settings
) -> Iterator[Result]:
    rest, still = warmed(frames), source.length == 1
    first = next(rest)
    if still and brief.cue and brief.cue.frame:
        raise brief.cue.missed(0)
    frames = chain([first], rest)
    if still:
        source.length = round((brief.duration_s or _STILL_S) * source.rate_hz)
        stamps_s = (np.arange(source.length) / source.rate_hz).tolist()
        frames = (replace(first, index=i, stamp_s=s) for i, s in enumerate(stamps_s))

    def detect(frame: int) -> list[Detection] | None:
        return brief.detect(0 if still else frame)

    for glance in Steering(frames, source.rate_hz, brief.task, settings, brief.cue, detect):
        labelled = brief.detector is not None
        yield Result(glance.frame, glance.scene, glance.in_footage(), labelled, glance)


def _detector_notes(brief: Brief, last_frame: int) -> Iterator[str]:
    if (detector := brief.detector) is None:
        return
    if detector.skipped:
        yield f"skipped {detector.skipped} detections with NaN or no size"
    if not detector.frames:
        yield "the table holds no detections"
    elif detector.frames[-1] > last_frame:
        yield f"the detections go on to frame {detector.frames[-1]}, the results to {last_frame}"
    if missing := sorted({entry.label for entry in brief.task.label_entries} - detector.labels):
        seen = ", ".join(sorted(detector.labels)[:20]) or "none"
        yield f"no detection has the label {', '.join(missing)}; the table has: {seen}"


def results_of(source: Source, brief: Brief, settings: Settings) -> Iterator[Result]:
    """Yield each frame's result, and leave notes with the source. Nothing here writes."""
    if brief.duration_s and not (brief.steer and source.length == 1):
        source.note("--duration is only for one picture under --steer")
    unmoving = source.length == 1 or brief.stills
    if unmoving and not brief.cue and brief.task == Task.from_words("moving"):
        source.note("nothing moves in a picture, so `moving` finds nothing: give another --task")
    frames = source if source.live else read_ahead(source)  # a live frame must not wait
    frames = brief.cue.awaited(frames) if brief.cue else frames
    observer, last = Observer(brief.task, settings, settings.gaze, settings.head), -1
    if brief.steer:
        results = _steered(frames, source, brief, settings)
    elif brief.chooses:
        source.note("the fovea stays at the image's centre, wherever the target is; see --steer")
        results = _chosen(frames, brief, observer)
    else:
        results = (Result(*seen) for seen in scenes(frames, observer, brief.stills))
    for result in results:
        last = result.frame.index
        yield result
    if brief.cue and last < brief.cue.frame:  # the look-ahead took it
        raise brief.cue.missed(last)
    if outside := observer.gaze.detections.skipped:
        source.note(f"skipped {outside} detections that lie outside the image")
    for note in _detector_notes(brief, last):
        source.note(note)
