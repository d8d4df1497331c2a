package sandbox

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// sweeper ends what an unconfined command started. It is a process of its own, which waits for its input to close,
// so it does its work even where this program is killed. A nil sweeper does nothing.
type sweeper struct {
	// mark goes in the command's environment, since a process can leave its group.
	mark  string
	cmd   *exec.Cmd
	input io.WriteCloser
}

// sweepScript finds no marked process on a system without /proc. One can fork while it is being looked for, so the
// search goes on until it finds none.
const sweepScript = `read -r group && { read -r _; kill -s KILL -- "-$group"; }
searches=0
while [ $((searches += 1)) -le 100 ]; do
  strays=$(printf '%s\n' /proc/[0-9]*/environ | xargs grep -lsF "$1" | cut -d/ -f3)
  [ -n "$strays" ] || exit
  kill -s KILL $strays
done`

func startSweeper() (*sweeper, error) {
	s := &sweeper{mark: "TESTPLAN_STEP=" + rand.Text()}
	s.cmd = exec.Command("/bin/sh", "-c", sweepScript, "testplan-sweeper", s.mark)
	s.cmd.Dir, s.cmd.Env = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	var err error
	s.input, err = s.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return s, startGroup(s.cmd)
}

// follow names the leader of the command's group.
func (s *sweeper) follow(leader *os.Process) {
	if s != nil {
		fmt.Fprintln(s.input, leader.Pid)
	}
}

// sweep returns once the processes are ended. A second call does nothing.
func (s *sweeper) sweep() {
	if s != nil {
		_, _ = s.input.Close(), s.cmd.Wait() // its status is that of a search that found nothing
	}
}
