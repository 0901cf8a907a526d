"""The layer that allows only harmless system calls. It needs no privileges, binds root too, and sees no paths."""

import ctypes
import errno
import fcntl
import os
import tempfile
import termios
from collections.abc import Callable
from contextlib import suppress

import pyseccomp as seccomp

from numgrade.sandbox.prctl import prctl

# Absent on purpose: sockets, exec, fork, kill, ptrace, chmod, chown, links, setting limits, shared memory.
_HARMLESS = """
read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate
poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents64
getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask
brk mmap mremap munmap mprotect madvise msync mbind membarrier
futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group restart_syscall
rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer getitimer pause
clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrlimit
getpid gettid getppid getuid geteuid getgid getegid uname sysinfo getrandom
"""
_CLONE_THREAD = 0x10000
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 22, 2


class _BpfProgram(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


def prepare() -> Callable[[], None]:
    # Compiled here, since libseccomp would compile it again in every child.
    with tempfile.TemporaryFile() as file:
        _system_call_rules().export_bpf(file)
        file.seek(0)
        code = file.read()
    program = _BpfProgram(len(code) // 8, code)
    return lambda: prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program))


def _system_call_rules() -> seccomp.SyscallFilter:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    with suppress(OSError):  # From libseccomp 2.5: a tree of rules, which each child installs sooner.
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)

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
