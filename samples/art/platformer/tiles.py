"""The tileset. Its rows are: ground and planks; plants; stones and fences; water; roots and vines."""

from math import cos, sin, tau

import numpy as np
from paint import OUTLINE, PROJECT, Canvas, Field, fade, ramp, save, save_grid, union, within

LEAF, WOOD, STONE = "2f8a4a 5cb947 a4de5c", "8f5a33 c48a4d ecc078", "5a4256 7d6172 a3858c"
SOIL = "5e3b3a"


def ground(open_ends: bool = False, open_sides: bool = False, open_corners: bool = False) -> Canvas:
    """One of the five tiles of `AutoTile::Cut`. Nothing that differs between them crosses a tile's middle."""
    c = Canvas(1, 1)
    x, y = np.broadcast_arrays(c.x, c.y)
    shape = c.box((0, 0.5), (0.5 if open_sides else 9, 0.5 if open_ends else 9), 0.2)
    corner = np.hypot(0.5 - abs(x), 0.5 - abs(y - 0.5))
    depth: Field = corner if open_corners else -shape
    c.fill(shape, SOIL)
    for at, half in [((-0.27, 0.2), 0.07), ((0.2, 0.68), 0.09), ((0.3, 0.3), 0.04), ((-0.17, 0.78), 0.035)]:
        c.fill(within(shape, c.oval(at, (half * 1.4, half))), "583636")
    ripple = 0.018 * (np.cos(y * tau * 2) + np.cos(x * tau * 2))
    c.fill(within(shape, depth - 0.3 + ripple), "774a3f")
    c.fill(within(shape, depth - 0.15 - ripple), "966048")
    if open_ends or open_corners:
        below = corner + (y < 0.5) if open_corners else 1 - y
        turf = below - 0.22 - 0.11 * abs(np.cos(x * tau * 1.5))
        c.fill(within(shape, turf - 0.09), "45282f", 0.75)
        c.fill(within(shape, turf), "2f8a4a")
        c.fill(within(shape, turf + 0.06), "5cb947")
        c.fill(within(shape, below - 0.1 - 0.015 * np.cos(x * tau * 2)), "a4de5c")
    c.fill(within(shape, -shape - 0.03), OUTLINE)
    return c


def board(c: Canvas, left: float, right: float, top: float) -> None:
    shape = c.box(((left + right) / 2, top - 0.16), ((right - left) / 2, 0.13), 0.08)
    c.solid(shape, WOOD, 0.07)
    c.fill(within(shape + 0.06, abs(c.y - top + 0.15 + 0.015 * np.sin(c.x * tau)) - 0.008), "8f5a33", 0.7)


def plank(left: float, right: float) -> Canvas:
    c = Canvas(1, 1)
    board(c, left, right, 1)
    c.solid(c.disc((0, 0.84), 0.035), STONE, 0.02, 0.012)
    return c


def post() -> Canvas:
    c = Canvas(1, 1)
    c.solid(c.box((0, 0.5), (0.08, 9)), "523030 6e4436 8f5a33", 0.08)
    return c


def raft() -> Canvas:
    c = Canvas(3, 1)
    for x, radius in [(-1, 0.22), (1, 0.22), (-0.55, 0.3), (0.55, 0.3), (0, 0.36)]:
        c.solid(c.disc((x, 0.62), radius), "b9b4e6 eef0ff ffffff", 0.1, 0)
    board(c, -1.46, 1.46, 1)
    for x in (-1.1, 1.1):
        c.solid(c.box((x, 0.84), (0.06, 0.13), 0.03), "14808a 22b8b0 7be8d0", 0.03, 0.02)
    return c


def brambles() -> Canvas:
    c = Canvas(1, 1)
    for x, tip in [(-0.3, (-0.43, 0.5)), (0.3, (0.43, 0.52)), (-0.12, (-0.17, 0.7)), (0.12, (0.16, 0.64))]:
        thorn = c.stroke([(x, 0), tip], 0.13, 0.002)
        c.solid(thorn, "7a1f4d b02e5e e85f7a", 0.08)
        c.fill(within(thorn, tip[1] - 0.17 - c.y), "ffe6dc")
    c.solid(union(c.disc((x, 0), 0.17) for x in (-0.29, 0, 0.29)), "3d2447 573063 7d4585")
    return c


def grass(seed: int, petals: str | None = None) -> Canvas:
    c, rng = Canvas(1, 1), np.random.default_rng(seed)
    for x in (-0.22, 0.2) if petals else ():
        top = (x + rng.uniform(-0.08, 0.08), rng.uniform(0.3, 0.58))
        c.fill(c.stroke([(x, 0), top], 0.018), "2f8a4a")
        ring = (c.disc((top[0] + 0.07 * sin(tau * i / 5), top[1] + 0.07 * cos(tau * i / 5)), 0.05) for i in range(5))
        c.fill(union(ring), petals or "")
        c.fill(c.disc(top, 0.04), "ffc933")
    for ink, tallest in [("2f8a4a", 0.4), ("6cc64c", 0.26)]:
        for x in rng.uniform(-0.36, 0.36, 6):
            height, bend = rng.uniform(0.5, 1) * tallest, rng.uniform(-0.12, 0.12)
            c.fill(c.stroke([(x, 0), (x + bend * 0.3, height * 0.6), (x + bend, height)], 0.04, 0.004), ink)
    return c


