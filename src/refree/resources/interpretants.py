"""The interpretants: corpus sentences selected for the task, which most resources learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any

from refree.errors import InputError
from refree.formats.corpus import Corpus
from refree.formats.writing import scratch_folder
from refree.records import SIDES, Side
from refree.resources.context import BuildContext
from refree.resources.resource import Resource
from refree.resources.treebank import TREEBANK_CORPUS
from refree.selection.interpretants import Interpretants, Selector, fill_pools

INTERPRETANTS = "interpretants"
ALIGNED = "aligned"
"""Present if sentence i of one side goes with sentence i of the other."""


@dataclass(frozen=True)
class SelectedText:
    interpretants: Interpretants
    selector: Selector

    @property
    def one_language(self) -> bool:
        return self.selector.pools.one_language

    def report(self) -> dict[str, Any]:
        return {
            "interpretants": max(map(len, self.interpretants.sentences.values())),
            "task_sentences_kept_out": self.interpretants.excluded,
            "bigram_coverage": self.interpretants.coverage,
        }


def _select(
    context: BuildContext, corpora: Sequence[Corpus] | None, treebank: Corpus | None
) -> SelectedText | None:
    corpora = list(corpora or ())
    if treebank is not None:
        corpora.insert(0, treebank)
    if not corpora:
        return None
    pools = fill_pools(
        corpora,
        context.detectable_languages,
        context.cleanup.enter_context(scratch_folder()),
        may_share_language=context.may_share_language,
    )
    selector = Selector(pools, context.held_out, context.selection, context.threads, context.seed)
    interpretants = selector.interpretants(_text_to_select_for(context))
    if not interpretants.sentences:
        raise InputError(
            "no corpus sentence can be used: each is one of the task's own or shares no word "
            "with it. Give other text in the task's languages, or leave out --corpus."
        )
    return SelectedText(interpretants, selector)


def _text_to_select_for(context: BuildContext) -> dict[Side, list[str]]:
    """Calibration rows must be as new to the interpretants as the text to be scored will be."""
    if upcoming := context.given.upcoming:
        return {side: context.texts(side) + upcoming.get(side, []) for side in SIDES}
    return {side: list(compress(context.texts(side), ~context.calibration)) for side in SIDES}


def _sentences(side: Side, context: BuildContext, selected: SelectedText) -> list[str] | None:
    """With one language both sides get the same list, and so share all that is built from it."""
    return selected.interpretants.sentences.get(side)


def _aligned(context: BuildContext, selected: SelectedText) -> bool | None:
    return True if selected.interpretants.aligned or selected.one_language else None


def _language_model_text(
    context: BuildContext, selected: SelectedText, sentences: list[str]
) -> list[str]:
    is_source = sentences is selected.interpretants.sentences.get("source")
    return selected.selector.language_model_text("source" if is_source else "target", sentences)


def _hint(context: BuildContext) -> str:
    if context.sources_only:
        corpus = "A --treebank or --corpus"
    elif context.given.corpora:
        corpus = "A parallel --corpus (source TAB target)"
    else:
        corpus = "A --corpus"
    return f"{corpus} would add language-model, alignment and retrieval features"


RESOURCES = [
    Resource(INTERPRETANTS, _select, also_uses=("--corpus", TREEBANK_CORPUS)),
    Resource(ALIGNED, _aligned, built_from=(INTERPRETANTS,), hint=_hint),
    *(
        Resource(f"{side}-text", partial(_sentences, side), built_from=(INTERPRETANTS,), hint=_hint)
        for side in SIDES
    ),
    *(
        Resource(
            f"{side}-lm-text", _language_model_text, (INTERPRETANTS, f"{side}-text"), hint=_hint
        )
        for side in SIDES
    ),
]
