"""Skies, the layers of distance behind a level, trees, particles and the title."""

from dataclasses import dataclass
from math import cos, pi, sin

import numpy as np
from paint import OUTLINE, Canvas, Field, Point, fade, melt, ramp, rgb, save, union, within

WIDTH, DENSITY = 32, 48


@dataclass(frozen=True)
class Palette:
    """A part has three colours: its haze or shadow, its body and its lit edge."""

    name: str
    sky: dict[float, str]
    light: str
    clouds: str
    peaks: str
    hills: str
    woods: str
    bark: str
    leaves: str
    is_night: bool = False


DAY = Palette(
    "day",
    {3: "ffe2ad", 6: "ffd9b8", 9: "9fd6e3", 13.5: "4f9fdc"},
    "fff6d6",
    "f5d3cc fff1e6 ffffff",
    "f7dcc0 9c9fd1 f5d9dc",
    "cfe0b8 6fb0b0 9bcfb8",
    "7dbf9e 3f9483 7cc48a",
    "5a3436 7d4c3d a8714d",
    "d1542e f0863a ffbf52",
)
NIGHT = Palette(
    "night",
    {3: "c76b98", 5.5: "6e4a9c", 9: "2b2a6b", 13.5: "11143a"},
    "dfe6ff",
    "3d3780 52489a 8f86cf",
    "9c5a9c 3a3480 8580cf",
    "5f4796 272a66 424a94",
    "33357a 171f4d 2c4580",
    "241a3d 3a2a52 65528c",
    "6b3a9c a052b8 eb8fd6",
    is_night=True,
)


def sky(palette: Palette) -> Canvas:
    c, rng, centre = Canvas(WIDTH, 13.5, DENSITY), np.random.default_rng(1), (5.5, 10.2)
    c.fill(c.y - 99, ramp(c.y, palette.sky))
    for x, y, size in rng.uniform((-16, 6, 0.012), (16, 13.5, 0.036), (170 if palette.is_night else 0, 3)):
        c.fill(c.disc((x, y), size), "ffffff", (y - 5) / 9)
    orb = c.disc(centre, 1.05)
    c.wash(np.exp(-np.maximum(orb, 0) / 1.7) * (0.3 if palette.is_night else 0.75), palette.light)
    if not palette.is_night:
        bearing = np.arctan2(*c.offset(centre))
        rays = fade(np.sin(bearing * 11) + 0.6 * np.sin(bearing * 17 + 1), 0, 0.9)
        c.wash(rays * fade(orb, 13, 0) * 0.16, palette.light)
    c.fill(orb, "f2f3ff" if palette.is_night else "fffdf0")
    for x, y, size in [
        (-0.35, 0.3, 0.24),
        (0.35, -0.3, 0.3),
        (-0.4, -0.45, 0.13),
        (0.3, 0.55, 0.11),
    ] * palette.is_night:
        c.fill(c.disc((centre[0] + x, centre[1] + y), size), "cfd2f2")
    return c


def clouds(palette: Palette) -> Canvas:
    c, rng = Canvas(WIDTH, 5, DENSITY, repeats=True), np.random.default_rng(4)
    for x, y, size in [(-12, 2.6, 1), (-4.5, 0.9, 0.7), (2, 3.2, 0.6), (9.5, 1.2, 1.1)]:
        puffs = (
            c.disc((x + i * 0.72 * size, y + 0.1), size * (1.05 - 0.2 * abs(i)) * rng.uniform(0.75, 1.1))
            for i in range(-3, 4)
        )
        c.solid(within(union(puffs) + 0.12, y + 0.12 - c.y) - 0.12, palette.clouds, 0.2, 0)
    return c


def distant(c: Canvas, shape: Field, tones: str, haze: Point, rim: Point) -> None:
    """A silhouette that sinks into mist, from the second height of `haze` down to the first."""
    mist, body, lit = tones.split()
    c.fill(shape, body)
    c.fill(within(shape, -c.moved(shape, -rim[0], -rim[1])), lit)
    c.fill(shape, mist, fade(c.y, haze[1], haze[0]))


