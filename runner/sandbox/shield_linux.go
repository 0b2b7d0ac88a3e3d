package sandbox

import "syscall"

// shield keeps the same user's other processes from tracing this one, which could keep a container alive.
func shield() error {
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_DUMPABLE, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
