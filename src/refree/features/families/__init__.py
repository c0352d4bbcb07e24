"""The registry of feature families. To add one, write a module with a `FAMILY` and name it here."""

from importlib import import_module

from refree.features.family import Family

_MODULES = (
    "quest17",
    "length",
    "characters",
    "overlap",
    "coverage",
    "synthetic",
    "diversity",
    "perplexity",
    "closeness",
    "vectors",
    "entropy",
    "ibm1",
    "ibm2",
    "mbr",
    "consensus",
    "familiarity",
    "surface",
    "pretrained",
    "meaning",
    "spelling",
    "links",
    "treef",
    "evidence",
    "units",
    "quest30",
    "tag_models",
    "pseudo_reference",
    "glass_box",
    "random_indexing",
    "error_grammars",
)

FAMILIES: dict[str, Family] = {
    name: import_module(f"{__name__}.{name}").FAMILY for name in _MODULES
}
