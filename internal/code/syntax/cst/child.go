//go:build cgo

package cst

// #include "flatten.h"
import "C"

import (
	"encoding/binary"
	"io"
	"os"
	"time"
	"unsafe"

	// These link tree-sitter and its grammars, which flatten.c calls.
	_ "github.com/smacker/go-tree-sitter/c"
	_ "github.com/smacker/go-tree-sitter/cpp"
	_ "github.com/smacker/go-tree-sitter/java"
	_ "github.com/smacker/go-tree-sitter/javascript"
	_ "github.com/smacker/go-tree-sitter/python"
	_ "github.com/smacker/go-tree-sitter/rust"
	_ "github.com/smacker/go-tree-sitter/typescript/tsx"
	_ "github.com/smacker/go-tree-sitter/typescript/typescript"
)

// Available reports whether this build has tree-sitter.
const Available = true

// The child is the running program itself. Taking over here, before main, lets any binary that
// links this package serve as its own parser.
func init() {
	if len(os.Args) == 2 && os.Args[1] == childArgument {
		serve(os.Stdin, os.Stdout)
		os.Exit(0)
	}
}

// serve answers requests until its input ends, which it also does when the parent dies.
func serve(requests io.Reader, replies io.Writer) {
	for {
		var header [5]byte
		if _, err := io.ReadFull(requests, header[:]); err != nil {
			return
		}
		size := binary.NativeEndian.Uint32(header[1:])
		source := make([]byte, size+1)
		if _, err := io.ReadFull(requests, source[:size]); err != nil {
			return
		}
		// The parent enforces the deadline. This covers a parent that was killed first.
		orphaned := time.AfterFunc(2*deadlineFor(int(size)), func() { os.Exit(1) })
		var count C.uint32_t
		records := C.cst_flatten(C.uint8_t(header[0]), (*C.char)(unsafe.Pointer(&source[0])), C.uint32_t(size), &count)
		orphaned.Stop()
		// A failed write means that the parent is gone, and the next read ends the loop.
		_, _ = replies.Write(binary.NativeEndian.AppendUint32(nil, uint32(count)))
		_, _ = replies.Write(unsafe.Slice((*byte)(unsafe.Pointer(records)), int(count)*recordSize))
		C.cst_release()
	}
}

// loadVocabulary reads a grammar's constant tables, which is safe in the parent.
func loadVocabulary(grammar Grammar) *vocabulary {
	const namedSymbol = 0
	language := C.cst_language(C.uint8_t(grammar))
	words := &vocabulary{fields: []string{""}}
	for symbol := range C.uint16_t(C.ts_language_symbol_count(language)) {
		words.symbols = append(words.symbols, C.GoString(C.ts_language_symbol_name(language, symbol)))
		words.named = append(words.named, C.ts_language_symbol_type(language, symbol) == namedSymbol)
	}
	for field := range C.uint16_t(C.ts_language_field_count(language)) {
		words.fields = append(words.fields, C.GoString(C.ts_language_field_name_for_id(language, field+1)))
	}
	return words
}
