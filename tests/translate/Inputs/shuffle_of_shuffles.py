from mlir.dialects import vector

from shapetools import pattern, producer


def pick(shuffle, lane):
    """The operand and its lane that a mask entry names."""
    n = shuffle.v1.type.shape[0]
    return (shuffle.v1, lane) if lane < n else (shuffle.v2, lane - n)


@pattern(vector.ShuffleOp)
def shuffle_of_shuffles(op, rewriter):
    """Looks through shuffles, if the lanes come from at most two vectors."""
    inner = {v: s for v in op.operands if (s := producer(v, vector.ShuffleOp)) is not None}
    if not inner:
        return rewriter.decline("no operand is a shuffle")
    if any(s.v1.type.rank != 1 or -1 in list(s.mask) for s in [op, *inner.values()]):
        return rewriter.decline("a shuffle is not 1-D, or has poison lanes")

    origins = []
    for entry in op.mask:
        source, lane = pick(op, entry)
        if source in inner:
            source, lane = pick(inner[source], inner[source].mask[lane])
        origins.append((source, lane))
    sources = []
    for source, _ in origins:
        if source not in sources:
            sources += [source]
    if len(sources) > 2:
        return rewriter.decline(f"the lanes come from {len(sources)} vectors")
    first, last = sources[0], sources[-1]
    mask = [lane + (source != first) * first.type.shape[0] for source, lane in origins]
    return vector.shuffle(first, last, mask)