def mushrooms(tones: str) -> Canvas:
    c = Canvas(1, 1)
    for x, height, radius in [(-0.12, 0.3, 0.19), (0.2, 0.15, 0.13)]:
        c.solid(c.stroke([(x + 0.03, 0), (x, height)], 0.045), "d9b48f ffecc9 ffffff", 0.03, 0.018)
        c.solid(within(c.disc((x, height - 0.02), radius), height - c.y), tones, 0.04, 0.018)
    return c


def stones(*places: tuple[float, float, float], tones: str = STONE, outline: float = 0.022) -> Canvas:
    c = Canvas(1, 1)
    for x, y, size in places:
        c.solid(c.oval((x, y), (size, size * 0.72), x), tones, size * 0.35, outline)
    return c


def fence() -> Canvas:
    c = Canvas(1, 1)
    c.solid(union(c.box((0, y), (9, 0.04)) for y in (0.22, 0.48)), WOOD, 0.03, 0.02)
    c.solid(union(c.box((x, 0.2), (0.07, 0.48), 0.07) for x in (-0.25, 0.25)), WOOD, 0.05, 0.02)
    return c


def signpost() -> Canvas:
    c = Canvas(1, 1)
    c.solid(c.box((0, 0.3), (0.05, 0.5)), WOOD, 0.04)
    c.solid(c.box((0, 0.7), (0.4, 0.22), 0.06), WOOD)
    c.fill(
        union(
            [c.stroke([(-0.22, 0.7), (0.2, 0.7)], 0.035), c.stroke([(0.08, 0.81), (0.22, 0.7), (0.08, 0.59)], 0.035)]
        ),
        "fff4e0",
    )
    return c


def roots(seed: int) -> Canvas:
    c, rng = Canvas(1, 1), np.random.default_rng(seed)
    for x, length in [(-0.2, 0.2), (0.18, 0.13)]:
        path = [(x + rng.uniform(-0.09, 0.09), 1 - length * i) for i in range(5)]
        fork = [path[1], (path[1][0] + x * 0.8, path[2][1]), (path[1][0] + x, path[3][1])]
        c.fill(union([c.stroke(path, 0.045, 0.008), c.stroke(fork, 0.025, 0.006)]), "8a5c48", fade(c.y, 1, 0.8))
    return c


def fossil() -> Canvas:
    c = Canvas(1, 1)
    spiral = [(0.025 * turn * cos(turn), 0.5 + 0.025 * turn * sin(turn)) for turn in np.linspace(0.5, 12, 40)]
    c.fill(c.stroke(spiral, 0.015, 0.055), "94705f")
    return c


def vines(*strands: tuple[float, int]) -> Canvas:
    c = Canvas(1, 1)
    for x, leaves in strands:
        c.fill(c.stroke([(x, 1), (x, 1 - leaves * 0.12)], 0.014), "2f8a4a")
        for i in range(1, leaves + 1):
            c.solid(c.oval((x + 0.06 * (-1) ** i, 1 - i * 0.12), (0.08, 0.045), -0.7 * (-1) ** i), LEAF, 0.03, 0)
    return c


def water(phase: float | None) -> Canvas:
    c = Canvas(1, 1)
    if phase is None:
        c.fill(c.y - 9, "1f6fa8", 0.93)
        return c
    c.fill(c.y - 0.84 - 0.04 * c.wave(1, 2 - phase), "8fe3e8", 0.6)
    surface = c.y - 0.76 - 0.045 * c.wave(1, phase)
    c.fill(surface, ramp(c.y, {0: "1f6fa8", 0.75: "3fbcd4"}), 0.8 + 0.13 * fade(c.y, 0.7, 0))
    c.fill(abs(surface) - 0.02, "eafcff")
    return c


def make() -> None:
    buried = "4d2f33 704a45 855a50"
    cells = [
        ground(True, True),
        ground(),
        ground(open_ends=True),
        ground(open_sides=True),
        ground(open_corners=True),
        plank(-0.46, 9),
        plank(-9, 9),
        plank(-9, 0.46),
        grass(1),
        grass(2),
        grass(3, "ffffff"),
        grass(4, "ff8fb3"),
        grass(5, "b3a1ff"),
        mushrooms("c9502a ee7d32 ffab52"),
        mushrooms("22a8d8 6bf0f0 e0ffff"),
        brambles(),
        stones((-0.1, 0.08, 0.28), (0.26, 0.04, 0.16)),
        stones((0, 0.5, 0.3), (0.3, 0.24, 0.12), tones=buried, outline=0),
        stones((-0.2, 0.6, 0.16), (0.2, 0.35, 0.2), tones=buried, outline=0),
        stones((0.1, 0.5, 0.2), tones=STONE, outline=0),
        fence(),
        signpost(),
        post(),
        water(None),
        *(water(tau * frame / 8) for frame in range(8)),
        roots(1),
        roots(2),
        fossil(),
        vines((-0.2, 7), (0.18, 4)),
        vines((-0.1, 3), (0.22, 5)),
    ]
    save_grid(PROJECT / "textures" / "tiles.png", cells, 8)
    save("raft", raft())
