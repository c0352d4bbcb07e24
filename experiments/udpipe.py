"""Parse with UDPipe 1, briefly trained as for the English oracle. Needs `ufal.udpipe`."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

_TAGGER = "iterations=2;use_lemma=0;provide_lemma=0;use_feats=0;provide_feats=0"
_PARSER = "iterations=2;hidden_layer=100;structured_interval=0"


def train_and_parse(treebank: Sequence[str], sentences: Sequence[str]) -> list[str]:
    """Take and return sentences in CoNLL-U. The parser sees only the words of `sentences`."""
    from ufal import udpipe

    def read(texts: Sequence[str]) -> "udpipe.Sentences":
        reader, found = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText("".join(texts))
        while reader.nextSentence(sentence := udpipe.Sentence()):
            found.append(sentence)
        return found

    settings = "none", _TAGGER, _PARSER
    trained = udpipe.Trainer.train("morphodita_parsito", read(treebank), read([]), *settings)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model")).write_bytes(trained)
        model = udpipe.Model.load(str(path))
    pipeline = udpipe.Pipeline(model, "conllu", "", "", "conllu")
    return [pipeline.process(_words_only(text)) for text in sentences]


def _words_only(text: str) -> str:
    rows = (line.split("\t") for line in text.split("\n") if line[:1].isdigit())
    return "".join("\t".join(row[:2] + ["_"] * 8) + "\n" for row in rows if "." not in row[0])
