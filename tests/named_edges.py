"""A graph's edges as the user names them."""


def edge_set(graph):
    """The edges as pairs of labels; an undirected edge comes in both directions."""
    rows, columns = graph.adjacency.nonzero()
    return set(zip(graph.labels[rows].tolist(), graph.labels[columns].tolist(), strict=True))


def both_ways(pairs):
    return set(pairs) | {(target, source) for source, target in pairs}
