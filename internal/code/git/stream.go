package git

import (
	"bufio"
	"context"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

// EachBlob reads many blobs by id in one pass, which is much faster than Blobs for more than a few.
// It calls found for each in order, with the errors of Blobs.Read, until found returns false.
func (r *Repo) EachBlob(ctx context.Context, ids []string, limit int, found func(i int, text string, err error) bool) error {
	if len(ids) == 0 {
		return nil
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
	replies := bufio.NewReaderSize(out, 64<<10)
	for i := range ids {
		text, unreadable, err := nextBlob(replies, limit)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			return fmt.Errorf("git cat-file: %w", err)
		}
		if !found(i, text, unreadable) {
			break
		}
	}
	return nil
}

func nextBlob(replies *bufio.Reader, limit int) (text string, unreadable, err error) {
	header, err := replies.ReadString('\n')
	fields := strings.Fields(header)
	if err != nil || len(fields) != 3 {
		return "", fs.ErrNotExist, err
	}
	size, err := strconv.Atoi(fields[2])
	if err != nil {
		return "", nil, err
	}
	if size > limit {
		_, err := replies.Discard(size + 1)
		return "", fmt.Errorf("%w: %d bytes", ErrTooLarge, size), err
	}
	var content strings.Builder
	content.Grow(size)
	for content.Len() < size {
		chunk, err := replies.Peek(min(size-content.Len(), replies.Size()))
		if err != nil {
			return "", nil, err
		}
		content.Write(chunk)
		_, _ = replies.Discard(len(chunk)) // Peek has buffered it
	}
	_, err = replies.Discard(1)
	return content.String(), nil, err
}
