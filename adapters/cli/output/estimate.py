"""What a dry run found."""

from moothall.adapters.cli.output.terminal import say
from moothall.adapters.formats.phrases import cost_words, counted
from moothall.application.messages.estimate import Estimate


def print_estimate(estimate: Estimate) -> None:
    fewest, calls = estimate.fewest_calls, counted(estimate.calls, "call")
    say(f"From {fewest} to {calls}." if fewest < estimate.calls else f"{calls}.", "bold")
    cost = f", costing {words}" if (words := cost_words(estimate)) else ""
    tokens = f"{estimate.input_tokens:,} tokens in and {estimate.output_tokens:,} out"
    say(f"In full, about {tokens}{cost}.")
    for each in estimate.models:
        unknown = f"; no price is known, so add --price {each.model}=IN/OUT"
        say(f"  {each.model}: {counted(each.calls, 'call')}{unknown if each.cost is None else ''}")
    assumed = f"replies of {estimate.tokens_a_reply:,} tokens, no retry and no cache"
    say(f"This assumes {assumed}. No model was called, and nothing was stored.", "dim")
