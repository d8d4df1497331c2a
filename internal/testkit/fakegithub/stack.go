package fakegithub

import "slices"

// stack is a chain of pull requests that GitHub holds to the rules of the lowest one's base.
type stack struct {
	id     int64
	trunk  string
	layers []*Pull
}

// Stack links open pull requests, lowest first, each of which has the one before as its base.
func (r *Repo) Stack(layers ...*Pull) {
	defer r.s.lock()()
	linked := &stack{id: r.s.newID(), trunk: layers[0].base, layers: layers}
	for i, p := range layers {
		if i > 0 && p.base != layers[i-1].Branch {
			r.s.fatalf("#%d is not built on #%d", p.Number, layers[i-1].Number)
		}
		p.stack = linked
		p.announce("stacked", p.Author, object{"stack": p.stackJSON()})
	}
}

func (p *Pull) stackJSON() object {
	return object{
		"id": p.stack.id, "number": p.stack.layers[0].Number,
		"size": len(p.stack.layers), "position": slices.Index(p.stack.layers, p) + 1,
		"base": object{"ref": p.stack.trunk, "sha": p.repo.branches[p.stack.trunk]},
	}
}
