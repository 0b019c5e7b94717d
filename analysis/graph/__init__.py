"""The nodes of the dataflow graph, the abstract environment and the control-flow graph."""
