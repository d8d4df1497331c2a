//go:build unix

package gitcache

import (
	"os/exec"
	"syscall"
)

// killWithChildren makes cancelling a fetch end git's helpers too, which would go on downloading.
func killWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// On SIGTERM git removes its lock files.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
