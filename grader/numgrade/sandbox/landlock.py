"""The layer that allows only listed files, from Linux 5.13 on. It needs no privileges, and binds root too."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import py_landlock as landlock
from py_landlock.abi import MIN_SCOPE_ABI, get_supported_fs, get_supported_scope

from numgrade.sandbox.readable import package_folders, readable_paths
from numgrade.sandbox.scratch import Scratch

Fs = landlock.AccessFs
_READ = Fs.READ_FILE | Fs.READ_DIR
_WRITE = Fs.WRITE_FILE | Fs.TRUNCATE
_MANAGE = Fs.MAKE_REG | Fs.MAKE_DIR | Fs.REMOVE_FILE | Fs.REMOVE_DIR | Fs.REFER


def prepare(scratch: Scratch, hidden: Iterable[Path]) -> Callable[[], None]:
    ruleset = _file_rules(scratch, hidden)

    def restrict() -> None:
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)  # Whoever holds it could add rules for later children.

    return restrict


def _file_rules(scratch: Scratch, hidden: Iterable[Path]) -> landlock.RulesetFd:
    abi = landlock.get_abi_version()
    known = get_supported_fs(abi)
    handled = landlock.RulesetAttr()
    handled.handled_access_fs = known
    handled.scoped = get_supported_scope(abi) if abi >= MIN_SCOPE_ABI else 0
    ruleset = landlock.create_ruleset(handled)
    rules = [(path, _READ if path.is_dir() else Fs.READ_FILE) for path in readable_paths(hidden)]
    rules += [(folder, Fs.READ_DIR) for folder in package_folders()]  # Importing lists the folder.
    rules += [(Path(os.devnull), Fs.READ_FILE | _WRITE), (scratch.supplies, _READ)]
    rules += [(scratch.work, _READ | _WRITE | _MANAGE)]
    for path, access in rules:
        rule = landlock.PathBeneathAttr()
        rule.allowed_access, rule.parent_fd = access & known, os.open(path, os.O_PATH)
        landlock.add_rule(ruleset, rule)
        os.close(rule.parent_fd)
    return ruleset
