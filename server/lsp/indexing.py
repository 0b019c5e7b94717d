"""Indexes a function of many blocks in slices, before a request needs facts inside it."""

from ...parser import Position
from .buffer import Buffer
from .scheduler import Work


def index_enclosing_blocks(buffer: Buffer, position: Position) -> Work[None]:
    region = buffer.document.get_region_at(position)
    if region.op is not None:
        yield from buffer.analysis.get_graph(region.op).section_index.index_blocks(region)
