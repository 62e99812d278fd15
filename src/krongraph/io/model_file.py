"""The model file: small, readable JSON that holds all that sampling needs."""

from typing import Any

from krongraph.errors import KrongraphError
from krongraph.io.contents import read_json
from krongraph.io.files import PathLike, json_text, whole_file
from krongraph.model import KroneckerModel

FORMAT_VERSION = 1

_ABSENT = type(None)
_KINDS: dict[str, tuple[str, tuple[type, ...]]] = {
    "initiator": ("a matrix", (list, str)),
    "levels": ("a whole number", (int,)),
    "directed": ("true or false", (bool,)),
    "loops": ("true or false", (bool,)),
    "n_vertices": ("a whole number or null", (int, _ABSENT)),
    "censoring": ("the name of a rule", (str,)),
    "occupancy": ("a list or null", (list, _ABSENT)),
    "fit": ("an object", (dict,)),
}
_REQUIRED = ("initiator", "levels", "directed", "loops")


def save_model(model: KroneckerModel, path: PathLike, fit: dict[str, Any] | None = None) -> None:
    """Write a model as JSON, from which `load_model` gives back an equal one.

    Parameters
    ----------
    model : KroneckerModel
    path : path
        Replaced only once the new file is whole.
    fit : dict, optional
        How the model was fitted, as from ``FitResult.summary()``. Reports show it.
    """
    if not isinstance(model, KroneckerModel):
        raise KrongraphError(
            f"save_model takes a KroneckerModel, such as result.model, not a {type(model).__name__}"
        )
    record = {"format_version": FORMAT_VERSION, **model.arguments()}
    text = json_text({**record, "fit": fit} if fit else record)
    with whole_file(path) as stream:
        stream.write(f"{text}\n".encode())


def load_model(path: PathLike) -> KroneckerModel:
    """Read a model that `save_model` or ``krongraph fit -o`` wrote, in this or an earlier release.

    Raises
    ------
    KrongraphError
        If the file is damaged, is no model file, or comes from a later release.
    """
    arguments = _read_record(path)
    arguments.pop("fit", None)
    try:
        return KroneckerModel(**arguments)
    except (KrongraphError, OverflowError) as error:
        raise KrongraphError(f"{path}: {error}") from error


def load_fit_record(path: PathLike) -> dict[str, Any]:
    """What a model file says of the fit that made it; empty if nothing."""
    return dict(_read_record(path).get("fit", {}))


def _read_record(path: PathLike) -> dict[str, Any]:
    """The checked entries of a model file, without its version."""
    record = read_json(path, "a model file")
    if not isinstance(record, dict) or "format_version" not in record:
        raise KrongraphError(
            f"{path} is not a model file: it has no format_version. 'krongraph fit -o' writes one"
        )
    version = record.pop("format_version")
    if type(version) is not int or version < 1:
        raise KrongraphError(f"{path} is damaged: its format_version is {version!r}")
    if version > FORMAT_VERSION:
        raise KrongraphError(
            f"{path} has format_version {version}, from a newer release; this one reads up to "
            f"{FORMAT_VERSION}. Upgrade krongraph"
        )
    if missing := [key for key in _REQUIRED if key not in record]:
        raise KrongraphError(f"{path} is damaged: it has no {missing[0]!r}")
    for key, value in record.items():
        if key not in _KINDS:
            raise KrongraphError(f"{path} has the unknown key {key!r}; known: {', '.join(_KINDS)}")
        wanted, types = _KINDS[key]
        if type(value) not in types:
            raise KrongraphError(f"{path}: {key!r} must be {wanted}, not {value!r:.60}")
    return record
