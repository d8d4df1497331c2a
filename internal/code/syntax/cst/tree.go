// Package cst gets concrete syntax trees from tree-sitter. The parsers are C and read untrusted
// text, so they run in child processes, and a tree comes back as plain data.
package cst

import (
	"encoding/binary"
	"errors"
	"iter"
)

// Grammar names one of the linked grammars.
type Grammar uint8

// The grammars, in the order of the table in flatten.c.
const (
	Rust Grammar = iota
	Java
	Python
	JavaScript
	TypeScript
	TSX
	C
	CPP
	grammarCount
)

// A record is one node on the wire, as flatten.c writes it. Records come in source order, parents first.
const (
	recordSize = 16
	// errorSymbol is tree-sitter's symbol for text that it could not parse.
	errorSymbol = 0xffff
	missingFlag = 0x8000
)

type record struct {
	symbol, field uint16
	start, end    int32
	// next is the index of the first record that is not under this one.
	next, parent int32
	missing      bool
}

// vocabulary holds a grammar's names for symbols and fields.
type vocabulary struct {
	symbols, fields []string
	named           []bool
}

type tree struct {
	source  string
	records []record
	words   *vocabulary
}

var errBadReply = errors.New("the parser's reply makes no sense")

// decode checks every index and offset, as the child may have been led astray by its input.
func decode(data []byte, source string, words *vocabulary) (Node, error) {
	t := &tree{source: source, words: words, records: make([]record, len(data)/recordSize)}
	parent := int32(-1)
	for i := range int32(len(t.records)) {
		for parent >= 0 && t.records[parent].next <= i {
			parent = t.records[parent].parent
		}
		raw, order := data[int(i)*recordSize:], binary.NativeEndian
		field := order.Uint16(raw[2:])
		r := record{
			symbol: order.Uint16(raw), field: field &^ missingFlag, missing: field&missingFlag != 0,
			start: int32(order.Uint32(raw[4:])), end: int32(order.Uint32(raw[8:])),
			next: int32(order.Uint32(raw[12:])), parent: parent,
		}
		known := (int(r.symbol) < len(words.symbols) || r.symbol == errorSymbol) && int(r.field) < len(words.fields)
		inSource := r.start >= 0 && r.start <= r.end && int(r.end) <= len(source)
		if !known || !inSource || r.next <= i || int(r.next) > len(t.records) {
			return Node{}, errBadReply
		}
		t.records[i], parent = r, i
	}
	if len(t.records) == 0 {
		return Node{}, ErrTooComplex
	}
	return Node{t, 0}, nil
}

// Node is a node of a tree. The zero Node stands for one that is not there, and all its methods work.
type Node struct {
	tree  *tree
	index int32
}

// Exists reports whether n is a node.
func (n Node) Exists() bool { return n.tree != nil }

func (n Node) record() record {
	if n.tree == nil {
		return record{parent: -1}
	}
	return n.tree.records[n.index]
}

// Type is the grammar's name for the node: a rule such as if_statement, a token such as "+", or ERROR.
func (n Node) Type() string {
	switch {
	case n.tree == nil:
		return ""
	case n.record().symbol == errorSymbol:
		return "ERROR"
	}
	return n.tree.words.symbols[n.record().symbol]
}

// Named reports whether the node is a rule, as opposed to a keyword or punctuation.
func (n Node) Named() bool {
	return n.tree != nil && (n.record().symbol == errorSymbol || n.tree.words.named[n.record().symbol])
}

// Broken reports whether the parser skipped this node, or made it up.
func (n Node) Broken() bool { return n.record().symbol == errorSymbol || n.record().missing }

// Start is the offset of the node's first byte.
func (n Node) Start() int { return int(n.record().start) }

// End is the offset just past the node.
func (n Node) End() int { return int(n.record().end) }

// Text is the node's source.
func (n Node) Text() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.source[n.Start():n.End()]
}

// Role is the name of the field of its parent that the node fills, or "".
func (n Node) Role() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.words.fields[n.record().field]
}

// Leaf reports whether the node has no children.
func (n Node) Leaf() bool { return n.record().next <= n.index+1 }

// Parent is the node that holds n.
func (n Node) Parent() Node {
	if n.record().parent < 0 {
		return Node{}
	}
	return Node{n.tree, n.record().parent}
}

// Children yields the node's children, tokens and comments included.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := n.index + 1; i < n.record().next; i = n.tree.records[i].next {
			if !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// Descendants yields n and every node under it, parents first.
func (n Node) Descendants() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := n.index; i < n.record().next; i++ {
			if !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// IsComment reports whether the node is a comment.
func (n Node) IsComment() bool {
	kind := n.Type()
	return kind == "comment" || kind == "line_comment" || kind == "block_comment"
}

// Parts returns the named children that are not comments.
func (n Node) Parts() []Node {
	var parts []Node
	for child := range n.Children() {
		if child.Named() && !child.IsComment() {
			parts = append(parts, child)
		}
	}
	return parts
}

// First returns the first of Parts.
func (n Node) First() Node {
	for child := range n.Children() {
		if child.Named() && !child.IsComment() {
			return child
		}
	}
	return Node{}
}

// Field returns the first child that fills one of the fields, which are tried in order.
func (n Node) Field(roles ...string) Node {
	for _, role := range roles {
		for child := range n.Children() {
			if child.Role() == role {
				return child
			}
		}
	}
	return Node{}
}

// Child returns the first child of a type.
func (n Node) Child(kind string) Node {
	for child := range n.Children() {
		if child.Type() == kind {
			return child
		}
	}
	return Node{}
}

// Ancestor returns the nearest node around n that has one of the types.
func (n Node) Ancestor(kinds ...string) Node {
	for n = n.Parent(); n.Exists() && !n.Is(kinds...); {
		n = n.Parent()
	}
	return n
}

// Is reports whether the node has one of the types.
func (n Node) Is(kinds ...string) bool {
	own := n.Type()
	for _, kind := range kinds {
		if own == kind {
			return true
		}
	}
	return false
}
