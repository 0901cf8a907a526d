"""Runs a command as a kernel without some features would: python old_kernel.py landlock,seccomp COMMAND..."""

import errno
import os
import sys

import pyseccomp as seccomp

PR_SET_SECCOMP = 22

rules = seccomp.SyscallFilter(seccomp.ALLOW)
for feature in sys.argv[1].split(","):
    feature, _, answer = feature.partition("=")
    refuse = seccomp.ERRNO(getattr(errno, answer or "ENOSYS"))
    if feature == "landlock":
        for call in ("landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self"):
            rules.add_rule(refuse, call)
    elif feature == "seccomp":
        rules.add_rule(refuse, "seccomp")
        rules.add_rule(seccomp.ERRNO(errno.EINVAL), "prctl", seccomp.Arg(0, seccomp.EQ, PR_SET_SECCOMP))
    elif feature == "users":  # As in a container that may not change its user.
        rules.add_rule(seccomp.ERRNO(errno.EPERM), "setresuid")
    elif feature == "chmod":  # As on a read-only disk.
        for call in ("chmod", "fchmodat"):
            rules.add_rule(seccomp.ERRNO(errno.EROFS), call)
rules.load()
os.execvp(sys.argv[2], sys.argv[2:])
