//go:build linux

package process

import (
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
)

func TestSecretsShowNowhere(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	git, err := exec.LookPath("git")
	w.check(err)
	spy := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\necho \"$@\" >>'%[1]s/arguments'\nenv | grep -v ^GIT_CONFIG_VALUE >>'%[1]s/environment'\nexec '%s' \"$@\"\n", spy, git)
	w.check(os.WriteFile(filepath.Join(spy, "git"), []byte(script), 0o700))
	s := w.newServer("PATH="+spy+":"+os.Getenv("PATH"), "TESTPLAN_LOG_LEVEL=debug")
	model := s.withModel()
	// A proxy's error page may repeat the request's credentials.
	for _, op := range []hub.Op{hub.OpGit, hub.OpListReviews} {
		w.github.Intercept(op, 1, func(hub.Call, func() hub.Reply) hub.Reply {
			body := `{"message":"no route for ` + strings.Join(w.github.Tokens(), " ") + `"}`
			return hub.Reply{Status: http.StatusBadGateway, Header: http.Header{"Content-Type": {"text/plain"}}, Body: []byte(body)}
		})
	}
	s.start()
	pr, _ := w.open()
	s.settle()
	w.wantPlanned(pr)

	_, metrics := s.get("/metrics")
	s.kill()
	places := map[string]string{
		"the log": s.log(), "the metrics": metrics, "a URL": fmt.Sprint(w.github.Calls()), "a prompt": fmt.Sprint(model.Received()),
		"a check or comment": fmt.Sprint(w.repo.CheckRuns(""), pr.Comments()),
	}
	for _, dir := range []string{s.dataDir, spy} {
		w.check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			places[path] = string(content)
			return err
		}))
	}
	if !strings.Contains(places[filepath.Join(spy, "arguments")], " fetch ") || !strings.Contains(s.log(), "no route for") {
		t.Fatal("git was not watched, or no error was logged")
	}
	secrets := []string{w.github.App().WebhookSecret, strings.Split(w.github.App().PEM(), "\n")[2]}
	for _, token := range w.github.Tokens() {
		secrets = append(secrets, token, base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token)))
	}
	for place, text := range places {
		for _, secret := range secrets {
			if strings.Contains(text, secret) {
				t.Errorf("%s holds %.8s…", place, secret)
			}
		}
	}
}

func TestAClientThatStallsIsCutOff(t *testing.T) {
	t.Parallel()
	s := newWorld(t).newServer().start()
	headers := "POST /webhook HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\nX-Hub-Signature-256: sha256=" + strings.Repeat("0", 64) + "\r\n"
	var stalled []net.Conn
	for _, sent := range []string{headers, headers + "\r\n{"} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		s.check(err)
		defer conn.Close()
		_, err = conn.Write([]byte(sent))
		s.check(err)
		stalled = append(stalled, conn)
	}
	for _, conn := range stalled {
		s.check(conn.SetReadDeadline(time.Now().Add(patience)))
		_, err := io.ReadAll(conn)
		s.check(err)
	}
}
