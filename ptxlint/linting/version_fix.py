"""The fix for `version-too-old`. It depends on the whole module, which no single check sees."""

from ptxlint.isa.targets import format_version
from ptxlint.messages.suggestions import set_version
from ptxlint.model.feature_uses import retargeted
from ptxlint.model.module import Module
from ptxlint.problems import Fix


def higher_version(module: Module) -> Fix | None:
    """The fix that raises `.version` enough for all the code.

    It is unsafe: it takes a newer toolkit.
    """
    version, target = module.platform.version, module.platform.target
    needed = retargeted(module, target).version if target else None
    if not (version and needed and needed > version):
        return None
    directive = next(it for it in module.directives if it.name.text == "version")
    text = format_version(needed)
    return set_version(directive.arguments[0].span, text)
