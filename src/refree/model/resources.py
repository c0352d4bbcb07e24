"""The registry of resources. To add one, write a module with `RESOURCES` and name it here."""

from importlib import import_module

from refree.resources.resource import Resource

# Resources are built in this order, after whatever they are built from. Those that may fail early,
# such as a download or a user's ARPA file, come before the slow ones.
_MODULES = (
    "resources.arpa",
    "resources.networks",
    "resources.familiarity",
    "resources.annotation_scheme",
    "resources.tree_structures",
    "resources.treebank",
    "resources.interpretants",
    "resources.index",
    "resources.diversity",
    "resources.kneser_ney",
    "resources.spellings",
    "resources.ibm",
    "resources.random_indexing",
    "resources.links",
    "resources.tagger_training",
    "resources.error_grammar_training",
    "translators.resources",
    "features.unit_model",
)

RESOURCES: dict[str, Resource] = {
    resource.name: resource
    for module in _MODULES
    for resource in import_module(f"refree.{module}").RESOURCES
}
