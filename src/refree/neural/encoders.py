"""The public encoders that the networks are built on, each at a pinned revision."""

from dataclasses import dataclass

from refree.neural.subwords import SentencePiece, Subwords, WordPiece

WEIGHTS = "model.safetensors"

_COMMON_LANGUAGES = """
    af am ar as az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he hi hr
    hu hy id is it ja jv ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my ne nl no or pa pl pt
    ro ru si sk sl so sq sr su sv sw ta te th tl tr ug uk ur uz vi xh yi zh
"""


@dataclass(frozen=True)
class Encoder:
    repository: str
    revision: str
    checksums: dict[str, str]
    size: str
    layers: int
    width: int
    head_width: int
    subwords: type[Subwords]
    more_languages: str

    @property
    def languages(self) -> frozenset[str]:
        return frozenset(f"{_COMMON_LANGUAGES} {self.more_languages}".split())


# Two encoders descend from XLM-R, and share its subwords and languages.
_XLMR_SUBWORDS_SHA256 = "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"
_XLMR_MORE_LANGUAGES = "br om ps sa sd"

ENCODERS = {
    "labse": Encoder(
        "sentence-transformers/LaBSE",
        "836121a0533e5664b21c7aacc5d22951f2b8b25b",
        {
            WEIGHTS: "77d8e1f2dbab6eb5d3c261ce9d3dbf1e3c69e02938c95f934f94f42c22dfa31f",
            WordPiece.FILE: "7453247caa2cf23116c1da332bec0cc1c9ef896b7803591a62ad2007b7a33c33",
        },
        size="1.9 GB",
        layers=12,
        width=768,
        head_width=64,
        subwords=WordPiece,
        more_languages="bo ceb co haw hmn ht ig lb mi mt ny rw sm sn st tg tk tt wo yo zu",
    ),
    "minilm": Encoder(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        {
            WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
            SentencePiece.FILE: _XLMR_SUBWORDS_SHA256,
        },
        size="0.5 GB",
        layers=12,
        width=384,
        head_width=32,
        subwords=SentencePiece,
        more_languages=_XLMR_MORE_LANGUAGES,
    ),
    "xnli": Encoder(
        "joeddav/xlm-roberta-large-xnli",
        "b227ee8435ceadfa86dc1368a34254e2838bf242",
        {
            WEIGHTS: "8869b0c99ad35ec8a8c92434b54383d2dfd7db8cd460e28b9944a407e3a423e4",
            SentencePiece.FILE: _XLMR_SUBWORDS_SHA256,
        },
        size="2.2 GB",
        layers=24,
        width=1024,
        head_width=64,
        subwords=SentencePiece,
        more_languages=_XLMR_MORE_LANGUAGES,
    ),
}
