// Package sandbox runs untrusted commands under bubblewrap, with the machine's toolchains and none of its secrets.
package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// ErrUnavailable means that this machine cannot make a sandbox.
var ErrUnavailable = errors.New("there is no sandbox")

// Sandbox runs commands. It is not safe for concurrent use.
type Sandbox struct {
	// bwrap is empty where commands run unconfined.
	bwrap string
	tools *toolchains
}

// New returns a sandbox, once it has seen bubblewrap work.
func New(ctx context.Context) (*Sandbox, error) {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, fmt.Errorf("%w: bubblewrap (bwrap) is not installed", ErrUnavailable)
	}
	s := &Sandbox{bwrap: bwrap, tools: findToolchains()}
	exit, err := s.Run(ctx, Command{Script: "true", Dir: "/", Timeout: time.Minute})
	if err == nil && exit.Code != 0 {
		err = fmt.Errorf("%w: bubblewrap does not work here: %s", ErrUnavailable, bytes.TrimSpace(exit.Output))
	}
	return s, err
}

// Unconfined returns a Sandbox that cleans the environment and ends stray processes, but hides no file or network.
func Unconfined() *Sandbox { return &Sandbox{tools: findToolchains()} }

// Confined reports whether commands run under bubblewrap.
func (s *Sandbox) Confined() bool { return s.bwrap != "" }

// Folder is a folder of the machine that a command may write to.
type Folder struct{ Path, Inside string }

// Seen is the path by which a command knows a folder.
func (s *Sandbox) Seen(folder Folder) string {
	if s.Confined() {
		return folder.Inside
	}
	return folder.Path
}

// Command is a script for sh. Its paths are those that it sees.
type Command struct {
	Script, Dir string
	Env         []string
	Folders     []Folder
	// Network shares the machine's network, and its settings for proxies. Without it there is only a new loopback.
	Network bool
	Timeout time.Duration
}

// Exit is how a command ended.
type Exit struct {
	// Code is 128 more than the number of a signal that ended the command.
	Code     int
	TimedOut bool
	// Output holds the start and the end of what it printed.
	Output []byte
	Took   time.Duration
}

// Run runs a command, and leaves none of its processes behind. A command that fails is no error.
func (s *Sandbox) Run(ctx context.Context, command Command) (Exit, error) {
	script := []string{"/bin/sh", "-c", command.Script}
	env := slices.Concat(s.tools.environment(), Inherited(os.Environ(), command.Network), command.Env)
	if s.Confined() {
		settings, copied := showSystemSettings()
		defer closeAll(copied)
		cmd := exec.Command(s.bwrap, append(s.arguments(command, settings), script...)...)
		cmd.Env, cmd.ExtraFiles = env, copied
		return supervise(ctx, cmd, command.Timeout, nil)
	}
	strays, err := startSweeper()
	if err != nil {
		return Exit{}, err
	}
	defer strays.sweep()
	cmd := exec.Command(script[0], script[1:]...)
	cmd.Env, cmd.Dir = append(env, strays.mark), command.Dir
	return supervise(ctx, cmd, command.Timeout, strays)
}

// systemFolders hold programs and libraries. On many systems all but the first are links into it.
var systemFolders = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"}

// privateFolders lie among the system's, and are where people keep their own work and settings.
var privateFolders = []string{"/usr/src", "/usr/local/src", "/usr/local/etc"}

func (s *Sandbox) arguments(command Command, settings []string) []string {
	args := []string{
		"--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session",
		"--hostname", "localhost", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--chdir", command.Dir,
	}
	if command.Network {
		args = append(args, "--share-net")
	}
	for _, folder := range command.Folders {
		args = append(args, "--bind", folder.Path, folder.Inside)
	}
	for _, folder := range systemFolders {
		if target, err := os.Readlink(folder); err == nil {
			args = append(args, "--symlink", target, folder)
		} else {
			args = append(args, "--ro-bind-try", folder, folder)
		}
	}
	for _, folder := range privateFolders {
		if info, err := os.Lstat(folder); err == nil && info.IsDir() {
			args = append(args, "--tmpfs", folder)
		}
	}
	return slices.Concat(args, settings, s.tools.arguments(), []string{"--remount-ro", "/", "--"})
}
