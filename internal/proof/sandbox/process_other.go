//go:build !unix

package sandbox

import (
	"errors"
	"os"
	"os/exec"
)

func startGroup(*exec.Cmd) error {
	return errors.New("running tests needs a Unix system; on Windows, use WSL")
}

func killGroup(*os.Process) {}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
