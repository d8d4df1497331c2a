package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// ErrTooLarge reports a blob over the reader's limit.
var ErrTooLarge = errors.New("file is too large")

// Blobs reads file contents through one long-lived git process. It is safe for concurrent use.
type Blobs struct {
	reader *objectReader
	// borrowed is set where the process belongs to a held Repo, and outlives Close.
	borrowed bool
}

// Blobs returns a reader, which works until Close or the end of ctx.
func (r *Repo) Blobs(ctx context.Context) (*Blobs, error) {
	if r.held != nil {
		return &Blobs{reader: r.held, borrowed: true}, nil
	}
	reader, err := r.startObjectReader(ctx)
	if err != nil {
		return nil, err
	}
	return &Blobs{reader: reader}, nil
}

// Read returns the blob that name gives, as an id or as commit:path. The error is
// fs.ErrNotExist where there is none, and ErrTooLarge where it has over limit bytes.
func (b *Blobs) Read(name string, limit int) ([]byte, error) {
	blob, err := b.reader.read(name, "blob", limit)
	return blob.content, err
}

// Close ends the git process.
func (b *Blobs) Close() error {
	if b.borrowed {
		return nil
	}
	return b.reader.close()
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

const (
	// fewBlobs is about as many as a running process hands over in the time that a new one takes to start.
	fewBlobs = 100
	// mostStreams bounds the processes that EachBlob starts for a held repository, however large it is.
	mostStreams = 4
)

// EachBlob reads many blobs by id in one pass, which is much faster than Blobs for more than a few.
// It calls found for each in order, with the errors of Blobs.Read, until found returns false.
func (r *Repo) EachBlob(
	ctx context.Context, ids []string, limit int, found func(i int, text string, err error) bool,
) error {
	if len(ids) == 0 {
		return nil
	}
	if r.held != nil && !r.held.claimStream(len(ids)) {
		return r.held.eachBlob(ids, limit, found)
	}
	running, stop := context.WithCancel(ctx)
	cmd := r.Command(running, "cat-file", "--batch", "--buffer")
	cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stop()
		return fmt.Errorf("running git: %w", err)
	}
	defer func() {
		stop()
		_ = cmd.Wait() // a failure shows as a short read
	}()
	replies := bufio.NewReaderSize(out, replyBuffer)
	for i, id := range ids {
		var text strings.Builder // it becomes a string without a copy
		_, err := readReply(replies, id, "blob", limit, &text)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil && !isRefusal(err) {
			return fmt.Errorf("git cat-file: %w", err)
		}
		if !found(i, text.String(), err) {
			break
		}
	}
	return nil
}

// Missing returns the ids of a commit's objects that the repository lacks, as a partial clone may. It fetches none.
func (r *Repo) Missing(ctx context.Context, commit string) ([]string, error) {
	out, err := r.Run(ctx, "rev-list", "--objects", "--no-object-names", "--no-walk", "--missing=print", commit, "--")
	var ids []string
	for _, line := range strings.Fields(string(out)) {
		if id, isMissing := strings.CutPrefix(line, "?"); isMissing {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// claimStream reports whether reading a number of blobs may have a process of its own, and counts it if so.
func (o *objectReader) claimStream(blobs int) bool {
	return blobs > fewBlobs && o.streams.Add(1) <= mostStreams
}

func (o *objectReader) eachBlob(ids []string, limit int, found func(i int, text string, err error) bool) error {
	// A batch of requests fits in any pipe, so writing it cannot wait for the replies to be read.
	const batchSize = 50
	i := 0
	for batch := range slices.Chunk(ids, batchSize) {
		texts, refusals, err := o.readBlobs(batch, limit)
		if err != nil {
			return err
		}
		for j, text := range texts {
			if !found(i, text, refusals[j]) {
				return nil
			}
			i++
		}
	}
	return nil
}

// isRefusal tells an error about one object, after which the next reply can still be read.
func isRefusal(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrTooLarge) }
