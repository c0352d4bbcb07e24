"""The pretrained networks, whose encoders are downloaded on first use."""

from refree._util.progress import note
from refree.errors import DownloadError
from refree.neural.network import NETWORK, Network
from refree.neural.runnable import Runnable
from refree.neural.sentence_encoder import SENTENCE_ENCODER, SentenceEncoder
from refree.resources.context import BuildContext
from refree.resources.resource import Resource, TextHeld


def _if_downloadable(name: str, network: Runnable) -> Runnable | None:
    try:
        network.runtime()
    except DownloadError as error:
        note(f"Training without the pretrained {name}, which costs accuracy: {error}")
        return None
    return network


def _network(context: BuildContext) -> Runnable | None:
    return _if_downloadable(NETWORK, context.load_network())


def _sentence_encoder(context: BuildContext) -> Runnable | None:
    return _if_downloadable(SENTENCE_ENCODER, SentenceEncoder())


def _describe_network(network: Network) -> str:
    return f"{network.name}: {network.shape.layers} layers of {network.shape.encoder.repository}"


RESOURCES = [
    Resource(
        NETWORK,
        _network,
        stored_as=Network,
        describe=_describe_network,
        marks_spans=True,
        holds=TextHeld.NOTHING,
    ),
    Resource(
        SENTENCE_ENCODER,
        _sentence_encoder,
        stored_as=SentenceEncoder,
        describe=lambda encoder: encoder.shape.encoder.repository,
        holds=TextHeld.NOTHING,
    ),
]
