"""Whatever moves: the squirrel, its enemies, and the things that it collects and bounces on."""

from math import cos, pi, sin, tau

from paint import OUTLINE, Canvas, Point, melt, save, save_sheet, union, within

FUR, DARK_FUR, CREAM = "c9502a ee7d32 ffab52", "9c3a26 b9492a c9502a", "ffecc9"
GOLD = "d9821a ffc933 fff3a6"


def cycle(frames: int) -> list[float]:
    return [tau * frame / frames for frame in range(frames)]


def eye(c: Canvas, at: Point, size: float) -> None:
    c.fill(c.oval(at, (size * 0.75, size)), OUTLINE)
    c.fill(c.disc((at[0] + size * 0.22, at[1] + size * 0.38), size * 0.34), "ffffff")


def tail(c: Canvas, root: Point, sweep: float, ripple: float) -> None:
    """`sweep` is 0 for a tail that stands, and 1 for one that streams behind."""
    (x, y), puffs = root, []
    for step in range(12):
        along = step / 11
        standing = 3.1 - 3.4 * along + 4.4 * along**3
        heading = standing + (2.75 - 1.0 * along + 1.3 * along**2 - standing) * sweep + 0.2 * sin(ripple - along * 4)
        x, y = x + cos(heading) * 0.074, y + sin(heading) * 0.095
        puffs.append(c.disc((x, y), 0.08 + 0.15 * sin(along * 2.5) ** 1.3))
    shape = union(puffs)
    c.solid(shape, FUR, 0.1)
    c.fill(within(shape, c.disc((x - 0.05, y), 0.2) + 0.025 * c.wave(16)), CREAM)


def squirrel_head(c: Canvas, x: float, y: float, ears: float, is_awake: bool) -> None:
    c.solid(c.stroke([(x + 0.09, y + 0.17), (x + 0.12 - ears, y + 0.42)], 0.075, 0.02), DARK_FUR)
    ear = [(x - 0.1, y + 0.16), (x - 0.15 - ears, y + 0.44)]
    skull = melt(c.oval((x, y), (0.265, 0.235)), c.oval((x + 0.19, y - 0.06), (0.15, 0.11)), 0.08)
    head = melt(skull, c.stroke(ear, 0.1, 0.025), 0.03)
    c.solid(head, FUR, 0.05)
    c.fill(within(c.stroke(ear, 0.05, -0.01), y + 0.2 - c.y), "ffc4a8")
    c.fill(within(head, c.oval((x + 0.15, y - 0.15), (0.24, 0.125), 0.2)), CREAM)
    c.fill(c.oval((x, y - 0.085), (0.055, 0.035)), "ff8f78", 0.8)
    c.fill(c.oval((x + 0.33, y - 0.015), (0.042, 0.034)), OUTLINE)
    c.fill(c.stroke([(x + 0.15, y - 0.1), (x + 0.2, y - 0.125), (x + 0.26, y - 0.115)], 0.009), OUTLINE)
    if is_awake:
        eye(c, (x + 0.11, y + 0.035), 0.072)
    else:
        c.fill(c.stroke([(x + 0.05, y + 0.03), (x + 0.11, y + 0.005), (x + 0.17, y + 0.03)], 0.014), OUTLINE)


def squirrel(
    bob: float, lean: float, stride: float | None, sweep: float, ripple: float, is_awake: bool = True
) -> Canvas:
    """`stride` is the legs' place in their cycle, or None for standing."""
    c = Canvas(2.5, 1.5)
    hip, neck = (-0.03, 0.3 + bob), (0.02 + lean, 0.54 + bob)

    def limbs(phase: float, side: float) -> tuple[Point, Point]:
        if stride is None:
            return (side * 0.07, 0.085), (neck[0] + 0.15 - side * 0.03, neck[1] - 0.17)
        swing, lift = cos(stride + phase), max(0, -sin(stride + phase))
        return (0.24 * swing, 0.085 + 0.13 * lift + bob * abs(swing)), (neck[0] - 0.19 * swing, neck[1] - 0.17)

    def draw_limbs(phase: float, side: float, tones: str) -> None:
        foot, hand = limbs(phase, side)
        c.solid(
            union([c.stroke([hip, foot], 0.1, 0.045), c.oval((foot[0] + 0.05, foot[1]), (0.11, 0.052))]),
            tones,
            0.04,
            0.022,
        )
        c.solid(c.stroke([(neck[0], neck[1] - 0.07), hand], 0.05), tones, 0.03, 0.022)

    tail(c, (hip[0] - 0.12, hip[1] - 0.04), sweep, ripple)
    draw_limbs(pi, 1, DARK_FUR)
    body = c.stroke([hip, neck], 0.19, 0.14)
    c.solid(body, FUR)
    c.fill(within(body, c.oval((0.13 + lean / 2, 0.34 + bob), (0.13, 0.19))), CREAM)
    draw_limbs(0, -1, FUR)
    flying = [
        (neck[0] - 0.1 - i * (0.04 + 0.06 * sweep), neck[1] - i * 0.05 * (1 - sweep) + 0.012 * i * sin(ripple * 2 - i))
        for i in range(5)
    ]
    c.solid(union([c.stroke(flying, 0.04, 0.06), c.box(neck, (0.18, 0.06), 0.06)]), "14808a 22b8b0 7be8d0", 0.04, 0.022)
    squirrel_head(c, neck[0] + 0.04 + lean / 2, neck[1] + 0.25, sweep * 0.1, is_awake)
    return c


