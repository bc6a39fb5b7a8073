"""Sound effects and two pieces of music, added up from sines and noise."""

from collections.abc import Callable

import numpy as np
import soundfile
from paint import PROJECT, Field

RATE = 32000
Voice = Callable[[float, float], Field]


def clock(seconds: float) -> Field:
    return np.arange(round(seconds * RATE)) / RATE


def shaped(samples: Field, decay: float, attack: float = 0.004) -> Field:
    """Fades in, dies away at `decay` a second, and ends at zero so as not to click."""
    time = np.arange(len(samples)) / RATE
    return samples * np.exp(-decay * time) * np.minimum(time / attack, 1) * np.minimum(time[::-1] / 0.03, 1)


def partials(note: float, seconds: float, parts: dict[float, float], decay: float, attack: float = 0.004) -> Field:
    """`note` is a MIDI number. `parts` gives the volume at each multiple of its pitch; high ones die sooner."""
    phase = 2 * np.pi * 440 * 2 ** ((note - 69) / 12) * clock(seconds)
    return np.sum(
        [shaped(np.sin(phase * ratio), decay * ratio**0.7, attack) * gain for ratio, gain in parts.items()], 0
    )


def marimba(note: float, seconds: float) -> Field:
    return partials(note, seconds + 0.4, {1: 1, 2: 0.15, 4: 0.3}, 5)


def bell(note: float, seconds: float) -> Field:
    return partials(note, seconds + 0.9, {1: 1, 2: 0.3, 3: 0.12, 5.04: 0.06}, 3)


def pluck(note: float, seconds: float) -> Field:
    return partials(note, seconds, {1: 1, 2: 0.5, 3: 0.25, 4: 0.1}, 4)


def pad(note: float, seconds: float) -> Field:
    return np.sum([partials(note + detune, seconds + 0.5, {1: 0.5, 2: 0.12}, 0.9, 0.35) for detune in (-0.05, 0.05)], 0)


def glide(start: float, end: float, seconds: float, decay: float, wobble: float = 0) -> Field:
    time = clock(seconds)
    hertz = start * (end / start) ** (time / seconds) * (1 + wobble * np.sin(time * 130))
    phase = 2 * np.pi * np.cumsum(hertz) / RATE
    return shaped(np.sin(phase) + 0.2 * np.sin(3 * phase), decay)


def hiss(seconds: float, decay: float, dullness: int) -> Field:
    noise = np.random.default_rng(0).uniform(-1, 1, round(seconds * RATE))
    return shaped(np.convolve(noise, np.ones(dullness) / dullness**0.5, "same"), decay)


def mixed(parts: list[tuple[float, Field]], loop: float | None = None) -> Field:
    """Adds up sounds that start at the given seconds. In a loop, what rings past the end comes round."""
    length = round(loop * RATE) if loop else max(round(start * RATE) + len(part) for start, part in parts)
    track = np.zeros(length)
    for start, part in parts:
        track[(round(start * RATE) + np.arange(len(part))) % length] += part
    return track


def run(notes: list[int], gap: float) -> Field:
    return mixed(
        [(i * gap, bell(note, 0) if i == len(notes) - 1 else marimba(note, 0)) for i, note in enumerate(notes)]
    )


def piece(tempo: float, lead: Voice, bars: list[tuple[list[int], str]], drums: float) -> Field:
    """A bar is its chord and eight quavers of tune, where a dot is a rest."""
    quaver, parts = 30 / tempo, []
    for bar, (chord, tune) in enumerate(bars):
        parts += [(bar * 8 * quaver, pad(note + 12, 8 * quaver) * 0.14) for note in chord]
        for step, note in enumerate(tune.split()):
            start = (bar * 8 + step + 0.12 * (step % 2)) * quaver
            if note != ".":
                parts.append((start, lead(int(note), quaver) * 0.5))
            if step in (0, 3, 4, 6):
                parts.append((start, pluck(chord[2 if step == 4 else 0] - 12, quaver * 1.8) * 0.4))
            parts.append((start, pluck(chord[(0, 2, 1, 2)[step % 4]] + 12, quaver) * 0.11))
            beat = glide(130, 45, 0.14, 20) if step % 4 == 0 else hiss(0.08, 55, 3 if step % 4 == 2 else 1) * 0.2
            parts.append((start, beat * drums))
    dry = mixed(parts, loop=len(bars) * 8 * quaver)
    return dry + 0.22 * np.roll(dry, round(3 * quaver * RATE))


def save(name: str, samples: Field, peak: float = 0.6) -> None:
    (PROJECT / "sounds").mkdir(exist_ok=True)
    with soundfile.SoundFile(PROJECT / "sounds" / f"{name}.ogg", "w", RATE, 1) as file:
        # The Vorbis encoder takes stack in proportion to one write.
        for second in np.array_split(samples * peak / abs(samples).max(), len(samples) // RATE + 1):
            file.write(second)


def make() -> None:
    c, d_minor, e_minor, f, g, a_minor = (
        [48, 52, 55],
        [50, 53, 57],
        [52, 55, 59],
        [53, 57, 60],
        [55, 59, 62],
        [45, 48, 52],
    )
    call = [(c, "72 . 76 79 . 76 79 81"), (a_minor, "84 . 81 . 76 . . 79"), (f, "81 . 77 81 . 79 77 .")]
    save(
        "day",
        piece(
            126,
            marimba,
            [
                *call,
                (g, "74 . 79 . 74 76 74 71"),
                *call,
                (c, "76 . 74 . 72 . . ."),
                (f, "69 72 77 . 81 . 77 ."),
                (g, "71 74 79 . 83 . 79 ."),
                (e_minor, "83 . 79 76 . 79 83 ."),
                (a_minor, "84 83 81 . 76 . . ."),
                (d_minor, "77 . 81 . 86 . 84 81"),
                (g, "83 . 79 . 74 . 77 ."),
                (c, "76 79 84 . 79 . 76 ."),
                (g, "74 . . 67 69 . 71 ."),
            ],
            0.35,
        ),
        0.4,
    )
    call = [(a_minor, "76 . . 81 . . 83 84"), (f, "81 . . . 77 . 72 ."), (c, "76 . . 79 . . 84 .")]
    save(
        "night",
        piece(
            96,
            bell,
            [
                *call,
                (g, "83 . 79 . 74 . . ."),
                *call,
                (e_minor, "83 . . 79 76 . . ."),
                (d_minor, "77 . 81 . 86 . 84 ."),
                (a_minor, "84 . . 81 76 . . ."),
                (f, "77 . 81 . 84 . 81 ."),
                (e_minor, "79 . . 76 71 . 74 ."),
            ],
            0.16,
        ),
        0.4,
    )
    save("jump", glide(280, 720, 0.16, 12), 0.35)
    save("land", mixed([(0, glide(140, 60, 0.1, 30)), (0, hiss(0.08, 50, 12) * 0.4)]), 0.3)
    save("coin", run([88, 95], 0.06), 0.35)
    save("stomp", mixed([(0, glide(520, 90, 0.18, 14)), (0, hiss(0.1, 35, 6) * 0.5)]))
    save("bounce", glide(130, 620, 0.4, 6, wobble=0.14), 0.5)
    save("hurt", mixed([(0, glide(620, 110, 0.5, 5, wobble=0.08)), (0, hiss(0.4, 9, 8) * 0.4)]))
    save("lantern", run([76, 81, 88], 0.08), 0.45)
    save("fanfare", run([67, 72, 76, 79, 76, 79, 84], 0.12))
    save("click", marimba(79, 0), 0.35)