def peaks(palette: Palette) -> Canvas:
    c = Canvas(WIDTH, 10, DENSITY, repeats=True)
    mist, body, lit = palette.peaks.split()
    crags = 0.1 * c.wave(23) + 0.05 * c.wave(51, 1)
    for x, height in [(-7.5, 7.6), (6, 7.3), (15, 7.8), (-12, 9.1), (-2, 9.4), (10.5, 8.3), (2.5, 7)]:
        across, up = c.offset((x, height))
        shape = (up + np.hypot(across, 0.15) * 0.85 + crags) * 0.7
        sunny = 0.18 * np.sin(up * 3 + x) - up * 0.16 - across
        c.fill(shape, body)
        c.fill(within(shape, 7.7 + 0.2 * c.wave(37) + crags - c.y), lit, 0.55)
        c.fill(within(shape, sunny), lit, 0.45)
        c.fill(shape, mist, fade(c.y, 8.5, 3.5))
    return c


def hills(palette: Palette) -> Canvas:
    c, rng = Canvas(WIDTH, 8, DENSITY, repeats=True), np.random.default_rng(2)
    for level, phase, size in [(5.2, 0, 0.8), (4.1, 2.4, 1.2)]:
        crest = level + 0.5 * c.wave(2, phase) + 0.25 * c.wave(5, phase * 2)
        shape = c.y - crest
        for column in rng.integers(0, crest.size, 60):
            across, up = c.offset((c.x[0, column], crest[0, column] + size * rng.uniform(0.5, 1.2)))
            tiers = 0.3 * size * (-up / size * 3.5 % 1) / 3.5
            shape = np.minimum(shape, abs(across) + up * 0.27 - tiers * (up < 0))
        distant(c, shape, palette.hills, (level - 2.2, level + 1.2), (0.05, 0.04))
    return c


def foliage(c: Canvas, centre: Point, half: Point, rng: np.random.Generator) -> Field:
    turns = np.linspace(0, 2 * pi, 13)[1:] + rng.uniform(-0.15, 0.15, 12)
    puffs = (
        c.disc((centre[0] + half[0] * cos(t), centre[1] + half[1] * sin(t)), half[0] * rng.uniform(0.27, 0.42))
        for t in turns
    )
    return union([c.box(centre, (half[0], half[1]), half[1] * 0.9), *puffs])


def woods(palette: Palette) -> Canvas:
    c, rng = Canvas(WIDTH, 9, DENSITY, repeats=True), np.random.default_rng(3)
    for x, y, size in [
        (-14, 6.3, 1.2),
        (-11.6, 5, 0.85),
        (-5, 5.4, 1),
        (2.2, 6.6, 1.3),
        (4.7, 4.9, 0.8),
        (10.5, 5.2, 0.95),
    ]:
        trunk = union(
            [
                c.stroke([(x + 0.15, 0), (x, y)], 0.26, 0.1),
                c.stroke([(x, y - 1.7 * size), (x + 0.6 * size, y - 0.5)], 0.08),
            ]
        )
        distant(c, trunk, palette.woods, (-1, 9), (0.05, 0))
        for right, up, half in [(0, 0.5, 0.75), (-0.65, -0.2, 0.6), (0.65, -0.3, 0.55)]:
            crown = foliage(c, (x + right * size, y + up * size), (half * size, half * size * 0.55), rng)
            distant(c, crown, palette.woods, (-1, 9), (0.08, 0.14))
    for level in (3, 2.1):
        shrubs = (c.disc((x, level + rng.uniform(-0.5, 0.2)), rng.uniform(0.55, 0.95)) for x in np.arange(-16, 16, 0.8))
        distant(c, union([c.y - level, *shrubs]), palette.woods, (level - 2.6, level + 1), (0.06, 0.12))
    return c


def leafy(c: Canvas, centre: Point, half: Point, tones: str, rng: np.random.Generator) -> None:
    shape = foliage(c, centre, half, rng)
    c.solid(shape, tones, half[0] * 0.26, 0)
    for x, y in rng.uniform(-0.9, 0.9, (9, 2)):
        leaf = c.oval((centre[0] + x * half[0], centre[1] + y * half[1]), (0.11, 0.055), rng.uniform(0.2, 1))
        c.fill(leaf, tones.split()[2 if y > -0.2 else 0], 0.8)