def beetle(phase: float) -> Canvas:
    c = Canvas(1.5, 1)
    bob = 0.015 * sin(2 * phase)
    for leg in range(4):
        x, step = -0.33 + leg * 0.19, phase + leg * pi
        c.fill(c.stroke([(x, 0.25), (x + 0.08 * cos(step), 0.06 + 0.05 * max(0, -sin(step)))], 0.045, 0.035), OUTLINE)
    horn = c.stroke([(0.46, 0.34 + bob), (0.6, 0.46 + bob), (0.6, 0.64 + bob)], 0.07, 0.015)
    c.solid(melt(c.disc((0.35, 0.32 + bob), 0.19), horn, 0.04), "33284f 4a3d70 7566a8")
    shell = within(c.oval((-0.09, 0.27 + bob), (0.42, 0.46)), 0.17 + bob - c.y)
    c.solid(shell, "6a2c9c 9548d1 cf8cf5", 0.09)
    for x, y, radius in [(-0.3, 0.38, 0.06), (-0.08, 0.53, 0.075), (0.1, 0.35, 0.06), (-0.11, 0.3, 0.04)]:
        c.fill(c.disc((x, y + bob), radius), "f2c8ff", 0.85)
    c.fill(c.disc((0.41, 0.34 + bob), 0.085), "ffffff")
    eye(c, (0.44, 0.33 + bob), 0.05)
    c.fill(c.stroke([(0.33, 0.45 + bob), (0.5, 0.39 + bob)], 0.026), OUTLINE)
    return c


def wasp(phase: float) -> Canvas:
    c = Canvas(1.25, 1.25)
    for lag in (0, 0.55):
        turn = 1.8 + lag + 0.45 * sin(phase)
        wing = c.oval((0.04 + 0.27 * cos(turn), 0.66 + 0.27 * sin(turn)), (0.25, 0.11), turn)
        c.fill(wing, "e3f6ff", 0.7)
        c.fill(abs(wing) - 0.012, OUTLINE, 0.7)
    c.solid(c.stroke([(-0.3, 0.4), (-0.54, 0.27)], 0.07, 0.005), "33284f 4a3d70 7566a8")
    body = c.oval((0, 0.48), (0.38, 0.28), 0.15)
    c.solid(body, GOLD, 0.08)
    for radius in (0.38, 0.58):
        c.fill(within(body, abs(c.disc((0.36, 0.53), radius)) - 0.048), OUTLINE)
    c.fill(c.disc((0.22, 0.53), 0.095), "ffffff")
    eye(c, (0.25, 0.52), 0.06)
    c.fill(c.stroke([(0.13, 0.65), (0.32, 0.58)], 0.024), OUTLINE)
    return c


def coin(turn: float) -> Canvas:
    c = Canvas(0.75, 0.75)
    width, edge = max(abs(cos(turn)), 0.22), 0.045 * sin(turn) * (1 if cos(turn) > 0 else -1)
    faces = [c.oval((edge * side, 0.375), (0.29 * width, 0.29)) for side in (-1, 0, 1)]
    c.fill(union(faces) - 0.028, "7a3d12")
    c.fill(union(faces), "d9821a")
    c.solid(faces[2], GOLD, 0.05, 0)
    c.fill(abs(c.oval((edge, 0.375), (0.2 * width, 0.2))) - 0.011, "e39a1f")
    c.solid(c.oval((edge, 0.375), (0.055 * width, 0.125)), "fff3a6 e8a020 c9741a", 0.03, 0)
    return c


