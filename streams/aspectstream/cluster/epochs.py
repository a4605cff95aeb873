"""An input topic that is deleted and made again starts its offsets afresh. Each such topic has an epoch."""

from collections.abc import Mapping

from aspectstream import topics
from aspectstream.cluster.link import Link
from aspectstream.cluster.status import Watermarks
from aspectstream.kafka.metadata import TopicShape
from aspectstream.state.board import Board, post
from aspectstream.state.control import Incarnation


def unrecorded(board: Board, shapes: Mapping[str, TopicShape], extents: Watermarks) -> dict[str, Incarnation]:
    """The inputs that the board does not know as they now are. `extents` must be read after it."""
    found = {}
    for name in shapes.keys() & topics.INPUTS:
        known, id = board.all(Incarnation).get(name), shapes[name].id
        own = board.source().listings_topic if name == topics.LISTINGS else None
        if known and known.id and id:
            remade = known.id != id
        else:
            shrunk = any(board.position(name, n) > end for (t, n), (_, end) in extents.items() if t == name)
            remade = shrunk or (known.topic != own if known else bool(own and board.domains()))
        if (current := Incarnation(id, board.epoch(name) + remade, own)) != known:
            found[name] = current
    return found


async def record_epochs(link: Link) -> dict[str, int]:
    """Workers that do this at once write the same."""
    await link.sync()
    board = link.board.copy()
    extents = await link.extents(*topics.INPUTS)
    if changed := unrecorded(board, link.shapes, extents):
        await link.send(post(name, incarnation) for name, incarnation in changed.items())
        await link.sync()
    return {name: link.board.epoch(name) for name in topics.INPUTS}
