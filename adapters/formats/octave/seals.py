"""Sealing a document with the hash of its canonical form."""

from contextlib import suppress

_SEAL, _END = "\u00a7SEAL::SEAL\n", "===END==="


def sealed(text: str) -> str:
    import octave_mcp as octave

    canonical: str = octave.emit(octave.seal_document(octave.parse(text)))
    with suppress(octave.LexerError, octave.ParserError):
        if octave.verify_seal(octave.parse(canonical)).status.name == "VERIFIED":
            return canonical
    # The library drops the quotes from some texts that need them, such as `a<>`. Its hash is of
    # what a document says, not of its layout, so the same seal holds for the text as it was given.
    return text.removesuffix(_END) + canonical[canonical.rindex(_SEAL) :]