def nut() -> Canvas:
    c = Canvas(1.5, 1.5, 192)
    shell = melt(c.oval((0, 0.62), (0.43, 0.41)), c.disc((0, 0.17), 0.02), 0.22)
    c.solid(shell, GOLD, 0.13)
    c.fill(c.oval((0.24, 0.55), (0.05, 0.12), -0.4), "ffffff", 0.85)
    c.solid(c.stroke([(0, 1.1), (0.03, 1.26), (0.13, 1.36)], 0.055, 0.04), "6b3d26 8f5a33 b98049")
    for x in (-0.36, 0.36, -0.19, 0.19, 0):
        c.solid(c.oval((x, 0.94 - abs(x) * 0.22), (0.135, 0.22), x * 1.7), "2f8a4a 5cb947 b2e364", 0.06, 0.022)
    return c


def toadstool(squash: float) -> Canvas:
    c = Canvas(1.75, 1.25)
    rim, half = 0.42 - 0.25 * squash, (0.6 + 0.17 * squash, 0.45 - 0.15 * squash)
    c.solid(c.stroke([(0, 0.05), (0, rim)], 0.21, 0.15), "d9b48f ffecc9 ffffff")
    cap = within(c.oval((0, rim), half) + 0.06, rim + 0.03 - c.y) - 0.06
    c.solid(cap, "b82445 f0434f ff8a7a", 0.09)
    for x, y, radius in [(-0.55, 0.35, 0.08), (-0.05, 0.65, 0.1), (0.5, 0.35, 0.09), (0.02, 0.15, 0.05)]:
        c.fill(c.oval((x * half[0], rim + y * half[1]), (radius * 1.25, radius)), "fff4e0")
    return c


def lantern(is_lit: bool) -> Canvas:
    c = Canvas(1.5, 2.25)
    c.fill(c.stroke([(0.3, 1.98), (0.3, 1.7)], 0.018), OUTLINE)
    post = [c.stroke([(-0.25, 0), (-0.28, 2.1)], 0.085, 0.06), c.stroke([(-0.42, 1.95), (0.42, 2)], 0.05)]
    c.solid(union([*post, c.stroke([(-0.27, 1.6), (0.05, 1.95)], 0.035)]), "6b3d26 8f5a33 b98049", 0.05)
    c.solid(c.box((0.3, 1.45), (0.17, 0.21), 0.08), "ffb338 ffe27a fffbe0" if is_lit else "4a5570 66779a 93a6c4")
    c.solid(
        union([c.box((0.3, 1.69), (0.19, 0.04), 0.04), c.box((0.3, 1.22), (0.13, 0.03), 0.03)]),
        "33284f 4a3d70 7566a8",
        0.02,
    )
    return c


def make() -> None:
    save_sheet(
        "squirrel",
        {
            "idle": (
                110,
                [squirrel(0.012 * sin(p), 0, None, 0, p, is_awake=i != 13) for i, p in enumerate(cycle(8) * 2)],
            ),
            "run": (50, [squirrel(0.02 + 0.035 * cos(2 * p), 0.1, p, 0.75, p) for p in cycle(8)]),
            "jump": (90, [squirrel(0.04, 0.04, -0.6, 1.15, p) for p in cycle(3)]),
            "fall": (70, [squirrel(0.04, -0.02, 3.9, 0.15, p) for p in cycle(3)]),
            "hurt": (100, [squirrel(0.04, -0.1, 0, 0.4, 0, is_awake=False)]),
        },
    )
    save_sheet("beetle", {"walk": (80, [beetle(p) for p in cycle(6)])})
    save_sheet("wasp", {"fly": (35, [wasp(p) for p in cycle(4)])})
    save_sheet("coin", {"spin": (80, [coin(p / 2) for p in cycle(8)])})
    save_sheet(
        "toadstool",
        {"rest": (100, [toadstool(0)]), "bounce": (50, [toadstool(s) for s in (1, 0.3, -0.7, -0.3, 0.3, 0)])},
    )
    save_sheet("lantern", {"dark": (100, [lantern(False)]), "lit": (100, [lantern(True)])})
    save("nut", nut())
