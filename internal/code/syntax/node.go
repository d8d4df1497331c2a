package syntax

import "iter"

// NodeKind is what a statement or expression does. Each kind says which fields of Node it fills.
type NodeKind string

// The kinds of node. Operators, names and literals get none: they are tokens of the node around them.
const (
	// Call has Name (the callee, a macro without its "!", or the type after new), Target (the
	// receiver or qualifier, without the last dot) and Args.
	Call NodeKind = "call"
	// Assign has Target, Name (the operator: =, +=, ++ and so on, or := for any declaration of a local) and Value.
	Assign NodeKind = "assign"
	// Init is one keyed entry of a struct, object or map literal, or a keyword argument. It has Name and Value.
	Init NodeKind = "init"
	// If has Value (the condition), Body and Else. An else-if is an If alone in Else.
	If NodeKind = "if"
	// Loop has Value (the condition or what is ranged over; empty for an endless loop),
	// Target (its variables) and Body.
	Loop NodeKind = "loop"
	// Switch has Name (switch, match or select), Value and a Body of Cases.
	Switch NodeKind = "switch"
	// Case has Value (empty for the default) and Body.
	Case NodeKind = "case"
	// Return has Value, and Args with one entry a result. The tail expression of a Rust function is one too.
	Return NodeKind = "return"
	// Jump has Name: break, continue, goto or fallthrough.
	Jump NodeKind = "jump"
	// Throw is throw, raise or Rust's ? operator, as Name says. It has Value.
	Throw NodeKind = "throw"
	// Defer is Go's defer or a finally block. Body holds what runs later.
	Defer NodeKind = "defer"
	// Spawn is Go's go statement, with the call in Body. Other languages spawn through a Call.
	Spawn NodeKind = "spawn"
	// Await has Value.
	Await NodeKind = "await"
	// Send and Receive are Go's channel operations. Target is the channel.
	Send    NodeKind = "send"
	Receive NodeKind = "receive"
	// Closure is a function literal, nested function, async block or anonymous class. It has Body.
	Closure NodeKind = "closure"
	// With holds Value for the length of Body: Java's synchronized and Python's with, as Name says.
	With NodeKind = "with"
	// Try has Body, and in Else its Catch nodes and a Defer for finally.
	Try NodeKind = "try"
	// Catch has Value (what is caught) and Body.
	Catch NodeKind = "catch"
	// Block is a bare block, which ends the life of the guards made in it. It has Body.
	Block NodeKind = "block"
)

// Node is a statement, or an expression that does something.
type Node struct {
	Kind NodeKind
	Lines
	// Tokens is the whole node.
	Tokens        Tokens
	Name          string
	Target, Value Tokens
	Args          []Tokens
	// Inner holds the nodes inside Target, Value and Args, and the set-up of an If or Loop.
	Inner      []*Node
	Body, Else []*Node
	// Parent is nil for a symbol's outermost statements.
	Parent *Node
}

// Walk yields nodes and all that they hold, each before its Inner, Body and Else.
func Walk(nodes []*Node) iter.Seq[*Node] {
	return func(yield func(*Node) bool) { walk(nodes, yield) }
}

func walk(nodes []*Node, yield func(*Node) bool) bool {
	for _, node := range nodes {
		if !yield(node) || !walk(node.Inner, yield) || !walk(node.Body, yield) || !walk(node.Else, yield) {
			return false
		}
	}
	return true
}

// Enclosing returns the nearest node of a kind around n, or nil.
func (n *Node) Enclosing(kind NodeKind) *Node {
	for outer := n.Parent; outer != nil; outer = outer.Parent {
		if outer.Kind == kind {
			return outer
		}
	}
	return nil
}

// adopt makes n the parent of the nodes that it holds.
func (n *Node) adopt() *Node {
	for _, children := range [...][]*Node{n.Inner, n.Body, n.Else} {
		for _, child := range children {
			child.Parent = n
		}
	}
	return n
}

func newNode(kind NodeKind, tokens Tokens) *Node {
	return &Node{Kind: kind, Tokens: tokens, Lines: tokens.Lines()}
}
