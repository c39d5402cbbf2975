"""Signs thinking as Anthropic does: against everything before it, and the thinking that it followed."""

from functools import reduce

from tests.fakes.prompt import Block, chain


def sign(blocks, thinking):
    """The signature of `thinking` written after `blocks`, from which unbound thinking is already gone."""
    prefix = reduce(chain, (block for block in blocks if block.kind != "thinking"), "")
    previous = [block.label.rpartition(".")[2] for block in blocks if block.kind == "thinking"]
    binding = f"{prefix}.{previous[-1] if previous else ''}"
    return f"{binding}.{_seal(binding, thinking)}"


def is_corrupt(block):
    binding, _, seal = block.label.rpartition(".")
    return seal != _seal(binding, block.text)


def without_unbound(blocks):
    """Removing the oldest thinking is allowed; an edit before a block, or a gap, unbinds it."""
    if all(block.kind != "thinking" for block in blocks):
        return blocks
    kept, prefix, previous = [], "", None
    for block in blocks:
        if block.kind == "thinking":
            signed_prefix, followed, seal = block.label.split(".")
            if signed_prefix != prefix or previous not in (None, followed):
                continue
            previous = seal
        else:
            prefix = chain(prefix, block)
        kept.append(block)
    return kept


def _seal(binding, thinking):
    return chain(binding, Block("thinking", thinking))[:16]
