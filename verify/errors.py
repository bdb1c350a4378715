"""The error that the command line reports in one line, with exit status 2."""


class InputError(ValueError):
    """Something that the user typed, named or saved cannot be used."""


def require_format(found: object, known: int) -> None:
    """Refuse a stored file whose format number is missing, or newer than `known`."""
    if type(found) is not int or found < 1:
        raise InputError("it has no valid format number")
    if found > known:
        raise InputError(f"it has format {found}, and this release reads up to {known}: upgrade mdl-verify")
