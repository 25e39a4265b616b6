"""What the server offers for some files only, to a client that can tell files apart."""

from collections.abc import Iterator

from lsprotocol import types

from ptxlint.project.finder import SETTINGS_FILES

# An editor binds its keys to whichever server offers these, so they must not be offered for a host
# language. Each has its name among the client's capabilities, and among the server's.
_FOR_PTX_ONLY = {
    types.TEXT_DOCUMENT_FORMATTING: ("formatting", "document_formatting_provider"),
    types.TEXT_DOCUMENT_RANGE_FORMATTING: (
        "range_formatting",
        "document_range_formatting_provider",
    ),
    types.TEXT_DOCUMENT_HOVER: ("hover", "hover_provider"),
    types.TEXT_DOCUMENT_DEFINITION: ("definition", "definition_provider"),
    types.TEXT_DOCUMENT_RENAME: ("rename", "rename_provider"),
}


def registrations(
    client: types.ClientCapabilities, offer: types.ServerCapabilities
) -> Iterator[types.Registration]:
    """The features to register for PTX files only. They are removed from `offer`."""
    if _is_dynamic(client.workspace, "did_change_watched_files"):
        watchers = [types.FileSystemWatcher(f"**/{name}") for name in SETTINGS_FILES]
        watching = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        yield types.Registration("settings", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watching)
    for method, (capability, provider) in _FOR_PTX_ONLY.items():
        if _is_dynamic(client.text_document, capability):
            setattr(offer, provider, None)
            options = {"documentSelector": [{"language": "ptx"}, {"pattern": "**/*.ptx"}]}
            renaming = {"prepareProvider": True} if capability == "rename" else {}
            yield types.Registration(method, method, options | renaming)


def _is_dynamic(capabilities: object, name: str) -> bool:
    return bool(getattr(getattr(capabilities, name, None), "dynamic_registration", False))
