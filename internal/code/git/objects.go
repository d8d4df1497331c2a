package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"sync"
)

// Mode is the kind of a tree entry, as git writes it.
type Mode string

// The modes that an entry can have.
const (
	ModeFile       Mode = "100644"
	ModeExecutable Mode = "100755"
	ModeSymlink    Mode = "120000"
	ModeSubmodule  Mode = "160000"
)

// Regular reports whether the entry is an ordinary file.
func (m Mode) Regular() bool { return strings.HasPrefix(string(m), "100") }

// Entry is one file of a commit.
type Entry struct {
	Path string
	Mode Mode
	ID   string
}

// List returns a commit's files in git's order: all of them, or those at or under paths.
func (r *Repo) List(ctx context.Context, commit string, paths ...string) ([]Entry, error) {
	out, err := r.Run(ctx, append([]string{"ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit}, paths...)...)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for record := range strings.SplitSeq(string(out), "\x00") {
		meta, path, ok := strings.Cut(record, "\t")
		if !ok {
			continue
		}
		mode, rest, _ := strings.Cut(meta, " ")
		_, id, _ := strings.Cut(rest, " ")
		entries = append(entries, Entry{Path: path, Mode: Mode(mode), ID: id})
	}
	return entries, nil
}

// ErrTooLarge reports a blob over the reader's limit.
var ErrTooLarge = errors.New("file is too large")

// Blobs reads file contents through one long-lived git process. It is safe for concurrent use.
type Blobs struct {
	mu       sync.Mutex
	requests io.WriteCloser
	replies  *bufio.Reader
	wait     func() error
}

// Blobs starts a reader, which lives until Close or the end of ctx.
func (r *Repo) Blobs(ctx context.Context) (*Blobs, error) {
	cmd := r.Command(ctx, "cat-file", "--batch", "-z")
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("running git: %w", err)
	}
	return &Blobs{requests: requests, replies: bufio.NewReaderSize(replies, 64<<10), wait: cmd.Wait}, nil
}

// Read returns the blob that name gives, as an id or as commit:path. The error is
// fs.ErrNotExist where there is none, and ErrTooLarge where it has over limit bytes.
func (b *Blobs) Read(name string, limit int) ([]byte, error) {
	if strings.Contains(name, "\x00") {
		return nil, fs.ErrNotExist
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	kind, size, err := b.request(name)
	if err != nil {
		return nil, err
	}
	if kind != "blob" || size > limit {
		if _, err := b.replies.Discard(size + 1); err != nil {
			return nil, fmt.Errorf("git cat-file: %w", err)
		}
		if kind != "blob" {
			return nil, fs.ErrNotExist
		}
		return nil, fmt.Errorf("%w: %d bytes", ErrTooLarge, size)
	}
	content := make([]byte, size+1)
	if _, err := io.ReadFull(b.replies, content); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return content[:size], nil
}

func (b *Blobs) request(name string) (kind string, size int, err error) {
	if _, err := io.WriteString(b.requests, name+"\x00"); err != nil {
		return "", 0, fmt.Errorf("git cat-file: %w", err)
	}
	header, err := b.replies.ReadBytes('\n')
	if err != nil {
		return "", 0, fmt.Errorf("git cat-file: %w", err)
	}
	if fields := bytes.Fields(header); len(fields) == 3 && !bytes.Contains(fields[0], []byte(":")) {
		if size, err := strconv.Atoi(string(fields[2])); err == nil {
			return string(fields[1]), size, nil
		}
	}
	// Git echoes a name that it cannot find, and that name may span lines.
	for range strings.Count(name, "\n") {
		if _, err := b.replies.ReadBytes('\n'); err != nil {
			return "", 0, fmt.Errorf("git cat-file: %w", err)
		}
	}
	return "", 0, fs.ErrNotExist
}

// Close ends the git process.
func (b *Blobs) Close() error {
	return errors.Join(b.requests.Close(), b.wait())
}

// ReadFile returns one file of a commit, with the errors of Blobs.Read.
func (r *Repo) ReadFile(ctx context.Context, commit, path string, limit int) ([]byte, error) {
	blobs, err := r.Blobs(ctx)
	if err != nil {
		return nil, err
	}
	content, err := blobs.Read(commit+":"+path, limit)
	if closeErr := blobs.Close(); err == nil {
		err = closeErr
	}
	return content, err
}
