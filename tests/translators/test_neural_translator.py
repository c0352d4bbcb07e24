import json

import pytest

import refree
from refree.translators.neural import NeuralModel
from tests.helpers import labelled_rows
from tests.translators.test_translators import RECIPE

torch, transformers = map(pytest.importorskip, ("torch", "transformers"))

T5 = "google-t5/t5-small"
TEXTS = ["The house is small.", "We signed the contract yesterday, after long talks.", "Yes"]


def translate(model, texts):
    return [found for chunk in model.translate(texts, None) for found in chunk]


def check_against_teacher_forcing(name, model, text, prefix=""):
    (found,) = translate(model, [text])
    tokeniser = transformers.AutoTokenizer.from_pretrained(name)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    inputs = tokeniser([prefix + text], return_tensors="pt")
    settings = {"num_beams": 1, "forced_eos_token_id": None}
    ids = network.generate(**inputs, **settings, max_length=2 * inputs.input_ids.shape[1] + 11)
    logs = network(**inputs, decoder_input_ids=ids[:, :-1]).logits[0].log_softmax(-1).detach()
    own = logs.gather(1, ids[0, 1:, None])
    expected = own.mean(), own.std(correction=0), -(logs.exp() * logs).sum(1).mean(), own.min()
    assert found.scores == pytest.approx(list(map(float, expected)), abs=0.002)
    assert found.text == tokeniser.decode(ids[0], skip_special_tokens=True)


def test_t5_translates_with_its_uncertainty_alike_in_any_batch():
    model = NeuralModel(T5, "en", "de")
    together = translate(model, [*TEXTS, "The house is small. " * 30])
    assert together[0].text == "Das Haus ist klein."
    assert together[3].text.count("klein") > 6
    for text, found in zip(TEXTS, together, strict=False):
        assert translate(model, [text])[0].scores == pytest.approx(found.scores, abs=0.002)
    check_against_teacher_forcing(T5, model, TEXTS[1], "translate English to German: ")
    with pytest.raises(refree.TranslatorError, match="translates en-de, en-fr, en-ro"):
        NeuralModel(T5, "de", "en")


def test_a_folder_in_the_form_of_opus_mt_is_read(tmp_path):
    import sentencepiece

    with (tmp_path / "pieces").open("wb") as file:
        texts = (row["target"] for row in labelled_rows())
        options = {"vocab_size": 80, "minloglevel": 2}
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=texts, model_writer=file, **options
        )
    pieces = sentencepiece.SentencePieceProcessor(str(tmp_path / "pieces"))
    names = ["</s>", "<unk>", *map(pieces.id_to_piece, range(3, 80)), "<pad>"]
    (tmp_path / "words").write_text(json.dumps({name: n for n, name in enumerate(names)}))
    files = [str(tmp_path / name) for name in ("pieces", "pieces", "words")]
    transformers.MarianTokenizer(*files, source_lang="de", target_lang="en").save_pretrained(
        tmp_path / "m"
    )
    sizes = {
        f"{side}_{name}": 2
        for side in ("encoder", "decoder")
        for name in ("layers", "attention_heads")
    }
    config = transformers.MarianConfig(
        vocab_size=80, d_model=16, pad_token_id=79, decoder_start_token_id=79, **sizes
    )
    torch.manual_seed(0)
    transformers.MarianMTModel(config).save_pretrained(name := str(tmp_path / "m"))
    check_against_teacher_forcing(name, NeuralModel(name, "de", "en"), "Der Anwalt liest.")
    with pytest.raises(refree.TranslatorError, match="translates de-en"):
        NeuralModel(name, "en", "de")


def test_a_model_goes_back_and_into_a_third_language():
    rows = [
        row | {"source": row["target"], "target": row["source"]} for row in labelled_rows()[:30]
    ]
    options = {"translator": f"neural:{T5}", "third": f"ro=neural:{T5}"}
    model = refree.train(rows, recipe=RECIPE, langs="de-en", **options)
    assert {"glass_box.back.entropy", "glass_box.third.spread"} < model.columns.keys()
    assert len(list(model.score(rows, **options))) == 30
    with pytest.raises(refree.InputError, match=f"--translator neural:{T5}"):
        list(model.score(rows))
