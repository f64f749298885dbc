"""The channel markup of gpt-oss, which a server that does not know it passes on as text."""

import re

# A server that drops the special tokens leaves only the words: "analysis...assistantfinal...".
_OPENINGS = ("<|channel|>", "<|start|>", "analysis")
_WORDS_ONLY = re.compile(r"\s*analysis(.*?)assistantfinal(.*)", re.DOTALL)
_WORDS_ONLY_CUT_OFF = re.compile(r"\s*analysis([A-Z][a-z']*\s.*)", re.DOTALL)
_MESSAGE = re.compile(
    r"\s*(?:<\|start\|>assistant\s*)?(?:<\|channel\|>)?(analysis|commentary|final)"
    r"[^\n]{0,200}?<\|message\|>(.*?)"
    r"(?:<\|(?:end|return|call)\|>|(?=<\|(?:start|channel)\|>)|\Z)",
    re.DOTALL,
)


def may_have_channels(start: str) -> bool:
    """Whether a reply that begins like this can still turn out to be markup."""
    start = start.lstrip()
    return any(mark.startswith(start) or start.startswith(mark) for mark in _OPENINGS)


def split_channels(text: str, *, cut_off: bool) -> tuple[str, str]:
    """The reasoning and the answer. A text that only quotes the markup is all answer."""
    if not may_have_channels(text):
        return "", text
    thoughts: list[str] = []
    answers: list[str] = []
    position = 0
    while message := _MESSAGE.match(text, position):
        (answers if message[1] == "final" else thoughts).append(message[2].strip())
        position = message.end()
    if position:
        # llama.cpp drops the header of the final message, and leaves that of the analysis.
        rest = text[position:].strip()
        headless = "" if rest.startswith("<|") else rest
        return "\n\n".join(thoughts), "\n\n".join(answers) or headless
    if words := _WORDS_ONLY.match(text):
        return words[1].strip(), words[2].strip()
    if cut_off and (words := _WORDS_ONLY_CUT_OFF.match(text)):
        return words[1].strip(), ""
    return "", text
