"""The errors that refree raises. Each message gives the place, the cause and the remedy."""


class RefreeError(Exception):
    """A problem that the user can correct; the command line prints it and exits with 2."""


class InputError(RefreeError):
    """An input file, a row or an option cannot be used."""


class ModelError(RefreeError):
    """A model is missing, damaged or from a newer release."""


class DownloadError(ModelError):
    """The public encoder of a pretrained model cannot be fetched."""


class OutputError(RefreeError):
    """A result cannot be written."""


class TranslatorError(RefreeError):
    """A translator failed, hung or lost lines."""


class OptionError(InputError, TypeError):
    """A function was given a keyword that it does not have."""
