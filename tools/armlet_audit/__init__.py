"""The modules of armlet-audit. They need only Python 3.9, which macOS ships, and LLVM's tools.

`command` takes the arguments and gets libraries out of `packages`. `rules` judges each file for one of the `targets`,
from what `elf` says of its headers and what `instructions` and `system` find in its code, less what `guards` excuses.
For a linked file, `image` and `flow` let `startup` tell what runs at load, and `stripped` tell code from data.
"""
