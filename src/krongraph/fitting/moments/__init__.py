"""The method of moments: the initiator whose expected motif counts match the graph's."""
