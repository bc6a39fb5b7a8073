"""A small painter. A shape is its signed distance at each pixel: below zero inside, in world units."""

import json
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Field = NDArray[np.floating]
Point = tuple[float, float]
Ink = str | Field

PROJECT = Path(__file__).resolve().parents[2] / "platformer"
TEXELS_PER_UNIT = 96
OUTLINE = "38202e"


def rgb(ink: Ink) -> Field:
    if isinstance(ink, str):
        return np.array(list(bytes.fromhex(ink)), np.float32) / 255
    return ink


def ramp(value: Field, stops: dict[float, str]) -> Field:
    """The colour for each value, between stops that are listed in rising order."""
    channels = np.array([rgb(code) for code in stops.values()]).T
    return np.stack([np.interp(value, list(stops), channel) for channel in channels], -1)


def fade(value: Field, none_at: float, full_at: float) -> Field:
    share = np.clip((value - none_at) / (full_at - none_at), 0, 1)
    return share * share * (3 - 2 * share)


def union(shapes: Iterable[Field]) -> Field:
    return reduce(np.minimum, shapes)


def melt(a: Field, b: Field, reach: float) -> Field:
    """A union with a fillet where the shapes meet."""
    overlap = np.maximum(reach - abs(a - b), 0)
    return np.minimum(a, b) - overlap * overlap / (4 * reach)


def within(shape: Field, mask: Field) -> Field:
    return np.maximum(shape, mask)


class Canvas:
    """Painted back to front. The origin is at the middle of the bottom edge, and Y is up."""

    def __init__(self, width: float, height: float, density: int = TEXELS_PER_UNIT, repeats: bool = False) -> None:
        self.width, self.density, self.repeats = width, density, repeats
        columns, rows = round(width * density), round(height * density)
        self.x: Field = ((np.arange(columns, dtype=np.float32) + 0.5) / density - width / 2)[None, :]
        self.y: Field = (height - (np.arange(rows, dtype=np.float32) + 0.5) / density)[:, None]
        self.premultiplied = np.zeros((rows, columns, 4), np.float32)

    def offset(self, point: Point) -> tuple[Field, Field]:
        across = self.x - point[0]
        if self.repeats:
            across = (across + self.width / 2) % self.width - self.width / 2
        return across, self.y - point[1]

    def disc(self, centre: Point, radius: float) -> Field:
        x, y = self.offset(centre)
        return np.sqrt(x * x + y * y) - radius

    def oval(self, centre: Point, half: Point, turn: float = 0) -> Field:
        x, y = self.offset(centre)
        u, v = (x * np.cos(turn) + y * np.sin(turn)) / half[0], (y * np.cos(turn) - x * np.sin(turn)) / half[1]
        reach = np.hypot(u, v) + 1e-6
        return reach * (reach - 1) / (np.hypot(u / half[0], v / half[1]) + 1e-7)

    def box(self, centre: Point, half: Point, rounding: float = 0) -> Field:
        x, y = self.offset(centre)
        u, v = abs(x) - half[0] + rounding, abs(y) - half[1] + rounding
        return np.hypot(np.maximum(u, 0), np.maximum(v, 0)) + np.minimum(np.maximum(u, v), 0) - rounding

    def stroke(self, points: Sequence[Point], radius: float, end_radius: float | None = None) -> Field:
        """A line through the points, which may taper."""
        radii = np.linspace(radius, radius if end_radius is None else end_radius, len(points))

        def segment(a: Point, b: Point, first: float, last: float) -> Field:
            (x, y), run, rise = self.offset(a), b[0] - a[0], b[1] - a[1]
            along = np.clip((x * run + y * rise) / (run * run + rise * rise), 0, 1)
            return np.hypot(x - run * along, y - rise * along) - (first + (last - first) * along)

        return union(segment(*ends, *sizes) for ends, sizes in zip(pairwise(points), pairwise(radii)))

    def wave(self, count: float, phase: float = 0) -> Field:
        """A sine that goes `count` times across the canvas."""
        return np.sin(self.x / self.width * count * 2 * np.pi + phase)

    def wash(self, opacity: Field, ink: Ink) -> None:
        share = np.broadcast_to(opacity, self.premultiplied.shape[:2])[..., None]
        self.premultiplied *= 1 - share
        self.premultiplied[..., :3] += rgb(ink) * share
        self.premultiplied[..., 3:] += share

    def fill(self, shape: Field, ink: Ink, opacity: float | Field = 1) -> None:
        self.wash(np.clip(0.5 - shape * self.density, 0, 1) * opacity, ink)

    def moved(self, shape: Field, right: float, up: float) -> Field:
        rows, columns = self.premultiplied.shape[:2]
        shape = np.broadcast_to(shape, (rows, columns))
        shape = shape.take(np.arange(rows) + round(up * self.density), 0, mode="clip")
        wanted = np.arange(columns) - round(right * self.density)
        return shape.take(wanted, 1, mode="wrap" if self.repeats else "clip")

    def solid(self, shape: Field, tones: str, depth: float = 0.06, outline: float = 0.028) -> None:
        """A shape that is lit from the upper right. `tones` names its shadow, body and highlight."""
        shadow, body, highlight = tones.split()
        if outline:
            self.fill(shape - outline, OUTLINE)
        self.fill(shape, body)
        self.fill(within(shape, -self.moved(shape, depth * 0.5, depth)), shadow)
        self.fill(within(shape, -self.moved(shape, -depth * 0.3, -depth * 0.55)), highlight)

    def image(self) -> Image.Image:
        alpha = self.premultiplied[..., 3:]
        colour = np.where(alpha > 0.002, self.premultiplied[..., :3] / np.maximum(alpha, 0.002), 0)
        return Image.fromarray((np.concatenate([colour, alpha], -1).clip(0, 1) * 255).round().astype(np.uint8))


def save_grid(path: Path, cells: Sequence[Canvas], columns: int) -> None:
    images = [cell.image() for cell in cells]
    width, height = images[0].size
    page = Image.new("RGBA", (width * columns, height * -(-len(images) // columns)))
    for index, image in enumerate(images):
        page.paste(image, (index % columns * width, index // columns * height))
    path.parent.mkdir(parents=True, exist_ok=True)
    page.save(path, optimize=True)


def save(name: str, canvas: Canvas) -> None:
    save_grid(PROJECT / "textures" / f"{name}.png", [canvas], 1)


def save_sheet(name: str, clips: dict[str, tuple[int, list[Canvas]]]) -> None:
    """Writes a sheet in Aseprite's format. Each clip is the milliseconds of a frame, and the frames."""
    cells = [cell for _, clip in clips.values() for cell in clip]
    columns = min(len(cells), 8)
    height, width = cells[0].premultiplied.shape[:2]
    frames: list[str] = []
    tags = []
    for tag, (duration, clip) in clips.items():
        tags.append({"name": tag, "from": len(frames), "to": len(frames) + len(clip) - 1})
        for number in range(len(clip)):
            row, column = divmod(len(frames), columns)
            place = {"x": column * width, "y": row * height, "w": width, "h": height}
            frames.append(json.dumps({"filename": f"{tag}{number}", "frame": place, "duration": duration}))
    save_grid(PROJECT / "sheets" / f"{name}.png", cells, columns)
    listed, meta = ",\n  ".join(frames), json.dumps({"image": f"{name}.png", "frameTags": tags})
    (PROJECT / "sheets" / f"{name}.json").write_text(f'{{"frames": [\n  {listed}\n], "meta": {meta}}}\n')
