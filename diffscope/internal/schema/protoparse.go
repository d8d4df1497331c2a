package schema

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// protoBlock is a message, an enum or a service.
type protoBlock struct {
	keyword  string
	name     string // with its enclosing messages
	line     int
	members  []protoMember
	reserved [][2]int64
}

// protoMember is a field, an enum value or an RPC.
type protoMember struct {
	name     string
	number   int64
	label    string
	typ      string // for an RPC, its request and response
	oneof    string
	fallback string // the declared default
	line     int
}

var (
	protoField    = regexp.MustCompile(`^(?:(optional|required|repeated) )?(map ?<.*>|[\w.]+) ?\b(\w+) ?= ?(\w+)`)
	protoValue    = regexp.MustCompile(`^(\w+) ?= ?(-?\w+)`)
	protoRPC      = regexp.MustCompile(`^rpc (\w+) ?\( ?(.*?) ?\) ?returns ?\( ?(.*?) ?\)`)
	protoDefault  = regexp.MustCompile(`\bdefault ?= ?([^,\]]+)`)
	protoReserved = regexp.MustCompile(`\b(\d+)(?: to (\d+|max))?`)
)

// parseProto keeps what it understands and passes over the rest, so options and extensions cannot stop it.
func parseProto(text string) []*protoBlock {
	type scope struct {
		block *protoBlock // nil inside an option's value
		oneof string
	}
	var blocks []*protoBlock
	open := []scope{{}}
	for _, s := range splitStatements(text, "//", ";{}") {
		inner := open[len(open)-1]
		keyword, name, _ := strings.Cut(s.text, " ")
		var next scope
		switch {
		case s.end == '{' && slices.Contains([]string{"message", "enum", "service", "extend"}, keyword):
			if inner.block != nil {
				name = inner.block.name + "." + name
			}
			next.block = &protoBlock{keyword: keyword, name: name, line: s.line}
			blocks = append(blocks, next.block)
		case s.end == '{' && keyword == "oneof":
			next = scope{inner.block, name}
		case inner.block != nil && keyword == "reserved":
			inner.block.reserve(name)
		case inner.block != nil && keyword != "option":
			inner.block.addMember(s, inner.oneof)
		}
		if s.end == '{' {
			open = append(open, next)
		} else if s.end == '}' && len(open) > 1 {
			open = open[:len(open)-1]
		}
	}
	return blocks
}

func (b *protoBlock) addMember(s statement, oneof string) {
	member := protoMember{line: s.line, oneof: oneof}
	var number string
	if m := protoRPC.FindStringSubmatch(s.text); m != nil {
		member.name, member.typ = m[1], "("+m[2]+") returns ("+m[3]+")"
	} else if m := protoValue.FindStringSubmatch(s.text); m != nil && b.keyword == "enum" {
		member.name, number = m[1], m[2]
	} else if m := protoField.FindStringSubmatch(s.text); m != nil {
		member.label, member.typ, member.name, number = m[1], strings.ReplaceAll(m[2], " ", ""), m[3], m[4]
	} else {
		return
	}
	member.number, _ = strconv.ParseInt(number, 0, 64) // an RPC has none
	if m := protoDefault.FindStringSubmatch(s.text); m != nil {
		member.fallback = strings.TrimSpace(m[1])
	}
	b.members = append(b.members, member)
}

func (b *protoBlock) reserve(ranges string) {
	for _, m := range protoReserved.FindAllStringSubmatch(ranges, -1) {
		low, _ := strconv.ParseInt(m[1], 10, 64)
		high, _ := strconv.ParseInt(m[2], 10, 64)
		if m[2] == "max" {
			high = math.MaxInt64
		}
		b.reserved = append(b.reserved, [2]int64{low, max(low, high)})
	}
}

func (b *protoBlock) reserves(number int64) bool {
	return slices.ContainsFunc(b.reserved, func(r [2]int64) bool { return r[0] <= number && number <= r[1] })
}

func (b *protoBlock) named(name string) (protoMember, bool) {
	return b.find(func(m protoMember) bool { return m.name == name })
}

func (b *protoBlock) numbered(number int64) (protoMember, bool) {
	return b.find(func(m protoMember) bool { return m.number == number })
}

func (b *protoBlock) find(match func(protoMember) bool) (protoMember, bool) {
	if i := slices.IndexFunc(b.members, match); i >= 0 {
		return b.members[i], true
	}
	return protoMember{}, false
}