def tree(palette: Palette) -> Canvas:
    c, rng = Canvas(7, 7.5, 72), np.random.default_rng(8)
    shade = rgb(palette.leaves.split()[0]) * 0.8
    c.fill(foliage(c, (0, 5), (1.9, 0.9), rng), shade)
    trunk = melt(
        c.stroke([(0, 0), (0.12, 1.4), (-0.08, 2.8), (0.05, 5)], 0.4, 0.2), c.oval((0, -0.05), (0.8, 0.14)), 0.3
    )
    for bough in ([(0.05, 2.3), (1, 3.2), (1.6, 4.3)], [(-0.05, 2.8), (-1, 3.5), (-1.5, 4.4)]):
        trunk = melt(trunk, c.stroke(bough, 0.17, 0.08), 0.15)
    c.solid(trunk, palette.bark, 0.26, 0)
    c.fill(c.oval((0.12, 1.55), (0.13, 0.2)), shade * 0.25)
    for centre, half in [
        ((0, 6), (1.3, 0.7)),
        ((-1.75, 4.75), (1.1, 0.55)),
        ((1.75, 4.7), (1.1, 0.6)),
        ((0.1, 5), (0.85, 0.4)),
    ]:
        leafy(c, centre, half, palette.leaves, rng)
    return c


def bush() -> Canvas:
    c, rng = Canvas(3, 1.5, 72), np.random.default_rng(5)
    leafy(c, (-0.35, 0.35), (0.72, 0.55), "21704f 2f8a4a 5cb947", rng)
    leafy(c, (0.6, 0.1), (0.55, 0.4), "2a8050 45a348 8ad455", rng)
    for x, y in [(-0.7, 0.6), (-0.3, 0.85), (-0.1, 0.45), (0.65, 0.4)]:
        c.solid(c.disc((x, y), 0.06), "b82445 f0434f ffb3a1", 0.03, 0)
    return c


def title() -> Canvas:
    c = Canvas(7.5, 2)

    def arc(x: float, y: float, radius: float, start: float) -> list[Point]:
        return [(x + radius * cos(start + pi * i / 10), y + radius * sin(start + pi * i / 10)) for i in range(11)]

    letters: dict[str, list[list[Point]]] = {
        "N": [[(0, 0), (0, 1), (0.6, 0), (0.6, 1)]],
        "U": [[(0, 1), *arc(0.3, 0.3, 0.3, pi), (0.6, 1)]],
        "T": [[(0, 1), (0.6, 1)], [(0.3, 1), (0.3, 0)]],
        "R": [[(0, 0), (0, 1)], [(0, 0.44), *arc(0.3, 0.72, 0.28, -pi / 2), (0, 1)], [(0.28, 0.42), (0.58, 0)]],
    }
    places = zip("NUTRUN", (-3.35, -2.25, -1.2, 0.3, 1.36, 2.46))
    word = union(
        c.stroke([(left + x + 0.14 * y, 0.52 + y + 0.05 * sin(left * 3)) for x, y in line], 0.17)
        for letter, left in places
        for line in letters[letter]
    )
    c.fill(union([word, c.moved(word, 0, -0.12)]) - 0.1, OUTLINE)
    c.fill(word, ramp(c.y, {0.4: "f0702e", 1.1: "ffc933", 1.7: "ffe98a"}))
    c.fill(within(word, -c.moved(word, -0.02, -0.06)), "fffbe0")
    return c


def make() -> None:
    for palette in (DAY, NIGHT):
        for layer in (sky, clouds, peaks, hills, woods, tree):
            save(f"{palette.name}/{layer.__name__}", layer(palette))
    for picture in (bush, title):
        save(picture.__name__, picture())

    glow, spark, leaf, puff = Canvas(1, 1, 128), Canvas(1, 1, 64), Canvas(1, 1, 48), Canvas(1, 1, 48)
    glow.wash(fade(glow.disc((0, 0.5), 0), 0.5, 0) ** 3, "ffffff")
    spark.fill((np.sqrt(abs(spark.x)) + np.sqrt(abs(spark.y - 0.5)) - 0.7) * 0.4, "ffffff")
    leaf.solid(within(leaf.disc((0, 0.2), 0.55), leaf.disc((0, 0.8), 0.55)), "cfcfcf ffffff ffffff", 0.22, 0)
    puff.solid(puff.disc((0, 0.5), 0.46), "dcdcdc ffffff ffffff", 0.18, 0)
    for name, canvas in {"glow": glow, "spark": spark, "leaf": leaf, "puff": puff}.items():
        save(name, canvas)
