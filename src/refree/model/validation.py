"""Check that the parts of a loaded model fit each other. Each part has checked itself already."""

from refree._util.schema import check_type, require
from refree.errors import ModelError
from refree.features.extractor import Extractor, usable_parts
from refree.features.parse_batch import UNIT_MODEL
from refree.learning.estimator import Estimator
from refree.model.resources import RESOURCES
from refree.records import SECOND_PARSE, SIDES
from refree.resources.annotation_scheme import SCHEME, SECOND_SCHEME
from refree.resources.resource import Resources
from refree.resources.treebank import TREEBANK


def check_parts(extractor: Extractor, estimator: Estimator) -> None:
    """Raise ValueError, or ModelError for a model that a later release may be able to read."""
    resources = extractor.resources
    for name, value in resources.items():
        _check_kind(name, value)
    require(
        estimator.accepts_features(len(extractor.stand_ins), with_terms=extractor.with_terms),
        "its learners read features that it lacks",
    )
    reads_text = any(side in extractor.inputs for side in SIDES)
    for family in extractor.families:
        require(
            reads_text and usable_parts(family, extractor.inputs, resources),
            f"it lacks what the features {family} are computed from",
        )
    _check_corpus(resources)
    if UNIT_MODEL in resources or TREEBANK in resources:
        require(SCHEME in resources, "it lacks its annotation scheme")
    if TREEBANK in resources:
        require(
            resources[TREEBANK].kind == resources[SCHEME].kind,
            "its treebank has another kind of trees than its annotation scheme",
        )
    if SECOND_PARSE in extractor.inputs and UNIT_MODEL in resources:
        require(SECOND_SCHEME in resources, "it lacks the annotation scheme of its second parses")


def _check_kind(name: str, value: object) -> None:
    stored_as = RESOURCES[name].stored_as if name in RESOURCES else None
    if stored_as is None:
        raise ModelError(
            f"the model holds the resource {name!r}, which this release lacks. Upgrade refree."
        )
    check_type(value, tuple[str, ...] if stored_as is tuple else stored_as, f"its resource {name}")


def _check_corpus(resources: Resources) -> None:
    """A sentence that is retrieved from an index is looked up by its number in the others."""
    for side in SIDES:
        index = resources.get(f"{side}-index")
        translations = resources.get(f"{side}-translations")
        spellings = resources.get(f"{side}-spellings")
        if index is not None and translations is not None:
            require(len(translations) == len(index), "its two indexes differ in length")
        if index is not None and spellings is not None:
            require(len(spellings.texts) == len(index), "its index and its text differ in length")
