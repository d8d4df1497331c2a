package markdown

import (
	"bytes"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	utf "golang.org/x/text/encoding/unicode"
)

// ByteOrderMark is how Decode gives the mark that opens a file.
const ByteOrderMark = "\uFEFF"

// Lines returns a file's lines as Scan takes them, whatever its encoding and line ends.
func Lines(source []byte) ([]string, error) {
	text, _, err := Decode(source)
	lines := SplitLines(text)
	for i, line := range lines {
		lines[i] = Readable(line)
	}
	return lines, err
}

// Decode turns UTF-16 into UTF-8, and returns that encoding. For any other text the encoding is nil.
func Decode(source []byte) (text string, wide encoding.Encoding, err error) {
	switch {
	case bytes.HasPrefix(source, []byte{0xFF, 0xFE}):
		wide = utf.UTF16(utf.LittleEndian, utf.ExpectBOM)
	case bytes.HasPrefix(source, []byte{0xFE, 0xFF}):
		wide = utf.UTF16(utf.BigEndian, utf.ExpectBOM)
	}
	if wide != nil {
		source, err = wide.NewDecoder().Bytes(source)
	}
	switch {
	case err != nil:
		return "", nil, errors.New("it is not valid UTF-16")
	case bytes.IndexByte(source, 0) >= 0:
		return "", nil, errors.New("it is binary, or UTF-16 with no byte order mark")
	}
	return string(source), wide, nil
}

// SplitLines ends a line at LF, a lone CR, CRLF, or the CRCRLF of a file that was converted twice.
// The lines keep their endings.
func SplitLines(text string) []string {
	var lines []string
	for text != "" {
		end := strings.IndexAny(text, "\r\n") + 1
		switch {
		case end == 0:
			end = len(text)
		case strings.HasPrefix(text[end-1:], "\r\n"):
			end++
		case strings.HasPrefix(text[end-1:], "\r\r\n"):
			end += 2
		}
		lines, text = append(lines, text[:end]), text[end:]
	}
	return lines
}

// Readable is a line without its ending, with plain spaces for odd ones. What is not UTF-8 is taken for Windows-1252.
func Readable(line string) string {
	const endOfFile = '\x1A'
	line = strings.TrimRight(line, "\r\n")
	if !strings.ContainsFunc(line, func(r rune) bool { return r >= utf8.RuneSelf || r == endOfFile }) {
		return line
	}
	if !utf8.ValidString(line) {
		line, _ = charmap.Windows1252.NewDecoder().String(line) // every byte is a character
	}
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Zs, r):
			return ' '
		case r == endOfFile, r == '\uFEFF', r == '\u200B', r == '\u2060':
			return -1
		}
		return r
	}, line)
}
