package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

const replyBuffer = 64 << 10

// object is a blob, a tree or a commit as git stores it.
type object struct {
	id      string
	content []byte
}

// objectReader is a running `git cat-file --batch`. It is safe for concurrent use.
type objectReader struct {
	mu       sync.Mutex
	requests io.Writer
	replies  *bufio.Reader
	// close ends the process and says how it ended. It may be called many times.
	close func() error
	// streams counts the times that EachBlob has asked for a process beside this one.
	streams atomic.Int32
}

func (r *Repo) startObjectReader(ctx context.Context) (*objectReader, error) {
	cmd := r.Command(ctx, "cat-file", "--batch", "-z")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, explainExit(ctx, err, &stderr)
	}
	return &objectReader{
		requests: requests,
		replies:  bufio.NewReaderSize(replies, replyBuffer),
		close: sync.OnceValue(func() error {
			_ = requests.Close() // the exit status says more
			return explainExit(ctx, cmd.Wait(), &stderr)
		}),
	}, nil
}

// read returns the object that name gives, with the errors of readReply.
func (o *objectReader) read(name, kind string, limit int) (object, error) {
	if strings.Contains(name, "\x00") {
		return object{}, fs.ErrNotExist
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, err := io.WriteString(o.requests, name+"\x00"); err != nil {
		return object{}, o.explain(err)
	}
	content := bytes.NewBuffer([]byte{}) // an empty file is not nil
	id, err := readReply(o.replies, name, kind, limit, content)
	switch {
	case isRefusal(err):
		return object{}, err
	case err != nil:
		return object{}, o.explain(err)
	}
	return object{id, content.Bytes()}, nil
}

// readBlobs asks for several blobs at once. Each has a text or a refusal.
func (o *objectReader) readBlobs(ids []string, limit int) (texts []string, refusals []error, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, err := io.WriteString(o.requests, strings.Join(ids, "\x00")+"\x00"); err != nil {
		return nil, nil, o.explain(err)
	}
	for _, id := range ids {
		var text strings.Builder
		_, err := readReply(o.replies, id, "blob", limit, &text)
		if err != nil && !isRefusal(err) {
			return nil, nil, o.explain(err)
		}
		texts, refusals = append(texts, text.String()), append(refusals, err)
	}
	return texts, refusals, nil
}

// explain prefers git's own reason for stopping to the broken pipe that it left.
func (o *objectReader) explain(pipeErr error) error {
	return cmp.Or(o.close(), fmt.Errorf("git cat-file: %w", pipeErr))
}

// buffer is a bytes.Buffer or a strings.Builder.
type buffer interface {
	io.Writer
	Grow(n int)
}

// readReply reads cat-file's answer for name into content, and returns the object's id. The error is
// fs.ErrNotExist where there is no object of that kind, and ErrTooLarge where it has over limit bytes.
func readReply(replies *bufio.Reader, name, kind string, limit int, content buffer) (id string, err error) {
	id, foundKind, size, err := readHeader(replies, name)
	if err != nil {
		return "", err
	}
	if foundKind != kind || size > limit {
		if _, err := replies.Discard(size + 1); err != nil {
			return "", err
		}
		if foundKind != kind {
			return "", fs.ErrNotExist
		}
		return "", fmt.Errorf("%w: %d bytes", ErrTooLarge, size)
	}
	content.Grow(size)
	for size > 0 {
		chunk, err := replies.Peek(min(size, replies.Size()))
		if err != nil {
			return "", err
		}
		_, _ = content.Write(chunk)        // a buffer takes everything
		_, _ = replies.Discard(len(chunk)) // Peek has buffered it
		size -= len(chunk)
	}
	_, err = replies.Discard(1)
	return id, err
}

func readHeader(replies *bufio.Reader, name string) (id, kind string, size int, err error) {
	header, err := replies.ReadString('\n')
	if err != nil {
		return "", "", 0, err
	}
	// Git echoes a name that it cannot find. Such a name may span lines, and the first may look like a header.
	firstLine, _, spansLines := strings.Cut(name, "\n")
	echoed := spansLines && header == firstLine+"\n"
	if fields := strings.Fields(header); len(fields) == 3 && !echoed {
		if size, err := strconv.Atoi(fields[2]); err == nil {
			return fields[0], fields[1], size, nil
		}
	}
	for range strings.Count(name, "\n") {
		if _, err := replies.ReadString('\n'); err != nil {
			return "", "", 0, err
		}
	}
	return "", "", 0, fs.ErrNotExist
}
