//go:build !unix

package gitcache

import "os/exec"

// killWithChildren has no process groups to use here. Git's helpers end when their pipes close.
func killWithChildren(*exec.Cmd) {}
