"""OCTAVE documents: transcripts, their seals, and decision files."""
