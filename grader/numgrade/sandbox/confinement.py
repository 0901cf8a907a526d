"""Confining a child on Linux: Landlock for files, and a seccomp filter that allows only harmless system calls.

Neither needs privileges or namespaces, and both bind root too. The server prepares them once.
"""

import ctypes
import errno
import fcntl
import os
import signal
import tempfile
import termios
from collections.abc import Iterable
from pathlib import Path

import py_landlock as landlock
import pyseccomp as seccomp
from py_landlock.abi import MIN_SCOPE_ABI, get_supported_fs, get_supported_scope
from py_landlock.prctl import set_no_new_privs

from numgrade.sandbox.readable import package_folders, readable_paths

Fs = landlock.AccessFs
_READ = Fs.READ_FILE | Fs.READ_DIR
_WRITE = Fs.WRITE_FILE | Fs.TRUNCATE
_MANAGE = Fs.MAKE_REG | Fs.MAKE_DIR | Fs.REMOVE_FILE | Fs.REMOVE_DIR | Fs.REFER

# Absent on purpose: sockets, exec, fork, kill, ptrace, chmod, chown, links, setting limits, shared memory.
_HARMLESS = """
read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate
sendto recvfrom poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents64
getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask
brk mmap mremap munmap mprotect madvise msync mbind membarrier
futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group restart_syscall
rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer getitimer pause
clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrlimit
getpid gettid getppid getuid geteuid getgid getegid uname sysinfo getrandom
"""
_CLONE_THREAD = 0x10000
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 1, 22, 2


class _Program(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


class Confinement:
    def __init__(self, scratch: Path, hidden: Iterable[Path]) -> None:
        self._ruleset = _file_rules(scratch, hidden)
        # Compiled here, since libseccomp would compile it again in every child.
        with tempfile.TemporaryFile() as file:
            _system_call_rules().export_bpf(file)
            file.seek(0)
            code = file.read()
        self._filter = _Program(len(code) // 8, code)
        self._prctl = ctypes.CDLL(None, use_errno=True).prctl

    def apply(self) -> None:
        """In the child, while it has a single thread."""
        self._prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        set_no_new_privs()
        landlock.restrict_self(self._ruleset, None)
        os.close(self._ruleset)  # Whoever holds it could add rules for later children.
        if self._prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), ctypes.byref(self._filter)):
            raise OSError(ctypes.get_errno(), "the kernel refused the seccomp filter")


def _file_rules(scratch: Path, hidden: Iterable[Path]) -> landlock.RulesetFd:
    abi = landlock.get_abi_version()
    known = get_supported_fs(abi)
    handled = landlock.RulesetAttr()
    handled.handled_access_fs = known
    handled.scoped = get_supported_scope(abi) if abi >= MIN_SCOPE_ABI else 0
    ruleset = landlock.create_ruleset(handled)
    rules = [(path, _READ if path.is_dir() else Fs.READ_FILE) for path in readable_paths(hidden)]
    rules += [(folder, Fs.READ_DIR) for folder in package_folders()]  # Importing lists the folder.
    rules += [(Path(os.devnull), Fs.READ_FILE | _WRITE), (scratch, _READ | _WRITE | _MANAGE)]
    for path, access in rules:
        rule = landlock.PathBeneathAttr()
        rule.allowed_access, rule.parent_fd = access & known, os.open(path, os.O_PATH)
        landlock.add_rule(ruleset, rule)
        os.close(rule.parent_fd)
    return ruleset


def _system_call_rules() -> seccomp.SyscallFilter:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: seccomp.Arg) -> None:
        rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in _HARMLESS.split():
        allow(name)
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # Its flags cannot be read; libc then uses clone.
    allow("prlimit64", seccomp.Arg(2, seccomp.EQ, 0))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for request in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, request))
    return rules
