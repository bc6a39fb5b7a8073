"""Makes the platformer's art and sound: `python3 samples/art/platformer [PART...]`.

Needs numpy, Pillow and soundfile.
"""

import sys

import actors
import scenery
import sound
import tiles

PARTS = {"actors": actors.make, "scenery": scenery.make, "sound": sound.make, "tiles": tiles.make}

for name in sys.argv[1:] or PARTS:
    if name not in PARTS:
        sys.exit(f"there is no part {name!r}; write one of: {', '.join(PARTS)}")
    PARTS[name]()
