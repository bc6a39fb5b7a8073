"""Draws the bullet storm's one texture: `python3 samples/art/bullet_storm.py`. Needs Pillow."""

from pathlib import Path

from PIL import Image

OUT = Path(__file__).resolve().parent.parent / "bullet-storm" / "textures" / "bullet.png"

# Pillow's gradient is 0 at the centre, and 181 at the middle of each side.
glow = Image.radial_gradient("L").point(lambda distance: round(255 * max(0, 1 - (distance / 181) ** 2) ** 3))
bullet = Image.new("RGBA", (32, 32), "white")
bullet.putalpha(glow.resize(bullet.size, Image.Resampling.BOX))
bullet.save(OUT)
