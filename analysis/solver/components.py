"""Finds the strongly connected components of the unsolved inputs of a node."""

from collections.abc import Callable, Container, Iterator

from ..graph.nodes import Node


def find_strongly_connected_components(
    root: Node, solved: Container[Node], build_node: Callable[[Node], None]
) -> Iterator[list[Node]]:
    """Yield the unsolved strongly connected components reachable from `root`, inputs first.

    This is Gabow's path-based algorithm. The caller must solve each component before the next.
    An empty list is a preemption point, at which other queries may solve any components.
    """
    if root.transfer_function is None:
        build_node(root)
    is_solved = solved.__contains__
    stack_indices = {root: 0}
    stack, boundaries = [root], [0]
    path = [(root, iter(root.inputs))]
    while path:
        node, inputs = path[-1]
        for source in inputs:
            if source in solved:
                continue
            depth = stack_indices.get(source)
            if depth is not None:
                while boundaries[-1] > depth:
                    boundaries.pop()
                continue
            if source.transfer_function is None:
                build_node(source)
            if all(map(is_solved, source.inputs)):
                yield [source]
                continue
            boundaries.append(len(stack))
            stack_indices[source] = len(stack)
            stack.append(source)
            path.append((source, iter(source.inputs)))
            yield []
            break
        else:
            path.pop()
            if boundaries[-1] == stack_indices[node]:
                start = boundaries.pop()
                yield [] if node in solved else stack[start:]
                del stack[start:]
