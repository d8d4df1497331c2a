package storetest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/testkit/testenv"
)

const pgBouncerConfig = `[databases]
%s = host=%s port=%s user=%s %s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 5
server_round_robin = 1
`

// PgBouncer returns the URL of a new database from Postgres, behind a PgBouncer in transaction mode.
// Its few connections take turns, so one transaction seldom has that of the last.
func PgBouncer(t testing.TB) string {
	t.Helper()
	address, err := url.Parse(Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	port, password := freePort(t), ""
	if text, ok := address.User.Password(); ok {
		password = "password=" + text
	}
	config := fmt.Sprintf(pgBouncerConfig, strings.TrimPrefix(address.Path, "/"),
		address.Hostname(), address.Port(), address.User.Username(), password, port)
	if os.Geteuid() == 0 {
		// PgBouncer does not run as root.
		config += "user = nobody\n"
	}
	path := filepath.Join(t.TempDir(), "pgbouncer.ini")
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	pooler := exec.Command(testenv.Program(t, "pgbouncer"), path)
	if err := pooler.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = pooler.Process.Kill(), pooler.Wait() })
	address.Host = fmt.Sprint("127.0.0.1:", port)
	awaitListener(t, address.Host)
	return address.String()
}

func freePort(t testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func awaitListener(t testing.TB, address string) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			_ = conn.Close() // It was only a probe.
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("PgBouncer did not start: %v", err)
		}
	}
}
