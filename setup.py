"""What pyproject.toml cannot say: the abi3 parser extension, and data kept beside the package."""

from setuptools import Extension, find_packages, setup

setup(
    packages=[*find_packages(include=["ptxlint*"]), "ptxlint.rules", "ptxlint.queries"],
    package_dir={"ptxlint.rules": "rules", "ptxlint.queries": "queries"},
    package_data={
        "ptxlint": ["py.typed", "**/*.pyi"],
        "ptxlint.rules": ["**/*.toml"],
        "ptxlint.queries": ["**/*.scm"],
    },
    include_package_data=False,
    ext_modules=[
        Extension(
            "ptxlint.syntax._grammars",
            ["grammar/binding.c", "grammar/ptx/src/parser.c", "grammar/outline/src/parser.c"],
            define_macros=[("Py_LIMITED_API", "0x030B0000"), ("TREE_SITTER_HIDE_SYMBOLS", None)],
            py_limited_api=True,
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
