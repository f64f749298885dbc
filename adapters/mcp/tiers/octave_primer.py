"""Teaching models OCTAVE, and asking them to write it."""

from importlib.resources import files

from moothall.adapters.mcp.tiers.schema import CompressionTier, PrimerTier
from moothall.domain.errors import Unavailable

_PRIMERS: dict[PrimerTier, tuple[str, ...]] = {
    "none": (),
    "literacy": ("literacy",),
    "standard": ("literacy", "compression"),
    "advanced": ("literacy", "compression", "ultra-mythic"),
}
_IN_OCTAVE = "Write your turn in OCTAVE notation"
STYLES: dict[CompressionTier, str] = {
    "none": "",
    "basic": f"{_IN_OCTAVE}, with basic compression: cut filler and repetition, and keep each "
    "argument, example and caveat.",
    "aggressive": f"{_IN_OCTAVE}, with aggressive compression: keep the claims, their causes, "
    "the numbers and the conditions, and leave out the prose between them.",
    "ultra": f"{_IN_OCTAVE}, with ultra compression: only conclusions, numbers and hard "
    "constraints, in as few tokens as can still be understood.",
}


def primer_text(tier: PrimerTier) -> str:
    """Empty for `none`."""
    primers = [_primer(name) for name in _PRIMERS[tier]]
    return "\n\n".join(["## A guide to OCTAVE notation", *primers]) if primers else ""


def _primer(name: str) -> str:
    path = files("octave_mcp") / "resources" / "primers" / f"octave-{name}-primer.oct.md"
    try:
        return path.read_text("utf-8").strip()
    except OSError:
        raise Unavailable(
            f"The installed octave-mcp has no {name} primer; set `primer_tier` to none."
        ) from None
