"""Which decoder serves each kind of task."""

from .batch import Declaration, Decoder
from .coils import CoilDecoder
from .letters import HelpingDecoder, LetterDecoder
from .regions import RegionDecoder
from .sites import SiteDecoder
from .structure import EightClassDecoder, ThreeClassDecoder
from .topology import TopologyDecoder
from .values import AngleDecoder, NumberDecoder

_DECODERS: dict[str, type[Decoder]] = {
    "letters": LetterDecoder,
    "number": NumberDecoder,
    "angle": AngleDecoder,
    "eight_class_structure": EightClassDecoder,
    "three_class_structure": ThreeClassDecoder,
    "membrane_topology": TopologyDecoder,
    "signal": LetterDecoder,
    "cleavage_site": HelpingDecoder,
    "coils": CoilDecoder,
    "binding": SiteDecoder,
    "interface": SiteDecoder,
    "binding_gate": HelpingDecoder,
    "regions": RegionDecoder,
    "profile": Decoder,
}


def decoder_for(task: Declaration) -> Decoder:
    return _DECODERS[task["kind"]](task)
