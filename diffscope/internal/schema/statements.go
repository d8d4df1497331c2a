package schema

import "strings"

// statement is the text up to a terminator, without comments and with its spacing collapsed.
type statement struct {
	text string
	line int
	end  byte // the terminator, or 0 at the end of the file
}

// splitStatements cuts text at any of the terminators outside quotes, brackets and comments.
func splitStatements(text, lineComment, terminators string) []statement {
	var all []statement
	var current strings.Builder
	line, first, depth := 1, 0, 0
	flush := func(end byte) {
		all = append(all, statement{strings.Join(strings.Fields(current.String()), " "), first, end})
		current.Reset()
		first = 0
	}
	for at := 0; at < len(text); {
		piece, comment := nextPiece(text[at:], lineComment)
		switch {
		case comment:
			current.WriteByte(' ')
		case depth == 0 && strings.Contains(terminators, piece):
			flush(piece[0])
		default:
			switch piece {
			case "[", "(":
				depth++
			case "]", ")":
				depth = max(0, depth-1)
			}
			if first == 0 && strings.TrimSpace(piece) != "" {
				first = line
			}
			current.WriteString(piece)
		}
		line += strings.Count(piece, "\n")
		at += len(piece)
	}
	if first != 0 {
		flush(0)
	}
	return all
}

// nextPiece returns the comment, quoted text or single byte that text starts with.
func nextPiece(text, lineComment string) (piece string, comment bool) {
	through := func(open, closing string) string {
		if end := strings.Index(text[len(open):], closing); end >= 0 {
			return text[:len(open)+end+len(closing)]
		}
		return text
	}
	switch {
	case strings.HasPrefix(text, lineComment):
		return through(lineComment, "\n"), true
	case strings.HasPrefix(text, "/*"):
		return through("/*", "*/"), true
	case strings.HasPrefix(text, "$$"):
		return through("$$", "$$"), false
	case text[0] == '"' || text[0] == '\'':
		return through(text[:1], text[:1]), false
	}
	return text[:1], false
}
