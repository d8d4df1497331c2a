package sandbox

import (
	"os"
	"path/filepath"
	"strconv"
)

// systemSettings is the part of /etc that builds need. The rest may hold secrets that the user can read.
var systemSettings = []string{
	"alternatives", "ld.so.*", "passwd", "group", "hosts", "host.conf", "nsswitch.conf", "resolv.conf", "gai.conf",
	"services", "protocols", "localtime", "timezone", "os-release", "debian_version", "mime.types", "fonts",
	"ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "pki/ca-trust", "pki/tls/certs", "pki/java",
	"pki/tls/cert.pem", "crypto-policies", "java", "java-*", "maven/m2.conf", "maven/logging", "m2.conf", "python3*",
}

// firstExtraFile is the descriptor at which a child process finds the first of its ExtraFiles.
const firstExtraFile = 3

// showSystemSettings returns the arguments for bubblewrap, and the open files that they name. Folders are mounted
// and files are copied, since mounts are most of what it costs to start a sandbox.
func showSystemSettings() (args []string, copied []*os.File) {
	for _, pattern := range systemSettings {
		matches, _ := filepath.Glob("/etc/" + pattern) // the patterns are well formed
		for _, match := range matches {
			if info, err := os.Stat(match); err != nil || !info.Mode().IsRegular() {
				args = append(args, "--ro-bind-try", match, match)
				continue
			}
			file, err := os.Open(match)
			if err != nil {
				continue // The command could not have read it either.
			}
			args = append(args, "--file", strconv.Itoa(firstExtraFile+len(copied)), match)
			copied = append(copied, file)
		}
	}
	return args, copied
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // it was only read
	}
}
