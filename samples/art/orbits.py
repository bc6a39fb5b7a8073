"""Draws the textures of the Orbits sample: `python3 samples/art/orbits.py`. Needs numpy and Pillow."""

from pathlib import Path

import numpy as np
from PIL import Image

OUT = Path(__file__).resolve().parent.parent / "orbits" / "textures"
SUPERSAMPLE = 3


def grid(width, height=None):
    """Coordinates from -1 to 1, with y up."""
    xs = (np.arange(width) + 0.5) / width * 2 - 1
    ys = (np.arange(height or width) + 0.5) / (height or width) * 2 - 1
    return np.meshgrid(xs, -ys)


def step(low, high, value):
    t = np.clip((value - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def colour(code):
    return np.array([int(code[i : i + 2], 16) / 255 for i in (0, 2, 4)])


def mix(under, over, share):
    return under + (over - under) * np.asarray(share, float)[..., None]


def ramp(value, stops):
    places = list(stops)
    colours = np.array([colour(code) for code in stops.values()])
    return np.stack([np.interp(value, places, colours[:, i]) for i in range(3)], -1)


def noise(x, y, z, seed, octaves=4):
    """Fractal value noise from 0 to 1."""
    lattice = np.random.default_rng(seed).random((32, 32, 32))
    total = 0
    for octave in range(octaves):
        point = [np.asarray(axis) * 2**octave + 7.3 * octave for axis in (x, y, z)]
        cell = [np.floor(axis).astype(int) for axis in point]
        share = [step(0, 1, axis - low) for axis, low in zip(point, cell)]
        for corner in np.ndindex(2, 2, 2):
            value = lattice[tuple((low + side) % 32 for low, side in zip(cell, corner))]
            for part, side in zip(share, corner):
                value = value * (part if side else 1 - part)
            total = total + value / 2**octave
    return total / (2 - 2 ** (1 - octaves))


class Canvas:
    """Layers painted back to front, kept premultiplied."""

    def __init__(self, size):
        self.size = size
        self.x, self.y = grid(size * SUPERSAMPLE)
        self.r = np.hypot(self.x, self.y)
        self.rgba = np.zeros((*self.x.shape, 4))

    def paint(self, rgb, alpha):
        layer = np.ones_like(self.rgba)
        layer[..., :3] = np.clip(rgb, 0, 1)
        self.rgba = mix(self.rgba, layer, np.clip(np.broadcast_to(alpha, self.x.shape), 0, 1))

    def ellipse(self, x, y, width, height):
        return np.hypot((self.x - x) / width, (self.y - y) / height)

    def sphere(self, radius):
        """The normals of a ball, and where it is."""
        x, y = self.x / radius, self.y / radius
        return x, y, np.sqrt(np.clip(1 - x * x - y * y, 0, 1)), self.r < radius

    def save(self, name, edge):
        """`edge` fills the clear pixels, which filtering would otherwise blend in as black."""
        n = SUPERSAMPLE
        rgba = self.rgba.reshape(self.size, n, self.size, n, 4).mean((1, 3))
        alpha = rgba[..., 3:]
        rgb = np.where(alpha > 0.002, rgba[..., :3] / np.maximum(alpha, 1e-9), colour(edge))
        save(name, np.concatenate([rgb, alpha], -1))


def save(name, pixels):
    data = np.round(np.clip(pixels, 0, 1) * 255).astype(np.uint8)
    Image.fromarray(data).save(OUT / f"{name}.png", optimize=True)


def shade(rgb, x, y, z):
    light = step(-0.35, 0.9, -0.55 * x + 0.45 * y + 0.7 * z)
    return mix(rgb * colour("2a2c5c"), rgb * 1.08, light)


def sun():
    c = Canvas(256)
    angle = np.arctan2(c.y, c.x)
    rays = noise(np.cos(angle) * 4, np.sin(angle) * 4, 0, 1, 3)
    corona = np.exp(-np.maximum(c.r - 0.5, 0) * (10.5 - 6 * rays)) * step(1, 0.7, c.r)
    c.paint(ramp(corona, {0: "ff5a2a", 0.5: "ff9a30", 1: "ffd070"}), corona * 0.9)
    x, y, z, ball = c.sphere(0.5)
    heat = 0.62 * z + 0.55 * noise(x * 5, y * 5, z * 5, 2)
    c.paint(ramp(heat, {0.2: "ff9420", 0.6: "ffc63c", 0.85: "ffe98a", 1: "fffbe0"}), ball)
    c.save("sun", "ff5a2a")


def ocean():
    c = Canvas(128)
    c.paint(colour("6cc4ff"), step(1, 0.8, c.r) * 0.55)
    x, y, z, ball = c.sphere(0.86)
    height = noise(x * 1.9, y * 1.9, z * 1.9, 11, 5)
    coast = {0.3: "144a9e", 0.5: "2d9be0", 0.515: "e6d59a", 0.54: "56b356", 0.7: "23703f"}
    clouds = step(0.55, 0.72, noise(x * 2 + y, y * 5, z * 2, 4))
    rgb = mix(ramp(height, coast), 1, clouds * 0.9)
    c.paint(shade(mix(rgb, colour("9adcff"), (1 - z) ** 3 * 0.7), x, y, z), ball)
    c.save("ocean", "6cc4ff")


def giant():
    c = Canvas(256)
    u, v = c.x * 0.94 + c.y * 0.34, c.y * 0.94 - c.x * 0.34
    ring = np.hypot(u, v / 0.28)
    bands = noise(ring * 22, 0, 0, 5, 2)
    ring_rgb = ramp(bands, {0.2: "b08868", 0.8: "f8e4c0"})
    ring_alpha = (ring > 0.6) * (ring < 0.98) * (abs(ring - 0.84) > 0.015) * (0.55 + 0.45 * bands)
    c.paint(ring_rgb, ring_alpha * (v > 0))
    x, y, z, ball = c.sphere(0.48)
    latitude = v / 0.48 + 0.28 * z + 0.1 * noise(x * 4, y * 4, z * 4, 6)
    belts = {0.25: "b4553a", 0.45: "e6995c", 0.6: "f5d7a4", 0.8: "fff3dc"}
    c.paint(shade(ramp(noise(latitude * 5, 0, 0, 7, 3), belts), x, y, z), ball)
    c.paint(ring_rgb, ring_alpha * (v <= 0))
    c.save("giant", "e0c8a0")


def moon():
    """Grey, so that a sprite's tint makes any rock of it."""
    c = Canvas(96)
    x, y, z, ball = c.sphere(0.96)
    grey = 0.68 + 0.4 * noise(x * 2.5, y * 2.5, z * 2.5, 8)
    random = np.random.default_rng(3)
    for _ in range(34):
        centre = random.normal(size=3)
        cx, cy, cz = centre / np.linalg.norm(centre)
        d = np.sqrt((x - cx) ** 2 + (y - cy) ** 2 + (z - cz) ** 2) / random.uniform(0.1, 0.28)
        grey *= 1 - 0.24 * step(1, 0.75, d) + 0.1 * np.exp(-(((d - 1.05) * 7) ** 2))
    c.paint(shade(grey[..., None] * np.ones(3), x, y, z), ball)
    c.save("moon", "9090a0")


def satellite():
    c = Canvas(64)
    u, v = c.x * 0.87 + c.y * 0.5, c.y * 0.87 - c.x * 0.5
    c.paint(colour("c8d0dc"), (abs(u) < 0.5) * (abs(v) < 0.05))
    panel = (abs(abs(u) - 0.63) < 0.3) * (abs(v) < 0.25)
    lines = (abs(u) * 5 % 1 < 0.18) | (abs(v) < 0.02)
    c.paint(mix(colour("3f86f0"), colour("c4e2ff"), lines), panel)
    c.paint(ramp(u, {-0.2: "fff0b0", 0.2: "d89420"}), (abs(u) < 0.2) * (abs(v) < 0.34))
    c.save("satellite", "a0c0f0")


def glow():
    c = Canvas(96)
    c.paint(np.ones(3), (step(0.2, 0.12, c.r) + 0.8 * np.exp(-c.r * 4.5)) * step(1, 0.6, c.r))
    c.save("glow", "ffffff")


def crate():
    c = Canvas(96)
    edge = np.maximum(abs(c.x), abs(c.y))
    wood = {0.2: "b87638", 0.8: "e8b068"}
    planks = ramp(noise(c.x * 14, c.y * 1.5, np.floor(c.x * 2.6), 9), wood) * 0.8
    c.paint(mix(planks, colour("5a3418"), c.x * 2.6 % 1 < 0.08), 1)
    for distance, width in ((abs(c.x - c.y), 0.2), (1 - edge, 0.24)):
        c.paint(colour("4a2a14"), step(width + 0.09, width, distance) * 0.8)
        c.paint(ramp(noise(distance * 16, (c.x + c.y) * 1.5, 0, 10), wood) * 1.08, distance < width)
    c.paint(colour("58565e"), np.hypot(abs(c.x) - 0.87, abs(c.y) - 0.87) < 0.055)
    c.paint(colour("5a3418"), edge > 0.965)
    c.save("crate", "5a3418")


def girder():
    """Tiles along x."""
    c = Canvas(64)
    steel = ramp(c.y, {-1: "39446e", 1: "7686bc"})
    c.paint(colour("141a34"), 1)
    c.paint(steel * 0.85, abs(abs(c.x) * 1.3 - 0.65 - c.y) < 0.2)
    c.paint(steel, abs(c.y) > 0.6)
    c.paint(colour("8ff0ff"), c.y > 0.82)
    c.save("girder", "39446e")


def player():
    """A filbert in a flying saucer."""
    c = Canvas(192)
    c.paint(colour("6cf0ff"), step(1, 0, c.ellipse(0, -0.5, 0.55, 0.42)) * 0.9)
    dome = c.ellipse(0, 0.1, 0.56, 0.66)
    glass = (dome < 1) * (c.y > -0.2)
    c.paint(colour("9fe8ff"), glass * 0.2)
    taper = 1 - 0.55 * step(0.15, 0.66, c.y) ** 2
    shine = c.ellipse(-0.15, 0.35, 0.6, 0.6)
    nut = c.ellipse(0, 0.15, 0.38 * taper, 0.46) < 1
    c.paint(ramp(shine, {0: "eaa45c", 0.5: "c06e30", 1: "7a3c18"}), nut)
    for side in (-1, 1):
        c.paint(np.ones(3), c.ellipse(side * 0.14, 0.24, 0.09, 0.11) < 1)
        c.paint(colour("20141c"), c.ellipse(side * 0.14 + 0.02, 0.23, 0.05, 0.065) < 1)
    c.paint(colour("3a1a10"), (abs(c.ellipse(0, 0.13, 0.11, 0.09) - 1) < 0.17) * (c.y < 0.1))
    c.paint(colour("d8f8ff"), glass * step(0.8, 1, dome) * 0.7)
    c.paint(colour("39446e"), c.ellipse(0, -0.36, 0.5, 0.17) < 1)
    hull = ramp(c.y, {-0.42: "5866a0", -0.24: "aab8e0", -0.05: "f4f8ff"})
    c.paint(hull, (c.ellipse(0, -0.2, 0.97, 0.22) < 1) * (c.ellipse(0, 0.04, 0.56, 0.13) > 1))
    for x in (-0.68, -0.35, 0, 0.35, 0.68):
        c.paint(colour("ffb02e"), c.ellipse(x, -0.28 + 0.13 * x * x, 0.06, 0.05) < 1)
    c.save("player", "9fd8ff")


def nebula():
    """Small, since it is soft anyway. The stars are a sprite of their own."""
    x, y = grid(384, 192)
    warp = noise(x * 2, y * 1.2, 0, 20)
    cloud = noise(x * 3 + warp * 1.6, y * 1.7 - warp, 3, 21, 5)
    band = np.exp(-(((y - 0.2 - 0.42 * x) * 1.7) ** 2))
    density = np.clip(band * (cloud * 1.7 - 0.3), 0, 1)
    warm = ramp(density, {0: "080a1c", 0.35: "1e1848", 0.7: "54286e", 1: "a04a86"})
    cool = ramp(density, {0: "080a1c", 0.35: "101f4a", 0.7: "17487a", 1: "2c8ca4"})
    save("nebula", mix(cool, warm, step(-0.5, 0.5, x + (warp - 0.5) * 2)))


def stars():
    """Tiles both ways."""
    x, y = grid(512)
    random = np.random.default_rng(12)
    alpha = np.zeros_like(x)
    for _ in range(170):
        sx, sy = random.uniform(-0.98, 0.98, 2)
        size = random.random() ** 4
        spot = np.exp(-((np.hypot(x - sx, y - sy) / (0.003 + 0.0035 * size)) ** 2))
        alpha += spot * (0.22 + 0.9 * size)
    save("stars", np.stack([np.ones_like(alpha), alpha], -1))


for draw in (sun, ocean, giant, moon, satellite, glow, crate, girder, player, nebula, stars):
    draw()
