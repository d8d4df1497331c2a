package schema

import (
	"cmp"
	"slices"
	"strings"
)

func compareProto(before, after []*protoBlock) []Change {
	wire, rpcs := &changes{kind: Wire}, &changes{kind: RPC}
	unmatched := map[string]*protoBlock{}
	for _, block := range before {
		unmatched[block.name] = block
	}
	for _, block := range after {
		old := unmatched[block.name]
		delete(unmatched, block.name)
		switch {
		case block.keyword == "service":
			compareService(rpcs, cmp.Or(old, &protoBlock{}), block)
		case old == nil:
			wire.add(block.name, block.line, Compatible, "new %s, which old readers do not know", block.keyword)
		default:
			compareMembers(wire, old, block)
		}
	}
	for _, old := range before {
		switch {
		case unmatched[old.name] == nil:
		case old.keyword == "service":
			compareService(rpcs, old, &protoBlock{name: old.name})
		default:
			wire.addAtBase(old.name, old.line, Incompatible,
				"%s removed, though old writers may still send it", old.keyword)
		}
	}
	return append(wire.list, rpcs.list...)
}

func compareService(c *changes, before, after *protoBlock) {
	for _, rpc := range after.members {
		name := after.name + "." + rpc.name
		if old, ok := before.named(rpc.name); !ok {
			c.add(name, rpc.line, Compatible, "new RPC: an old server answers that it is unimplemented")
		} else if old.typ != rpc.typ {
			c.add(name, rpc.line, Incompatible,
				"was `%s`, now `%s`: old callers send and expect the former", old.typ, rpc.typ)
		}
	}
	for _, old := range before.members {
		if _, ok := after.named(old.name); !ok {
			c.addAtBase(before.name+"."+old.name, old.line, Incompatible, "RPC removed: calls from old clients fail")
		}
	}
}

func compareMembers(c *changes, before, after *protoBlock) {
	noun := "field"
	if after.keyword == "enum" {
		noun = "enum value"
	}
	for _, member := range after.members {
		name := after.name + "." + member.name
		namesake, hadName := before.named(member.name)
		holder, hadNumber := before.numbered(member.number)
		successor, holderStays := after.named(holder.name)
		switch {
		case hadName && namesake.number != member.number:
			c.add(name, member.line, Incompatible,
				"%s renumbered from %d to %d: old peers and stored data still use %[2]d",
				noun, namesake.number, member.number)
		case hadName:
			compareField(c, name, namesake, member)
		case hadNumber && holderStays && successor.number == member.number: // an alias
		case hadNumber && (holderStays || holder.typ != member.typ):
			c.add(name, member.line, Incompatible, "%s number %d reused: old readers decode it as `%s`",
				noun, member.number, strings.TrimSpace(holder.typ+" "+holder.name))
		case hadNumber:
			c.add(name, member.line, Incompatible,
				"%s number %d was `%s`: old readers give it that meaning, and its JSON name differs",
				noun, member.number, holder.name)
		case before.reserves(member.number):
			c.add(name, member.line, Incompatible,
				"reserved number %d reused: old data may still hold its former meaning", member.number)
		case member.label == "required":
			c.add(name, member.line, Incompatible, "new required field: messages from old writers fail to decode")
		case after.keyword == "enum":
			c.add(name, member.line, Compatible, "new enum value %d, for which old readers have no case", member.number)
		default:
			c.add(name, member.line, Compatible,
				"new field %d: old writers leave it at its zero value and old readers ignore it", member.number)
		}
	}
	reportRemovedMembers(c, noun, before, after)
}

func reportRemovedMembers(c *changes, noun string, before, after *protoBlock) {
	for _, old := range before.members {
		_, keepsName := after.named(old.name)
		_, keepsNumber := after.numbered(old.number)
		name := before.name + "." + old.name
		switch {
		case keepsName || keepsNumber:
		case old.label == "required":
			c.addAtBase(name, old.line, Incompatible, "required field removed: old readers reject new messages")
		case after.reserves(old.number):
			c.addAtBase(name, old.line, Compatible,
				"%s %d removed and reserved: new writers no longer send it", noun, old.number)
		default:
			c.addAtBase(name, old.line, Incompatible,
				"%s %d removed but not reserved: old peers still use it", noun, old.number)
		}
	}
}

func compareField(c *changes, name string, old, field protoMember) {
	switch {
	case old.typ != field.typ && widens(old.typ, field.typ):
		c.add(name, field.line, Compatible,
			"type widened from `%s` to `%s`: old readers truncate large values", old.typ, field.typ)
	case old.typ != field.typ:
		c.add(name, field.line, Incompatible,
			"type changed from `%s` to `%s`: each version misreads or rejects the other's value",
			old.typ, field.typ)
	case old.label != field.label:
		hazard := Incompatible
		if labels := old.label + field.label; labels == "optional" {
			hazard = Compatible // only presence tracking differs
		}
		c.add(name, field.line, hazard, "was %s, now %s: the versions disagree on how often it may appear",
			cmp.Or(old.label, "singular"), cmp.Or(field.label, "singular"))
	case (old.oneof == "") != (field.oneof == ""):
		c.add(name, field.line, Incompatible,
			"moved into or out of oneof `%s`: a message that sets two members loses one",
			cmp.Or(field.oneof, old.oneof))
	case old.fallback != field.fallback:
		c.add(name, field.line, NewDefault,
			"default changed from `%s` to `%s`: each version reads an absent field differently",
			cmp.Or(old.fallback, "zero"), cmp.Or(field.fallback, "zero"))
	}
}

func widens(from, to string) bool {
	return slices.Contains([]string{"int32 int64", "uint32 uint64", "sint32 sint64"}, from+" "+to)
}
